"""The layout of an overlay, which png.py and svg.py draw.

Positions and lengths are in image pixels, with pixel corners at integers.
"""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import groupby, product
from statistics import median
from typing import NamedTuple

from reference.geometry.geojson import CORNER_OFFSET
from reference.geometry.polygons import Point, Ring, compute_bounding_box, iterate_sides
from reference.nodes import get_opposite
from reference.output.style import HAIRLINE_COLOUR, Rgb, get_colour
from reference.output.view import RankedContour, View
from reference.regions.region import Region
from reference.result import ResultData

TARGET_SIZE = 1000
"""A smaller image is enlarged to about this many output pixels on its longer side."""
PANELS_WIDTH = 1800
"""The width of a figure of panels, in output pixels."""
LINE_WIDTH, TEXT_SIZE, MIN_TEXT_SIZE = 2.2, 15, 9
"""In pixels of a screen that shows the whole overlay."""
LEADING_COUNT = 30
"""The number of contours that are coloured and numbered."""
MIN_SALIENCE_RATIO = 0.5
"""A later contour is a hairline if it has this fraction of the last leading one's salience."""
MIN_AREA = 1
"""A contour of less area only follows an edge and returns along it."""
LONG_TANGENT = 10
"""The filter of the paper's section 11, in pixels."""
MAX_PANELS = 12
MAX_OUTSIDE_LABELS, MAX_PANEL_LABELS = 99, 12


class Outline(NamedTuple):
    """A region or contour as it is drawn."""

    number: int
    """The label of a region, or the rank of a contour."""
    rings: list[list[Point]]
    """The exterior, then the holes."""
    bridged: Sequence[bool]
    """For each side of a contour, whether it spans a gap. Empty for a region."""
    colour: Rgb
    line_width: float
    tooltip: str
    is_hairline: bool = False

    def iterate_polylines(self, bridged: bool) -> Iterator[list[Point]]:
        """Yield the maximal polylines of sides that are `bridged`, or else solid."""
        if not self.bridged:
            yield from ([*ring, ring[0]] for ring in self.rings if not bridged)
            return
        marked = zip(self.bridged, iterate_sides(self.rings[0]), strict=True)
        for is_bridged, group in groupby(marked, key=lambda pair: pair[0]):
            if is_bridged == bridged:
                starts, ends = zip(*(side for _, side in group), strict=True)
                yield [starts[0], *ends]


class Label(NamedTuple):
    """The number of an outline, and the position of its centre."""

    position: Point
    outline: Outline


class Panel(NamedTuple):
    """One copy of the image, with its outlines, best first, and their labels."""

    origin: Point
    outlines: list[Outline]
    labels: list[Label]
    caption: str = ""


class Figure(NamedTuple):
    """Panels on a dark canvas."""

    width: float
    height: float
    zoom: float
    """The number of output pixels for each pixel of the image."""
    text_size: float
    panels: list[Panel]

    @property
    def output_size(self) -> tuple[int, int]:
        """The width and height in output pixels."""
        return max(1, round(self.width * self.zoom)), max(1, round(self.height * self.zoom))


def build_figure(result: ResultData, view: View) -> Figure:
    """Lay out the panels, or else the image, enlarged by an integer factor, under its outlines."""
    if view.panels:
        return _build_panels(result, view)
    extent = max(result.width, result.height)
    zoom = max(1, round(TARGET_SIZE / extent))
    screen_pixel = max(1 / zoom, extent / (1.4 * TARGET_SIZE))
    line_width, text_size = LINE_WIDTH * screen_pixel, TEXT_SIZE * screen_pixel
    if view.shows_contours:
        outlines = _list_contour_outlines(result, view, line_width)
        labels = _locate_labels(outlines[:MAX_OUTSIDE_LABELS], text_size, result)
    else:
        regions = view.select_regions(result)
        if len(regions) > MAX_OUTSIDE_LABELS:  # a dense field is read at full size
            diameter = median(region.equivalent_diameter_area for region in regions)
            text_size = max(MIN_TEXT_SIZE / zoom, min(text_size, diameter / 3))
        outlines = [_make_region_outline(region, line_width, zoom) for region in regions]
        labels = _locate_labels(outlines, text_size, result, regions)
    return Figure(result.width, result.height, zoom, text_size, [Panel((0, 0), outlines, labels)])


def select_long_cycles(result: ResultData, view: View) -> list[RankedContour]:
    """Return the contours that are the best cycle of a tangent over 10 px long (section 11).

    If the result has no cycle for each tangent, return those that contain such a tangent.
    """
    long = {t for t, tangent in enumerate(result.tangents) if tangent.length > LONG_TANGENT}
    ranked = view.rank_contours(result)
    if result.cycles is None:
        return [each for each in ranked if long.intersection(each.contour.tangents)]
    cycles = [cycle.nodes for t in long if (cycle := result.cycles.closures[t].cycle)]
    best = {*map(frozenset, cycles), *(frozenset(map(get_opposite, nodes)) for nodes in cycles)}
    return [each for each in ranked if frozenset(each.contour.nodes) in best]


def group_disjoint_cycles(ranked: list[RankedContour]) -> list[list[RankedContour]]:
    """Put each contour in the first group with which it shares no tangent (greedy colouring)."""
    groups: list[list[RankedContour]] = []
    group_masks: defaultdict[int, int] = defaultdict(int)  # by tangent: a bit for each group
    for each in ranked:
        used = 0
        for t in each.contour.tangents:
            used |= group_masks[t]
        first_free = (~used & (used + 1)).bit_length() - 1
        if first_free == len(groups):
            groups.append([])
        groups[first_free].append(each)
        for t in each.contour.tangents:
            group_masks[t] |= 1 << first_free
    return groups


