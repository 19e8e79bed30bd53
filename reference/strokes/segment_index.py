"""Find the line segments near a query segment. Points are complex, x + yi."""

import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from reference.geometry.spatial_index import StripIndex
from reference.tangents import Tangent

TOUCH_TOLERANCE = 1e-6
"""A segment that stops this many pixels short of another still intersects it."""


class Segment(NamedTuple):
    """A directed line segment of positive length."""

    start: complex
    end: complex

    @property
    def length(self) -> float:
        """The length in pixels."""
        return abs(self.end - self.start)

    def to_local(self, point: complex) -> complex:
        """Return `point` as (distance along the segment) + (distance to its right)·i."""
        step = self.end - self.start
        return (point - self.start) * step.conjugate() / abs(step)

    def get_point(self, distance: float) -> complex:
        """Return the point of the segment's line at `distance` pixels from `start`."""
        step = self.end - self.start
        return self.start + step * (distance / abs(step))

    def find_nearest_point(self, point: complex) -> complex:
        """Return the point of the segment that is nearest to `point`."""
        distance = self.to_local(point).real
        if distance <= 0:
            return self.start
        return self.end if distance >= self.length else self.get_point(distance)


def to_segment(tangent: Tangent) -> Segment:
    """Return the segment from the start of `tangent` to its end."""
    return Segment(complex(tangent.x0, tangent.y0), complex(tangent.x1, tangent.y1))


class Intersection(NamedTuple):
    """Where a query segment meets an indexed one. Distances are from each segment's start."""

    query_distance: float
    segment_index: int
    segment_distance: float


def choose_spacing(segments: Sequence[Segment]) -> float:
    """Return a sample spacing with few segments per query, whether they are short or long."""
    if not segments:
        return 4.0
    mean_length = math.fsum([segment.length for segment in segments]) / len(segments)
    extent = max(abs(end - segments[0].start) for segment in segments for end in segment)
    return 4 + min(mean_length, extent / math.sqrt(len(segments)))


class SegmentIndex:
    """A spatial index of segments, each represented by evenly spaced sample points."""

    def __init__(self, segments: Sequence[Segment], spacing: float | None = None) -> None:
        """Index `segments`. The `spacing` of the samples, in pixels, affects only the speed."""
        self.segments = list(segments)
        self._spacing = spacing or choose_spacing(segments)
        samples = (
            (point.real, point.imag, index)
            for index, segment in enumerate(segments)
            for point in self._sample(segment)
        )
        self._samples = StripIndex(2 * self._spacing, samples)

    def insert(self, segment: Segment) -> None:
        """Append `segment` to `segments`, and index it."""
        for point in self._sample(segment):
            self._samples.insert_point(point.real, point.imag, len(self.segments))
        self.segments.append(segment)

    def _sample(self, segment: Segment) -> list[complex]:
        """Return points such that all of `segment` is within half the spacing of one."""
        start, end = segment
        count = int(abs(end - start) / self._spacing) + 1
        return [start + (end - start) * ((k + 0.5) / count) for k in range(count)]

    def query_point(self, point: complex, radius: float) -> set[int]:
        """Return the indices of all segments within `radius` of `point`, and of some others."""
        return set(self._samples.query_range(point.real, point.imag, radius + self._spacing / 2))

    def query_segment(self, query: Segment, radius: float = TOUCH_TOLERANCE) -> set[int]:
        """Return the indices of all segments within `radius` of `query`, and of some others."""
        points = self._sample(query)
        radius += (self._spacing + query.length / len(points)) / 2
        return {k for z in points for k in self._samples.query_range(z.real, z.imag, radius)}

    def find_intersections(self, query: Segment, min_sine: float = 1e-9) -> Iterator[Intersection]:
        """Yield the intersections with `query` whose angle has a sine above `min_sine`."""
        origin, length = query.start, query.length
        rotation = (query.end - origin).conjugate() / length
        for index in self.query_segment(query):
            start, end = self.segments[index]
            start, end = (start - origin) * rotation, (end - origin) * rotation
            rise = start.imag - end.imag
            if start.imag * end.imag <= 0 and abs(rise) > min_sine * abs(end - start):
                fraction = start.imag / rise
                distance = start.real + fraction * (end.real - start.real)
                if -TOUCH_TOLERANCE <= distance <= length + TOUCH_TOLERANCE:
                    yield Intersection(distance, index, fraction * abs(end - start))
