"""The checker of contours: each polygon and its measures. `ranking` checks their order."""

import math
from collections.abc import Iterator, Sequence
from itertools import combinations, product
from typing import NamedTuple

from reference.conformance.checkers.links import is_gap_ambiguous
from reference.conformance.checkers.ranking import verify_ranking
from reference.conformance.checkers.rounding import SLACK, get_possible_results, is_exact_dyadic
from reference.conformance.messages import Json
from reference.conformance.mismatch import JsonPath, MismatchCounter, MismatchError
from reference.conformance.records import decode_cycle, decode_tangents, encode_contour
from reference.conformance.schema import (
    check_length,
    compare_values,
    get_tolerance,
    is_within_tolerance,
    load_schema,
)
from reference.contours import build_polygon, compute_salience, intersect_lines, measure_contour
from reference.cycles import Cycle
from reference.geometry.polygons import Point, Ring, compute_signed_area, iterate_sides
from reference.graph import directed
from reference.nodes import reverse_path
from reference.parameters import Parameters
from reference.tangents import Tangent


class _Vertex(NamedTuple):
    """A point of a polygon, and whether the side that starts there is bridged."""

    point: Point
    bridged: bool


def verify_contours(stage_input: Json, output: Json, parameters: Parameters) -> None:
    """Raise MismatchError at the first wrong contour, or else at the first that is out of order."""
    tangents, counter = decode_tangents(stage_input["tangents"]), MismatchCounter()
    unmatched = {cycle.nodes: cycle for cycle in map(decode_cycle, stage_input["cycles"])}
    check_length("CONT-1", ("contours",), len(unmatched), output["contours"])
    for i, contour in enumerate(output["contours"]):
        nodes, path = tuple(contour["nodes"]), ("contours", i)
        reversed_nodes = reverse_path((*nodes[1:], *nodes[:1]))
        cycle = unmatched.pop(nodes, None) or unmatched.pop(reversed_nodes, None)
        with counter.record_mismatch():
            if cycle is None:
                reason = "are not those of a cycle that is still without a contour"
                raise MismatchError("CONT-1", (*path, "nodes"), reason, list(unmatched), nodes)
            _check_contour(contour, cycle, tangents, parameters.short_gap, path)
    counter.raise_first(len(output["contours"]), "contours")
    verify_ranking(output["contours"], tangents, parameters.copy_overlap)


def _check_contour(
    contour: Json, cycle: Cycle, tangents: Sequence[Tangent], short_gap: float, path: JsonPath
) -> None:
    schema, nodes = load_schema("contours", "contour"), tuple(contour["nodes"])
    segments = [directed(tangents, node) for node in nodes]
    _check_polygon(contour, segments, short_gap, path)
    # Measure the port's own points: in a nearly degenerate polygon, the ratios are ill-conditioned.
    points, bridged = tuple((x, y) for x, y in contour["points"]), tuple(contour["bridged"])

    touching_count = sum(a[2:4] == b[:2] for a, b in iterate_sides(segments))
    is_exact = len(points) + touching_count == 2 * len(segments)
    is_exact = is_exact and all(is_exact_dyadic(*t[:4]) for t in segments)
    tolerance = get_tolerance(schema["properties"]["area"])
    area, is_reversed = compute_signed_area(points), nodes != cycle.nodes
    slack = 0 if is_exact else tolerance.absolute
    if is_reversed not in get_possible_results(area if is_reversed else -area, slack):
        reason = "have the wrong orientation"
        orientation = "positive area, or the cycle's own direction if the area is 0"
        raise MismatchError("CONT-5", (*path, "points"), reason, orientation, area, tolerance)

    expected = encode_contour(measure_contour(points, bridged, nodes, cycle.cost, tangents))
    del expected["near_copy"], expected["salience"]
    if contour["self_crossing"] in _get_crossing_results(points, 0 if is_exact else SLACK):
        del expected["self_crossing"]
    compare_values(expected, contour, schema, path)
    # Use the port's own area, as the square root amplifies the error of an area near 0.
    size = max(0, contour["area"]) * expected["seen"]
    expected_salience = compute_salience(nodes, tangents, size, expected["perimeter"], cycle.cost)
    compare_values({"salience": expected_salience}, contour, schema, path)


