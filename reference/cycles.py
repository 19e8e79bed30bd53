"""Stage 5, graph → the most likely cycle through each tangent (sections 9, 10; spec/cycles.md).

A cycle is admissible if it is injective (Definition 1), has rotation index ±1 (section 10), and
keeps its running turn within the bound. The best is the admissible cycle of least cost.

The paper's search, in `dijkstra.py`, can miss the best cycle. This one is exact within its
`budget`. It is decremental state-space relaxation (Righini and Salani 2008): run Dijkstra's
algorithm without the injectivity rule; if the result repeats some tangents, mark them as critical,
forbid repeating those, and run it again.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from heapq import heappop, heappush
from itertools import pairwise
from typing import NamedTuple

from reference.dijkstra import label_setting
from reference.graph import Graph
from reference.nodes import get_nodes, get_tangent_index, is_backward, reverse_path
from reference.parameters import DEFAULTS, Parameters
from reference.rotation import Path, StateGraph
from reference.support.progress import Progress, track_progress


class Cycle(NamedTuple):
    """Nodes in walking order; the last links to the first (CYCLE-1)."""

    nodes: tuple[int, ...]
    cost: float
    """−log of its likelihood: the sum of the costs of its links (section 9)."""
    rotation_index: int

    def canonical(self) -> Cycle:
        """Return the form that all duplicates have: index ≥ 0, from the lowest node (CYCLE-8).

        That may reverse the cycle, onto links that the graph lacks.
        """
        nodes = self.nodes
        if self.rotation_index < 0 or (self.rotation_index == 0 and is_backward(min(nodes))):
            nodes = reverse_path(nodes)
        first = nodes.index(min(nodes))
        return Cycle(nodes[first:] + nodes[:first], self.cost, abs(self.rotation_index))


class Closure(NamedTuple):
    """The result for one tangent.

    If proven, `cycle` is the best, or None because none exists. If not, the budget ran out, and
    `cycle` is an admissible one, or None because none was found (CYCLE-10).
    """

    cycle: Cycle | None
    proven: bool


class Cycles(NamedTuple):
    """The closure of each tangent, and their cycles in canonical form without duplicates."""

    closures: tuple[Closure, ...]
    distinct: tuple[Cycle, ...]

    @classmethod
    def from_closures(cls, closures: Iterable[Closure]) -> Cycles:
        """Detect duplicate cycles, and keep the first of each (section 9; CYCLE-9)."""
        closures = tuple(closures)
        distinct: dict[tuple[int, ...], Cycle] = {}
        for cycle in (closure.cycle.canonical() for closure in closures if closure.cycle):
            distinct.setdefault(cycle.nodes, cycle)
        return cls(closures, tuple(distinct.values()))


def find_cycles(
    graph: Graph, parameters: Parameters = DEFAULTS, progress: Progress | None = None
) -> Cycles:
    """Return the best admissible cycle through each tangent, in either direction (CYCLE-6)."""
    states = StateGraph(graph, parameters)
    tangents = track_progress("cycles", range(len(graph.links) // 2), progress)
    return Cycles.from_closures(close_tangent(states, t, parameters.budget) for t in tangents)


def close_tangent(states: StateGraph, tangent: int, budget: int) -> Closure:
    """Return the closure of `tangent`.

    After `budget` heap pops, return the result of `label_setting` instead, marked as unproven.
    """
    critical: set[int] = set()
    pop_count = 0
    while True:
        for path in pop_paths(states, tangent, critical):
            if (pop_count := pop_count + 1) > budget:
                fallback = label_setting(states, tangent, budget)
                return Closure(to_cycle(states, fallback) if fallback else None, proven=False)
            if path.is_closed and path.winding in states.rotation_indices:
                break
        else:  # the frontier is empty, so no cycle exists
            return Closure(None, proven=True)
        uses = Counter(map(get_tangent_index, path.nodes[:-1]))
        repeated = {index for index, count in uses.items() if count > 1}
        if not repeated:
            return Closure(to_cycle(states, path), proven=True)
        critical |= repeated


def pop_paths(states: StateGraph, tangent: int, critical: set[int]) -> Iterator[Path]:
    """Run Dijkstra's algorithm from both nodes of `tangent`; yield each path as it is popped.

    A path may repeat any tangent but `tangent` and the `critical` ones. A state is settled again
    unless an earlier path to it dominates: it has used only critical tangents that this one has.
    """
    frontier = [rank_path(Path(0, 0, (start,), 0)) for start in get_nodes(tangent)]
    settled: dict[tuple[int, int, int], list[set[int]]] = defaultdict(list)
    while frontier:
        *_, path = heappop(frontier)
        yield path
        used = (critical | {tangent}).intersection(map(get_tangent_index, path.nodes))
        if path.is_closed or any(earlier <= used for earlier in settled[path.state]):
            continue
        settled[path.state].append(used)
        for longer in states.extend_path(path):
            if longer.is_closed or get_tangent_index(longer.nodes[-1]) not in used:
                heappush(frontier, rank_path(longer))


def rank_path(path: Path) -> tuple[int, int, list[tuple[int, int]], Path]:
    """Return the heap entry of `path`: by cost, then link count, then sorted links (CYCLE-7)."""
    return path.weight, path.link_count, sorted(pairwise(path.nodes)), path


def to_cycle(states: StateGraph, path: Path) -> Cycle:
    """Return the cycle of a closed `path`."""
    return Cycle(path.nodes[:-1], states.cost(path.weight), path.winding)
