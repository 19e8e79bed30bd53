"""Draw synthetic scenes with exact instance labels, for the fit and for tests.

    python -m tests.evaluation.scenes DIRECTORY [--count N] [--seed N]

writes DIRECTORY/images/*.png and DIRECTORY/labels/*.png, with N scenes of each family.
"""

import argparse
import math
from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw, ImageFont
from scipy import ndimage

SUPERSAMPLING = 4


class Canvas:
    """A supersampled colour image and its labels. Points are complex numbers x + iy in pixels."""

    def __init__(self, rng):
        self.rng = rng
        self.width, self.height = rng.integers(140, 260), rng.integers(120, 200)
        self.is_color = rng.random() < 0.35
        self.is_binary = not self.is_color and rng.random() < 0.15
        self.background = np.full(
            3, rng.choice([0.0, 255.0]) if self.is_binary else rng.uniform(10, 245)
        )
        if self.is_color:
            self.background = rng.uniform(30, 225, 3)
        shape = self.height * SUPERSAMPLING, self.width * SUPERSAMPLING
        self.pixels = np.full((*shape, 3), self.background, np.float32)
        self.labels = np.zeros(shape, np.uint16)
        self.min_contrast = 80.0
        self.occupied_discs = []

    def choose_color(self, surround=None):
        """Return a colour that differs from `surround`, by default the background."""
        surround = self.background if surround is None else surround
        if self.is_binary:
            return 255 - surround
        while True:
            color = np.ones(3) * self.rng.uniform(0, 255, 3 if self.is_color else 1)
            if (contrast := np.abs(color - surround).mean()) > 25:
                self.min_contrast = min(self.min_contrast, contrast)
                return color

    def choose_point(self, margin=0):
        """Return a point at least `margin` from the border."""
        return complex(
            *[self.rng.uniform(margin, side - margin) for side in (self.width, self.height)]
        )

    def choose_center(self, radius, *, may_cross_border=False):
        """Reserve a free disc of `radius` and return its center, or None if none is found."""
        margin = 0 if may_cross_border else radius + 2
        for _ in range(30 if 2 * margin < min(self.width, self.height) else 0):
            center = self.choose_point(margin)
            if all(abs(center - c) > radius + r + 2 for c, r in self.occupied_discs):
                self.occupied_discs.append((center, radius))
                return center
        return None

    def fill_polygons(self, polygons, color, label=None):
        """Paint the union of `polygons`. With `label` None it is a new object."""
        image = Image.new("1", self.labels.shape[::-1])
        for polygon in polygons:
            ImageDraw.Draw(image).polygon((polygon * SUPERSAMPLING).view(float).tolist(), 1)
        return self.fill_mask(np.asarray(image), color, label)

    def fill_mask(self, mask, color, label=None):
        """Paint the supersampled `mask`, and return its label."""
        self.pixels[mask] = color
        label = self.labels.max() + 1 if label is None else label
        self.labels[mask] = label
        return label

    def render(self):
        """Return the image, with random blur, shading, texture and noise, and the label array."""
        rng, shape = self.rng, (self.height, self.width)
        blocks = self.pixels.reshape(self.height, SUPERSAMPLING, self.width, SUPERSAMPLING, 3)
        pixels = blocks.mean((1, 3))
        if self.is_binary:
            pixels = blocks[:, SUPERSAMPLING // 2, :, SUPERSAMPLING // 2]
        elif rng.random() < 0.85:
            pixels = ndimage.gaussian_filter(pixels, (*[rng.uniform(0, 1.6)] * 2, 0))
            for sigma, amplitude in (
                (0, 0.16),
                (rng.uniform(0.7, 3), 0.12),
                (rng.uniform(4, 40), 0.15),
            ):
                field = ndimage.gaussian_filter(rng.normal(size=shape), sigma)
                field = (field - field.mean()) / field.std()
                pixels += (field * amplitude * self.min_contrast * rng.random() ** 1.5)[..., None]
            if rng.random() < 0.25:  # a soft shadow
                ys, xs = np.indices(shape)
                distances = ((xs + 1j * ys - self.choose_point()) * np.exp(7j * rng.random())).real
                pixels *= (
                    1
                    - rng.uniform(0.1, 0.25)
                    * (1 + np.tanh(distances / rng.uniform(8, 30)))[..., None]
                )
            pixels += np.linspace(-1, 1, self.width)[:, None] * rng.normal(0, 12)
            pixels += rng.normal(size=pixels.shape) * rng.uniform(0, 3) * self.is_color
        image = Image.fromarray(pixels.round().clip(0, 255).astype(np.uint8))
        offset = SUPERSAMPLING // 2
        labels = self.labels[offset::SUPERSAMPLING, offset::SUPERSAMPLING]
        return image if self.is_color else image.convert("L"), labels


def make_shape(rng, kind=None):
    """Return a polygon within the unit disc: a disc, ellipse, blob, rectangle, polygon or star."""
    angles = np.linspace(0, math.tau, 96, endpoint=False)
    circle = np.exp(1j * angles)
    match kind or rng.choice(["disc", "ellipse", "blob", "rectangle", "polygon", "star"]):
        case "disc":
            points = circle
        case "ellipse":
            points = circle.real + 1j * circle.imag * rng.uniform(0.4, 1)
        case "blob":
            waves = [
                rng.uniform(0, 0.45 / k) * np.cos(k * angles + rng.uniform(0, 7))
                for k in range(2, 7)
            ]
            points = circle * (1 + sum(waves))
        case "rectangle":
            points = np.array([1, -1, -1, 1]) + 1j * rng.uniform(0.2, 1) * np.array([1, 1, -1, -1])
        case "polygon":
            count = rng.integers(3, 8)
            points = np.exp(
                1j * math.tau * (np.arange(count) + rng.uniform(-0.2, 0.2, count)) / count
            )
        case _:
            count = 2 * rng.integers(4, 8)
            points = np.exp(1j * math.tau * np.arange(count) / count)
            points[::2] *= rng.uniform(0.4, 0.7)
    return points / np.abs(points).max() * np.exp(1j * rng.uniform(0, 7) * (rng.random() < 0.7))


def draw_mixed(canvas):
    """Draw a few objects of unrelated shapes, sizes and colours, some cut by the border."""
    rng = canvas.rng
    for _ in range(rng.integers(1, 9)):
        radius = math.exp(rng.uniform(math.log(7), math.log(60)))
        if center := canvas.choose_center(radius, may_cross_border=rng.random() < 0.4):
            canvas.fill_polygons([center + radius * make_shape(rng)], canvas.choose_color())


def draw_population(canvas):
    """Draw many objects of one kind, of which a few have another colour."""
    rng = canvas.rng
    kind, size = rng.choice(["disc", "ellipse", "blob", "rectangle"]), rng.uniform(1.8, 4) ** 2
    color = canvas.choose_color()
    for _ in range(rng.integers(5, 50)):
        radius = size * rng.uniform(0.7, 1.3)
        if center := canvas.choose_center(radius):
            own_color = canvas.choose_color() if rng.random() < 0.15 else color
            canvas.fill_polygons([center + radius * make_shape(rng, kind)], own_color)


def draw_specks(canvas):
    """Draw ragged objects of a few pixels."""
    rng, color = canvas.rng, canvas.choose_color()
    for _ in range(rng.integers(4, 25)):
        if center := canvas.choose_center(8):
            offsets = rng.normal(0, rng.uniform(0.5, 1.4), (5, 2)).view(complex)
            canvas.fill_polygons(center + offsets + 1.7 * make_shape(rng, "disc"), color)


def draw_touching(canvas):
    """Draw a cluster of round objects that touch or overlap slightly."""
    rng, color = canvas.rng, canvas.choose_color()
    size, spread = rng.uniform(7, 28), rng.choice([0, 0.15]) * (not canvas.is_binary)
    discs = [(complex(canvas.width, canvas.height) / 2, size)]
    for _ in range(rng.integers(3, 40)):
        neighbor, neighbor_radius = discs[rng.integers(len(discs))]
        radius = size * rng.uniform(0.8, 1.2)
        distance = (radius + neighbor_radius) * rng.uniform(0.85, 1.02)
        center = neighbor + distance * np.exp(1j * rng.uniform(0, 7))
        is_inside = 0 < center.real < canvas.width and 0 < center.imag < canvas.height
        if is_inside and all(abs(center - c) > 0.84 * (radius + r) for c, r in discs):
            discs.append((center, radius))
    for center, radius in discs:
        shade = color + (canvas.background - color) * spread * rng.random()
        canvas.fill_polygons([center + radius * make_shape(rng, "disc")], shade)


def draw_tiles(canvas):
    """Draw a row of rectangles of different colours that abut or nearly do."""
    rng, count = canvas.rng, canvas.rng.integers(2, 5)
    side, gap = canvas.width / (count + rng.uniform(1, 3)), rng.uniform(2 * canvas.is_binary, 4)
    square = np.array([1, -1, -1, 1]) + 1j * rng.uniform(0.6, 1.3) * np.array([1, 1, -1, -1])
    center, rotation = complex(canvas.width, canvas.height) / 2, np.exp(1j * rng.normal(0, 0.2))
    for index in range(count):
        polygon = square * side / 2 + (index - (count - 1) / 2) * (side + gap)
        canvas.fill_polygons([center + rotation * polygon], canvas.choose_color())


def draw_perforated(canvas):
    """Draw washers, frames and plates with holes."""
    rng = canvas.rng
    for _ in range(rng.integers(2, 7)):
        radius = rng.uniform(15, 55)
        if center := canvas.choose_center(radius):
            shape = make_shape(rng, rng.choice(["disc", "ellipse", "rectangle", "polygon"]))
            canvas.fill_polygons([center + radius * shape], canvas.choose_color())
            holes = [shape * rng.uniform(0.3, 1 - 4 / radius)]
            if rng.random() < 0.3:
                holes = [0.3 * shape + 0.45 * shape[k] for k in (0, len(shape) // 2)]
            canvas.fill_polygons([center + radius * hole for hole in holes], canvas.background, 0)


def draw_marked(canvas):
    """Draw objects with spots, which are not objects."""
    rng = canvas.rng
    for _ in range(rng.integers(1, 9)):
        radius = rng.uniform(15, 50)
        if center := canvas.choose_center(radius):
            shape, color = (
                radius * make_shape(rng, rng.choice(["disc", "rectangle"])),
                canvas.choose_color(),
            )
            label = canvas.fill_polygons([center + shape], color)
            spot_color = canvas.choose_color(color)
            is_distinct = radius < 30 and np.abs(spot_color - canvas.background).mean() > 50
            for _ in range(0 if canvas.is_binary else rng.integers(2, 12)):
                spot = rng.choice(shape) * rng.uniform(0, 0.75) + radius * rng.uniform(
                    0.06, 0.2
                ) * make_shape(rng)
                shade = color + (canvas.background - color) * rng.uniform(-0.4, 0.6)
                canvas.fill_polygons([center + spot], spot_color if is_distinct else shade, label)


def draw_painted(canvas):
    """Draw objects whose surfaces are shaded, textured, or painted in irregular patches."""
    rng = canvas.rng
    canvas.is_binary = False
    for _ in range(rng.integers(1, 6)):
        radius = rng.uniform(18, 55)
        if center := canvas.choose_center(radius):
            shape = make_shape(rng, rng.choice(["disc", "ellipse", "blob"]))
            color = canvas.choose_color()
            mask = canvas.labels == canvas.fill_polygons([center + radius * shape], color)
            noise = rng.normal(size=(canvas.height, canvas.width))
            field = ndimage.gaussian_filter(noise, radius * rng.choice([0.04, 0.15, 0.4]))
            field = np.kron(field / field.std(), np.ones((SUPERSAMPLING, SUPERSAMPLING)))[mask]
            if rng.random() < 0.5:
                canvas.pixels[mask] += np.outer(field > 0, canvas.choose_color() - color)
            else:
                canvas.pixels[mask] += np.outer(0.25 * field, color - canvas.background)


def draw_glyphs(canvas):
    """Draw letters and digits, which are concave and have necks but are not clumps."""
    rng, color = canvas.rng, canvas.choose_color()
    size = rng.uniform(18, 70)
    font = ImageFont.load_default(size * SUPERSAMPLING)
    for character in rng.choice(list("ABCEFGHKMNRSTUWXYZ2345689aeghkmsw"), rng.integers(3, 16)):
        if center := canvas.choose_center(0.5 * size):
            image = Image.new("1", canvas.labels.shape[::-1])
            position = center.real * SUPERSAMPLING, center.imag * SUPERSAMPLING
            ImageDraw.Draw(image).text(
                position, character, 1, font, "mm", stroke_width=int(size * rng.uniform(0.05, 0.15))
            )
            canvas.fill_mask(np.asarray(image), color)


def draw_filaments(canvas):
    """Draw thin, winding and branching objects."""
    rng, color = canvas.rng, canvas.choose_color()
    for _ in range(rng.integers(2, 7)):
        radius, half_width = rng.uniform(20, 50), rng.uniform(1.5, 4)
        if center := canvas.choose_center(radius):
            discs, count, heading = [], rng.integers(1, 4), rng.uniform(0, 7)
            for branch in range(count):
                headings = (
                    heading
                    + math.tau * branch / count
                    + rng.normal(0, 0.15, int(radius - 4)).cumsum()
                )
                path = center + np.exp(1j * headings).cumsum()
                widths = np.linspace(
                    half_width, max(1, half_width * rng.uniform(0.2, 1)), len(path)
                )
                discs += list(path[:, None] + widths[:, None] * make_shape(rng, "disc")[::8])
            canvas.fill_polygons(discs, color)


def draw_tray(canvas):
    """Draw one object that nearly fills the image, and in some scenes objects that lie on it."""
    rng, color = canvas.rng, canvas.choose_color()
    margin = rng.uniform(3, 20)
    xs, ys = (margin, canvas.width - margin), (margin, canvas.height - margin)
    corners = np.array([complex(xs[i], ys[j]) for i, j in [(0, 0), (1, 0), (1, 1), (0, 1)]])
    canvas.fill_polygons([corners], color)
    for _ in range(0 if canvas.is_binary else rng.choice([0, 3, 8])):
        radius = rng.uniform(6, 16)
        center, own_color = canvas.choose_center(radius + margin), canvas.choose_color(color)
        if center and np.abs(own_color - canvas.background).mean() > 40:
            canvas.fill_polygons([center + radius * make_shape(rng)], own_color)


def draw_printed(canvas):
    """Draw a page with lines of small print, which are markings. The page may be faint."""
    rng, size = canvas.rng, canvas.rng.uniform(7, 13)
    canvas.is_binary = False
    canvas.min_contrast = contrast = rng.uniform(12, 70)
    color = canvas.background + contrast * (1 if canvas.background.mean() < 180 else -1)
    half = complex(canvas.width, canvas.height) / 2
    corner, angle = half * rng.uniform(0.55, 0.8), rng.normal(0, 0.08)
    corners = np.array([corner, -corner.conjugate(), -corner, corner.conjugate()])
    label = canvas.fill_polygons([half + corners * np.exp(1j * angle)], color)
    shape = int(1.5 * corner.imag / size / 1.25), int(3 * corner.real / size)
    text = "\n".join(map("".join, rng.choice(list("etaoinshrdlu  "), shape)))
    image = Image.new("1", canvas.labels.shape[::-1])
    font = ImageFont.load_default(size * SUPERSAMPLING)
    ImageDraw.Draw(image).text(
        (image.width / 2, image.height / 2), text, 1, font, "mm", stroke_width=int(rng.integers(2))
    )
    mask = np.asarray(image.rotate(-math.degrees(angle))) & (canvas.labels == label)
    canvas.fill_mask(mask, 20 if color.mean() > 120 else 240, label)


def draw_cracks(canvas):
    """Draw filaments on a strongly textured surface."""
    canvas.is_binary = False
    noise = canvas.rng.normal(size=(canvas.height, canvas.width))
    draw_filaments(canvas)
    field = sum(sigma * ndimage.gaussian_filter(noise, sigma) for sigma in (0.7, 2, 6))
    field *= canvas.min_contrast * canvas.rng.uniform(0.08, 0.2) / field.std()
    canvas.pixels += (np.kron(field, np.ones((SUPERSAMPLING,) * 2)) * (canvas.labels == 0))[
        ..., None
    ]


def draw_overlapping(canvas):
    """Draw objects with a bar or a smaller object across part of their outline."""
    rng = canvas.rng
    canvas.is_binary = False
    for _ in range(rng.integers(1, 5)):
        radius = rng.uniform(22, 45)
        if center := canvas.choose_center(radius):
            shape, color = (
                make_shape(rng, rng.choice(["disc", "blob", "rectangle"])),
                canvas.choose_color(),
            )
            canvas.fill_polygons([center + radius * shape], color)
            bar = 1.4 * np.array([1, -1, -1, 1]) + 1j * rng.uniform(0.15, 0.3) * np.array(
                [1, 1, -1, -1]
            )
            point, own_color = rng.choice(shape), canvas.choose_color(color)
            cover = bar * point if rng.random() < 0.6 else make_shape(rng)
            if np.abs(own_color - canvas.background).mean() > 40:
                canvas.fill_polygons([center + radius * (1.05 * point + 0.5 * cover)], own_color)


def draw_nothing(canvas):
    """Leave only shading, texture and noise."""
    canvas.is_binary, canvas.min_contrast = False, 120


FAMILIES = [
    draw_mixed,
    draw_population,
    draw_specks,
    draw_touching,
    draw_tiles,
    draw_perforated,
    draw_marked,
    draw_painted,
    draw_glyphs,
    draw_filaments,
    draw_tray,
    draw_nothing,
    draw_printed,
    draw_cracks,
    draw_overlapping,
]


def write_scenes(directory, count, seed):
    """Write `count` scenes of each family, with their labels, under `directory`."""
    for name in "images", "labels":
        (directory / name).mkdir(parents=True, exist_ok=True)
    for family_index, draw in enumerate(FAMILIES):
        for index in range(count):
            canvas = Canvas(np.random.default_rng([seed, family_index, index]))
            draw(canvas)
            image, labels = canvas.render()
            name = f"{draw.__name__.removeprefix('draw_')}-{index:02}.png"
            image.save(directory / "images" / name)
            Image.fromarray(labels).save(directory / "labels" / name)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("directory", type=Path)
    parser.add_argument("--count", type=int, default=28)
    parser.add_argument("--seed", type=int, default=0)
    write_scenes(**vars(parser.parse_args()))
