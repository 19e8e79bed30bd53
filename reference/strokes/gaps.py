"""Propose a bridge across the gap at each free end of a drawing. Points are complex, x + yi.

A bridge joins a free end to another free end, or to a line. Its cost is its length, increased for
the turns that it makes. Bridges are matched greedily, by increasing cost per free end.
"""

import cmath
import math
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from reference.geometry.spatial_index import StripIndex
from reference.strokes.arrangement import SNAP_DISTANCE, Arrangement, get_twin
from reference.strokes.polylines import MIN_CORNER_ANGLE
from reference.strokes.segment_index import Segment

MIN_DIRECTION_LENGTH = 5.0
"""The direction of a free end is measured over at least this many pixels of its stroke."""
MAX_CURVE_TURN, MAX_SAGITTA = 1.3, 3.0
"""A side is a chord of a curve if its next turn, in radians, and its sagitta are under these."""
TURN_WEIGHT, INFLECTION_WEIGHT = 0.5, 2.5
"""The relative cost of a squared radian of turn, and of the product of an S-bend's two turns."""
LINE_WEIGHT = 1.7
"""The factor on the length of a bridge to a line, for which only one end is evidence."""
MAX_TURN = 2.0
"""The greatest turn from a free end into its bridge, in radians."""
SIDEWAYS_TURN, SIDEWAYS_GAP = 1.3, 6.0
"""A bridge is sideways if its mean turn is over SIDEWAYS_TURN radians. From a stroke that ends in
a junction, such as a tooth of a comb, it may span only SIDEWAYS_GAP pixels."""
BASE_SUPPORT, SEPARATE_SUPPORT = 15.0, 2.0
"""The cost that any stub can bear, and the cost per pixel of a separate stroke."""
MAX_FRAGMENT_LENGTH = 7.0
"""A separate stroke of fewer pixels is a fragment."""
MAX_BORDER_GAP, MAX_SIDEWAYS_BORDER_GAP = 9.0, 2.0
"""The length in pixels of the longest bridge to the image border, and of a sideways one."""
NEIGHBOUR_COUNT = 12
"""The search around a free end widens until it has found this many others."""
MIN_CORNER_SIDE = 10.0
"""Straight sides of this many pixels are extended to a corner; shorter ones belong to a curve."""
MAX_APEX_DISTANCE = 1.2
"""Two ends that converge further away than this many times their distance form a U-turn."""
JUNCTION_RADIUS = 2.0
"""Two free ends that point to within this many pixels of one point of a line meet that line."""


class FreeEnd(NamedTuple):
    """A vertex with one edge, and the stroke from it to the next junction or free end."""

    point: complex
    direction: complex
    """The outward unit direction."""
    stroke_length: float
    straight_length: float
    """The length of the last side, or 0 if that is a chord of a curve."""
    is_attached: bool
    """Whether the stroke ends in a junction."""
    stroke: int
    """An identifier that the two free ends of a separate stroke share."""

    @property
    def is_fragment(self) -> bool:
        """Whether its stroke is separate and short: a dot, a dash or clutter."""
        return not self.is_attached and self.stroke_length < MAX_FRAGMENT_LENGTH

    @property
    def support(self) -> float:
        """The cost that this end can bear: the longer its stroke, the more.

        A stub at a junction is part of a larger drawing; a short separate stroke may be clutter.
        """
        if self.is_attached:
            return BASE_SUPPORT + self.stroke_length
        return SEPARATE_SUPPORT * (self.stroke_length + 2)

    def measure_turn(self, target: complex) -> float:
        """Return the signed turn towards `target` in radians, discounted on a very short stroke."""
        reliability = min(1.0, max(0.0, self.stroke_length - 2) / (MIN_DIRECTION_LENGTH - 2))
        return reliability * cmath.phase((target - self.point) / self.direction)


class Bridge(NamedTuple):
    """A gap from a free end to `target`, which is `other_end` or else a point of a line."""

    cost: float
    end: FreeEnd
    target: complex
    other_end: FreeEnd | None = None
    is_sideways: bool = False

    @property
    def weighted_length(self) -> float:
        """The length in pixels, times LINE_WEIGHT for a bridge to a line."""
        return abs(self.target - self.end.point) * (1 if self.other_end else LINE_WEIGHT)

    @property
    def priority(self) -> float:
        """The cost per free end. A fragment may be clutter, so its end does not count."""
        is_shared = self.other_end and not (self.end.is_fragment or self.other_end.is_fragment)
        return self.cost / 2 if is_shared else self.cost

    @property
    def is_admissible(self) -> bool:
        """Whether it is not a long sideways bridge from a stroke that ends in a junction."""
        return not (
            self.is_sideways
            and abs(self.target - self.end.point) > SIDEWAYS_GAP
            and self.end.is_attached
            and (self.other_end or self.end).is_attached
        )


