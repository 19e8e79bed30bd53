"""The synthetic images of the manual. Pixel centres are at integers."""

import math
import random
from collections.abc import Sequence

from PIL import Image, ImageDraw, ImageFilter

from reference.geometry.polygons import Point

SUPERSAMPLING = 8


def make_blob(centre: Point, radius: float, *harmonics: tuple[int, float, float]) -> list[Point]:
    """Return a circle whose radius is modulated by each (frequency, amplitude, phase)."""
    ring = []
    for angle in (math.tau * k / 240 for k in range(240)):
        r = radius * (
            1 + sum(amplitude * math.cos(n * angle + phase) for n, amplitude, phase in harmonics)
        )
        ring.append((centre[0] + r * math.cos(angle), centre[1] + r * math.sin(angle)))
    return ring


def make_figure_eight(centre: Point, rx: float, ry: float) -> list[Point]:
    """Return a horizontal figure of eight with the semi-axes `rx` and `ry`."""
    angles = (math.tau * k / 240 for k in range(240))
    return [(centre[0] + rx * math.cos(a), centre[1] + ry * math.sin(2 * a)) for a in angles]


def render_coverage(size: tuple[int, int], ring: Sequence[Point]) -> Image.Image:
    """Return the fraction of each pixel that `ring` covers, from 0 to 255."""
    supersampled = Image.new("L", (size[0] * SUPERSAMPLING, size[1] * SUPERSAMPLING))
    points = [((x + 0.5) * SUPERSAMPLING - 0.5, (y + 0.5) * SUPERSAMPLING - 0.5) for x, y in ring]
    ImageDraw.Draw(supersampled).polygon(points, 255)
    return supersampled.reduce(SUPERSAMPLING)


def fill_ring(image: Image.Image, ring: Sequence[Point], grey: int, blur: float = 0) -> None:
    """Fill `ring` with `grey`, blurring its edge by a Gaussian of σ = `blur`."""
    image.paste(grey, mask=render_coverage(image.size, ring).filter(ImageFilter.GaussianBlur(blur)))


def add_noise(image: Image.Image, deviation: float, seed: int = 1) -> Image.Image:
    """Return `image` with Gaussian noise of standard deviation `deviation`."""
    gauss = random.Random(seed).gauss
    levels = [min(255, max(0, round(gauss(level, deviation)))) for level in image.tobytes()]
    return Image.frombytes("L", image.size, bytes(levels))


def draw_shapes() -> Image.Image:
    """Return the tutorial's image: a pebble under a twig, a bow with a knot, and a soft shadow."""
    image = Image.new("L", (200, 130), 215)
    fill_ring(image, make_blob((154, 94), 21, (2, 0.22, 0.3)), 150, blur=4)
    fill_ring(image, make_blob((54, 62), 40, (2, 0.08, 1.2), (3, 0.13, 0.6)), 120)
    fill_ring(image, [(54, 68), (60, 63), (102, 112), (96, 117)], 25)
    fill_ring(image, make_figure_eight((150, 34), 36, 15), 120)
    fill_ring(image, make_blob((150, 34), 4), 25)
    return add_noise(image, 3)


BACK = make_blob((90, 78), 56, (2, 0.1, 0.4), (3, 0.09, 2))
FRONT = make_blob((156, 106), 56, (2, 0.1, 2.5), (3, 0.1, 0.3))


def draw_patched_objects() -> Image.Image:
    """Return two overlapping objects, each with six patches of grey."""
    image = Image.new("L", (240, 180), 235)
    for ring, centre, greys in [
        (BACK, (96, 74), (40, 130, 70, 170, 100, 150)),
        (FRONT, (162, 102), (120, 30, 160, 80, 190, 55)),
    ]:
        layer = Image.new("L", image.size)
        for k, grey in enumerate(greys):  # each wedge covers the overhang of the last
            turns = (k, k + 0.5, k + 1.2 if k < 5 else 6)
            angles = [0.5 + math.tau * turn / 6 for turn in turns]
            arc = [(centre[0] + 200 * math.cos(a), centre[1] + 200 * math.sin(a)) for a in angles]
            fill_ring(layer, [centre, *arc], grey)
        image.paste(layer, mask=render_coverage(image.size, ring))
    return add_noise(image, 2)


JUNCTION = (24.3, 30.4)
ARMS = [(90, 61), (40, -40), (-40, 70)]


def junction() -> Image.Image:
    """Return three grey levels that meet at JUNCTION, in strong noise."""
    image = Image.new("L", (72, 60), 130)
    fill_ring(image, [JUNCTION, (60, 70), (90, 70), (90, -40), ARMS[1]], 220)
    fill_ring(image, [JUNCTION, ARMS[0], (90, 70), ARMS[2]], 40)
    return add_noise(image.filter(ImageFilter.GaussianBlur(1.2)), 14)


def draw_blob() -> Image.Image:
    """Return one small smooth shape."""
    image = Image.new("L", (64, 48), 200)
    fill_ring(image, make_blob((31, 24), 19, (2, 0.26, 0.2), (3, 0.1, 1.4)), 70)
    return add_noise(image, 3)
