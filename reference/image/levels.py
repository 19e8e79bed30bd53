"""Choice of the sample values that become black (0) and white (255).

8-bit data keep their scale, even in a deeper container. Other deep data are stretched between their
extremes, so that neither a gain, an offset nor an outlier changes the grey levels.
"""

import math
import re
from collections import Counter
from collections.abc import Sequence
from itertools import product
from typing import NamedTuple, cast

from PIL import Image, ImageFilter, ImageMath

from reference.geometry.union_find import UnionFind
from reference.grey import WHITE
from reference.image.samples import Samples

FULL_SCALES = (1, *(2**bits - 1 for bits in range(8, 33, 2)), *(WHITE << n for n in (2, 4, 6, 8)))
"""What 255 becomes when 8-bit data are converted to floats, rescaled to more bits, or shifted."""
MIN_CONTRAST = 32
"""8-bit data in a deep container are stretched too if they span fewer grey levels than this."""
MIN_OBJECT_AREA = 10
"""A connected component of extreme values counts as outliers if it has fewer pixels than this."""
MAX_OUTLIER_FRACTION = 0.02
"""The greatest fraction of the pixels that count as outliers, at each end of the range."""
FENCE = 0.5
"""An outlier also lies beyond the other pixels by more than this fraction of their range."""
PLATEAU_GAP = 16
"""A single value that is this many ranges beyond all others is saturation or a no-data value."""
GLARE_RATIO = 16
"""Glare, such as from debris, is this many times as far above black as all other objects."""
EDGE_WIDTH = 4
"""Edges are detected as differences across this many pixels."""
MIN_EDGE_TO_NOISE = 12
"""An edge is over this many times the median of those differences."""
MIN_EDGE_FRACTION = 1e-6
"""It is also over this fraction of the range, unlike the tail of a noiseless Gaussian."""
SAMPLE_SIDE = 256
"""Quantiles come from a grid of at most this many columns and rows."""


class Levels(NamedTuple):
    """Sample values in the source's own units."""

    black: float
    white: float


def choose_levels(samples: Samples) -> Levels:
    """Return the levels for finite `samples`. All bands share them, which keeps the hues."""
    extrema = [cast(tuple[float, float], band.getextrema()) for band in samples.bands]
    lowest = min(low for low, _ in extrema) + samples.offset
    highest = max(high for _, high in extrema) + samples.offset
    if (lowest, highest) == (0, 1):  # a mask, or floats that fill the unit interval
        return Levels(0, 1)
    if samples.bands[0].mode == "L":
        return Levels(0, samples.max_value or WHITE)
    if lowest == highest:
        return Levels(0, get_full_scale(highest)) if lowest >= 0 else Levels(lowest, 0)

    image = _stack_bands(samples.bands)
    negated = image.point(lambda value: -value)
    low, high = _find_inlier_range(image, negated)
    if scale := _find_8bit_scale(image, samples, (high - low) * WHITE / MIN_CONTRAST):
        return Levels(0, scale)
    low, high = _clip_plateaus(image, negated, low, high)
    low, high = -_clip_glare(negated, -high, -low), _clip_glare(image, low, high)
    return Levels(_simplify_number(low + samples.offset), _simplify_number(high + samples.offset))


def get_full_scale(highest: float) -> float:
    """Return the least of 1, 2⁸−1, 2¹⁰−1, 2¹²−1 … that is at least `highest`."""
    return next((scale for scale in FULL_SCALES if highest <= scale), highest)


def _simplify_number(value: float) -> float:
    """Return an int where `value` is exactly one, so that results report 4095 and not 4095.0."""
    return int(value) if value.is_integer() and abs(value) < 2**53 else value


def _stack_bands(bands: Sequence[Image.Image]) -> Image.Image:
    """Concatenate the bands vertically."""
    width, height = bands[0].size
    stack = Image.new("F", (width, height * len(bands)))
    for index, band in enumerate(bands):
        stack.paste(band, (0, index * height))
    return stack


def _find_8bit_scale(image: Image.Image, samples: Samples, max_scale: float) -> int | None:
    """Return a full scale up to `max_scale` on which every value is an integer grey level."""
    counts = image.getcolors(WHITE + 1)
    if counts is None:
        return None
    values = [cast(float, value) + samples.offset for _, value in counts]
    errors = {}
    for scale in (samples.max_value or WHITE, *FULL_SCALES):
        levels = [value * WHITE / scale for value in values]
        error = max(abs(level - min(max(round(level), 0), WHITE)) for level in levels)
        # Integers were rounded to half a unit. 16-bit floats resolve a sixteenth of a grey level.
        tolerance = 0.5 * WHITE / scale + 1e-4 if scale > WHITE else 1 / 16
        if error <= tolerance and scale <= max_scale:
            errors[scale] = error
    return min(errors, key=errors.__getitem__, default=None)


