"""Convert a skeleton to a graph of branches, and remove the artefacts of thinning.

A spur is a branch that leads only to a corner or a bump of its stroke. Thinning also splits a
crossing into two junctions, which are merged again:

   ╲   ╱                ╲ ╱
    ●─●    becomes       ●
   ╱   ╲                ╱ ╲
"""

from collections.abc import Iterator
from dataclasses import dataclass, field

from reference.strokes.mask import StrokeMask
from reference.strokes.thinning import Skeleton


@dataclass(eq=False, slots=True)
class SkeletonVertex:
    """An endpoint or a junction, with the stroke radius there. A loop is listed twice."""

    position: complex
    radius: float
    branches: list[Branch] = field(default_factory=list)


@dataclass(eq=False, slots=True)
class Branch:
    """The skeleton pixels from one vertex to another."""

    start: SkeletonVertex
    end: SkeletonVertex
    points: list[complex]

    @property
    def is_ring(self) -> bool:
        """Whether it closes on itself and meets no other branch."""
        return self.start is self.end and len(self.start.branches) == 2

    def reverse(self) -> None:
        """Reverse the direction in place."""
        self.start, self.end = self.end, self.start
        self.points.reverse()


def find_branches(skeleton: Skeleton, strokes: StrokeMask) -> list[Branch]:
    """Return the branches of `skeleton`: paths between endpoints and junctions, and rings."""
    vertices = _build_vertices(skeleton, strokes)
    while spurs := [branch for branch in _list_branches(vertices) if _is_spur(branch, strokes)]:
        for spur in spurs:
            _remove(spur)
        for vertex in vertices:
            _join(vertex)
    for branch in sorted(
        filter(_is_in_crossing, _list_branches(vertices)), key=lambda p: len(p.points)
    ):
        if _is_in_crossing(branch):  # an earlier contraction may have changed it
            _contract(branch)
    return _list_branches(vertices)


def _list_branches(vertices: list[SkeletonVertex]) -> list[Branch]:
    return list(dict.fromkeys(branch for vertex in vertices for branch in vertex.branches))


def _build_vertices(skeleton: Skeleton, strokes: StrokeMask) -> list[SkeletonVertex]:
    """Build the vertices and their branches. Adjacent junction pixels form one vertex."""
    vertex_at: dict[complex, SkeletonVertex] = {}
    visited: set[complex] = set()

    def add_vertex(pixels: list[complex]) -> None:
        position = sum(pixels) / len(pixels)
        vertex_at.update(
            dict.fromkeys(
                pixels, SkeletonVertex(position, max(map(strokes.measure_radius, pixels)))
            )
        )

    def walk_from(pixel: complex) -> None:
        visited.add(pixel)
        for neighbour in skeleton[pixel]:
            if neighbour not in visited and vertex_at.get(neighbour) is not vertex_at[pixel]:
                points = [pixel, neighbour]
                while points[-1] not in vertex_at:
                    visited.add(points[-1])
                    a, b = skeleton[points[-1]]
                    points.append(b if a == points[-2] else a)
                branch = Branch(vertex_at[pixel], vertex_at[points[-1]], points)
                if branch.start is not branch.end or len(points) > 4:
                    branch.start.branches.append(branch)
                    branch.end.branches.append(branch)

    for pixel, neighbours in skeleton.items():
        if len(neighbours) != 2 and pixel not in vertex_at:
            add_vertex(
                list(_find_junction_pixels(skeleton, pixel)) if len(neighbours) > 2 else [pixel]
            )
    for pixel in vertex_at:
        walk_from(pixel)
    for pixel in skeleton:
        if pixel not in visited:
            add_vertex([pixel])
            walk_from(pixel)
    vertices = list(dict.fromkeys(vertex_at.values()))
    for vertex in vertices:
        _join(vertex)
    return vertices


def _find_junction_pixels(skeleton: Skeleton, pixel: complex) -> Iterator[complex]:
    """Yield the junction pixels that are connected to `pixel`."""
    seen, stack = {pixel}, [pixel]
    while stack:
        yield (pixel := stack.pop())
        unvisited = [p for p in skeleton[pixel] if len(skeleton[p]) > 2 and p not in seen]
        seen.update(unvisited)
        stack += unvisited


def _is_spur(branch: Branch, strokes: StrokeMask) -> bool:
    """Return whether `branch` protrudes by less than a stroke radius, or tapers like a corner."""
    tip, root = branch.start, branch.end
    if len(tip.branches) > 1:
        tip, root = root, tip
    if len(tip.branches) > 1 or len(root.branches) < 3:
        return False
    length = max(abs(tip.position - root.position), len(branch.points) / 2)
    if length + tip.radius <= 2 * root.radius + 1:
        return True
    halfway = strokes.measure_radius(branch.points[len(branch.points) // 2])
    return length < 5 * root.radius and tip.radius < 0.6 * halfway < 0.5 * root.radius


def _is_in_crossing(branch: Branch) -> bool:
    """Return whether `branch` joins two three-way junctions whose inscribed discs overlap."""
    a, b = branch.start, branch.end
    length = max(abs(a.position - b.position), len(branch.points) / 2)
    return (
        a is not b and len(a.branches) == len(b.branches) == 3 and length <= a.radius + b.radius + 1
    )


def _remove(branch: Branch) -> None:
    branch.start.branches.remove(branch)
    branch.end.branches.remove(branch)


def _join(vertex: SkeletonVertex) -> None:
    """Concatenate the branches of `vertex` if it has exactly two."""
    if len(vertex.branches) != 2 or vertex.branches[0] is vertex.branches[1]:
        return
    short, long = sorted(vertex.branches, key=lambda branch: len(branch.points))
    if long.end is not vertex:
        long.reverse()
    if short.start is not vertex:
        short.reverse()
    long.points += short.points[long.points[-1] == short.points[0] :]
    long.end = short.end
    long.end.branches[long.end.branches.index(short)] = long
    vertex.branches.clear()


def _contract(branch: Branch) -> None:
    """Merge the two vertices of `branch` at their midpoint."""
    _remove(branch)
    kept, merged = branch.start, branch.end
    kept.radius = max(kept.radius, merged.radius) + abs(kept.position - merged.position) / 2
    kept.position = (kept.position + merged.position) / 2
    for other in merged.branches:
        other.start = kept if other.start is merged else other.start
        other.end = kept if other.end is merged else other.end
    kept.branches += merged.branches
    merged.branches.clear()
