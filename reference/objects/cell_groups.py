"""Groups of adjacent cells of a drawing, found by merging the cells across their widest gaps.

In the edge map of a photograph an object is seldom one cell, as its texture divides it.
"""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from reference.geometry.polygons import iterate_sides
from reference.objects.merging import RegionAdjacencyGraph, Superpixel
from reference.objects.mesh.costs import MIN_COST_PER_PIXEL
from reference.objects.mesh.delaunay import Side
from reference.objects.mesh.loops import split_into_cycles
from reference.objects.mesh.triangles import remove_shared_sides
from reference.strokes.faces import Cell, Edge, measure_area


class Group(NamedTuple):
    """Adjacent cells, with their common exterior."""

    exterior: list[Edge]
    inner_gap_length: float
    """The greatest bridged length between the largest cell and one other, in pixels."""


def group_cells(cells: Sequence[Cell]) -> Iterator[Group]:
    """Yield each connected component of `cells`, and each group with inner gaps that led to one."""
    starts = dict.fromkeys(edge.start for cell in cells for edge in cell.exterior)
    vertices = {start: index for index, start in enumerate(starts)}
    rings = [
        {(vertices[a.start], vertices[b.start]): a for a, b in iterate_sides(cell.exterior)}
        for cell in cells
    ]
    edges = {side: edge for ring in rings for side, edge in ring.items()}
    areas = [measure_area(cell.exterior) for cell in cells]
    owners = {side: index for index, ring in enumerate(rings) for side in ring}
    graph = _build_graph(edges, owners, areas)
    parts = [region.triangles for region in graph.merge_until(1)]
    components = [tuple(superpixel.triangles) for superpixel in graph.superpixels.values()]
    for index, members in enumerate(components + parts):
        largest = rings[max(members, key=areas.__getitem__)]
        gaps = {side for side, edge in largest.items() if edge.node is None}
        is_component = index < len(components)
        if len(members) < 2 or not (gaps or is_component):
            continue
        boundary = remove_shared_sides([side for member in members for side in rings[member]])
        gap_lengths: defaultdict[int, float] = defaultdict(float)
        for a, b in sorted(gaps.difference(boundary)):
            gap_lengths[owners[b, a]] += largest[a, b].length
        gap_length = max(gap_lengths.values(), default=0.0)
        if gap_length or is_component:
            cycles = map(iterate_sides, split_into_cycles(boundary))
            exterior = max(([edges[side] for side in cycle] for cycle in cycles), key=measure_area)
            yield Group(exterior, gap_length)


def _build_graph(
    edges: Mapping[Side, Edge], owners: Mapping[Side, int], areas: Sequence[float]
) -> RegionAdjacencyGraph:
    """Return the graph in which each cell is a superpixel, with its index as its only triangle."""
    superpixels = {index: Superpixel([index], area) for index, area in enumerate(areas)}
    for (a, b), index in owners.items():
        if (other := owners.get((b, a))) is not None:
            edge, borders = edges[a, b], superpixels[index].borders
            cost = edge.length * (1 if edge.node is None else MIN_COST_PER_PIXEL)
            borders[other] = borders.get(other, 0.0) + cost
    return RegionAdjacencyGraph(superpixels)
