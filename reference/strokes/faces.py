"""Find the cells that tangents enclose once their gaps are bridged. Points are complex, x + yi.

The tangents, the image border and the proposed bridges divide the plane into faces. Open faces
are merged with their neighbours, and every face that remains is a cell, except the background.
"""

import math
from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import NamedTuple

from reference.geometry.polygons import (
    Point,
    compute_bounding_box,
    compute_signed_area,
    iterate_sides,
    to_points,
)
from reference.nodes import get_node
from reference.strokes.arrangement import Arrangement, is_reversed
from reference.strokes.closure import merge_open_faces
from reference.strokes.gaps import MAX_BORDER_GAP, Bridge, find_bridges, interpolate_bridge
from reference.strokes.segment_index import Segment, to_segment
from reference.tangents import Tangent

MIN_AREA, MIN_WIDTH = 16.0, 1.5
"""A face of fewer pixels, or a smaller mean width (2·area/perimeter), is part of a line."""
MAX_BORDER_FRACTION = 0.5
"""A face that has more than this fraction of the image border is background."""
MAX_CONCAVITY = 0.5
"""So is a face on the border into which lines bulge by more than this fraction of its area."""
MAX_AREA_RATIO, MIN_CONVEXITY = 10.0, 0.04
"""So is a face on the border with this many times the upper quartile of the faces' areas,
unless its lines bulge outwards by this fraction of the squares on their chords."""
MIN_BACKGROUND_FRACTION = 0.25
"""If such faces together have less of the border, a net fills the image and they are cells."""
MAX_OVERSHOOT = 2.5
"""Tangents that end more pixels than this outside the image are not cut by its border."""


class Edge(NamedTuple):
    """One side of a ring, from `start` to the start of the next."""

    start: complex
    length: float
    node: int | None
    """The directed tangent that it lies on; None on a bridge or on the image border."""
    is_border: bool


class Cell(NamedTuple):
    """A face of a drawing. The exterior runs clockwise on screen, and holes anticlockwise."""

    exterior: list[Edge]
    holes: list[list[Edge]]
    openness: float
    """From 0 for a cell without gaps to 1 for the most open one that is accepted."""


@lru_cache(maxsize=1)  # the objects method's contours and the regions need the same subdivision
def subdivide_drawing(
    tangents: tuple[Tangent, ...], width: int, height: int, has_border: bool
) -> tuple[Cell, ...]:
    """Return the disjoint cells in `width` × `height` pixels; see `_make_border`."""
    segments = [to_segment(tangent) for tangent in tangents]
    segments += _make_border(segments, width, height, has_border)
    border = range(len(tangents), len(segments))
    graph, bridges = _bridge_gaps(segments, border)

    def to_edges(ring: Iterable[int]) -> list[Edge]:
        edges = []
        for h in ring:
            source = graph.sources[h]
            node = get_node(source, is_reversed(h)) if source < len(tangents) else None
            edges.append(Edge(graph.get_start(h), abs(graph.get_step(h)), node, source in border))
        return edges

    cells = []
    for face in merge_open_faces(graph, bridges):
        rings = list(map(to_edges, graph.trace_rings(face.half_edges)))
        rings.sort(key=measure_area, reverse=True)
        if rings and _is_wide(rings[0], face.area):
            holes = [ring for ring in rings[1:] if _is_wide(ring, -measure_area(ring))]
            cells.append(Cell(rings[0], holes, face.openness))
    border_length = math.fsum([segments[k].length for k in border])
    background = _find_background([cell.exterior for cell in cells], border_length)
    return tuple(cell for index, cell in enumerate(cells) if index not in background)


def _bridge_gaps(segments: list[Segment], border: range) -> tuple[Arrangement, dict[int, Bridge]]:
    """Return the arrangement of `segments` and bridges, and the bridge of each added segment."""
    drawing = Arrangement(segments)
    sides = [
        (side, bridge)
        for bridge in find_bridges(drawing, border)
        for side in interpolate_bridge(bridge, drawing)
    ]
    bridges = {index: bridge for index, (_, bridge) in enumerate(sides, len(segments))}
    return Arrangement(segments + [side for side, _ in sides]) if sides else drawing, bridges


def get_points(ring: Iterable[Edge]) -> tuple[Point, ...]:
    """Return the vertices of `ring` as (x, y)."""
    return tuple(to_points(edge.start for edge in ring))


def measure_area(ring: Iterable[Edge]) -> float:
    """Return the area of `ring` in pixels, negative if it runs anticlockwise on screen."""
    return compute_signed_area(get_points(ring))


def _make_border(
    segments: Sequence[Segment], width: int, height: int, has_border: bool
) -> list[Segment]:
    """Return the sides of the image, each moved out of range unless it cuts the drawing."""
    ends = to_points(end for segment in segments for end in segment)
    box = compute_bounding_box([(0, 0), (width - 1, height - 1), *ends])

    def locate_side(side: float, extent: float, outward: int) -> float:
        is_cutting = has_border and outward * (extent - side) <= MAX_OVERSHOOT
        return side if is_cutting else extent + outward * 2 * MAX_BORDER_GAP

    left, right = locate_side(-0.5, box.left, -1), locate_side(width - 0.5, box.right, 1)
    top, bottom = locate_side(-0.5, box.top, -1), locate_side(height - 0.5, box.bottom, 1)
    corners = [complex(*p) for p in [(left, top), (right, top), (right, bottom), (left, bottom)]]
    return [Segment(corners[k - 1], corners[k]) for k in range(4)]


def _is_wide(ring: Sequence[Edge], area: float) -> bool:
    return area >= max(MIN_AREA, MIN_WIDTH * sum([edge.length for edge in ring]) / 2)


def _find_background(rings: Sequence[Sequence[Edge]], border_length: float) -> set[int]:
    """Return the indices of the faces, given by their exteriors, that surround the drawing."""
    areas = [measure_area(ring) for ring in rings]
    max_area = MAX_AREA_RATIO * sorted(areas)[(len(areas) - 1) * 3 // 4] if areas else 0.0
    fractions = {}
    for index, (ring, area) in enumerate(zip(rings, areas, strict=True)):
        if not (fraction := sum([e.length for e in ring if e.is_border]) / border_length):
            continue
        # The same face with a chord in place of each line from the border to the border.
        straightened = [e for k, e in enumerate(ring) if e.is_border or ring[k - 1].is_border]
        bulge = area - measure_area(straightened)
        chords = [b.start - a.start for a, b in iterate_sides(straightened) if not a.is_border]
        is_convex = bulge > MIN_CONVEXITY * sum([abs(chord) ** 2 for chord in chords])
        if (
            fraction > MAX_BORDER_FRACTION
            or -bulge > MAX_CONCAVITY * area
            or (area > max_area and not is_convex)
        ):
            fractions[index] = fraction
    return set(fractions) if sum(fractions.values()) > MIN_BACKGROUND_FRACTION else set()
