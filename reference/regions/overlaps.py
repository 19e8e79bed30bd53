"""A growing set of candidates that answers which of them overlap another candidate."""

from collections.abc import Sequence
from typing import NamedTuple

from reference.geometry.spatial_index import StripIndex
from reference.regions.candidates import Candidate

MAX_OVERLAP = 0.25
"""The fraction of a candidate that selected ones may cover. It may cover twice that of each."""


class Overlap(NamedTuple):
    """The pixels that a candidate shares with one in the set."""

    other: int
    """The index of the candidate in the set."""
    own_fraction: float
    other_fraction: float


class OverlapIndex:
    """A subset of some candidates, which are identified by their indices."""

    def __init__(self, candidates: Sequence[Candidate]) -> None:
        self._candidates = candidates
        self._boxes: StripIndex[int] = StripIndex(32)
        self.members: list[int] = []
        """In the order of addition."""

    def add_member(self, index: int) -> None:
        """Add the candidate at `index`."""
        self.members.append(index)
        self._boxes.insert_box(self._candidates[index].box, index)

    def find_overlaps(self, index: int) -> list[Overlap]:
        """Return the overlap of the candidate at `index` with each member that shares a pixel."""
        candidate, overlaps = self._candidates[index], []
        left, top, right, bottom = candidate.box
        for member in self._boxes.query_box(candidate.box):
            other = self._candidates[member]
            box = other.box
            if box.left >= right or left >= box.right or box.top >= bottom or top >= box.bottom:
                continue
            if count := candidate.mask.count_overlap(other.mask):
                overlaps.append(
                    Overlap(member, count / candidate.mask.size, count / other.mask.size)
                )
        return overlaps


def is_conflict(overlaps: Sequence[Overlap]) -> bool:
    """Return whether `overlaps` are too large for a candidate to be selected beside the others."""
    return sum([overlap.own_fraction for overlap in overlaps]) > MAX_OVERLAP or any(
        overlap.other_fraction > 2 * MAX_OVERLAP for overlap in overlaps
    )
