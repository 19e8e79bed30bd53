"""Remove specks from a stroke mask and fill its pinholes, by run-based component labelling.

The foreground is 8-connected and the background 4-connected.
"""

import re
from collections import defaultdict
from collections.abc import Iterable

from reference.geometry.union_find import UnionFind

type Run = tuple[int, int]
"""The start and stop indices of consecutive pixels of one value."""

MAX_SPECK_AREA = 2
"""A component of this many pixels or fewer has no direction to follow."""
MIN_SEED_DENSITY = 0.05
"""The strong pixels that a component needs per pixel of perimeter; noise gives shading a few."""
MAX_PINHOLE_AREA = 2
"""A hole of this many pixels or fewer is filled, however thin the stroke around it."""


def clean_mask(weak: bytes, strong: bytes, stride: int) -> bytearray:
    """Return the components of `weak` that overlap `strong` enough, with pinholes filled.

    Both masks have `stride` bytes per row and a border of background, so no foreground run
    continues into the next row. A pinhole is a hole much narrower than the stroke around it.
    """
    foreground = bytearray(len(weak))
    widths = {}
    for component in _label_components(_find_runs(weak, rb"\xff+"), stride, diagonal=True):
        seed_count = sum([strong.count(255, *run) for run in component])
        if seed_count <= MAX_SPECK_AREA:
            continue
        perimeter = _measure_perimeter(component, weak, stride)
        if seed_count >= MIN_SEED_DENSITY * perimeter:
            width = 2 * _measure_area(component) / perimeter
            for start, stop in component:
                foreground[start:stop] = weak[start:stop]
                widths[stop] = width
    _outside, *holes = _label_components(_find_runs(foreground, rb"\x00+"), stride, diagonal=False)
    for hole in holes:
        if _measure_area(hole) <= max(MAX_PINHOLE_AREA, widths[hole[0][0]] ** 2 / 4):
            for start, stop in hole:
                foreground[start:stop] = b"\xff" * (stop - start)
    return foreground


def _find_runs(pixels: bytes | bytearray, pattern: bytes) -> list[Run]:
    return [match.span() for match in re.finditer(pattern, pixels)]


def _label_components(runs: list[Run], stride: int, diagonal: bool) -> Iterable[list[Run]]:
    """Group `runs` into connected components, in raster order; 8-connected if `diagonal`."""
    sets = UnionFind(len(runs))
    first = 0
    for k, (start, stop) in enumerate(runs):
        left, right = start - stride - diagonal, stop - stride + diagonal
        while runs[first][1] <= left:
            first += 1
        above = first
        while above < k and runs[above][0] < right:
            sets.merge(k, above)
            above += 1
    components = defaultdict(list)
    for k, run in enumerate(runs):
        components[sets.find_root(k)].append(run)
    return components.values()


def _measure_area(component: list[Run]) -> int:
    return sum([stop - start for start, stop in component])


def _measure_perimeter(component: list[Run], pixels: bytes, stride: int) -> int:
    """Count the pixel sides that face the background; as many face down as up."""
    return 2 * sum(
        [1 + pixels.count(0, start - stride, stop - stride) for start, stop in component]
    )