def _check_polygon(
    contour: Json, segments: list[Tangent], short_gap: float, path: JsonPath
) -> None:
    """Check that some resolution of the near ties at the joints gives the port's polygon."""
    schema = load_schema("contours", "contour")

    def matches_at(start: int, vertices: list[_Vertex]) -> bool:
        expected = {
            "points": [list(vertex.point) for vertex in vertices],
            "bridged": [vertex.bridged for vertex in vertices],
        }
        actual = {key: contour[key][start : start + len(vertices)] for key in expected}
        return is_within_tolerance(expected, actual, schema)

    prefix_lengths = {0}
    for a, b in iterate_sides(segments):
        variants = product(prefix_lengths, _iterate_joints(a, b, short_gap, len(segments) > 2))
        prefix_lengths = {n + len(vertices) for n, vertices in variants if matches_at(n, vertices)}
    if len(contour["points"]) == len(contour["bridged"]) in prefix_lengths:
        return
    points, bridged = build_polygon(segments, short_gap)
    if len(points) != len(contour["points"]):
        reason = "merge the wrong ends"
        raise MismatchError("CONT-3", (*path, "points"), reason, points, contour["points"])
    endpoints = {endpoint for t in segments for endpoint in (t[:2], t[2:4])}
    point_schema = schema["properties"]["points"]["items"]
    for i, (expected, actual) in enumerate(zip(points, contour["points"], strict=True)):
        rule = "CONT-2" if expected in endpoints else "CONT-3"
        compare_values(list(expected), actual, point_schema, (*path, "points", i), rule)
    compare_values({"bridged": list(bridged)}, contour, schema, path)


def _iterate_joints(
    a: Tangent, b: Tangent, short_gap: float, may_merge: bool
) -> Iterator[list[_Vertex]]:
    """Yield every correct list of vertices from the end of `a` to the start of `b`."""
    gx, gy = b.x0 - a.x1, b.y0 - a.y1
    slack = 0 if is_exact_dyadic(*a[:4], *b[:4]) else SLACK
    is_ambiguous = is_gap_ambiguous(a, b, short_gap)
    short_results = {True, False} if is_ambiguous else {math.hypot(gx, gy) < short_gap}
    advance = min((gx * (t.x1 - t.x0) + gy * (t.y1 - t.y0)) / t.length for t in (a, b))
    for is_short, advances in product(short_results, get_possible_results(advance, slack)):
        if gx == gy == 0 or (is_short and may_merge and not advances):
            for point in _iterate_merged_points(a, b, short_gap, slack):
                yield [_Vertex(point, False)]
        else:
            yield [_Vertex((a.x1, a.y1), not is_short), _Vertex((b.x0, b.y0), False)]


def _iterate_merged_points(
    a: Tangent, b: Tangent, short_gap: float, slack: float
) -> Iterator[Point]:
    """Yield every correct position of two merged endpoints (CONT-3)."""
    ax, ay, bx, by = a.x1 - a.x0, a.y1 - a.y0, b.x1 - b.x0, b.y1 - b.y0
    midpoint = (a.x1 + b.x0) / 2, (a.y1 + b.y0) / 2
    steepness = (2 * abs(ax * by - ay * bx) - abs(ax * bx + ay * by)) / a.length / b.length
    for is_steep in get_possible_results(steepness, slack):
        if not is_steep:
            yield midpoint
            continue
        corner = intersect_lines(a, b)
        for is_near in get_possible_results(short_gap - math.dist(corner, midpoint), SLACK):
            yield corner if is_near else midpoint


def _get_crossing_results(ring: Ring, slack: float) -> set[bool]:
    """Return the values that a port may compute for `self_crossing` (CONT-7)."""
    results = {False}
    for (a, b), (c, d) in combinations(iterate_sides(ring), 2):
        if b == c or d == a:
            continue
        first = _get_separation_results(a, b, c, d, slack)
        second = _get_separation_results(c, d, a, b, slack)
        if first == second == {True}:
            return {True}
        if True in first & second:
            results.add(True)
    return results


def _get_separation_results(a: Point, b: Point, c: Point, d: Point, slack: float) -> set[bool]:
    """Return what a port may compute for whether the line through a and b separates c and d."""
    dx, dy = b[0] - a[0], b[1] - a[1]
    low, high = sorted(dx * (p[1] - a[1]) - dy * (p[0] - a[0]) for p in (c, d))
    # The direction of a very short side is uncertain too.
    scale = math.hypot(dx, dy) + math.dist(a, c) + math.dist(a, d)
    return get_possible_results(min(-low, high), slack * scale)