def find_bridges(drawing: Arrangement, border: range) -> list[Bridge]:
    """Return the bridges from the free ends of `drawing`; none crosses a segment.

    `border` holds the indices of the segments that are the image border.
    """
    ends = [_measure_end(drawing, edges[0]) for edges in drawing.outgoing if len(edges) == 1]
    candidates = list(_propose_end_bridges(ends))
    candidates += filter(None, (_propose_line_bridge(end, drawing, border) for end in ends))
    bridges = []
    matched: set[complex] = set()
    joined: set[frozenset[int]] = set()
    for bridge in sorted(candidates, key=lambda bridge: bridge.priority):
        a, b = bridge.end, bridge.other_end or bridge.end
        if a.point in matched or b.point in matched:
            continue
        # A fragment has little direction, so its second bridge could double back on its first.
        strokes = frozenset([a.stroke, b.stroke])
        if (
            bridge.other_end
            and a.is_fragment
            and b.is_fragment
            and (len(strokes) == 1 or strokes in joined)
        ):
            continue
        if _is_junction(bridge, drawing, border):
            continue
        if not _is_obstructed(Segment(a.point, bridge.target), drawing):
            bridges.append(bridge)
            matched.update([a.point, b.point])
            joined.add(strokes)
    return bridges


def interpolate_bridge(bridge: Bridge, drawing: Arrangement) -> list[Segment]:
    """Return the polyline that stands for `bridge`.

    Two ends that converge are joined by a corner if they are long and straight, and otherwise by
    a quadratic Bézier curve. Other bridges, and those whose curve is obstructed, are straight.
    """
    a, b = bridge.end, bridge.other_end
    chord = Segment(a.point, bridge.target)
    if b is None or (corner := _find_corner(bridge)) is None:
        return [chord]
    apex, turn = corner
    is_straight = min(a.straight_length, b.straight_length) > max(chord.length, MIN_CORNER_SIDE)
    if turn > MIN_CORNER_ANGLE and is_straight:
        inner = [apex]
    elif max(abs(apex - a.point), abs(apex - b.point)) > MAX_APEX_DISTANCE * chord.length:
        return [chord]
    else:
        inner = [
            (1 - t) ** 2 * a.point + 2 * t * (1 - t) * apex + t * t * b.point
            for t in (0.25, 0.5, 0.75)
        ]
    curve = [Segment(*ends) for ends in pairwise([a.point, *inner, b.point])]
    return [chord] if any(_is_obstructed(side, drawing) for side in curve) else curve


def _find_corner(bridge: Bridge) -> tuple[complex, float] | None:
    """Return the point at which the ends of `bridge` converge, and the turn there in radians."""
    a, b = bridge.end, bridge.other_end
    if b is None or abs(b.point - a.point) < 2:
        return None
    turn_a, turn_b = a.measure_turn(b.point), -b.measure_turn(a.point)
    if turn_a * turn_b <= 0.01 or bridge.is_sideways:
        return None
    turn = abs(turn_a + turn_b)
    offset = (b.point - a.point) * cmath.rect(abs(math.sin(turn_b) / math.sin(turn)), -turn_a)
    return a.point + offset, turn


def _is_junction(bridge: Bridge, drawing: Arrangement, border: range) -> bool:
    """Return whether `bridge` would cut a corner that lies on a line, to which its ends lead."""
    if (corner := _find_corner(bridge)) is None:
        return False
    apex, turn = corner
    near, far = sorted([abs(apex - bridge.end.point), abs(apex - bridge.target)])
    if far > MAX_APEX_DISTANCE * abs(bridge.target - bridge.end.point):
        return False
    radius = min(JUNCTION_RADIUS, near / 2)  # which excludes the strokes of the two ends
    return turn > MIN_CORNER_ANGLE and any(
        k not in border and abs(drawing.index.segments[k].find_nearest_point(apex) - apex) < radius
        for k in drawing.index.query_point(apex, radius)
    )


