"""Tangents of a line drawing, or plain segments → the contours of the shapes that they enclose."""

import math
from collections.abc import Sequence
from dataclasses import replace
from itertools import groupby

from reference.contours import Contour
from reference.grey import Grey
from reference.nodes import get_tangent_index
from reference.objects.cell_groups import group_cells
from reference.objects.outlines import ObjectContours, measure_object_contour
from reference.parameters import Parameters
from reference.strokes.faces import Edge, get_points, subdivide_drawing
from reference.support.progress import Progress, track_progress
from reference.tangents import Tangent


def segment_drawing(
    image: Grey,
    tangents: tuple[Tangent, ...],
    parameters: Parameters,
    progress: Progress | None,
    has_border: bool = True,
) -> ObjectContours:
    """Return the contours of the cells and of groups of adjacent cells, most salient first.

    Salience is √area × seen⁴. A group's is discounted unless its inner gaps are as long as half
    its width, so a net ranks below its cells and a cluttered object above its parts. Only
    `short_gap` of `parameters` is used. The image border closes cells if `has_border`.
    """
    cells = subdivide_drawing(tangents, image.width, image.height, has_border)
    contours = [
        _build_contour(cell.exterior, parameters.short_gap)
        for cell in track_progress("contours", cells, progress)
    ]
    for group in group_cells(cells):
        contour = _build_contour(group.exterior, parameters.short_gap)
        unity = min(1.0, group.inner_gap_length * contour.perimeter / contour.area)
        contours.append(replace(contour, salience=contour.salience * unity**2))
    return ObjectContours(tangents, tuple(sorted(contours, key=lambda c: -c.salience)))


def _build_contour(ring: Sequence[Edge], short_gap: float) -> Contour:
    """Return the contour of `ring`. A gap under `short_gap` pixels counts as seen."""
    bridged = [edge.node is None for edge in ring]
    for is_gap, run in groupby(range(len(ring)), bridged.copy().__getitem__):
        indices = list(run)
        if is_gap and sum(ring[k].length for k in indices) < short_gap:
            bridged[indices[0] : indices[-1] + 1] = [False] * len(indices)
    nodes = {get_tangent_index(edge.node): edge.node for edge in ring if edge.node is not None}
    cost = math.fsum([edge.length for edge in ring if edge.node is None])
    contour = measure_object_contour(
        get_points(ring), tuple(bridged), (*nodes.values(),), cost, 0.0
    )
    return replace(contour, salience=math.sqrt(contour.area) * contour.seen**4)
