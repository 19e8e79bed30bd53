"""Merge the faces that are too open to be cells.

A face is open if the L2 norm of its gap lengths is large for its size. That norm, the closure
measure of Elder and Zucker (1994), counts one long gap for more than many short ones, so a dashed
outline is closed. The most open face loses its costliest bridge, until no face is open.
"""

import math
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, field
from heapq import heapify, heappop, heappush

from reference.geometry.union_find import UnionFind
from reference.strokes.arrangement import Arrangement, get_twin
from reference.strokes.gaps import Bridge

MAX_GAP_NORM = 1.3
"""The greatest L2 norm of the gap lengths of a cell, as a multiple of √area."""


@dataclass(slots=True)
class Face:
    """A connected part of the plane, and the gaps in its boundary."""

    half_edges: list[int] = field(default_factory=list)
    """Its boundary; after a merge, also both halves of the edges that were removed."""
    area: float = 0.0
    """In pixels; negative for the unbounded face."""
    perimeter: float = 0.0
    bridges: dict[Bridge, int] = field(default_factory=dict)
    """One of its half-edges on each bridge in its boundary."""
    squared_gap_sum: float = 0.0
    sideways_count: int = 0
    sideways_length: float = 0.0

    @property
    def openness(self) -> float:
        """0 without gaps, and over 1 if the face is open."""
        if self.area <= 0 or not self.bridges:
            return 0.0
        openness = math.sqrt(max(0.0, self.squared_gap_sum) / self.area) / MAX_GAP_NORM
        if not 2 <= self.sideways_count <= 4:
            return openness
        # The strip between two parallel lines is not closed by bridges from their four ends.
        return max(openness, self.sideways_length * self.perimeter / (2 * self.area))

    def add_bridge(self, bridge: Bridge, half_edge: int) -> None:
        """Add `bridge`, on which `half_edge` lies, to the boundary unless it is there already."""
        if bridge not in self.bridges:
            self.bridges[bridge] = half_edge
            self._count_bridge(bridge, 1)

    def remove_bridge(self, bridge: Bridge) -> None:
        """Remove `bridge` from the boundary."""
        del self.bridges[bridge]
        self._count_bridge(bridge, -1)

    def _count_bridge(self, bridge: Bridge, sign: int) -> None:
        self.squared_gap_sum += sign * bridge.weighted_length**2
        if bridge.is_sideways:
            self.sideways_count += sign
            self.sideways_length += sign * abs(bridge.target - bridge.end.point)


def merge_open_faces(graph: Arrangement, bridges: Mapping[int, Bridge]) -> list[Face]:
    """Return the bounded faces of `graph` that remain when every open one has been merged.

    `bridges` gives the bridge of each segment of `graph` that lies on one, by segment index.
    """
    labels = graph.label_faces()
    faces: defaultdict[int, Face] = defaultdict(Face)
    for half_edge, label in enumerate(labels):
        if label != labels[get_twin(half_edge)]:
            face, step = faces[label], graph.get_step(half_edge)
            face.half_edges.append(half_edge)
            face.area += (graph.get_start(half_edge).conjugate() * step).imag / 2
            face.perimeter += abs(step)
            if bridge := bridges.get(graph.sources[half_edge]):
                face.add_bridge(bridge, half_edge)
    merged = UnionFind(len(labels))
    heap = [(-face.openness, label) for label, face in faces.items()]
    heapify(heap)
    while heap and -heap[0][0] > 1:
        priority, label = heappop(heap)
        if label not in faces or faces[label].openness != -priority:
            continue
        costliest = max(faces[label].bridges, key=lambda bridge: bridge.cost)
        neighbour = merged.find_root(labels[get_twin(faces[label].bridges[costliest])])
        if neighbour == label:  # a bridge that others cross can join a face by another route
            faces[label].remove_bridge(costliest)
        else:
            source, label = sorted([label, neighbour], key=lambda k: len(faces[k].half_edges))
            merged.merge(source, label)
            _merge_face(faces.pop(source), faces[label])
        heappush(heap, (-faces[label].openness, label))
    return [face for face in faces.values() if face.area > 0]


def _merge_face(source: Face, target: Face) -> None:
    """Add `source` to its neighbour `target`, and remove the bridges between them."""
    target.half_edges += source.half_edges
    target.area += source.area
    target.perimeter += source.perimeter
    for bridge, half_edge in source.bridges.items():
        if bridge in target.bridges:
            target.remove_bridge(bridge)
        else:
            target.add_bridge(bridge, half_edge)
