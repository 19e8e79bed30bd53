"""Diverse ranking of scored rings, by lazy greedy facility location (Minoux 1978).

The best scores go to variants of one region. So the softmax of the scores is taken as the
probability that each ring is the object, and the next in the list is the ring that most increases
the expected similarity between the object and its best match in the list.
"""

import math
from collections.abc import Iterator, Sequence
from heapq import heapify, heappop, heappush
from statistics import median

from reference.geometry.polygons import Ring, compute_signed_area
from reference.geometry.raster import BitMask

MAX_VOTERS = 140
"""Only this many of the best rings are compared; each other ring covers itself alone."""
MEDIAN_MASK_AREA = 500
"""Overlaps are counted on a grid where the median of those rings has at most this many pixels."""
IOU_EXPONENT = 2
"""The similarity of two rings is this power of their intersection over union."""
MIN_IOU = 0.4
"""A smaller intersection over union gives no similarity."""


def rank_diversely(rings: Sequence[Ring], scores: Sequence[float]) -> Iterator[tuple[int, float]]:
    """Yield the index of each ring, best first, with its gain; the gains sum to 1."""
    if not rings:
        return
    best = max(scores)
    odds = [math.exp(score - best) for score in scores]
    total = math.fsum(odds)
    voters = sorted(range(len(rings)), key=lambda k: -scores[k])[:MAX_VOTERS]
    similarities = _compute_similarities(rings, voters)
    best_coverage = [0.0] * len(rings)

    def compute_gain(k: int) -> float:
        return math.fsum(
            [odds[j] * (s - best_coverage[j]) for j, s in similarities[k] if s > best_coverage[j]]
        )

    # Gains only fall, so an old one is a bound, and only the top of the heap needs renewing.
    heap = [(-compute_gain(k), k) for k in range(len(rings))]
    heapify(heap)
    while heap:
        bound, k = heappop(heap)
        if (now := compute_gain(k)) < -bound:
            heappush(heap, (-now, k))
            continue
        for j, s in similarities[k]:
            best_coverage[j] = max(best_coverage[j], s)
        yield k, now / total


def _compute_similarities(
    rings: Sequence[Ring], voters: list[int]
) -> list[list[tuple[int, float]]]:
    """Return, for each ring, the (index, similarity) of the rings that it covers."""
    median_area = median(compute_signed_area(rings[k]) for k in voters)
    scale = min(1.0, math.sqrt(MEDIAN_MASK_AREA / median_area))
    masks = {k: BitMask([(x * scale, y * scale) for x, y in rings[k]]) for k in voters}
    by_size = sorted(masks.items(), key=lambda item: item[1].size)
    similarities = [[(k, 1.0)] for k in range(len(rings))]
    for position, (i, a) in enumerate(by_size, 1):
        for j, b in by_size[position:]:
            if a.size <= MIN_IOU * b.size:
                break
            if a.left < b.right and b.left < a.right and a.top < b.bottom and b.top < a.bottom:
                shared = a.count_overlap(b)
                if (overlap := shared / (a.size + b.size - shared)) > MIN_IOU:
                    similarities[i].append((j, math.pow(overlap, IOU_EXPONENT)))
                    similarities[j].append((i, math.pow(overlap, IOU_EXPONENT)))
    return similarities