def _find_inlier_range(image: Image.Image, negated: Image.Image) -> tuple[float, float]:
    """Return the least and greatest values of a non-constant image, without its outliers."""
    low, high = -_find_robust_maximum(negated), _find_robust_maximum(image)
    if low >= high:  # the outliers are the only content
        return cast(tuple[float, float], image.getextrema())
    margin = FENCE * (high - low)
    return (
        -_find_maximum_below(negated, -low + margin, default=-low),
        _find_maximum_below(image, high + margin, default=high),
    )


def _find_robust_maximum(image: Image.Image) -> float:
    """Return the highest value that a connected component or a fraction of the pixels reaches.

    The first is the maximum of the area opening (Vincent, 1993) by MIN_OBJECT_AREA, with
    8-connectivity. Unlike a quantile, it keeps a small object in a large field.
    """
    quantile = _estimate_upper_quantile(image, MAX_OUTLIER_FRACTION)
    mask = ImageMath.lambda_eval(lambda v: v["image"] > quantile, image=image).convert("L")
    values = _get_values(image)
    indices = [match.start() for match in re.finditer(b"\1", mask.tobytes())]
    indices.sort(key=values.__getitem__, reverse=True)

    components = UnionFind(len(indices))
    areas: Counter[int] = Counter()
    visited: dict[tuple[int, int], int] = {}
    for rank, index in enumerate(indices):
        y, x = divmod(index, image.width)
        window = product((y - 1, y, y + 1), (x - 1, x, x + 1))
        roots = {components.find_root(visited[pixel]) for pixel in window if pixel in visited}
        area = 1 + sum(areas[root] for root in roots)
        if area >= MIN_OBJECT_AREA:
            return values[index]
        for root in roots:
            components.merge(root, rank)
        areas[rank] = area
        visited[y, x] = rank
    return quantile


def _clip_plateaus(image: Image.Image, negated: Image.Image, low: float, high: float) -> Levels:
    """Apply `_clip_plateau` to both ends, so that a plateau at one does not hide the other."""
    inner_low = -_find_maximum_below(negated, -low, default=-high)
    inner_high = _find_maximum_below(image, high, default=low)
    if inner_low >= inner_high:
        inner_low, inner_high = low, high
    return Levels(-_clip_plateau(negated, -inner_high, -low), _clip_plateau(image, inner_low, high))


def _clip_plateau(image: Image.Image, low: float, high: float) -> float:
    """Return `high`, or a lower level if `high` lies far above all other values from `low` up.

    Clipping a single value loses nothing, as it stays one range above the others.
    """
    second = _find_maximum_below(image, high, default=low)
    return second + (second - low) if 0 < PLATEAU_GAP * (second - low) < high - second else high


def _clip_glare(image: Image.Image, low: float, high: float) -> float:
    """Return `high`, or a lower level if small bright areas would hide the edges far from them."""
    ceiling = low + (high - low) / GLARE_RATIO
    if _estimate_upper_quantile(image, MAX_OUTLIER_FRACTION) >= ceiling:
        return high
    glare = ImageMath.lambda_eval(lambda v: (v["image"] > ceiling) * WHITE, image=image)
    halo = glare.convert("L")
    radius = 2 * EDGE_WIDTH + math.isqrt(halo.histogram()[WHITE])
    # A square dilation, in steps short enough that one pixel does not round to 0.
    step = min(radius, WHITE // 2)
    for size in [(step, 0), (0, step)] * math.ceil(radius / step):
        halo = halo.filter(ImageFilter.BoxBlur(size)).point(lambda level: level and WHITE)
    shifted = image.copy()
    shifted.paste(image, (EDGE_WIDTH, 0))
    differences = ImageMath.lambda_eval(lambda v: abs(v["a"] - v["b"]), a=image, b=shifted)
    noise = _estimate_upper_quantile(differences, 0.5)
    differences.paste(0, mask=halo)
    remainder = image.copy()
    remainder.paste(low, mask=halo)
    edge, contrast = _find_robust_maximum(differences), _find_robust_maximum(remainder) - low
    # Neither noise nor shading is an edge.
    floor = max(MIN_EDGE_TO_NOISE * noise, contrast / EDGE_WIDTH, MIN_EDGE_FRACTION * (high - low))
    return low + 2 * contrast if contrast > 0 and edge > floor else high


def _estimate_upper_quantile(image: Image.Image, fraction: float) -> float:
    """Return the value that about `fraction` of the pixels exceed."""
    size = min(image.width, SAMPLE_SIDE), min(image.height, SAMPLE_SIDE)
    sample = sorted(_get_values(image.resize(size, Image.Resampling.NEAREST)), reverse=True)
    return sample[int(fraction * len(sample))]


def _find_maximum_below(image: Image.Image, bound: float, default: float) -> float:
    """Return the greatest value under `bound`, or `default` if that is greater."""
    mask = ImageMath.lambda_eval(lambda v: (v["image"] < bound) * WHITE, image=image).convert("L")
    masked = Image.composite(image, Image.new("F", image.size, default), mask)
    return max(default, cast(float, masked.getextrema()[1]))


def _get_values(image: Image.Image) -> Sequence[float]:
    return memoryview(image.tobytes()).cast("f")
