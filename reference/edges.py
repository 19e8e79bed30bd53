"""Stage 1, grey levels → edge points (section 4, first paragraph; spec/edges.md).

The paper takes its edges from a detector with local scale control, its reference [9]. This one
applies Canny's steps at each scale, from fine to coarse:

    non-maximum suppression  a peak is a maximum of the gradient along its row or column
    threshold                the gradient that the local noise exceeds with probability α
    hysteresis               prominent peaks are kept, and weaker peaks connected to them

A scale adds points only where the finer scales found none. So each edge is detected once, at the
smallest scale that is reliable there.
"""

import math
from collections.abc import Iterable, Iterator, Sequence
from itertools import product
from typing import NamedTuple

from reference.grey import Grey
from reference.noise import NoiseMap, estimate_noise_map
from reference.parameters import DEFAULTS, Parameters
from reference.scale_space import UNIT, Level, Scale, build_scale_space
from reference.support.progress import Progress

type Pixel = tuple[int, int]
"""(x, y), that is, (column, row)."""

NEIGHBOUR_OFFSETS = ((-1, -1), (0, -1), (1, -1), (-1, 0), (1, 0), (-1, 1), (0, 1), (1, 1))


class EdgePoint(NamedTuple):
    """A local edge. Pixel centres are at integers; x runs right and y down."""

    row: int
    column: int
    x: float
    y: float
    nx: float
    ny: float
    """(nx, ny) is the unit normal that points to the bright side."""
    scale: float
    """σ of the Gaussian that detected it, in pixels."""
    bright: float
    dark: float
    """The paper's local intensity estimates: the smoothed grey level on each side."""


class Peak(NamedTuple):
    """A local maximum of the gradient: its magnitude, in a level's units, and its direction."""

    gradient: float
    nx: float
    ny: float
    high_threshold: float


def detect_edges(
    image: Grey,
    parameters: Parameters = DEFAULTS,
    progress: Progress | None = None,
    noise: NoiseMap | None = None,
) -> tuple[EdgePoint, ...]:
    """Return the edge points of `image` in reading order, at most one per pixel (EDGE-13).

    `noise` is estimated from the image unless given.
    """
    noise = noise or estimate_noise_map(image, parameters)
    points: list[EdgePoint] = []
    for done, level in enumerate(build_scale_space(image, parameters.scales), 1):
        claimed = find_claimed_pixels(points, level.scale)
        maxima = (pixel for pixel in suppress_non_maxima(image, level) if pixel not in claimed)
        points += apply_hysteresis(maxima, level, noise, parameters)
        if progress:
            progress("edges", done, parameters.scales)
    return tuple(sorted(points))


def find_claimed_pixels(finer_points: Sequence[EdgePoint], scale: Scale) -> set[Pixel]:
    """Return the pixels within 2·step, in x and y, of a point of a finer scale (EDGE-11).

    A coarse filter responds to every finer edge again, displaced, and beside every thin line.
    """
    offsets = range(-2 * scale.step, 2 * scale.step + 1)
    return {(p.column + dx, p.row + dy) for p in finer_points for dx in offsets for dy in offsets}


def suppress_non_maxima(image: Grey, level: Level) -> Iterator[Pixel]:
    """Yield each pixel where the greater gradient component peaks along its own axis (EDGE-7).

    Both neighbours on that axis must be inside the image (EDGE-13). Of two equal neighbours the
    first is the peak; the sub-pixel offset then lands between them.
    """
    for y, x in product(range(image.height), range(image.width)):
        gx, gy = compute_gradient(level, x, y)
        if abs(gx) >= abs(gy):
            is_inside = 0 < x < image.width - 1
            before, here, after = (abs(compute_gradient(level, x + d, y)[0]) for d in (-1, 0, 1))
        else:
            is_inside = 0 < y < image.height - 1
            before, here, after = (abs(compute_gradient(level, x, y + d)[1]) for d in (-1, 0, 1))
        if is_inside and before < here >= after:
            yield x, y


def compute_gradient(level: Level, x: int, y: int) -> tuple[int, int]:
    """Return (gx, gy) at a pixel, by central differences (EDGE-5)."""
    rows = level.rows
    return rows[y][x + 1] - rows[y][x - 1], rows[y + 1][x] - rows[y - 1][x]


def compute_unit_threshold(scale: Scale, alpha: float) -> float:
    """Return the gradient that noise of one grey level exceeds with probability `alpha` (EDGE-6).

    It is ‖g′‖·√(−2 ln α), since the gradient of white noise has a Rayleigh distribution.
    """
    return scale.gain * math.sqrt(-2 * math.log(alpha))


