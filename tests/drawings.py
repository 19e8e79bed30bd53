"""Line drawings of known geometry."""

import io
import math
import random

from PIL import Image, ImageDraw, ImageFilter

CENTRE, RADIUS = (80.3, 70.6), 45.4
SQUARE = [(30.4, 30.2), (130.4, 30.2), (130.4, 110.2), (30.4, 110.2), (30.4, 30.2)]
TRIANGLE = [(30.3, 110.5), (135.2, 118.1), (70.7, 25.4), (30.3, 110.5)]


def make_arc(centre=CENTRE, radius=RADIUS, first=0, last=360):
    angles = [math.radians(first + (last - first) * k / 180) for k in range(181)]
    return [(centre[0] + radius * math.cos(a), centre[1] + radius * math.sin(a)) for a in angles]


def draw_strokes(*strokes, width, size=(160, 140), supersampling=8):
    """Return anti-aliased black polylines with round caps on white."""
    image = Image.new("L", (size[0] * supersampling, size[1] * supersampling), 255)
    draw, r = ImageDraw.Draw(image), width * supersampling / 2
    for stroke in strokes:
        points = [((x + 0.5) * supersampling, (y + 0.5) * supersampling) for x, y in stroke]
        draw.line(points, 0, round(2 * r))
        for x, y in points:
            draw.ellipse((x - r + 0.5, y - r + 0.5, x + r - 0.5, y + r - 0.5), 0)
    return image.reduce(supersampling)


def simulate_scan(drawing):
    """Return `drawing` in grey on a shaded, noisy background, compressed as a JPEG."""
    rng, soft = random.Random(1), drawing.filter(ImageFilter.GaussianBlur(0.6))
    image = Image.new("L", drawing.size)
    for y in range(image.height):
        for x in range(image.width):
            light = 235 - 0.5 * x - 0.008 * (y - 70) ** 2
            value = light * (0.35 + 0.65 * soft.getpixel((x, y)) / 255) + rng.gauss(0, 5)
            image.putpixel((x, y), round(value))
    image.save(file := io.BytesIO(), "JPEG", quality=50)
    return Image.open(file)


def make_bilevel(size, is_foreground):
    return [[255 * bool(is_foreground(x, y)) for x in range(size[0])] for y in range(size[1])]
