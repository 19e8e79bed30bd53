"""Measures of a ring: a closed polygon whose first point is not repeated."""

from collections.abc import Iterable, Iterator, Sequence
from math import dist, fsum
from typing import NamedTuple

type Point = tuple[float, float]
type Ring = Sequence[Point]


class Box(NamedTuple):
    """An axis-aligned rectangle."""

    left: float
    top: float
    right: float
    bottom: float


def iterate_sides[T](ring: Sequence[T]) -> Iterator[tuple[T, T]]:
    """Yield each vertex with its successor, and the last with the first."""
    return zip(ring, [*ring[1:], *ring[:1]], strict=True)


def to_points(points: Iterable[complex]) -> list[Point]:
    """Return each x + iy as (x, y)."""
    return [(point.real, point.imag) for point in points]


def compute_orientation(a: Point, b: Point, p: Point) -> float:
    """Return (b − a) × (p − a): positive if `p` is right of the line a → b on screen, 0 if on it.

    The result is exact for integer coordinates.
    """
    return (b[0] - a[0]) * (p[1] - a[1]) - (b[1] - a[1]) * (p[0] - a[0])


def compute_signed_area(ring: Ring) -> float:
    """Return the shoelace area: positive for a ring that runs clockwise on screen (CONT-5)."""
    return fsum([x0 * y1 - x1 * y0 for (x0, y0), (x1, y1) in iterate_sides(ring)]) / 2


def compute_perimeter(ring: Ring) -> float:
    """Return the total length of the sides."""
    return fsum([dist(a, b) for a, b in iterate_sides(ring)])


def compute_bounding_box(ring: Ring) -> Box:
    """Return the smallest axis-aligned rectangle that contains `ring`, which must not be empty."""
    xs, ys = zip(*ring, strict=True)
    return Box(min(xs), min(ys), max(xs), max(ys))


def contains_point(ring: Ring, p: Point) -> bool:
    """Return whether `ring` has a non-zero winding number about `p`."""
    return bool(
        sum(
            (a[1] <= p[1] < b[1] and compute_orientation(a, b, p) > 0)
            - (b[1] <= p[1] < a[1] and compute_orientation(a, b, p) < 0)
            for a, b in iterate_sides(ring)
        )
    )


def is_self_intersecting(ring: Ring) -> bool:
    """Return whether two sides cross inside both; touching and overlap do not count (CONT-7)."""
    sides = sorted([(a, b) if a < b else (b, a) for a, b in iterate_sides(ring)])
    for i, (a, b) in enumerate(sides, 1):
        for j in range(i, len(sides)):
            c, d = sides[j]
            if c >= b:
                break
            if _is_separating(a, b, c, d) and _is_separating(c, d, a, b):
                return True
    return False


def _is_separating(a: Point, b: Point, c: Point, d: Point) -> bool:
    """Return whether `c` and `d` lie strictly on opposite sides of the line through a and b."""
    return compute_orientation(a, b, c) * compute_orientation(a, b, d) < 0
