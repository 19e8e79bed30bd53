"""The checker of extended tangents, which replays the greedy loop with the port's own choices.

Each of the port's tangents must be the candidate of one of its points, among the points still free,
and no other candidate may be longer beyond the slack. Extents are therefore intervals: `bias` is +1
to resolve each near tie in a candidate's favour, and −1 to resolve it against.
"""

import heapq
import math
from collections.abc import Iterator, Sequence, Set
from typing import NamedTuple

from reference.conformance.checkers.rounding import SLACK, is_exact_dyadic
from reference.conformance.messages import Json
from reference.conformance.mismatch import JsonPath, MismatchCounter, MismatchError, Tolerance
from reference.conformance.records import decode_edges, encode_tangent
from reference.conformance.schema import compare_values, is_within_tolerance, load_schema
from reference.edges import EdgePoint
from reference.parameters import Parameters
from reference.tangents import Tangent, fit_tangent


def verify_tangents(stage_input: Json, output: Json, parameters: Parameters) -> None:
    """Raise MismatchError at the first tangent that the greedy loop could not have produced."""
    replay, counter = _Replay(decode_edges(stage_input["edges"]), parameters), MismatchCounter()
    for i, tangent in enumerate(output["tangents"]):
        with counter.record_mismatch():
            replay.check_tangent(tangent, ("tangents", i))
        replay.free.difference_update(tangent["points"])
    counter.raise_first(len(output["tangents"]), "tangents")
    if best := replay.find_best_seed():
        expected = replay.build_tangent(best.seed)
        raise MismatchError("TAN-7", ("tangents",), "ends too soon", expected, None)


def _check_fit(expected: Tangent, actual: Json, path: JsonPath) -> None:
    schema, record = load_schema("tangents", "fitted"), encode_tangent(expected)
    if is_within_tolerance(encode_tangent(expected.reversed()), actual, schema):
        raise MismatchError("TAN-9", path, "is reversed", record, actual)
    compare_values(record, actual, schema, path)


class _Priority(NamedTuple):
    """The sort key of a candidate (TAN-5, TAN-6). The least is chosen."""

    negative_extent: float
    seed: int


