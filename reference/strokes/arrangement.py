"""The planar graph that line segments form, and its faces. Points are complex, x + yi.

The graph is stored as half-edges: each edge is a pair of twins that run in opposite directions,
each with its face on its right on screen. See de Berg et al., Computational Geometry, chapter 2.
"""

import cmath
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise

from reference.geometry.spatial_index import StripIndex
from reference.geometry.union_find import UnionFind
from reference.strokes.segment_index import Segment, SegmentIndex

SNAP_DISTANCE = 0.004
"""Points closer than this many pixels are one vertex."""


def get_twin(half_edge: int) -> int:
    """Return the half-edge that runs along the same edge in the other direction."""
    return half_edge ^ 1


def is_reversed(half_edge: int) -> bool:
    """Return whether `half_edge` runs against the direction of its segment."""
    return half_edge % 2 == 1


class Arrangement:
    """Segments split wherever they cross or touch, so that edges meet only at vertices.

    Attributes:
        points: The position of each vertex.
        origins: The start vertex of each half-edge.
        sources: For each half-edge, the index of the first segment that covers it.
        outgoing: The half-edges that leave each vertex, in clockwise order on screen.
    """

    def __init__(self, segments: Sequence[Segment]) -> None:
        """Build the arrangement of `segments`, which must not be empty."""
        self.index = SegmentIndex(segments)
        chains = _split_segments(self.index)
        vertex_at, self.points = _snap_points(point for chain in chains for point in chain)
        self.origins: list[int] = []
        self.sources: list[int] = []
        self.outgoing: list[list[int]] = [[] for _ in self.points]
        edges = set()
        for source, chain in enumerate(chains):
            for a, b in pairwise([vertex_at[point] for point in chain]):
                if a != b and (a, b) not in edges:
                    edges.update([(a, b), (b, a)])
                    self.outgoing[a].append(len(self.origins))
                    self.outgoing[b].append(len(self.origins) + 1)
                    self.origins += a, b
                    self.sources += source, source
        for half_edges in self.outgoing:
            if len(half_edges) > 2:
                half_edges.sort(key=lambda half_edge: cmath.phase(self.get_step(half_edge)))

    def get_start(self, half_edge: int) -> complex:
        """Return the position at which `half_edge` starts."""
        return self.points[self.origins[half_edge]]

    def get_step(self, half_edge: int) -> complex:
        """Return the vector from the start of `half_edge` to its end."""
        return self.points[self.origins[get_twin(half_edge)]] - self.points[self.origins[half_edge]]

    def get_next(self, half_edge: int) -> int:
        """Return the half-edge that follows `half_edge` along the boundary of its face."""
        twin = get_twin(half_edge)
        around = self.outgoing[self.origins[twin]]
        return around[around.index(twin) - 1]

    def label_faces(self) -> list[int]:
        """Return a face label for each half-edge; labels are less than the half-edge count."""
        count = len(self.origins)
        faces, components = UnionFind(count), UnionFind(len(self.points))
        for half_edge in range(count):
            faces.merge(half_edge, self.get_next(half_edge))
        for a, b in zip(self.origins[::2], self.origins[1::2], strict=True):
            components.merge(a, b)
        leftmost: dict[int, int] = {}
        for vertex in sorted(set(self.origins), key=lambda vertex: self.points[vertex].real):
            leftmost.setdefault(components.find_root(vertex), vertex)
        # A connected component is a hole in the face that lies just left of its leftmost vertex.
        edges = SegmentIndex(
            [Segment(self.get_start(h), self.get_start(h + 1)) for h in range(0, count, 2)]
        )
        first, *others = leftmost.values()
        for vertex in others:
            facing = self._find_left_neighbour(self.points[vertex], self.points[first].real, edges)
            outside = self._get_left_half_edge(first) if facing is None else facing
            faces.merge(self._get_left_half_edge(vertex), outside)
        return [faces.find_root(half_edge) for half_edge in range(count)]

    def _get_left_half_edge(self, vertex: int) -> int:
        """Return a half-edge of the face to the left of `vertex`, if no edge leaves leftwards."""
        return max(self.outgoing[vertex], key=lambda h: cmath.phase(self.get_step(h)))

    def _find_left_neighbour(self, point: complex, min_x: float, edges: SegmentIndex) -> int | None:
        """Return the first half-edge that faces a ray cast leftwards from `point`, if any."""
        start = point - SNAP_DISTANCE * (0.01 + 0.01j)  # off the vertices, which often align
        length = 16.0
        while start.real >= min_x:
            if hit := min(edges.find_intersections(Segment(start, start - length)), default=None):
                half_edge = 2 * hit.segment_index
                return half_edge + (self.get_step(half_edge).imag > 0)
            start, length = start - length, 2 * length
        return None

    def trace_rings(self, half_edges: Iterable[int]) -> Iterator[list[int]]:
        """Yield the simple cycles that bound a union of faces, given all their `half_edges`.

        Exteriors run clockwise on screen, and holes run anticlockwise.
        """
        members = dict.fromkeys(half_edges)
        remaining = dict.fromkeys(h for h in members if get_twin(h) not in members)
        while remaining:
            half_edge, _ = remaining.popitem()
            path: list[int] = []
            positions: dict[int, int] = {}
            while True:
                positions[self.origins[half_edge]] = len(path)
                path.append(half_edge)
                vertex = self.origins[get_twin(half_edge)]
                if (position := positions.get(vertex)) is not None:
                    yield path[position:]
                    while len(path) > position:
                        del positions[self.origins[path.pop()]]
                    if not path:
                        break
                half_edge = next(h for h in self.outgoing[vertex] if h in remaining)
                del remaining[half_edge]


