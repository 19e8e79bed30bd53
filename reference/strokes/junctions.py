"""Split tangents at junctions, since a link can only join an end to a start.

────┼────          ────┬────
    │                  ┆          a crossing, and an undershoot
                       │
"""

import math
from collections import Counter
from collections.abc import Iterator, Sequence

from reference.errors import InputError
from reference.strokes.segment_index import Segment, SegmentIndex, to_segment
from reference.tangents import Tangent

MIN_SINE = math.sin(math.radians(20))
"""Tangents at a smaller angle do not cut each other."""
MIN_PIECE_LENGTH = 2.0
MAX_CROSSINGS = 100_000


def cut_at_junctions(tangents: Sequence[Tangent]) -> tuple[Tangent, ...]:
    """Return the pieces of `tangents`, in order.

    A tangent is cut where another crosses it. A free end also cuts the first tangent ahead of it,
    within 4 px plus half its own length. Raises InputError past MAX_CROSSINGS crossings.
    """
    if not tangents:
        return ()
    segments = [to_segment(tangent) for tangent in tangents]
    index = SegmentIndex(segments)
    degrees = Counter(end for segment in segments for end in segment)
    cuts: list[list[float]] = [[] for _ in segments]
    count = 0
    for segment in segments:
        hits = [
            hit
            for hit in index.find_intersections(segment, MIN_SINE)
            if {*segment}.isdisjoint(segments[hit.segment_index])
        ]
        for tail, tip in segment, reversed(segment):
            if degrees[tip] == 1:
                ray = Segment(tip, tip + (tip - tail) * (0.5 + 4 / segment.length))
                hits += sorted(index.find_intersections(ray, MIN_SINE))[:1]
        for hit in hits:
            cuts[hit.segment_index].append(hit.segment_distance)
        if (count := count + len(hits)) > 2 * (MAX_CROSSINGS + len(segments)):
            raise InputError(f"the segments cross each other more than {MAX_CROSSINGS:,} times")
    return tuple(
        piece for t, at in zip(tangents, cuts, strict=True) for piece in _split_tangent(t, at)
    )


def _split_tangent(t: Tangent, cuts: list[float]) -> Iterator[Tangent]:
    done = 0.0
    rest = t
    for cut in sorted(cuts):
        if done + MIN_PIECE_LENGTH <= cut <= t.length - MIN_PIECE_LENGTH:
            x, y = t.x0 + (t.x1 - t.x0) * cut / t.length, t.y0 + (t.y1 - t.y0) * cut / t.length
            yield rest._replace(x1=x, y1=y)
            done, rest = cut, rest._replace(x0=x, y0=y)
    yield rest
