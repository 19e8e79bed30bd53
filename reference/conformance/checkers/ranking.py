"""The checker of the order of contours and of their `near_copy` flags.

Each contour is already verified on its own, so this uses the port's own values.
"""

import math
from collections import defaultdict
from collections.abc import Sequence
from functools import reduce
from itertools import groupby, pairwise, product
from operator import itemgetter, or_, xor

from reference.conformance.checkers.rounding import SLACK, get_possible_results, is_exact_dyadic
from reference.conformance.messages import Json
from reference.conformance.mismatch import MismatchError
from reference.conformance.schema import get_tolerance, load_schema
from reference.geometry.polygons import Ring, iterate_sides
from reference.geometry.raster import BitMask, rasterize_polygon
from reference.graph import directed
from reference.tangents import Tangent


class _RankedContour:
    """A contour of the port's list, with the number of its pixels that rounding can change."""

    def __init__(self, rank: int, contour: Json, tangents: Sequence[Tangent]) -> None:
        self.rank, self.path = rank, ("contours", rank)
        self.nodes, self.near_copy = contour["nodes"], contour["near_copy"]
        self.salience: float = contour["salience"]
        self.summary = {"nodes": self.nodes, "salience": self.salience}
        self.tolerance = get_tolerance(load_schema("contours", "contour")["properties"]["salience"])
        ring = [(x, y) for x, y in contour["points"]]
        segments = [directed(tangents, node) for node in self.nodes]
        # Axis-aligned dyadic segments have exact lengths and exact intersections with pixel rows.
        lines = [*iterate_sides(ring), *((t[:2], t[2:4]) for t in segments)]
        is_exact = all(is_exact_dyadic(*a, *b) and (a[0] == b[0] or a[1] == b[1]) for a, b in lines)

        self.tie_key = None
        """Equal for contours whose saliences must tie: translated copies of equal cost."""
        if is_exact and all(is_exact_dyadic(t.bright, t.dark) for t in segments):
            x, y = segments[0][:2]
            translated = ((t.x0 - x, t.y0 - y, t.x1 - x, t.y1 - y, *t[4:6]) for t in segments)
            self.tie_key = (contour["log_likelihood"], *translated)

        self.mask = BitMask(ring)
        self.ambiguous_count = 0 if is_exact else _count_ambiguous_pixels(ring)

    def is_exact_tie(self, other: _RankedContour) -> bool:
        """Return whether any arithmetic must give the two contours the same salience."""
        return self.tie_key is not None and self.tie_key == other.tie_key

    def can_precede(self, other: _RankedContour) -> bool:
        """Return whether this contour may be ahead of `other` (CONT-9)."""
        if self.is_exact_tie(other):
            return bool(self.nodes < other.nodes)
        is_near_tie = self.tolerance.is_close(self.salience, other.salience)
        return self.salience > other.salience or is_near_tie

    def get_overlap_results(self, other: _RankedContour, max_iou: float) -> set[bool]:
        """Return what a port may compute for whether the IoU of the two exceeds `max_iou`."""
        a, b = self.mask, other.mask
        if a.left > b.right + 1 or b.left > a.right + 1 or a.top > b.bottom + 1:
            return {False}
        intersection = a.count_overlap(b)
        union = a.size + b.size - intersection
        # One pixel more or less in either region changes the margin by at most 1.
        slack = self.ambiguous_count + other.ambiguous_count
        rounding = 0 if is_exact_dyadic(max_iou) else SLACK * union
        return get_possible_results(intersection - max_iou * union, slack + rounding)


def verify_ranking(contours: Json, tangents: Sequence[Tangent], copy_overlap: float) -> None:
    """Raise MismatchError at the first contour that is out of order or wrongly flagged."""
    entries = [_RankedContour(rank, contour, tangents) for rank, contour in enumerate(contours)]
    for first, second in pairwise(entries):
        if first.near_copy and not second.near_copy:
            reason = "comes before a contour that is not a near-copy"
            raise MismatchError("CONT-11", first.path, reason, second.summary, first.summary)
    originals = [entry for entry in entries if not entry.near_copy]
    _check_order(originals)
    _check_order(entries[len(originals) :])
    for entry in entries:
        path = (*entry.path, "near_copy")
        if not entry.near_copy:
            for other in originals[: entry.rank]:
                if entry.get_overlap_results(other, copy_overlap) == {True}:
                    reason = f"misses its overlap with contour {other.rank}"
                    raise MismatchError("CONT-11", path, reason, True, False)
        elif not any(
            True in entry.get_overlap_results(other, copy_overlap) and other.can_precede(entry)
            for other in originals
        ):
            reason = "though no earlier original overlaps it enough"
            raise MismatchError("CONT-11", path, reason, False, True)


def _check_order(entries: list[_RankedContour]) -> None:
    """Compare each entry with the least salient before it, and with the last that ties exactly."""
    least_salient: _RankedContour | None = None
    last_by_key: dict[object, _RankedContour] = {}
    for entry in entries:
        for earlier in (least_salient, last_by_key.get(entry.tie_key)):
            if earlier and not earlier.can_precede(entry):
                is_tie = earlier.is_exact_tie(entry)
                reason = "loses an exact tie" if is_tie else "comes before a more salient contour"
                expected, actual = entry.summary, earlier.summary
                raise MismatchError(
                    "CONT-9", earlier.path, reason, expected, actual, entry.tolerance
                )
        least_salient = min(least_salient or entry, entry, key=lambda e: e.salience)
        last_by_key[entry.tie_key] = entry


def _count_ambiguous_pixels(ring: Ring) -> int:
    """Return the number of pixels that enter or leave the ring when it is shifted by the slack."""
    runs = set(rasterize_polygon(ring))
    changed_rows: defaultdict[int, list[list[tuple[int, int]]]] = defaultdict(list)
    for dx, dy in product((-2 * SLACK, 2 * SLACK), repeat=2):
        changed = runs ^ set(rasterize_polygon([(x + dx, y + dy) for x, y in ring]))
        for y, row in groupby(sorted(changed), key=itemgetter(0)):
            changed_rows[y].append([(start, stop) for _, start, stop in row])
    left, count = math.floor(min(x for x, _ in ring)) - 1, 0
    for shifts in changed_rows.values():  # one row of bits at a time, to bound the memory
        masks = (reduce(xor, ((1 << b - left) - (1 << a - left) for a, b in row)) for row in shifts)
        count += reduce(or_, masks).bit_count()
    return count
