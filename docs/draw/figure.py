"""A figure as a grid of captioned SVG panels, each of which shows a box of an image."""

import base64
import io
import math
from collections.abc import Iterable, Sequence
from html import escape

from reference import Contour, EdgePoint, Grey, Tangent
from reference.geometry.polygons import Box, Point, iterate_sides
from reference.graph import compute_heading
from reference.support.pillow import to_pillow

# Okabe and Ito's palette, as in the walkthrough.
ORANGE, SKY, YELLOW, GREEN, PINK = "#f0a500", "#56b4e9", "#f0e442", "#00b282", "#e085b8"
RED, WHITE, GREY, BACKGROUND = "#ff6a2b", "#ffffff", "#9aa3b0", "#101216"
RANK_COLOURS = (ORANGE, SKY, YELLOW, GREEN, PINK)

WIDTH = 900
MARGIN = 10
LINE_HEIGHT = 20
_ENLARGED, _REDUCED = ("png", "pixelated"), ("jpeg", "auto")


class Panel:
    """A viewport. Positions are in image pixels; stroke widths and font sizes are in SVG units."""

    def __init__(self, box: Box, width: float, caption: str) -> None:
        self.left, self.top, right, bottom = box
        self.zoom = width / (right - self.left)
        self.width, self.height = width, (bottom - self.top) * self.zoom
        self.caption = caption
        self.elements: list[str] = []

    def to_panel(self, point: Point) -> Point:
        """Return the panel coordinates of the image position `point`."""
        x, y = (point[0] - self.left) * self.zoom, (point[1] - self.top) * self.zoom
        return round(x, 1), round(y, 1)

    def draw_image(self, grey: Grey, brightness: float = 0.45) -> None:
        """Embed the visible part of `grey`, with `brightness` as its opacity."""
        left, top = math.floor(self.left + 0.5), math.floor(self.top + 0.5)
        columns, rows = (math.ceil(side / self.zoom) + 1 for side in (self.width, self.height))
        file, (kind, rendering) = io.BytesIO(), _ENLARGED if self.zoom > 1.5 else _REDUCED
        to_pillow(grey).crop((left, top, left + columns, top + rows)).save(
            file, kind, optimize=True
        )
        x, y = self.to_panel((left - 0.5, top - 0.5))
        self.elements.append(
            f'<image x="{x}" y="{y}" width="{columns * self.zoom:.1f}" '
            f'height="{rows * self.zoom:.1f}" opacity="{brightness}" '
            f'style="image-rendering:{rendering}" '
            f'href="data:image/{kind};base64,{base64.b64encode(file.getvalue()).decode()}"/>'
        )

    def draw_lines(
        self, lines: Iterable[Sequence[Point]], colour: str, width: float = 2, dotted: bool = False
    ) -> None:
        """Draw each of `lines` as a polyline."""
        path = "".join(
            "M" + " ".join("{},{}".format(*self.to_panel(p)) for p in line) for line in lines
        )
        dots = f' stroke-dasharray="0.1 {2 * width:g}"' * dotted
        if path:
            self.elements.append(
                f'<path d="{path}" stroke="{colour}" stroke-width="{width}"{dots}/>'
            )

    def draw_arrows(self, tangents: Iterable[Tangent], colour: str, width: float = 2) -> None:
        """Draw each of `tangents` with an arrowhead at its end."""
        lines = []
        for t in tangents:
            tip, size = (t.x1, t.y1), min((4 + 2 * width) / self.zoom, t.length / 2)
            barbs = [
                translate_point(tip, compute_heading(t) + turn, -size) for turn in (-0.45, 0.45)
            ]
            lines += get_segment(t), (barbs[0], tip, barbs[1])
        self.draw_lines(lines, colour, width)

    def draw_path(self, tangents: Sequence[Tangent], colour: str, width: float = 2) -> None:
        """Draw `tangents` as arrows, and the links between consecutive ones as dotted lines."""
        self.draw_lines(
            map(get_gap, tangents, tangents[1:], strict=False), colour, width, dotted=True
        )
        self.draw_arrows(tangents, colour, width)

    def draw_edges(self, points: Iterable[EdgePoint], colour: str, width: float = 2) -> None:
        """Draw each of `points` as a dash along its edge direction."""
        half = max(0.01, 0.35 - width / self.zoom / 2)  # the round caps add the remainder
        dashes = (
            [(p.x + step * p.ny, p.y - step * p.nx) for step in (-half, half)] for p in points
        )
        self.draw_lines(dashes, colour, width)

    def draw_contours(self, contours: Iterable[Contour], width: float = 2) -> None:
        """Draw `contours` coloured by rank, the first on top, with bridged sides dotted."""
        for rank, contour in reversed(list(enumerate(contours))):
            marked = list(zip(iterate_sides(contour.points), contour.bridged, strict=True))
            self.draw_lines(
                (side for side, bridged in marked if not bridged), RANK_COLOURS[rank % 5], width
            )
            self.draw_lines(
                (side for side, bridged in marked if bridged), WHITE, width, dotted=True
            )

    def draw_label(self, text: str, point: Point, colour: str = WHITE, size: float = 16) -> None:
        """Draw `text` centred on `point`."""
        x, y = self.to_panel(point)
        self.elements.append(
            f'<text x="{x}" y="{y}" dy="0.35em" font-size="{size}" fill="{colour}" '
            f'stroke="{BACKGROUND}" stroke-width="3" paint-order="stroke">{escape(text)}</text>'
        )

    def label_tangent(self, text: str, tangent: Tangent, colour: str, offset: float = 14) -> None:
        """Draw `text` at `offset` to the right of the midpoint of `tangent`."""
        position = translate_point(
            get_midpoint(tangent), compute_heading(tangent) + math.pi / 2, offset / self.zoom
        )
        self.draw_label(text, position, colour)