def _build_panels(result: ResultData, view: View) -> Figure:
    """Lay out the paper's Figs. 6 and 8: contours that share a tangent go in separate panels."""
    groups = group_disjoint_cycles(select_long_cycles(result, view))
    shown = groups[:MAX_PANELS] or [[]]
    columns = min(len(shown), math.ceil(math.sqrt(len(shown) * result.height / result.width)))
    rows = math.ceil(len(shown) / columns)
    zoom = min(TARGET_SIZE, PANELS_WIDTH / min(columns, rows + 1)) / max(
        result.width, result.height
    )
    margin, text_size = 10 / zoom, 12 / zoom
    x_step, y_step = result.width + margin, result.height + margin + 2 * text_size
    panels = []
    for k, group in enumerate(shown):
        outlines = [_make_contour_outline(ranked, 1.8 / zoom) for ranked in group]
        caption = f"{k + 1} of {max(1, len(groups))}: {len(group)} contour{'s' * (len(group) != 1)}"
        labels = _locate_labels(outlines[:MAX_PANEL_LABELS], text_size, result)
        origin = margin + k % columns * x_step, margin + k // columns * y_step
        panels.append(Panel(origin, outlines, labels, caption))
    return Figure(margin + columns * x_step, margin + rows * y_step, zoom, text_size, panels)


def _list_contour_outlines(result: ResultData, view: View, line_width: float) -> list[Outline]:
    """Return the leading contours in colour, and the runners-up as hairlines."""
    ranked = [r for r in view.select_distinct(result) if view.top or r.contour.area >= MIN_AREA]
    count = view.top or LEADING_COUNT
    return [_make_contour_outline(each, line_width) for each in ranked[:count]] + [
        _make_contour_outline(each, line_width)._replace(
            colour=HAIRLINE_COLOUR, line_width=0.4 * line_width, is_hairline=True
        )
        for each in ranked[count:]
        if each.contour.salience >= MIN_SALIENCE_RATIO * ranked[count - 1].contour.salience
    ]


def _make_contour_outline(ranked: RankedContour, line_width: float) -> Outline:
    rank, contour = ranked
    # A thinner line keeps the inside of a small contour visible.
    line_width = min(line_width, max(0.4 * line_width, contour.perimeter / 30))
    tooltip = f"{rank}: area {contour.area:.0f}, {contour.seen:.0%} seen"
    rings = [_shift_to_corners(contour.points)]
    return Outline(rank, rings, contour.bridged, get_colour(rank), line_width, tooltip)


def _make_region_outline(region: Region, line_width: float, zoom: int) -> Outline:
    line_width = min(line_width, max(1 / zoom, region.perimeter / 60))
    tooltip = f"{region.label}: area {region.area:.1f}, score {region.score:.2f}"
    rings = [_shift_to_corners(ring) for ring in (region.exterior, *region.holes)]
    return Outline(region.label, rings, (), get_colour(region.label), line_width, tooltip)


def _shift_to_corners(ring: Ring) -> list[Point]:
    return [(x + CORNER_OFFSET, y + CORNER_OFFSET) for x, y in ring]


def _locate_labels(
    outlines: list[Outline], size: float, result: ResultData, regions: Sequence[Region] = ()
) -> list[Label]:
    """Give each outline's label its first position that no earlier label overlaps, if any.

    A label goes inside its region if it fits, and otherwise outside, unless there are too many.
    """
    labels: list[Label] = []
    spacing = 1.5 * size
    grid: defaultdict[tuple[int, int], list[Point]] = defaultdict(list)
    for index, outline in enumerate(outlines):
        if outline.is_hairline:
            continue
        text_width = 0.6 * size * len(str(outline.number))
        positions = _list_inside_positions(regions[index], text_width, size) if regions else []
        if not positions and len(outlines) <= MAX_OUTSIDE_LABELS:
            positions = _list_outside_positions(outline.rings[0], size)
        for x, y in positions:
            x_margin, y_margin = text_width / 2 + 0.2 * size, 0.6 * size
            x = min(max(x, x_margin), result.width - x_margin)
            y = min(max(y, y_margin), result.height - y_margin)
            column, row = int(x // spacing), int(y // spacing)
            cells = product(range(column - 1, column + 2), range(row - 1, row + 2))
            if all(math.dist((x, y), other) > spacing for cell in cells for other in grid[cell]):
                grid[column, row].append((x, y))
                labels.append(Label((x, y), outline))
                break
    return labels


def _list_inside_positions(region: Region, width: float, height: float) -> list[Point]:
    """List a central point of `region`, outside its holes, if text of this size fits there."""
    _, top, _, bottom = region.bbox
    spans = [span for span in region.spans if span[2] - span[1] >= width + height / 2]
    if not spans or bottom - top < 1.5 * height:
        return []
    y, start, stop = min(
        spans, key=lambda span: (abs(span[0] - region.centroid[1]), span[1] - span[2])
    )
    return [((start + stop) / 2, y + CORNER_OFFSET)]


def _list_outside_positions(ring: Ring, size: float) -> list[Point]:
    """List a point just outside each vertex of `ring`, from the top down."""
    left, top, right, bottom = compute_bounding_box(ring)
    centre_x, centre_y = (left + right) / 2, (top + bottom) / 2
    positions = []
    for x, y in sorted(ring, key=lambda point: point[::-1]):
        scale = 0.8 * size / (math.hypot(x - centre_x, y - centre_y) or 1)
        positions.append((x + (x - centre_x) * scale, y + (y - centre_y) * scale))
    return positions
