"""Fit polylines to the centre lines of strokes.

A skeleton is accurate only to a pixel, and bends at endpoints, corners and junctions. So its
points are centred on the stroke, lines are fitted to the reliable ones, and each vertex is the
intersection of its lines.
"""

import cmath
import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from reference.strokes.branches import Branch, SkeletonVertex
from reference.strokes.lines import Line, fit_line, intersect_lines, simplify_polyline
from reference.strokes.mask import StrokeMask
from reference.support.progress import Progress, track_progress

RADIUS_TOLERANCE = 0.1
"""The tolerance of a side as a fraction of the stroke radius, where that exceeds ε."""
MIN_CORNER_ANGLE = math.radians(55)
"""A skeleton hardly cuts a corner that turns less than this."""


class Side(NamedTuple):
    """A straight part of a stroke: its first and last points, its line and its stroke radius."""

    first: complex
    last: complex
    line: Line
    radius: float

    @property
    def length(self) -> float:
        """The distance from `first` to `last`, in pixels."""
        return abs(self.last - self.first)


def fit_polylines(
    branches: Sequence[Branch], strokes: StrokeMask, epsilon: float, progress: Progress | None
) -> Iterator[list[complex]]:
    """Yield the vertices of each branch. Branches that meet share a vertex exactly."""
    fitted = {
        branch: _fit_sides(branch, strokes, epsilon)
        for branch in track_progress("tangents", branches, progress)
    }
    incident_sides: defaultdict[SkeletonVertex, list[Side]] = defaultdict(list)
    for branch, sides in fitted.items():
        incident_sides[branch.start].append(sides[0])
        incident_sides[branch.end].append(sides[-1])
    positions = {
        vertex: _locate_junction(vertex, sides) for vertex, sides in incident_sides.items()
    }
    for vertex, (side, *others) in incident_sides.items():
        if not others and vertex.radius > 2:
            position, direction = positions[vertex], side.line.direction
            is_outward = ((position - (side.first + side.last) / 2) / direction).real > 0
            positions[vertex] = strokes.extend_to_border(
                position, direction if is_outward else -direction
            )
    for branch, sides in fitted.items():
        inner = [_locate_corner(a, b) for a, b in pairwise(sides)]
        if branch.is_ring:
            start = _locate_corner(sides[-1], sides[0])
            yield [start, *inner, start]
        else:
            head = _connect_to_vertex(
                sides[0].line, sides[0].first, positions[branch.start], epsilon
            )
            tail = _connect_to_vertex(
                sides[-1].line, sides[-1].last, positions[branch.end], epsilon
            )
            yield [*reversed(head), *inner, *tail]


