"""spec/edges.md, pixel by pixel."""

from functools import cache
from itertools import product, starmap
from math import ceil
from typing import NamedTuple

import numpy as np

TAPS = (1, 4, 6, 4, 1)


class Peak(NamedTuple):
    gradient: float
    rise: float
    point: dict


class Edges:
    window = 65

    def solve_edges(self, stage_input):
        image = np.array(stage_input["image"]["pixels"], dtype=np.int64)
        get_noise, (height, width), points = self.make_noise_function(image), image.shape, {}
        plane = self.pad_image(image) * 4096
        for k in range(self.p.scales):
            plane = self.smooth_plane(plane, 2**k)
            level = Level(plane)
            peaks = {
                (row, column): self.measure_peak(level, row, column, k)
                for row, column in product(range(height), range(width))
                if self.is_peak(level, row, column)
                and self.has_axis_inside(level, row, column, height, width)
                and not self.is_claimed(row, column, points, k)
            }
            unit = self.compute_threshold(1, k)
            kept = self.apply_hysteresis(peaks, {p: unit * get_noise(*p) for p in peaks})
            points |= {pixel: peaks[pixel].point for pixel in kept}
        noise = self.summarize_noise(get_noise, height, width)
        return {"noise": noise, "edges": [points[pixel] for pixel in self.sort_pixels(points)]}

    def compute_diagonal_details(self, image, d):
        return abs(image[:-d, :-d] - image[:-d, d:] - image[d:, :-d] + image[d:, d:])

    def get_median_index(self, count):
        return ceil(count / 2) - 1

    def compute_median(self, values):
        return int(np.sort(values, None)[self.get_median_index(values.size)]) if values.size else 0

    def compute_texture(self, fine, coarse):
        return 0 if coarse - fine < 2 else max(1, 4 * min(coarse - fine - 2, 2 * fine))

    def compute_ceiling(self, window):
        return self.p.texture_ceiling * int(window.max() - window.min())

    def estimate_window_noise(self, window):
        fine, coarse = (
            self.compute_median(self.compute_diagonal_details(window, d)) for d in (1, 4)
        )
        texture = self.p.texture_weight * self.compute_texture(fine, coarse)
        noise = (fine + 0.5) / 1.125 + min(texture, self.compute_ceiling(window))
        return min(255, max(self.p.noise_floor, noise))

    def list_window_starts(self, index, size):
        return max(0, index - self.window + 1), min(index, max(0, size - self.window))

    def combine_windows(self, noises):
        return max(noises)

    def make_noise_function(self, image):
        """Return the function from (row, column) to the noise at that pixel."""

        @cache
        def estimate_noise(top, left):
            return self.estimate_window_noise(
                image[top : top + self.window, left : left + self.window]
            )

        def get_noise(row, column):
            if self.p.noise is not None:
                return self.p.noise
            starts = map(self.list_window_starts, (row, column), image.shape, strict=True)
            return self.combine_windows([estimate_noise(*corner) for corner in product(*starts)])

        return get_noise

    def summarize_noise(self, get_noise, height, width):
        samples = sorted(starmap(get_noise, product(range(0, height, 16), range(0, width, 16))))
        return samples[ceil(len(samples) / 2) - 1]

    def pad_image(self, image):
        """Return one period of the mirrored plane."""
        return np.pad(image, [(0, size) for size in image.shape], "symmetric")

    def round_sums(self, sums):
        return np.rint(sums / 256).astype(np.int64)

    def smooth_plane(self, plane, step):
        for axis in (0, 1):
            plane = sum(tap * np.roll(plane, (i - 2) * step, axis) for i, tap in enumerate(TAPS))
        return self.round_sums(plane)

    def compute_gain(self, k):
        kernel = np.ones(1)
        for step in (2**j for j in range(k + 1)):
            taps = np.zeros(4 * step + 1)
            taps[::step] = TAPS
            kernel = np.convolve(kernel, taps / 16)
        difference = np.convolve(kernel, [1, 0, -1])
        return 4096 * float(np.linalg.norm(kernel) * np.linalg.norm(difference))

    def compute_threshold(self, noise, k):
        return (
            noise * self.compute_gain(k) * self.math.sqrt(-2 * self.math.log(self.p.significance))
        )

    def has_axis_inside(self, level, row, column, height, width):
        down, right = self.get_axis(*level.compute_gradient(row, column))
        return down <= row < height - down and right <= column < width - right

    def get_axis(self, gx, gy):
        return (0, 1) if abs(gx) >= abs(gy) else (1, 0)

    def get_profile(self, level, row, column):
        down, right = self.get_axis(*level.compute_gradient(row, column))
        sizes = (
            abs(level.compute_gradient(row + i * down, column + i * right)[down])
            for i in (-1, 0, 1)
        )
        return down, right, *sizes

    def is_peak(self, level, row, column):
        _, _, before, here, after = self.get_profile(level, row, column)
        return before < here >= after

    def is_claimed(self, row, column, finer, k):
        return any(max(abs(row - r), abs(column - c)) <= self.get_claim_radius(k) for r, c in finer)

    def get_claim_radius(self, k):
        return 2 * 2**k

    def get_side_distance(self, k):
        return 2 * 2**k

    def compute_rise(self, gradient, beside):
        return gradient - max(0, *beside)

    def compute_bend(self, level, row, column, nx, ny):
        (a, b, c), (d, e, f), (g, h, i) = (
            [level.get_value(row + down, column + right) for right in (-1, 0, 1)]
            for down in (-1, 0, 1)
        )
        xx, yy, xy = d - 2 * e + f, b - 2 * e + h, (i - c - g + a) / 4
        return self.sum_values([ny * ny * xx, -2 * nx * ny * xy, nx * nx * yy])

    def compute_shift(self, before, here, after, pull):
        return ((after - before) / 2 + pull) / (2 * here - before - after)

    def clamp_shift(self, shift):
        return max(-1, min(shift, 1))

    def measure_peak(self, level, row, column, k):
        gx, gy = level.compute_gradient(row, column)
        gradient = self.compute_norm(gx, gy)
        nx, ny = gx / gradient, gy / gradient
        dr, dc = round(self.get_side_distance(k) * ny), round(self.get_side_distance(k) * nx)
        sides = (row + dr, column + dc), (row - dr, column - dc)
        beside = [nx * x + ny * y for x, y in (level.compute_gradient(*side) for side in sides)]
        down, right, *sizes = self.get_profile(level, row, column)
        n = ny if down else nx
        pull = n * abs(n) * self.compute_bend(level, row, column, nx, ny)
        shift = self.clamp_shift(self.compute_shift(*sizes, pull))
        point = {
            "row": row,
            "column": column,
            "x": column + right * shift,
            "y": row + down * shift,
            "nx": nx,
            "ny": ny,
            "scale": self.math.sqrt((4 ** (k + 1) - 1) / 3),
            "bright": level.get_value(*sides[0]) / 4096,
            "dark": level.get_value(*sides[1]) / 4096,
        }
        return Peak(gradient, self.compute_rise(gradient, beside), point)

    def list_adjacent_pixels(self, row, column):
        return [(row + down, column + right) for down in (-1, 0, 1) for right in (-1, 0, 1)]

    def is_eligible(self, peak, low):
        return peak.gradient >= low

    def get_low_threshold(self, highs, pixel, seed):
        return highs[pixel] * self.p.hysteresis

    def apply_hysteresis(self, peaks, highs):
        kept = [(pixel, pixel) for pixel, peak in peaks.items() if peak.rise >= highs[pixel]]
        visited = {pixel for pixel, _ in kept}
        for pixel, seed in kept:
            for other in peaks.keys() & set(self.list_adjacent_pixels(*pixel)) - visited:
                if self.is_eligible(peaks[other], self.get_low_threshold(highs, other, seed)):
                    visited.add(other)
                    kept.append((other, seed))
        return visited

    def sort_pixels(self, pixels):
        return sorted(pixels)


class Level:
    def __init__(self, period):
        self.rows = period.tolist()

    def get_value(self, row, column):
        return self.rows[row % len(self.rows)][column % len(self.rows[0])]

    def compute_gradient(self, row, column):
        get_value = self.get_value
        gx = get_value(row, column + 1) - get_value(row, column - 1)
        return gx, get_value(row + 1, column) - get_value(row - 1, column)
