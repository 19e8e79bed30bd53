"""Remove the parts of segments that lie along longer ones, as line detectors often repeat a line.

Otherwise the likeliest cycles are the slivers between each line and its copy.
"""

from collections.abc import Sequence

from reference.geometry.polygons import to_points
from reference.strokes.junctions import MIN_PIECE_LENGTH, MIN_SINE
from reference.strokes.segment_index import (
    TOUCH_TOLERANCE,
    Segment,
    SegmentIndex,
    choose_spacing,
    to_segment,
)
from reference.tangents import Tangent

MAX_OFFSET = 1.5
"""A segment lies along another if it is within this many pixels wherever they are side by side."""


def remove_overlaps(tangents: Sequence[Tangent]) -> tuple[Tangent, ...]:
    """Return the parts of `tangents` that no longer or earlier one covers, in order.

    Tangents with grey levels that run in opposite directions are the two sides of a thin line,
    and are both kept.
    """
    segments = [to_segment(tangent) for tangent in tangents]
    kept = SegmentIndex([], choose_spacing(segments))
    is_directed: list[bool] = []
    pieces: list[list[Tangent]] = [[] for _ in tangents]
    # Rounding makes copies of one line tie, so that the earlier copy is kept whole.
    for k in sorted(range(len(segments)), key=lambda k: -round(segments[k].length, 3)):
        segment, has_levels = segments[k], tangents[k].bright is not None
        covered = [
            interval
            for j in kept.query_segment(segment, MAX_OFFSET)
            if (interval := _find_overlap(segment, kept.segments[j], has_levels and is_directed[j]))
        ]
        for piece in _subtract_intervals(segment, covered) if covered else [segment]:
            kept.insert(piece)
            is_directed.append(has_levels)
            (x0, y0), (x1, y1) = to_points(piece)
            pieces[k].append(tangents[k]._replace(x0=x0, y0=y0, x1=x1, y1=y1))
    return tuple(piece for group in pieces for piece in group)


def _find_overlap(
    segment: Segment, other: Segment, is_directed: bool
) -> tuple[float, float] | None:
    """Return the interval of `segment`, in pixels from its start, that lies along `other`."""
    start, end = map(segment.to_local, other)
    step = end - start
    if abs(step.imag) >= MIN_SINE * abs(step) or (is_directed and step.real < 0):
        return None
    low, high = sorted([start.real, end.real])
    low, high = max(low, 0.0), min(high, segment.length)
    offsets = [start.imag + (x - start.real) * step.imag / step.real for x in (low, high)]
    is_overlap = high - low > TOUCH_TOLERANCE and max(map(abs, offsets)) <= MAX_OFFSET
    return (low, high) if is_overlap else None


def _subtract_intervals(segment: Segment, intervals: list[tuple[float, float]]) -> list[Segment]:
    """Return the parts of `segment` outside `intervals` that are at least MIN_PIECE_LENGTH long."""
    pieces, done = [], 0.0
    for low, high in [*sorted(intervals), (segment.length, segment.length)]:
        if low - done >= MIN_PIECE_LENGTH:
            end = segment.end if low == segment.length else segment.get_point(low)
            pieces.append(Segment(segment.get_point(done), end))
        done = max(done, high)
    return pieces
