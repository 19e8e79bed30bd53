"""A figure as a PNG. Pillow's lines are aliased, so they are supersampled."""

import math
from collections.abc import Iterable
from functools import cache
from itertools import pairwise

from PIL import Image, ImageDraw, ImageFont

from reference.geometry.polygons import Point
from reference.output import style
from reference.output.encoding import encode_image, get_colour_profile, get_source_image
from reference.output.figure import Outline, Panel, build_figure
from reference.output.view import View
from reference.result import ResultData

MAX_LAYER_PIXELS = 20_000_000
"""Bounds the memory of the supersampled layer."""
MAX_UNJOINED_WIDTH = 4
"""A wider line, in pixels of the layer, shows notches at its vertices unless they are filled."""


def render(result: ResultData, view: View) -> bytes:
    """Return the overlay or the panels as a PNG file."""
    figure = build_figure(result, view)
    zoom = figure.zoom
    canvas = Image.new("RGB", figure.output_size, style.DARK)
    background = _resize_image(get_source_image(result), zoom)
    draw, font = ImageDraw.Draw(canvas), ImageFont.load_default(round(figure.text_size * zoom))
    halo_width = max(1, round(figure.text_size * zoom / 8))
    for panel in figure.panels:
        left, top = (round(value * zoom) for value in panel.origin)
        layer = _draw_outlines(panel, background.size, zoom)
        canvas.paste(background, (left, top))
        canvas.paste(layer, (left, top), layer)
        for (x, y), outline in panel.labels:
            draw.text(
                (left + x * zoom, top + y * zoom),
                str(outline.number),
                outline.colour,
                font,
                "mm",
                stroke_width=halo_width,
                stroke_fill=style.DARK,
            )
        below = top + background.height + figure.text_size * zoom
        draw.text((left, below), panel.caption, style.GAP_COLOUR, font, "lm")
    return encode_image(canvas, profile=get_colour_profile(result))


def _resize_image(image: Image.Image, zoom: float) -> Image.Image:
    """Resize `image`. At a high `zoom`, its pixels are drawn as squares."""
    size = max(1, round(image.width * zoom)), max(1, round(image.height * zoom))
    return image.resize(size, Image.Resampling.NEAREST if zoom > 4 else Image.Resampling.BICUBIC)


def _draw_outlines(panel: Panel, size: tuple[int, int], zoom: float) -> Image.Image:
    """Draw the outlines on a transparent layer, with the best on top."""
    factor = max(1, min(3, math.isqrt(MAX_LAYER_PIXELS // (size[0] * size[1]))))
    layer = Image.new("RGBa", (size[0] * factor, size[1] * factor))
    painter = _OutlinePainter(layer, zoom * factor)
    for outline in panel.outlines:
        if not outline.is_hairline:
            painter.draw_halo(outline)
    for outline in reversed(panel.outlines):
        painter.draw_outline(outline)
    return layer.reduce(factor) if factor > 1 else layer


@cache
def _apply_opacity(colour: style.Rgb, opacity: float) -> tuple[int, ...]:
    """Return `colour` with premultiplied alpha."""
    return tuple(round(value * opacity) for value in (*colour, 255))


class _OutlinePainter:
    """Draws outlines on a layer that has `scale` pixels for each pixel of the image."""

    def __init__(self, layer: Image.Image, scale: float) -> None:
        self.draw, self.scale = ImageDraw.Draw(layer), scale

    def draw_halo(self, outline: Outline) -> None:
        colour = _apply_opacity(style.DARK, style.HALO_OPACITY)
        for ring in outline.rings:
            self._draw_line(ring + ring[:2], colour, style.HALO_WIDTH * outline.line_width)

    def draw_outline(self, outline: Outline) -> None:
        opacity = style.HAIRLINE_OPACITY if outline.is_hairline else 1
        for polyline in outline.iterate_polylines(bridged=False):
            self._draw_line(polyline, _apply_opacity(outline.colour, opacity), outline.line_width)
        gap_colour = _apply_opacity(style.GAP_COLOUR, opacity)
        for polyline in outline.iterate_polylines(bridged=True):
            for start, end in pairwise(self._scale_points(polyline)):
                self._draw_dots(start, end, gap_colour, outline.line_width * self.scale)

    def _scale_points(self, points: Iterable[Point]) -> list[Point]:
        return [(x * self.scale, y * self.scale) for x, y in points]

    def _draw_line(self, points: list[Point], colour: tuple[int, ...], width: float) -> None:
        points, pixel_width = self._scale_points(points), max(1, round(width * self.scale))
        self.draw.line(points, colour, pixel_width)
        if pixel_width > MAX_UNJOINED_WIDTH:  # several times faster than Pillow's own joints
            for point in points[1:-1]:
                self.draw.circle(point, pixel_width / 2 - 1, colour)

    def _draw_dots(self, start: Point, end: Point, colour: tuple[int, ...], width: float) -> None:
        diameter = style.DOT_DIAMETER * width
        count = max(1, round(math.dist(start, end) / max(2 * diameter, 3)))
        (x0, y0), (x1, y1) = start, end
        for k in range(count):
            fraction = (k + 0.5) / count
            centre = x0 + fraction * (x1 - x0), y0 + fraction * (y1 - y0)
            self.draw.circle(centre, max(0, diameter - 1) / 2, colour)
