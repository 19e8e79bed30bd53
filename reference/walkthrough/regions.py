"""The tables of the Regions step: the regions, and the decision on each candidate."""

from collections import Counter
from collections.abc import Sequence

from reference.geometry.polygons import Point
from reference.regions.region import Decision, Region
from reference.walkthrough.columns import JsonObject, encode_fixed, encode_ring

MAX_CANDIDATES = 5000
"""Beyond this number, the rejected candidates with the lowest scores are omitted."""


def build_region_tables(regions: Sequence[Region], decisions: Sequence[Decision]) -> JsonObject:
    """Return the tables of `regions` and of `decisions`, which are sorted by decreasing score."""
    candidates = [
        decision
        for index, decision in enumerate(decisions)
        if index < MAX_CANDIDATES or decision.reason in ("selected", "hole")
    ]
    return {
        "regions": {
            "ring": [encode_ring(region.exterior) for region in regions],
            "holes": [[encode_ring(hole) for hole in region.holes] for region in regions],
            "labelPosition": [_find_label_position(region) for region in regions],
            "area": encode_fixed([region.area for region in regions], 1),
            "perimeter": encode_fixed([region.perimeter for region in regions], 1),
            "touchesBorder": [region.touches_border for region in regions],
        },
        "candidates": {
            "ring": [encode_ring(candidate.ring) for candidate in candidates],
            "source": [candidate.source for candidate in candidates],
            "contour": [candidate.contour_index for candidate in candidates],
            "score": encode_fixed([candidate.score for candidate in candidates], 3),
            "reason": [candidate.reason for candidate in candidates],
            "label": [candidate.label for candidate in candidates],
        },
        "reasonCounts": Counter[str](decision.reason for decision in decisions),
    }


def _find_label_position(region: Region) -> Point:
    """Return the middle of the longest span at the centroid's row, which is inside the region."""
    if not region.spans:
        return region.centroid
    row = round(region.centroid[1])
    y, start, stop = min(region.spans, key=lambda span: (abs(span[0] - row), span[1] - span[2]))
    return (start + stop - 1) / 2, y
