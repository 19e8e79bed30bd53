"""Stage 2, edge points → extended tangents (section 4, Fig. 3; spec/tangents.md).

    seed       any edge point that belongs to no tangent yet
    candidate  the free points that are 8-connected to a seed, lie within ε of the seed's tangent
               line, and face the same way
    extent     the length of a candidate along that line

The candidate of greatest extent becomes a tangent, its points are subtracted, and so on. Two rules
are not in the paper: normals must agree within `max_deviation`, and a candidate shorter than
`min_length` is discarded.
"""

import math
from collections.abc import Iterable, Sequence
from operator import mul
from typing import NamedTuple

from reference.edges import NEIGHBOUR_OFFSETS, EdgePoint
from reference.errors import InputError
from reference.grey import WHITE
from reference.parameters import DEFAULTS, Parameters
from reference.support.progress import Progress, track_progress


class Tangent(NamedTuple):
    """A segment from (x0, y0) to (x1, y1), with the bright side on its right as seen on screen."""

    x0: float
    y0: float
    x1: float
    y1: float
    bright: float | None = None
    dark: float | None = None
    """The mean grey level on each side; both are None for a line segment without grey levels."""
    points: tuple[int, ...] = ()
    """The indices of the edge points that it models, ascending."""

    @property
    def length(self) -> float:
        """The paper's l, in pixels."""
        return math.hypot(self.x1 - self.x0, self.y1 - self.y0)

    def reversed(self) -> Tangent:
        """Return the same tangent with its ends exchanged; its bright side is then on the left."""
        return Tangent(self.x1, self.y1, self.x0, self.y0, self.bright, self.dark, self.points)

    def validate(self) -> Tangent:
        """Return this tangent, or raise InputError if no link to it can be scored."""
        if not (1e-6 < self.length < 1e9 and abs(self.x0) + abs(self.y0) < 1e9):
            raise InputError(f"a tangent needs two finite ends that differ, not {self[:4]}")
        if not all(grey is None or 0 <= grey <= WHITE for grey in (self.bright, self.dark)):
            raise InputError(f"a tangent's grey levels must be from 0 to 255, not {self[4:6]}")
        return self


class Candidate(NamedTuple):
    """The points that a seed's tangent line models, by index, and their extent in pixels."""

    seed: int
    members: list[int]
    extent: float


def extend_tangents(
    edges: Sequence[EdgePoint], parameters: Parameters = DEFAULTS, progress: Progress | None = None
) -> tuple[Tangent, ...]:
    """Return the tangents that model `edges`, longest first (Fig. 3; TAN-5 to TAN-7).

    Extents over `long_enough` tie. Raises InputError if two points are in one pixel.
    """
    points = FreePoints(edges, parameters)
    seeds = track_progress("tangents", range(len(edges)), progress)
    candidates = [points.grow_candidate(seed) for seed in seeds]
    tangents = []
    while candidates := [each for each in candidates if each.extent >= parameters.min_length]:
        # Fig. 3(a): select the longest. Of candidates that tie, max() returns the first (TAN-6).
        longest = max(candidates, key=lambda each: min(each.extent, parameters.long_enough))
        tangents.append(fit_tangent(edges, longest.seed, longest.members))
        # Fig. 3(b): subtract its points.
        points.free.difference_update(longest.members)
        # Fig. 3(c): repeat on the rest, where a candidate that has lost a point must grow afresh.
        candidates = [
            each if points.free.issuperset(each.members) else points.grow_candidate(each.seed)
            for each in candidates
            if each.seed in points.free
        ]
    return tuple(tangents)


class FreePoints:
    """The edge points that belong to no tangent yet, and their 8-connectivity."""

    def __init__(self, edges: Sequence[EdgePoint], parameters: Parameters) -> None:
        self.free = set(range(len(edges)))
        self.epsilon = parameters.epsilon
        self.min_cosine = math.cos(math.radians(parameters.max_deviation))
        self.lines = [(point.x, point.y, point.nx, point.ny) for point in edges]
        index_at = {(point.column, point.row): index for index, point in enumerate(edges)}
        if len(index_at) < len(edges):
            raise InputError("edges has more than one point with the same row and column")
        self.neighbours = [
            [index_at[p] for dx, dy in NEIGHBOUR_OFFSETS if (p := (x + dx, y + dy)) in index_at]
            for x, y in index_at
        ]

    def grow_candidate(self, seed: int) -> Candidate:
        """Return the candidate of the point of index `seed`, by region growing (TAN-1 to TAN-4)."""
        x0, y0, nx, ny = self.lines[seed]
        members, visited = [seed], {seed}
        first = last = 0.0
        for member in members:  # breadth-first: the list grows during the iteration
            for index in self.neighbours[member]:
                if index not in visited and index in self.free:
                    visited.add(index)
                    x, y, px, py = self.lines[index]
                    across, cosine = (x - x0) * nx + (y - y0) * ny, px * nx + py * ny
                    if abs(across) <= self.epsilon and cosine >= self.min_cosine:
                        members.append(index)
                        along = (x - x0) * ny - (y - y0) * nx
                        if along < first:
                            first = along
                        elif along > last:
                            last = along
        return Candidate(seed, members, last - first)


def fit_tangent(edges: Sequence[EdgePoint], seed: int, members: Iterable[int]) -> Tangent:
    """Return the segment that fits a candidate's `members`, with their mean grey levels (TAN-8).

    The line of the `seed` is a poor fit: the longest candidate on the side of a square is a tilted
    one that reaches round a corner. Ordinary least squares cuts inside every curve, and shrinks
    small objects. So this is weighted least squares, with weights that fade towards the ends.
    Positions set the direction of a long tangent, and the points' normals that of a short one.
    """
    indices = tuple(sorted(members))
    origin, points = edges[seed], [edges[index] for index in indices]
    _, _, xs, ys, nxs, nys, _, brights, darks = zip(*points, strict=True)
    along = [(p.x - origin.x) * origin.ny - (p.y - origin.y) * origin.nx for p in points]
    first, last = min(along), max(along)
    weights = [((u - first + 0.5) * (last - u + 0.5)) ** 4 for u in along]
    total = math.fsum(weights)

    def compute_mean(values: Iterable[float]) -> float:
        return math.fsum(map(mul, weights, values, strict=True)) / total

    x, y, middle = compute_mean(xs), compute_mean(ys), compute_mean(along)
    along = [u - middle for u in along]
    dx = compute_mean(map(mul, along, [each - x for each in xs], strict=True)) + compute_mean(nys)
    dy = compute_mean(map(mul, along, [each - y for each in ys], strict=True)) - compute_mean(nxs)
    norm = math.hypot(dx, dy)
    t0, t1 = (first - middle) / norm, (last - middle) / norm
    bright, dark = math.fsum(brights) / len(points), math.fsum(darks) / len(points)
    return Tangent(x + t0 * dx, y + t0 * dy, x + t1 * dx, y + t1 * dy, bright, dark, indices)
