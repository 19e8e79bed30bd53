"""The order in which overlapping contours are painted into a label image."""

from collections import defaultdict
from collections.abc import Iterable
from itertools import product
from typing import NamedTuple

from reference.geometry.raster import BitMask
from reference.output.view import RankedContour

MIN_INSIDE_FRACTION = 0.9
"""A contour that touches the outline of another is inside it if this fraction of its pixels is."""
MAX_BRIDGED_RATIO = 2 / 3
"""It is then a separate object if its bridged fraction is under this multiple of the other's."""
MIN_SEEN, MAX_AREA_RATIO = 0.8, 0.1
"""It is also one if `seen` exceeds the first, and the ratio of the areas is under the second."""
CELL_SIZE = 64
"""The side, in pixels, of the grid cells that index the layers."""


class _Layer(NamedTuple):
    key: tuple[int, ...]
    """The sort key of the layer that contains it, if any, followed by minus its own rank."""
    ranked: RankedContour
    mask: BitMask


def stack_contours(best_first: Iterable[RankedContour]) -> list[RankedContour]:
    """Sort contours from the bottom up: by rank, but each directly above its topmost container."""
    layers = []
    cells: defaultdict[tuple[int, int], list[_Layer]] = defaultdict(list)
    for ranked in best_first:
        mask = BitMask(ranked.contour.points)
        columns = range(mask.left // CELL_SIZE, mask.right // CELL_SIZE + 1)
        rows = range(mask.top // CELL_SIZE, mask.bottom // CELL_SIZE + 1)
        candidates = sorted(cells[columns[len(columns) // 2], rows[len(rows) // 2]], reverse=True)
        containers = (each for each in candidates if _contains_object(each, ranked, mask))
        parent_key = next((container.key for container in containers), ())
        layers.append(_Layer((*parent_key, -ranked.rank), ranked, mask))
        for cell in product(columns, rows):
            cells[cell].append(layers[-1])
    return [layer.ranked for layer in sorted(layers)]


def _contains_object(outer: _Layer, inner: RankedContour, mask: BitMask) -> bool:
    """Return whether `inner` is a separate object inside `outer`, and not a part of it."""
    if mask.size >= outer.mask.size:
        return False
    seen, outer_seen = inner.contour.seen, outer.ranked.contour.seen
    is_less_bridged = 1 - seen < MAX_BRIDGED_RATIO * (1 - outer_seen)
    if is_less_bridged or (seen > MIN_SEEN and mask.size < MAX_AREA_RATIO * outer.mask.size):
        return outer.mask.count_overlap(mask) >= MIN_INSIDE_FRACTION * mask.size
    return outer.mask.contains_with_margin(mask)
