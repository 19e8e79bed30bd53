"""Cycles → measured and ranked polygons (spec/contours.md). The paper ends at the cycles."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

lazy from PIL import Image

from reference.cycles import Cycle, Cycles
from reference.geometry.polygons import (
    Point,
    compute_signed_area,
    is_self_intersecting,
    iterate_sides,
)
from reference.geometry.raster import BitMask
from reference.geometry.suppression import SuppressionIndex
from reference.graph import directed
from reference.nodes import get_tangent_index, reverse_path
from reference.parameters import DEFAULTS, Parameters
from reference.support.progress import Progress, track_progress
from reference.tangents import Tangent
lazy from reference.geometry.geojson import CORNER_OFFSET, GeoJsonPolygon, to_geojson_polygon
lazy from reference.geometry.masks import draw_mask
lazy from reference.geometry.repair import repair_ring


@dataclass(frozen=True, slots=True)
class Contour:
    """A closed outline. Pixel centres are at integers; x runs right and y down."""

    points: tuple[Point, ...]
    """The polygon, clockwise on screen. The first point is not repeated."""
    bridged: tuple[bool, ...]
    """For the side from each point to the next: whether it spans a gap between tangents."""
    nodes: tuple[int, ...]
    """Its directed tangents, in order."""
    log_likelihood: float | None
    """The sum over its links. None with the objects method."""
    area: float
    perimeter: float
    seen: float
    """The fraction of the perimeter that is not bridged."""
    self_crossing: bool
    salience: float
    """The key by which contours are ranked (CONT-8)."""
    proven: bool | None = True
    """Whether it is proven the best cycle of some tangent. None with the objects method."""
    near_copy: bool = False
    """Whether it mostly overlaps a more salient contour (CONT-11)."""
    boundary_cost: float | None = None
    """From `objects/` only: the length of its gaps in pixels, plus a fraction of weak edges."""

    def __repr__(self) -> str:
        return f"<Contour: {len(self.points)} points, area {self.area:.1f}, {self.seen:.0%} seen>"

    @property
    def tangents(self) -> tuple[int, ...]:
        """The indices of its tangents, in order."""
        return tuple(map(get_tangent_index, self.nodes))

    @property
    def __geo_interface__(self) -> GeoJsonPolygon:
        """A valid GeoJSON polygon, as exported: pixel corners are at integers."""
        return to_geojson_polygon(repair_ring(self.points, CORNER_OFFSET))

    def mask(self, width: int, height: int) -> Image.Image:
        """Return a bilevel Pillow image of the pixels whose centres it encloses."""
        return draw_mask(self.points, width, height)


def rank_cycles(
    cycles: Cycles,
    tangents: Sequence[Tangent],
    parameters: Parameters = DEFAULTS,
    progress: Progress | None = None,
) -> tuple[Contour, ...]:
    """Return the contour of every distinct cycle, most salient first and near-copies last."""
    unproven = {c.cycle.canonical().nodes for c in cycles.closures if c.cycle and not c.proven}
    if unproven:
        unproven -= {c.cycle.canonical().nodes for c in cycles.closures if c.cycle and c.proven}
    contours = (
        trace_contour(cycle, tangents, parameters, cycle.nodes not in unproven)
        for cycle in track_progress("contours", cycles.distinct, progress)
    )
    return rank_contours(contours, parameters.copy_overlap)


def rank_contours(contours: Iterable[Contour], copy_overlap: float) -> tuple[Contour, ...]:
    """Sort `contours` by salience (CONT-9), then mark near-copies and move them last (CONT-11).

    A near-copy has an IoU over `copy_overlap` with an earlier contour that is not itself one.
    """
    originals, copies = [], []
    index = SuppressionIndex(copy_overlap)
    for contour in sorted(contours, key=lambda c: (-c.salience, c.nodes)):
        if index.add_if_new(BitMask(contour.points)):
            originals.append(contour)
        else:
            copies.append(replace(contour, near_copy=True))
    return (*originals, *copies)


def trace_contour(
    cycle: Cycle,
    tangents: Sequence[Tangent],
    parameters: Parameters = DEFAULTS,
    proven: bool = True,
) -> Contour:
    """Return the clockwise polygon of `cycle`, with its measures (CONT-5)."""
    nodes, short_gap = cycle.nodes, parameters.short_gap
    points, bridged = build_polygon([directed(tangents, node) for node in nodes], short_gap)
    if compute_signed_area(points) < 0:  # a ring that crosses itself can wind against its index
        nodes = reverse_path((*nodes[1:], nodes[0]))
        points, bridged = build_polygon([directed(tangents, node) for node in nodes], short_gap)
    return measure_contour(points, bridged, nodes, cycle.cost, tangents, proven)


def measure_contour(
    points: tuple[Point, ...],
    bridged: tuple[bool, ...],
    nodes: tuple[int, ...],
    cost: float,
    tangents: Sequence[Tangent],
    proven: bool = True,
) -> Contour:
    """Return the contour of a polygon that follows `nodes` at the given `cost` (CONT-6)."""
    area = abs(compute_signed_area(points))
    lengths = [math.dist(a, b) for a, b in iterate_sides(points)]
    perimeter = math.fsum(lengths)
    unbridged = math.fsum([length for length, gap in zip(lengths, bridged, strict=True) if not gap])
    seen = unbridged / perimeter if perimeter else 0.0
    return Contour(
        points=points,
        bridged=bridged,
        nodes=nodes,
        log_likelihood=-cost,
        area=area,
        perimeter=perimeter,
        seen=seen,
        self_crossing=is_self_intersecting(points),
        salience=compute_salience(nodes, tangents, area * seen, perimeter, cost),
        proven=proven,
    )


def build_polygon(
    path: Sequence[Tangent], short_gap: float
) -> tuple[tuple[Point, ...], tuple[bool, ...]]:
    """Return the vertices of a cycle of directed tangents, and which sides are bridged.

    The vertices start at the end of the first tangent (CONT-2). Endpoints that touch, or overlap at
    a short gap, merge into one vertex, or else the polygon would double back; a cycle of two
    tangents keeps all four, as merging could leave only a line (CONT-3). A short gap is the spacing
    of the pixels, so it is not bridged (CONT-4).
    """
    points: list[Point] = []
    bridged: list[bool] = []
    for a, b in iterate_sides(path):
        gx, gy = b.x0 - a.x1, b.y0 - a.y1
        is_short = math.hypot(gx, gy) < short_gap
        if is_short and not _is_advancing(gx, gy, a, b) and (len(path) > 2 or gx == gy == 0):
            points.append(merge_endpoints(a, b, short_gap))
            bridged.append(False)
        else:
            points += (a.x1, a.y1), (b.x0, b.y0)
            bridged += not is_short, False
    return tuple(points), tuple(bridged)


def _is_advancing(gx: float, gy: float, a: Tangent, b: Tangent) -> bool:
    """Return whether the gap (gx, gy) points forwards along both `a` and `b`."""
    along_a = gx * (a.x1 - a.x0) + gy * (a.y1 - a.y0)
    return along_a > 0 and gx * (b.x1 - b.x0) + gy * (b.y1 - b.y0) > 0


def merge_endpoints(a: Tangent, b: Tangent, short_gap: float) -> Point:
    """Return the vertex that replaces the end of `a` and the start of `b` (CONT-3).

    It is the intersection of their lines if that is within `short_gap` and well conditioned, and
    otherwise their midpoint.
    """
    ax, ay, bx, by = a.x1 - a.x0, a.y1 - a.y0, b.x1 - b.x0, b.y1 - b.y0
    midpoint = (a.x1 + b.x0) / 2, (a.y1 + b.y0) / 2
    is_steep = 2 * abs(ax * by - ay * bx) > abs(ax * bx + ay * by)
    if is_steep and math.dist(corner := intersect_lines(a, b), midpoint) < short_gap:
        return corner
    return midpoint


def intersect_lines(a: Tangent, b: Tangent) -> Point:
    """Return the intersection of the lines of `a` and `b`, which must not be parallel."""
    ax, ay, bx, by = a.x1 - a.x0, a.y1 - a.y0, b.x1 - b.x0, b.y1 - b.y0
    t = ((b.x0 - a.x1) * by - (b.y0 - a.y1) * bx) / (ax * by - ay * bx)
    return a.x1 + t * ax, a.y1 + t * ay


def compute_salience(
    nodes: Sequence[int], tangents: Sequence[Tangent], size: float, perimeter: float, cost: float
) -> float:
    """Return √size · mean contrast / (1 + cost)^0.15, where `size` is area·seen (CONT-8).

    Gaps have no contrast. Likelihood alone is a poor ranking, since tiny loops are the likeliest;
    so small a power of the cost only ranks a clean outline above its doubtful variants.
    """
    if not perimeter:
        return 0.0
    contrasts = [
        t.length * (1 if t.bright is None or t.dark is None else t.bright - t.dark)
        for t in (tangents[get_tangent_index(node)] for node in nodes)
    ]
    return math.sqrt(size) * math.fsum(contrasts) / perimeter / math.pow(1 + cost, 0.15)
