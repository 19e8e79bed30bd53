"""SVG markup for two panels that show the same square of the plane."""

import base64
import io
from collections.abc import Iterable, Sequence, Set
from typing import NamedTuple
from xml.sax.saxutils import escape

from reference.conformance.messages import Json
from reference.conformance.records import decode_image
from reference.geometry.polygons import Point, compute_bounding_box
from reference.support.pillow import to_pillow

type Polyline = tuple[Point, ...]

_PANEL_SIZE, _MARGIN, _HEADER_HEIGHT = 440, 20, 76
_INPUT_COLOR, _COMMON_COLOR = "#c4c9d0", "#59636e"
_SIDES = (("expected", "#0072b2"), ("the port", "#d55e00"))


class Label(NamedTuple):
    """Text centred on a point of the plane."""

    position: Point
    text: str
    is_highlighted: bool = False


class Panel(NamedTuple):
    """The content of one side of the drawing."""

    lines: Set[Polyline]
    highlighted: Set[Polyline]
    caption: str = ""
    labels: Sequence[Label] = ()


def render_panels(
    title: str,
    panels: tuple[Panel, Panel],
    background: Sequence[Polyline],
    image: Json,
    extent: Sequence[Polyline] = (),
    note: str = "",
) -> str:
    """Return an SVG document with the expected panel on the left and the port's on the right.

    Both have `image`, if any, and `background` underneath. They show the bounding square of
    `extent`, by default that of the input and the expected lines.
    """
    extent = extent or [*background, *panels[0].lines] or [*panels[1].lines]
    left, top, right, bottom = compute_bounding_box([point for line in extent for point in line])
    span = 1.1 * max(right - left, bottom - top) + 2
    view_box = f"{(left + right - span) / 2} {(top + bottom - span) / 2} {span} {span}"
    note = note or f"x {left:.4g} to {right:.4g}, y {top:.4g} to {bottom:.4g}."
    unit = span / _PANEL_SIZE
    underlay = (_render_image(image) if image else "") + _render_lines(
        background, _INPUT_COLOR, 4, unit
    )
    markup = []
    for column, (panel, (name, color)) in enumerate(zip(panels, _SIDES, strict=True)):
        x = _MARGIN + column * (_PANEL_SIZE + _MARGIN)
        box = f'x="{x}" y="{_HEADER_HEIGHT}" width="{_PANEL_SIZE}" height="{_PANEL_SIZE}"'
        heading = f"{name}: {panel.caption}" if panel.caption else name
        markup += [
            f'<text x="{x}" y="{_HEADER_HEIGHT - 8}" fill="{color}" font-weight="bold">',
            f'{heading}</text><svg {box} viewBox="{view_box}">{underlay}',
            _render_lines(sorted(panel.lines - panel.highlighted), _COMMON_COLOR, 1, unit),
            _render_lines(sorted(panel.highlighted), color, 2, unit),
            *(_render_label(label, color, unit) for label in panel.labels),
            f'</svg><rect {box} fill="none" stroke="{_INPUT_COLOR}"/>',
        ]
    width, height = 2 * _PANEL_SIZE + 3 * _MARGIN, _HEADER_HEIGHT + _PANEL_SIZE + _MARGIN
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}"'
        f' font-family="sans-serif" font-size="14"><rect width="100%" height="100%" fill="#fff"/>'
        f'<text x="{_MARGIN}" y="26" font-weight="bold">{escape(ascii(title)[1:-1])}</text>'
        f'<text x="{_MARGIN}" y="44" fill="{_COMMON_COLOR}" font-size="12">Differences are in'
        f" colour. A dot marks the start of a line. {note}</text>{''.join(markup)}</svg>\n"
    )


def _render_lines(lines: Iterable[Polyline], color: str, width: float, unit: float) -> str:
    """Return a group of lines, `width` screen pixels wide; `unit` is one screen pixel."""
    path = "".join("M" + "L".join(f"{x:g} {y:g}" for x, y in line) for line in lines)
    dots = "".join(f"M{line[0][0]:g} {line[0][1]:g}h0" for line in lines)
    return (
        f'<g fill="none" stroke="{color}" stroke-linecap="round" stroke-linejoin="round">'
        f'<path d="{path}" stroke-width="{width * unit:g}"/>'
        f'<path d="{dots}" stroke-width="{(width + 3) * unit:g}"/></g>'
    )


def _render_label(label: Label, color: str, unit: float) -> str:
    return (
        f'<text x="{label.position[0]:g}" y="{label.position[1]:g}" font-size="{12 * unit:g}"'
        f' fill="{color if label.is_highlighted else _COMMON_COLOR}" text-anchor="middle"'
        f' dominant-baseline="central" stroke="#fff" stroke-width="{3 * unit:g}"'
        f' paint-order="stroke">{label.text}</text>'
    )


def _render_image(image: Json) -> str:
    grey, png = decode_image(image), io.BytesIO()
    to_pillow(grey).save(png, "PNG")
    return (
        f'<image x="-0.5" y="-0.5" width="{grey.width}" height="{grey.height}" opacity="0.35"'
        f' style="image-rendering:pixelated"'
        f' href="data:image/png;base64,{base64.b64encode(png.getvalue()).decode()}"/>'
    )
