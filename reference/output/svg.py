"""A figure as an SVG that embeds the image. Its units are the image's pixels."""

import base64
import zlib
from collections.abc import Iterable, Iterator

from reference.geometry.polygons import Point
from reference.output import style
from reference.output.encoding import encode_image, get_colour_profile, get_source_image
from reference.output.figure import Outline, Panel, build_figure
from reference.output.view import View
from reference.result import ResultData


def render(result: ResultData, view: View) -> str:
    """Return the figure as an SVG file, with the measurements of each outline as its tooltip."""
    figure = build_figure(result, view)
    width, height = figure.output_size
    rendering = ' style="image-rendering:pixelated"' * (figure.zoom > 4)
    image = encode_image(get_source_image(result), profile=get_colour_profile(result))
    image_id = f"image-{zlib.crc32(image):x}"  # unique in a page that inlines several figures
    lines = [
        '<svg xmlns="http://www.w3.org/2000/svg" xmlns:xlink="http://www.w3.org/1999/xlink" '
        f'width="{width}" height="{height}" viewBox="0 0 {figure.width:g} {figure.height:g}" '
        'fill="none" stroke-linecap="round" stroke-linejoin="round" '
        f'font-family="sans-serif" font-size="{figure.text_size:.4g}">',
        f'<defs><image id="{image_id}" width="{result.width}" height="{result.height}"{rendering} '
        f'xlink:href="data:image/png;base64,{base64.b64encode(image).decode()}"/></defs>',
        f'<rect width="{figure.width:g}" height="{figure.height:g}" '
        f'fill="{_format_colour(style.DARK)}"/>',
    ]
    for panel in figure.panels:
        lines += [
            '<g transform="translate({:g} {:g})">'.format(*panel.origin),
            f'<use xlink:href="#{image_id}"/>',
            *map(_format_outline, reversed(panel.outlines)),
            *_format_texts(panel, figure.text_size, result.height),
            "</g>",
        ]
    return "\n".join([*lines, "</svg>\n"])


def _format_outline(outline: Outline) -> str:
    kind, key = ("contour", "rank") if outline.bridged else ("region", "label")
    width = outline.line_width
    parts = [
        f'<g class="{kind}" data-{key}="{outline.number}" stroke-width="{width:.3g}"',
        f' stroke-opacity="{style.HAIRLINE_OPACITY}">' if outline.is_hairline else ">",
        f"<title>{outline.tooltip}</title>",
    ]
    if not outline.is_hairline:
        # The transparent fill makes the inside show the tooltip.
        parts.append(
            f'<path class="halo" d="{_format_path(outline.rings, "Z")}" '
            f'fill="#000" fill-opacity="0" stroke="{_format_colour(style.DARK)}" '
            f'stroke-opacity="{style.HALO_OPACITY}" stroke-width="{style.HALO_WIDTH * width:.3g}"/>'
        )
    if solid := _format_path(outline.iterate_polylines(bridged=False)):
        parts.append(f'<path class="seen" d="{solid}" stroke="{_format_colour(outline.colour)}"/>')
    if bridged := _format_path(outline.iterate_polylines(bridged=True)):
        diameter = style.DOT_DIAMETER * width
        parts.append(
            f'<path class="bridged" d="{bridged}" stroke="{_format_colour(style.GAP_COLOUR)}" '
            f'stroke-width="{diameter:.3g}" stroke-dasharray="0 {2 * diameter:.3g}" '
            f'stroke-dashoffset="{diameter:.3g}"/>'
        )
    return "".join([*parts, "</g>"])


def _format_texts(panel: Panel, size: float, height: int) -> Iterator[str]:
    for (x, y), outline in panel.labels:
        yield (
            f'<text x="{x:.2f}" y="{y + 0.35 * size:.2f}" text-anchor="middle" '
            f'fill="{_format_colour(outline.colour)}" stroke="{_format_colour(style.DARK)}" '
            f'stroke-width="{size / 4:.3g}" paint-order="stroke">{outline.number}</text>'
        )
    if panel.caption:
        y = height + 1.35 * size
        yield f'<text y="{y:.2f}" fill="{_format_colour(style.GAP_COLOUR)}">{panel.caption}</text>'


def _format_path(polylines: Iterable[list[Point]], terminator: str = "") -> str:
    return "".join(
        f"M{' '.join([f'{x:.2f},{y:.2f}' for x, y in points])}{terminator}" for points in polylines
    )


def _format_colour(colour: style.Rgb) -> str:
    return "#" + bytes(colour).hex()
