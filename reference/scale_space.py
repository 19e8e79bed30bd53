"""The Gaussian scale space of the edge detector, in exact integer arithmetic (EDGE-3 to EDGE-6).

Level k is level k − 1 smoothed along both axes by the binomial taps (1 4 6 4 1)/16, spaced 2**k
pixels apart: the à trous algorithm. That gives σ = 1, 2.2, 4.6, 9.2 … at the same cost per level.
"""

import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from reference.grey import Grey

TAPS = (1, 4, 6, 4, 1)
UNIT = 4096
"""The values of a level are integer multiples of 1/UNIT of a grey level."""

type Rows = Sequence[Sequence[int]]


class Scale(NamedTuple):
    """The filter of one level."""

    step: int
    """The spacing of the last taps applied, in pixels, which is close to σ."""
    sigma: float
    gain: float
    """‖g′‖: the standard deviation of L(x + 1) − L(x − 1) under white noise of one grey level."""

    @property
    def margin(self) -> int:
        """How many pixels beyond the image's border the edge detector reads at this scale."""
        return 2 * self.step + 1


class Level(NamedTuple):
    """One smoothed image."""

    scale: Scale
    rows: Rows
    """L(x, y) is rows[y][x], also up to `scale.margin` pixels beyond each border."""


def build_scale_space(image: Grey, scale_count: int) -> Iterator[Level]:
    """Yield `scale_count` levels of `image`, from fine to coarse (EDGE-4)."""
    rows = [[UNIT * value for value in image.get_row(y)] for y in range(image.height)]
    for scale in list_scales(scale_count):
        rows = smooth(rows, scale.step)
        yield Level(scale, pad([pad(row, scale.margin) for row in rows], scale.margin))


def smooth(rows: Rows, step: int) -> list[list[int]]:
    """Return `rows` convolved along both axes with the taps at spacing `step` (EDGE-4).

    Rounding once, with halves to even, makes the result commute with flipping, transposing and
    inverting the image.
    """
    columns = zip(*(convolve_line(row, step) for row in rows), strict=True)
    sums = zip(*(convolve_line(column, step) for column in columns), strict=True)
    return [[round(total / 256) for total in row] for row in sums]


def convolve_line(line: Sequence[int], step: int) -> list[int]:
    """Return the unnormalized convolution of `line` with the taps at spacing `step`."""
    padded = pad(line, 2 * step)
    return [
        sum(tap * padded[i + k * step] for k, tap in enumerate(TAPS, -2)) for i in range(len(line))
    ]


def pad[T](line: Sequence[T], margin: int) -> list[T]:
    """Return a copy of `line` that can be indexed from −margin to len(line) + margin − 1.

    The padding that precedes the line is stored last, where Python's negative indices find it.
    """
    return [line[reflect(i, len(line))] for i in (*range(len(line) + margin), *range(-margin, 0))]


def reflect(index: int, size: int) -> int:
    """Map any `index` into a line of `size` samples, mirrored as … b a | a b c | c b … (EDGE-3)."""
    index %= 2 * size
    return index if index < size else 2 * size - 1 - index


def list_scales(scale_count: int) -> list[Scale]:
    """Return the first `scale_count` scales (EDGE-4), each with its noise gain (EDGE-6).

    The gain is the norm of the discrete kernel; that of a continuous Gaussian is far off at σ = 1.
    """
    scales, kernel, variance = [], [1.0], 0
    for step in (2**k for k in range(scale_count)):
        previous, kernel = kernel, [0.0] * (len(kernel) + 4 * step)
        for i, weight in enumerate(previous):
            for j, tap in enumerate(TAPS):
                kernel[i + j * step] += weight * tap / 16
        difference = [a - b for a, b in zip([*kernel, 0, 0], [0, 0, *kernel], strict=True)]
        variance += step**2
        gain = UNIT * math.hypot(*difference) * math.hypot(*kernel)
        scales.append(Scale(step, math.sqrt(variance), gain))
    return scales