def _measure_end(drawing: Arrangement, half_edge: int) -> FreeEnd:
    """Return the free end from which `half_edge` starts."""
    first, sides, length = half_edge, [0j], 0.0
    while True:
        step = drawing.get_step(half_edge)
        head = step * min(1.0, max(0.0, MIN_DIRECTION_LENGTH - length) / abs(step))
        sides[0] += head
        if abs(cmath.phase((step - head) * sides[-1].conjugate())) < 0.01:
            sides[-1] += step - head
        elif step != head:
            sides.append(step - head)
        length += abs(step)
        if (degree := len(drawing.outgoing[drawing.origins[get_twin(half_edge)]])) != 2:
            break
        half_edge = drawing.get_next(half_edge)
    angle, straight_length = cmath.phase(-sides[0]), abs(sides[0])
    if len(sides) > 1:
        # The tangent of an arc deviates from its chord by a part of the turn to the next chord.
        turn = cmath.phase(sides[0] / sides[1])
        deviation = turn * straight_length / (straight_length + abs(sides[1]))
        if abs(turn) < MAX_CURVE_TURN and abs(deviation) * straight_length / 4 < MAX_SAGITTA:
            angle, straight_length = angle + deviation, 0.0
    point, stroke = drawing.get_start(first), min(first, get_twin(half_edge))
    return FreeEnd(point, cmath.rect(1, angle), length, straight_length, degree > 2, stroke)


def _propose_end_bridges(ends: Sequence[FreeEnd]) -> Iterator[Bridge]:
    """Yield the admissible bridges between each free end and its nearest neighbours."""
    index = StripIndex(16, ((end.point.real, end.point.imag, k) for k, end in enumerate(ends)))
    pairs: set[tuple[int, int]] = set()
    for i, end in enumerate(ends):
        radius, others = 8.0, list[int]()
        while len(others) <= NEIGHBOUR_COUNT and radius < 2 * end.support:
            radius *= 1.5
            others = index.query_range(end.point.real, end.point.imag, radius)
        others.sort(key=lambda j: abs(ends[j].point - end.point))
        pairs.update((min(i, j), max(i, j)) for j in others[1 : NEIGHBOUR_COUNT + 1])
    for i, j in sorted(pairs):
        a, b = ends[i], ends[j]
        turn_a, turn_b = a.measure_turn(b.point), b.measure_turn(a.point)
        inflection = max(0.0, turn_a * turn_b)
        penalty = TURN_WEIGHT * (turn_a**2 + turn_b**2) + INFLECTION_WEIGHT * inflection
        cost = abs(b.point - a.point) * (1 + penalty)
        if max(abs(turn_a), abs(turn_b)) < MAX_TURN and cost <= a.support + b.support:
            bridge = Bridge(cost, a, b.point, b, abs(turn_a) + abs(turn_b) > 2 * SIDEWAYS_TURN)
            if bridge.is_admissible:
                yield bridge


def _propose_line_bridge(end: FreeEnd, drawing: Arrangement, border: range) -> Bridge | None:
    """Return the cheapest admissible bridge from `end` to a segment, if there is one."""
    # A stroke from a junction is probably a wall, and a separate one may be a mere marking.
    max_cost = (
        2 * end.support if end.is_attached else min(end.support, BASE_SUPPORT + end.stroke_length)
    )
    best, radius, visited = None, 0.0, set[int]()
    while LINE_WEIGHT * radius < max_cost:
        radius = min(2 * radius + 8, max_cost / LINE_WEIGHT + SNAP_DISTANCE)
        found = drawing.index.query_point(end.point, radius)
        for k in sorted(found - visited):
            max_length = MAX_BORDER_GAP if k in border else max_cost / LINE_WEIGHT
            for target in _list_targets(end, drawing.index.segments[k]):
                if not 2 * SNAP_DISTANCE < (length := abs(target - end.point)) < max_length:
                    continue
                turn = abs(cmath.phase((target - end.point) / end.direction))
                cost = LINE_WEIGHT * length * (1 + 2 * TURN_WEIGHT * turn**2)
                if cost < max_cost and turn < MAX_TURN:
                    bridge = Bridge(cost, end, target, None, turn > SIDEWAYS_TURN)
                    is_far = k in border and length > MAX_SIDEWAYS_BORDER_GAP
                    if bridge.is_admissible and not (bridge.is_sideways and is_far):
                        best, max_cost = bridge, cost
        visited = found
    return best


def _list_targets(end: FreeEnd, segment: Segment) -> list[complex]:
    """Return the points of `segment` that are nearest to `end` and to straight ahead of it."""
    targets = [segment.find_nearest_point(end.point)]
    height = segment.to_local(end.point).imag
    descent = height - segment.to_local(end.point + end.direction).imag
    if height * descent > 0:
        targets.append(segment.find_nearest_point(end.point + end.direction * (height / descent)))
    return targets


def _is_obstructed(path: Segment, drawing: Arrangement) -> bool:
    """Return whether a segment of `drawing` crosses `path` between its ends."""
    margin = 4 * SNAP_DISTANCE
    hits = drawing.index.find_intersections(path)
    return any(margin < hit.query_distance < path.length - margin for hit in hits)
