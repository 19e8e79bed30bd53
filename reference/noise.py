"""The local noise estimate, from which the edge thresholds follow (EDGE-1, EDGE-2, EDGE-14).

The diagonal Haar detail of a square, |a − b − c + d| for corners a b above c d, is 0 on shading and
on horizontal and vertical edges. Its median over a window is little affected by other edges, and so
measures noise. White noise gives the same median on small and large squares. Texture such as grass
or fur gives more on the large, and causes false edges just as noise does, so it counts as noise.

The noise at a pixel is the greatest estimate of the four windows that have it as a corner, as in
radar's greatest-of CFAR detector. So a flat margin beside a noisy area does not lower it.
"""

from collections.abc import Iterator, Sequence
from statistics import median_low

from reference.grey import WHITE, Grey
from reference.parameters import DEFAULTS, Parameters
from reference.support.histogram import find_quantile

WINDOW = 65
"""The side of a window in pixels, or the image's if that is less."""
FINE_SIDE, COARSE_SIDE = 1, 4
DETAIL_PER_SIGMA = 1.125
"""Noise of standard deviation σ has a median detail of 1.349σ. Dividing by less overestimates σ by
a fifth, so that even the largest image of pure noise is unlikely to have an edge."""

type NoiseMap = Sequence[Sequence[float]]
"""A standard deviation in grey levels, indexed [y][x]."""


def estimate_noise_map(image: Grey, parameters: Parameters = DEFAULTS) -> NoiseMap:
    """Return the noise at every pixel of `image`."""
    if parameters.noise is not None:
        return [[parameters.noise] * image.width] * image.height
    lefts, tops = range(count_windows(image.width)), range(count_windows(image.height))
    fine, coarse, greys = (
        slide_histogram(rows, len(lefts), len(tops))
        for rows in (
            compute_details(image, FINE_SIDE),
            compute_details(image, COARSE_SIDE),
            [image.get_row(y) for y in range(image.height)],
        )
    )
    windows = []
    for _ in tops:
        row = []
        for _ in lefts:
            medians = find_quantile(next(fine), 0.5), find_quantile(next(coarse), 0.5)
            present = [grey for grey, count in enumerate(next(greys)) if count]
            row.append(estimate_window_noise(*medians, present[-1] - present[0], parameters))
        windows.append(row)
    return select_greatest(windows, image)


def count_windows(size: int) -> int:
    """Return the number of positions of a window along an axis of `size` pixels."""
    return max(1, size - WINDOW + 1)


def compute_details(image: Grey, side: int) -> list[list[int]]:
    """Return the diagonal detail of each square of the given `side`, by its top left pixel."""
    rows = [image.get_row(y) for y in range(image.height)]
    columns = range(image.width - side)
    return [
        [abs(upper[x] - upper[x + side] - lower[x] + lower[x + side]) for x in columns]
        for upper, lower in zip(rows, rows[side:], strict=False)
    ]


def slide_histogram(
    rows: Sequence[Sequence[int]], left_count: int, top_count: int
) -> Iterator[list[int]]:
    """Yield the histogram of each window of `rows`, in reading order (Huang's algorithm).

    The window is as large as fits at `left_count` by `top_count` positions.
    """
    for top in range(top_count):
        columns = list(zip(*rows[top : len(rows) - top_count + 1 + top], strict=True))
        width = len(columns) - left_count + 1
        counts = [0] * (2 * WHITE + 1)
        for column in columns[:width]:
            for value in column:
                counts[value] += 1
        for left in range(left_count):
            yield counts
            if left + width < len(columns) and columns:
                for leaving, entering in zip(columns[left], columns[left + width], strict=True):
                    counts[leaving] -= 1
                    counts[entering] += 1


def estimate_window_noise(fine: int, coarse: int, grey_range: int, parameters: Parameters) -> float:
    """Return a window's noise, from its two median details and its range of greys (EDGE-2).

    An excess of 2 is typical of grain that JPEG has smoothed. Strong texture raises both medians,
    so a coarse one far above the fine one is discounted: it comes from clean edges, such as text.
    The ceiling spares objects that are so dense that they still count as texture. A drawing has
    medians of 0, hence the floor.
    """
    white_noise = (fine + 0.5) / DETAIL_PER_SIGMA
    excess = coarse - fine  # sampling alone can make it 1
    texture = 0 if excess < 2 else max(1, 4 * min(excess - 2, 2 * fine))
    added = min(parameters.texture_weight * texture, parameters.texture_ceiling * grey_range)
    return min(float(WHITE), max(parameters.noise_floor, white_noise + added))


def select_greatest(windows: NoiseMap, image: Grey) -> NoiseMap:
    """Return, for each pixel, the greatest noise of the four `windows` that it is a corner of.

    `windows` is indexed by top left pixel. A window that would cross a border is moved inside.
    """
    columns = [get_window_starts(x, image.width) for x in range(image.width)]
    rows = [[max(row[left], row[right]) for left, right in columns] for row in windows]
    starts = (get_window_starts(y, image.height) for y in range(image.height))
    return [list(map(max, rows[above], rows[below], strict=True)) for above, below in starts]


def get_window_starts(index: int, size: int) -> tuple[int, int]:
    """Return where the windows that end and that begin at `index` start, on an axis of `size`."""
    return max(0, index - WINDOW + 1), min(index, count_windows(size) - 1)


def summarize_noise(noise_map: NoiseMap) -> float:
    """Return the one figure that a result reports: the median over every 16th row and column."""
    return median_low(noise for row in noise_map[::16] for noise in row[::16])