def _split_segments(index: SegmentIndex) -> list[list[complex]]:
    """Return, for each segment, its ends and the points where others meet it, in order."""
    segments = index.segments
    splits: defaultdict[int, list[complex]] = defaultdict(list)
    for i, (origin, end) in enumerate(segments):
        length = abs(end - origin)
        rotation = (end - origin).conjugate() / length
        for j in index.query_segment(segments[i], SNAP_DISTANCE):
            c, d = segments[j]
            c_local, d_local = (c - origin) * rotation, (d - origin) * rotation
            if abs(c_local.imag) < SNAP_DISTANCE or abs(d_local.imag) < SNAP_DISTANCE:
                for point, local in (c, c_local), (d, d_local):
                    if abs(local.imag) < SNAP_DISTANCE < local.real < length - SNAP_DISTANCE:
                        splits[i].append(point)
            elif c_local.imag * d_local.imag < 0:
                fraction = c_local.imag / (c_local.imag - d_local.imag)
                if 0 < c_local.real + fraction * (d_local.real - c_local.real) < length:
                    point = c + fraction * (d - c)
                    splits[i].append(point)
                    splits[j].append(point)
    return [
        [start, *sorted(splits.get(k, ()), key=lambda point: abs(point - start)), end]
        for k, (start, end) in enumerate(segments)
    ]


def _snap_points(points: Iterable[complex]) -> tuple[dict[complex, int], list[complex]]:
    """Return the vertex index of each point, and the position of each vertex."""
    distinct = list(dict.fromkeys(points))
    index = StripIndex(1, ((z.real, z.imag, k) for k, z in enumerate(distinct)))
    vertex_at: dict[complex, int] = {}
    positions: list[complex] = []
    for point in distinct:
        if point not in vertex_at:
            for k in index.query_range(point.real, point.imag, 2 * SNAP_DISTANCE):
                if abs(distinct[k] - point) <= 2 * SNAP_DISTANCE:
                    vertex_at.setdefault(distinct[k], len(positions))
            positions.append(point)
    return vertex_at, positions
