"""Line fitting, line intersection and polyline simplification. Points are complex, x + yi."""

import cmath
from collections.abc import Iterable, Sequence
from typing import NamedTuple


class Line(NamedTuple):
    """A point on the line and its unit direction."""

    point: complex
    direction: complex

    def project(self, point: complex) -> complex:
        """Return the orthogonal projection of `point` onto the line."""
        return self.point + self.direction * ((point - self.point) / self.direction).real


def fit_line(points: Sequence[complex]) -> Line:
    """Fit a line by total least squares. Squaring doubles angles, so opposite offsets agree."""
    mean = sum(points) / len(points)
    spread = sum([(point - mean) * (point - mean) for point in points])
    return Line(mean, cmath.rect(1, cmath.phase(spread) / 2))


def intersect_lines(
    lines: Iterable[Line], estimate: complex, regularization: float = 0.02
) -> complex:
    """Return the point with the least sum of squared distances to `lines`.

    The squared distance to `estimate` is added with the weight `regularization`, which keeps
    nearly parallel lines well conditioned. The component of an offset z normal to a line is
    (z − direction²·z̄)/2, so the minimum satisfies a·z − b·z̄ = c.
    """
    a, b, c = regularization, 0j, 0j
    for line in lines:
        a, b, c = (
            a + 0.5,
            b + line.direction * line.direction / 2,
            c + line.project(estimate) - estimate,
        )
    return estimate + (a * c + b * c.conjugate()) / (a * a - abs(b) ** 2)


def simplify_polyline(points: Sequence[complex], tolerances: Sequence[float]) -> list[int]:
    """Return the indices of the vertices to keep, both ends included.

    This is the Douglas–Peucker algorithm with one tolerance for each point, in pixels. A split
    that later splits make redundant is removed.
    """

    def find_farthest(first: int, last: int, indices: range) -> tuple[float, int]:
        start, chord = points[first], points[last] - points[first]
        length = abs(chord)
        rotation = chord.conjugate() / length if length else 1
        found = 0.0, first
        for k in indices:
            z = (points[k] - start) * rotation
            distance = abs(z if z.real < 0 else z - length if z.real > length else z.imag)
            if distance > tolerances[k] and distance > found[0]:
                found = distance, k
        return found

    def find_split(first: int, last: int) -> int | None:
        """Return the split index, or None. Sampling long spans first avoids quadratic time."""
        if (step := (last - first) // 32) > 1:
            distance, k = find_farthest(first, last, range(first, last, step))
            if distance:
                return find_farthest(first, last, range(max(first, k - step), min(last, k + step)))[
                    1
                ]
        distance, k = find_farthest(first, last, range(first + 1, last))
        return k if distance else None

    cuts, stack = [0], [len(points) - 1]
    while stack:
        if (k := find_split(cuts[-1], stack[-1])) is not None:
            stack.append(k)
            continue
        if len(cuts) > 1 and find_split(cuts[-2], stack[-1]) is None:
            cuts.pop()
        cuts.append(stack.pop())
    return cuts
