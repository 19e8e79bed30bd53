"""The regions of an edge map or of line segments: every cell that the lines enclose."""

from collections.abc import Sequence

from reference.regions.region import Outline
from reference.strokes.faces import get_points, measure_area, subdivide_drawing
from reference.tangents import Tangent


def find_cells(
    tangents: Sequence[Tangent], width: int, height: int, has_border: bool = True
) -> list[Outline]:
    """Return the disjoint cells of a drawing of `width` × `height` pixels, largest first.

    With `has_border`, the cells that the image border cuts are included. The score falls from 1
    for a cell without gaps to 0.5 for the most open one that is accepted.
    """
    cells = subdivide_drawing(tuple(tangents), width, height, has_border)
    return [
        Outline(get_points(exterior), 1 - openness**2 / 2, tuple(map(get_points, holes)))
        for exterior, holes, openness in sorted(cells, key=lambda c: -measure_area(c.exterior))
    ]