class _Replay:
    """The free points, and a heap of the least extent that each of them can grow."""

    def __init__(self, edges: Sequence[EdgePoint], parameters: Parameters) -> None:
        self.edges, self.parameters = edges, parameters
        self.min_cosine = math.cos(math.radians(parameters.max_deviation))
        self.is_exact = [is_exact_dyadic(p.x, p.y, p.nx, p.ny) for p in edges]
        indices = {(p.row, p.column): i for i, p in enumerate(edges)}
        offsets = [(dy, dx) for dy in (-1, 0, 1) for dx in (-1, 0, 1)]
        self.neighbours = [
            [n for dy, dx in offsets if (n := indices.get((p.row + dy, p.column + dx))) is not None]
            for p in edges
        ]
        self.free = set(range(len(edges)))
        self.heap = [_Priority(-parameters.long_enough, seed) for seed in range(len(edges))]

    def check_tangent(self, tangent: Json, path: JsonPath) -> None:
        """Check the port's next tangent."""
        members, best = tangent["points"], self.find_best_seed()
        if not members or members != sorted(self.free.intersection(members)):
            reason = "must be free points, in ascending order"
            expected = best and self.build_tangent(best.seed)["points"]
            raise MismatchError("TAN-10", (*path, "points"), reason, expected, members)
        errors, member_set = [], set(members)
        for seed in members:
            if not self.can_grow(seed, member_set):
                continue
            try:
                self.check_selection(seed, members, best, path)
                _check_fit(fit_tangent(self.edges, seed, tuple(members)), tangent, path)
            except MismatchError as error:
                errors.append(error)
            else:
                return
        # A seed that is selected correctly but fitted wrongly is the more informative error.
        errors.sort(key=lambda error: error.requirement in ("TAN-5", "TAN-6", "TAN-7"))
        raise errors[0] if errors else self.make_membership_error(members, best, path)

    def check_selection(
        self, seed: int, members: list[int], best: _Priority | None, path: JsonPath
    ) -> None:
        """Check that the candidate reaches `min_length`, and that `best` does not outrank it."""
        extent, slack = self.compute_extent(seed, members, +1), Tolerance(SLACK)
        if extent < self.parameters.min_length:
            minimum = f"an extent of at least {self.parameters.min_length}"
            raise MismatchError("TAN-7", path, "is too short", minimum, round(extent, 9), slack)
        extent = min(extent, self.parameters.long_enough)
        if best and best < _Priority(-extent, seed):
            is_tie = -best.negative_extent == extent
            rule, reason = ("TAN-6", "loses a tie") if is_tie else ("TAN-5", "is not the longest")
            expected = {"seed": best.seed, "extent": round(-best.negative_extent, 9)}
            expected["points"] = self.build_tangent(best.seed)["points"]
            actual = {"seed": seed, "extent": round(extent, 9), "points": members}
            raise MismatchError(rule, path, reason, expected, actual, slack)

    def make_membership_error(
        self, members: list[int], best: _Priority | None, path: JsonPath
    ) -> MismatchError:
        """Return the error for `members` that are not the candidate of any seed."""
        seed = best.seed if best and best.seed in members else members[0]
        expected = sorted(self.grow_candidate(seed, self.free, -1))
        extra = set(members).difference(expected)
        rule = "TAN-3" if any(self.get_cosine_margin(seed, p) < 0 for p in extra) else "TAN-2"
        reason = "are not the candidate of any seed among them"
        return MismatchError(rule, (*path, "points"), reason, expected, members, Tolerance(SLACK))

    def find_best_seed(self) -> _Priority | None:
        """Return the best candidate when each near tie is resolved against every candidate."""
        while self.heap:
            negative_bound, seed = self.heap[0]
            extent = 0.0
            if seed in self.free:
                extent = self.compute_extent(seed, self.grow_candidate(seed, self.free, -1), -1)
            if extent < self.parameters.min_length:
                heapq.heappop(self.heap)
            elif min(extent, self.parameters.long_enough) == -negative_bound:
                return self.heap[0]
            else:
                heapq.heapreplace(self.heap, _Priority(-extent, seed))
        return None

    def build_tangent(self, seed: int) -> Json:
        """Return the tangent that `seed` gives among the free points."""
        members = tuple(sorted(self.grow_candidate(seed, self.free, -1)))
        return encode_tangent(fit_tangent(self.edges, seed, members))

    def can_grow(self, seed: int, members: Set[int]) -> bool:
        """Return whether all `members` may be in the seed's candidate, and no neighbour must."""
        return len(self.grow_candidate(seed, members, +1)) == len(members) and not any(
            self.is_inlier(seed, point, -1) for point in self.iterate_free_neighbours(members)
        )

    def iterate_free_neighbours(self, members: Set[int]) -> Iterator[int]:
        """Yield the free points that are adjacent to `members` and not among them."""
        adjacent = (point for member in members for point in self.neighbours[member])
        return (point for point in adjacent if point in self.free and point not in members)

    def grow_candidate(self, seed: int, available: Set[int], bias: int) -> list[int]:
        """Return the seed's candidate among the `available` points."""
        members, visited = [seed], {seed}
        for member in members:  # breadth-first search: the list is also the queue
            for point in self.neighbours[member]:
                if point in available and point not in visited:
                    visited.add(point)
                    if self.is_inlier(seed, point, bias):
                        members.append(point)
        return members

    def is_inlier(self, seed: int, point: int, bias: int) -> bool:
        """Return whether `point` fits `seed` (TAN-2, TAN-3)."""
        s, p = self.edges[seed], self.edges[point]
        distance = abs((p.x - s.x) * s.nx + (p.y - s.y) * s.ny)
        is_near = distance <= self.parameters.epsilon + bias * self.get_slack(seed, point)
        return is_near and self.get_cosine_margin(seed, point) + bias * SLACK >= 0

    def get_cosine_margin(self, seed: int, point: int) -> float:
        """Return the cosine between the two normals, less the minimum of TAN-3."""
        s, p = self.edges[seed], self.edges[point]
        return p.nx * s.nx + p.ny * s.ny - self.min_cosine

    def compute_extent(self, seed: int, members: Sequence[int], bias: int) -> float:
        """Return the extent of TAN-4."""
        s, min_u, max_u = self.edges[seed], 0.0, 0.0
        for member in members:
            p, slack = self.edges[member], bias * self.get_slack(seed, member)
            u = (p.x - s.x) * s.ny - (p.y - s.y) * s.nx
            min_u, max_u = min(min_u, u - slack), max(max_u, u + slack)
        return max_u - min_u

    def get_slack(self, seed: int, point: int) -> float:
        """Return the uncertainty of the point's coordinates in the seed's frame, in pixels."""
        return 0.0 if self.is_exact[seed] and self.is_exact[point] else SLACK
