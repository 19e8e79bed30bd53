"""Trace a line drawing or an edge map into tangents along the centre lines of its strokes.

This replaces the edge and tangent stages, which would find both sides of every stroke.

resolution.py  image -> a smaller copy, if its strokes allow
thresholds.py  image -> stroke strength, and the weak and strong masks
components.py  masks -> one mask without specks and pinholes
thinning.py    mask -> skeleton
branches.py    skeleton -> branches between junctions, without spurs
polylines.py   branches -> polylines, centred with mask.py and fitted with lines.py
junctions.py   polyline sides -> tangents, split at junctions

Line segments enter through segments.py, overlaps.py and junctions.py. Either kind of tangent then
gives the cells of the drawing:

arrangement.py  tangents -> planar graph
gaps.py         free ends -> bridges
closure.py      faces -> faces that are closed enough
faces.py        runs these three, and tells cells from background
"""

from itertools import pairwise

from PIL import Image

from reference.parameters import DEFAULTS, Parameters
from reference.strokes.branches import find_branches
from reference.strokes.junctions import cut_at_junctions
from reference.strokes.mask import StrokeMask
from reference.strokes.polylines import fit_polylines
from reference.strokes.resolution import reduce_drawing
from reference.strokes.thinning import thin_mask
from reference.support.progress import Progress
from reference.tangents import Tangent

MIN_REDUCED_EPSILON = 0.5
"""Reducing the image does not shrink ε below this many pixels of the copy, or it fits noise."""
DOT_LENGTH = 1.5
"""A dot becomes a horizontal tangent of this many pixels, so that dotted lines can close."""


def trace_strokes(
    image: Image.Image, parameters: Parameters = DEFAULTS, progress: Progress | None = None
) -> tuple[Tangent, ...]:
    """Return the tangents along the strokes of `image`, in mode L or RGB, longest first.

    They have no grey levels and no edge points. Only `epsilon` and `min_length` of `parameters`
    are used.
    """
    report = progress or (lambda stage, done, total: None)
    report("strokes", 0, 3)
    image, factor = reduce_drawing(image)
    strokes = StrokeMask(image)
    report("strokes", 1, 3)
    skeleton = thin_mask(strokes.to_image())
    report("strokes", 2, 3)
    branches = find_branches(skeleton, strokes)
    report("strokes", 3, 3)

    def scale_point(point: complex) -> complex:
        return point * factor + (factor - 1) * (0.5 + 0.5j)

    min_length = parameters.min_length
    epsilon = max(parameters.epsilon / factor, min(parameters.epsilon, MIN_REDUCED_EPSILON))
    dots = [scale_point(pixel) for pixel, neighbours in skeleton.items() if not neighbours]
    sides: list[tuple[complex, complex]] = []
    polylines = fit_polylines(branches, strokes, epsilon, progress)
    for branch, polyline in zip(branches, polylines, strict=True):
        vertices = _drop_close_vertices(list(map(scale_point, polyline)), min_length)
        if long := [(a, b) for a, b in pairwise(vertices) if abs(b - a) >= min_length]:
            sides += long
        elif len(branch.start.branches) == len(branch.end.branches) == 1:
            dots.append((vertices[0] + vertices[-1]) / 2)
    if min_length <= DOT_LENGTH:
        sides += [(dot - DOT_LENGTH / 2, dot + DOT_LENGTH / 2) for dot in dots]
    tangents = [Tangent(a.real, a.imag, b.real, b.imag) for a, b in sides]
    return tuple(sorted(cut_at_junctions(tangents), key=lambda tangent: -tangent.length))


def _drop_close_vertices(vertices: list[complex], min_distance: float) -> list[complex]:
    """Drop inner vertices within `min_distance` of a neighbour, so no side is too short to keep."""
    kept = vertices[:1]
    for vertex in vertices[1:-1]:
        if min(abs(vertex - kept[-1]), abs(vertex - vertices[-1])) >= min_distance:
            kept.append(vertex)
    return [*kept, vertices[-1]]
