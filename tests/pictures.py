"""Images for the tests and benchmarks: drawn ones of known geometry, and awkward ones."""

import io
import math
import random
from pathlib import Path

from PIL import Image, ImageDraw, ImageFont, ImageOps

from reference import Grey
from reference.support.pillow import to_pillow

IMAGES = Path(__file__).parent.parent / "docs" / "images"


def paint_image(width, height, get_level):
    """The image whose grey level at (x, y) is get_level(x, y), rounded and clipped."""
    levels = (round(get_level(x, y)) for y in range(height) for x in range(width))
    return Grey(width, height, bytes(min(255, max(0, each)) for each in levels))


def make_disc(x0, y0, radius):
    """How much of the pixel at (x, y) a disc covers."""
    return lambda x, y: min(1, max(0, radius + 0.5 - math.hypot(x - x0, y - y0)))


def load_photograph(name, size):
    with Image.open(IMAGES / f"{name}.pgm") as image:
        return ImageOps.fit(image, size, Image.Resampling.LANCZOS)


def _make_painter(get_level):
    return lambda size: to_pillow(paint_image(*size, get_level))


def _draw_noise(size):
    return Image.frombytes("L", size, random.Random(1).randbytes(size[0] * size[1]))


def _draw_spiral(size):
    def get_level(x, y):
        x, y = x - size[0] / 2, y - size[1] / 2
        return 128 + 400 * math.sin(math.hypot(x, y) / 2.5 - math.atan2(y, x))

    return to_pillow(paint_image(*size, get_level))


def _draw_rings(size):
    def get_level(x, y):
        return 128 + 400 * math.sin(math.hypot(x - size[0] / 2, y - size[1] / 2) / 2.5)

    return to_pillow(paint_image(*size, get_level))


def _draw_text(size):
    page, rng = Image.new("L", size, 250), random.Random(1)
    words = "a closed contour is the most likely cycle of tangents that turns once".split()  # noqa: SIM905
    draw, font = ImageDraw.Draw(page), ImageFont.load_default(14)
    for y in range(8, size[1] - 20, 20):
        draw.text((8, y), " ".join(rng.choices(words, k=size[0] // 30)), 20, font)
    return page


def _draw_screenshot(size):
    """Rules from side to side, with a row of buttons between each pair."""
    screen = Image.new("L", size, 245)
    draw = ImageDraw.Draw(screen)
    for y in range(10, size[1], 60):
        draw.line((0, y, size[0], y), 90)
        for x in range(15, size[0] - 100, 130):
            draw.rounded_rectangle((x, y + 15, x + 90, y + 42), 5, fill=200, outline=60)
    return screen


def _draw_blocky_jpeg(size):
    saved = io.BytesIO()
    load_photograph("coffee", size).save(saved, "JPEG", quality=5)
    return Image.open(saved).convert("L")


def _draw_two_marks(size):
    image = Image.new("L", size, 255)
    image.paste(0, (8, 8, 16, 16))
    image.paste(0, (size[0] - 20, size[1] - 12, size[0] - 8, size[1] - 10))
    return image


AWKWARD = {
    "noise": _draw_noise,
    "checkerboard-2": _make_painter(lambda x, y: 255 * ((x // 2 + y // 2) % 2)),
    "checkerboard-8": _make_painter(lambda x, y: 255 * ((x // 8 + y // 8) % 2)),
    "stripes": _make_painter(lambda x, y: 128 + 400 * math.sin((x + 0.3 * y) / 1.5)),
    "grid": _make_painter(lambda x, y: 255 * (x % 16 > 0 and y % 16 > 0)),
    "rings": _draw_rings,
    "spiral": _draw_spiral,
    "text": _draw_text,
    "screenshot": _draw_screenshot,
    "ramp": lambda size: Image.linear_gradient("L").resize(size, Image.Resampling.BILINEAR),
    "blocky-jpeg": _draw_blocky_jpeg,
    "two-marks": _draw_two_marks,
}
"""For each name, a function that draws the image at a given size."""
