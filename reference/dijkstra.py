"""The search of sections 9 and 10: Dijkstra's algorithm with the winding in its state.

It keeps one path, or label, for each state, and never extends a path onto a tangent that the path
has already used (Definition 1). This label-setting search is not exact: the cheapest path to a
state may use a tangent that the best cycle needs later. `cycles.py` has the exact search.
"""

from collections.abc import Callable
from heapq import heappop, heappush
from typing import Literal, NamedTuple

from reference.nodes import get_nodes, get_tangent_index
from reference.rotation import Path, StateGraph

type EventKind = Literal["reached", "settled", "rejected", "closed"]
"""A path joins the frontier, leaves it as the cheapest, closes with a wrong index, or wins."""


class Event(NamedTuple):
    """One step of the search, as reported to an observer."""

    kind: EventKind
    nodes: tuple[int, ...]
    """The path; it ends on its first node again if it is rejected or closed."""
    cost: float
    turns: float
    """The running turn in full turns; for a closed path, its rotation index."""
    winding: int


def label_setting(
    states: StateGraph, tangent: int, budget: int, watch: Callable[[Event], None] | None = None
) -> Path | None:
    """Return the first path from either node of `tangent` that closes with a permitted index.

    Returns None if no path does, or if `budget` states are settled first. `watch`, if given,
    receives every step.
    """

    def report(kind: EventKind, path: Path) -> None:
        if watch:
            turns = states.compute_running_turn(*path.state)
            watch(Event(kind, path.nodes, states.cost(path.weight), turns, path.winding))

    frontier = [Path(0, 0, (start,), 0) for start in get_nodes(tangent)]
    settled: set[tuple[int, int, int]] = set()
    while frontier and len(settled) < budget:
        path = heappop(frontier)
        if path.is_closed:
            if path.winding in states.rotation_indices:
                report("closed", path)
                return path
            report("rejected", path)  # Fig. 5(b): a figure of eight, or a double loop
        elif path.state not in settled:
            settled.add(path.state)
            report("settled", path)
            used = set(map(get_tangent_index, path.nodes))
            for longer in states.extend_path(path):
                is_injective = get_tangent_index(longer.nodes[-1]) not in used  # Fig. 5(a)
                if longer.is_closed or (is_injective and longer.state not in settled):
                    heappush(frontier, longer)
                    report("reached", longer)
    return None