def apply_hysteresis(
    maxima: Iterable[Pixel], level: Level, noise: NoiseMap, parameters: Parameters
) -> list[EdgePoint]:
    """Return the `maxima` over the low threshold that are connected to a strong one (EDGE-10)."""
    unit_threshold = compute_unit_threshold(level.scale, parameters.significance)
    peaks = {}
    for x, y in maxima:
        gx, gy = compute_gradient(level, x, y)
        gradient = math.sqrt(gx * gx + gy * gy)
        high = noise[y][x] * unit_threshold
        if gradient >= high * parameters.hysteresis:
            peaks[x, y] = Peak(gradient, gx / gradient, gy / gradient, high)

    kept, remaining = [], set(peaks)
    for pixel, peak in peaks.items():
        is_candidate = pixel in remaining and peak.gradient >= peak.high_threshold
        if is_candidate and compute_prominence(level, pixel, peak) >= peak.high_threshold:
            kept += pop_connected_component(pixel, remaining)
    return [create_edge_point(level, pixel, peaks[pixel]) for pixel in kept]


def pop_connected_component(seed: Pixel, pixels: set[Pixel]) -> list[Pixel]:
    """Remove from `pixels`, and return, `seed` and all that are 8-connected to it."""
    component = [seed]
    pixels.remove(seed)
    for x, y in component:  # breadth-first: the list grows during the iteration
        for dx, dy in NEIGHBOUR_OFFSETS:
            if (neighbour := (x + dx, y + dy)) in pixels:
                pixels.remove(neighbour)
                component.append(neighbour)
    return component


def get_side_offset(level: Level, peak: Peak) -> Pixel:
    """Return the offset from a peak to its bright side, 2·step along the normal (EDGE-8)."""
    distance = 2 * level.scale.step
    return round(distance * peak.nx), round(distance * peak.ny)


def compute_prominence(level: Level, pixel: Pixel, peak: Peak) -> float:
    """Return a peak's gradient less the greater gradient, along its normal, at its sides (EDGE-9).

    On a ramp the gradient is significant everywhere, and noise makes many maxima of no prominence.
    """
    (x, y), (dx, dy) = pixel, get_side_offset(level, peak)
    sides = compute_gradient(level, x + dx, y + dy), compute_gradient(level, x - dx, y - dy)
    return peak.gradient - max(0, *[peak.nx * gx + peak.ny * gy for gx, gy in sides])


def create_edge_point(level: Level, pixel: Pixel, peak: Peak) -> EdgePoint:
    """Return the edge point of a peak, with its position (EDGE-12) and grey levels (EDGE-8)."""
    (column, row), (dx, dy), nx, ny = pixel, get_side_offset(level, peak), peak.nx, peak.ny
    if abs(nx) >= abs(ny):
        x, y = column + compute_subpixel_offset(level, pixel, (1, 0), nx, ny), float(row)
    else:
        x, y = float(column), row + compute_subpixel_offset(level, pixel, (0, 1), ny, nx)
    bright, dark = level.rows[row + dy][column + dx], level.rows[row - dy][column - dx]
    return EdgePoint(row, column, x, y, nx, ny, level.scale.sigma, bright / UNIT, dark / UNIT)


def compute_subpixel_offset(level: Level, pixel: Pixel, axis: Pixel, nu: float, nv: float) -> float:
    """Return the distance from a peak's pixel to the edge, along `axis`, from −1 to 1 (EDGE-12).

    u is the coordinate along `axis`, v the other one, and (nu, nv) the normal. The offset is the
    vertex of the parabola through three gradients, plus one correction. Blur pulls that vertex
    towards the centre of a curve by σ²/2R, which would shrink every small object; the second
    derivative along the edge measures the pull.
    """
    L, (x, y), (dx, dy) = level.rows, pixel, axis
    previous, centre, following = L[y - dy][x - dx], L[y][x], L[y + dy][x + dx]
    before = abs(centre - L[y - 2 * dy][x - 2 * dx])
    here = abs(following - previous)
    after = abs(L[y + 2 * dy][x + 2 * dx] - centre)
    Luu = previous - 2 * centre + following
    Lvv = L[y - dx][x - dy] - 2 * centre + L[y + dx][x + dy]
    Luv = (L[y + 1][x + 1] - L[y - 1][x + 1] - L[y + 1][x - 1] + L[y - 1][x - 1]) / 4
    along_edge = nv * nv * Luu - 2 * nu * nv * Luv + nu * nu * Lvv
    offset = ((after - before) / 2 + nu * abs(nu) * along_edge) / (2 * here - before - after)
    return -1.0 if offset < -1 else 1.0 if offset > 1 else offset