class Figure:
    """A grid of equally wide panels, in row-major order."""

    def __init__(self, columns: int, width: float = WIDTH) -> None:
        self.columns, self.width = columns, width
        self.panels: list[Panel] = []

    def add_panel(self, box: Box, caption: str) -> Panel:
        """Add and return a panel that shows `box`. `caption` may have several lines."""
        self.panels.append(Panel(box, (self.width - MARGIN) / self.columns - MARGIN, caption))
        return self.panels[-1]

    def render_svg(self) -> str:
        """Return the figure as an SVG document."""
        line_count = max(len(panel.caption.splitlines()) for panel in self.panels)
        row_height = (
            max(panel.height for panel in self.panels) + line_count * LINE_HEIGHT + MARGIN + 4
        )
        height = round(MARGIN + row_height * math.ceil(len(self.panels) / self.columns))
        parts = [
            f'<svg xmlns="http://www.w3.org/2000/svg" width="{self.width}" height="{height}" '
            f'viewBox="0 0 {self.width} {height}" fill="none" stroke-linecap="round" '
            'stroke-linejoin="round" text-anchor="middle" '
            'font-family="Arial, Liberation Sans, sans-serif">',
            f'<rect width="100%" height="100%" rx="6" fill="{BACKGROUND}"/>',
        ]
        for k, panel in enumerate(self.panels):
            x = MARGIN + k % self.columns * (panel.width + MARGIN)
            parts += [
                f'<g transform="translate({x:.1f} {MARGIN + k // self.columns * row_height:.1f})">',
                f'<svg width="{panel.width:.1f}" height="{panel.height:.1f}">',
                '<rect width="100%" height="100%" fill="#1b1f27"/>',
                *panel.elements,
                "</svg>",
                *(
                    f'<text x="{panel.width / 2:.1f}" y="{panel.height + row * LINE_HEIGHT:.1f}" '
                    f'font-size="14" fill="{WHITE}">{escape(line)}</text>'
                    for row, line in enumerate(panel.caption.splitlines(), 1)
                ),
                "</g>",
            ]
        return "\n".join([*parts, "</svg>\n"])


def get_image_box(image: Grey) -> Box:
    """Return the bounding box of `image`."""
    return -0.5, -0.5, image.width - 0.5, image.height - 0.5


def make_box(centre: Point, width: float, height: float) -> Box:
    """Return the box of `width` × `height` around `centre`."""
    x, y = centre
    return x - width / 2, y - height / 2, x + width / 2, y + height / 2


def get_segment(t: Tangent) -> tuple[Point, Point]:
    """Return the start and end of `t`."""
    return (t.x0, t.y0), (t.x1, t.y1)


def get_gap(t1: Tangent, t2: Tangent) -> tuple[Point, Point]:
    """Return the end of `t1` and the start of `t2`."""
    return (t1.x1, t1.y1), (t2.x0, t2.y0)


def get_midpoint(t: Tangent) -> Point:
    """Return the midpoint of `t`."""
    return (t.x0 + t.x1) / 2, (t.y0 + t.y1) / 2


def translate_point(point: Point, angle: float, distance: float) -> Point:
    """Return `point` translated by `distance` in the direction `angle`, in radians."""
    return point[0] + distance * math.cos(angle), point[1] + distance * math.sin(angle)