def _fit_sides(branch: Branch, strokes: StrokeMask, epsilon: float) -> list[Side]:
    points, radii = _move_to_centre_line(_trim_junction_points(branch), branch.is_ring, strokes)
    if len(points) > 4 and min(radii) > 2:  # a thick stroke's skeleton gives only rough directions
        points, radii = _move_to_centre_line(points, branch.is_ring, strokes)
    if branch.is_ring:  # start from a point that is a vertex anyway
        k = max(range(len(points)), key=lambda k: abs(points[k] - points[0]))
        points, radii = points[k:] + points[: k + 1], radii[k:] + radii[: k + 1]
    sides = []
    for a, b in pairwise(
        simplify_polyline(points, [max(epsilon, RADIUS_TOLERANCE * radius) for radius in radii])
    ):
        radius = sorted(radii[a : b + 1])[(b - a) // 2]
        sides.append(Side(points[a], points[b], _fit_side_line(points[a : b + 1], radius), radius))
    return _restore_corners(sides, branch.is_ring, strokes)


def _fit_side_line(points: list[complex], radius: float) -> Line:
    """Fit the line of a side. Each end is shared with the next side, so it has half the weight.

    The ends of a long side that is otherwise straight bend into corners, and are excluded.
    """
    inner = [z for z in points if min(abs(z - points[0]), abs(z - points[-1])) > radius]
    if len(inner) > 2 and abs(inner[-1] - inner[0]) > 2 * radius > 4:
        line = fit_line(inner)
        if all(abs(line.project(z) - z) < 0.25 + radius / 50 for z in inner):
            return line
    return fit_line(points + points[1:-1])


def _trim_junction_points(branch: Branch) -> list[complex]:
    """Return the points outside the discs of the branch's vertices; at least its middle third."""
    points = branch.points
    if branch.is_ring:
        return points[:-1]

    def count_inside(vertex: SkeletonVertex, inwards: list[complex]) -> int:
        max_count = (len(points) - 1) // 3
        return next(
            (k for k in range(max_count) if abs(inwards[k] - vertex.position) > vertex.radius),
            max_count,
        )

    return points[
        count_inside(branch.start, points) : len(points) - count_inside(branch.end, points[::-1])
    ]


def _move_to_centre_line(
    points: list[complex], ring: bool, strokes: StrokeMask
) -> tuple[list[complex], list[float]]:
    """Return centred points and the stroke radius at each; thick strokes are subsampled."""
    count = len(points)
    spacing = max(1, sum([abs(b - a) for a, b in pairwise(points)]) / count)
    centres, radii = [], []
    k = 0
    while True:
        radius = strokes.measure_radius(points[k])
        span = min(int(radius / spacing) + 2, count // 4 + 1)
        if ring:
            along = points[(k + span) % count] - points[k - span]
        else:
            along = points[min(k + span, count - 1)] - points[max(k - span, 0)]
        across = 1j * along / abs(along) if along else 1
        centres.append(strokes.find_centre(points[k], across, 1.5 * radius + 2.5 * spacing))
        radii.append(radius)
        if k == count - 1:
            return centres, radii
        k = min(k + int(radius / spacing / 4) + 1, count - 1)


def _restore_corners(sides: list[Side], ring: bool, strokes: StrokeMask) -> list[Side]:
    """Drop the short sides by which a skeleton cuts a corner between two long sides."""
    long = [k for k, side in enumerate(sides) if side.length > 2 * side.radius + 3]
    dropped: set[int] = set()
    for i, j in pairwise([*long, long[0] + len(sides)] if ring and len(long) > 2 else long):
        a, b = sides[i], sides[j % len(sides)]
        between = [k % len(sides) for k in range(i + 1, j)]
        cut = sum(sides[k].length for k in between)
        longest_cut = min(3 * max(a.radius, b.radius) + 3, a.length, b.length)
        if between and cut < longest_cut and _is_corner(a, b, strokes):
            dropped.update(between)
    return [side for k, side in enumerate(sides) if k not in dropped]


def _is_corner(a: Side, b: Side, strokes: StrokeMask) -> bool:
    """Return whether two sides meet at a sharp angle on the centre line, unlike those of a bend."""
    corner = _locate_corner(a, b)
    residual = max(abs(side.line.project(corner) - corner) for side in (a, b))
    turn = cmath.phase((b.last - b.first) / (a.last - a.first))
    return (
        abs(turn) > MIN_CORNER_ANGLE
        and residual < 0.5 + max(a.radius, b.radius) / 10
        and strokes.measure_radius(corner) >= min(a.radius, b.radius) - 1
    )


def _locate_corner(a: Side, b: Side) -> complex:
    """Return the vertex between consecutive sides."""
    estimate = (a.last + b.first) / 2
    return _intersect_within(estimate, a.radius + b.radius + 1, [a.line, b.line])


def _locate_junction(vertex: SkeletonVertex, incident_sides: list[Side]) -> complex:
    """Return the intersection of the sides that end at `vertex`."""
    return _intersect_within(
        vertex.position, vertex.radius + 1, [side.line for side in incident_sides]
    )


def _intersect_within(estimate: complex, radius: float, lines: list[Line]) -> complex:
    """Return the intersection of `lines`, clamped to `radius` pixels from `estimate`."""
    shift = intersect_lines(lines, estimate) - estimate
    return estimate + shift * (radius / max(radius, abs(shift)))


def _connect_to_vertex(
    line: Line, end: complex, position: complex, epsilon: float
) -> list[complex]:
    """Return the last vertices of a branch: `position`, after `end` if `line` misses it."""
    if abs(line.project(position) - position) > epsilon and abs(end - position) > 2:
        return [line.project(end), position]
    return [position]
