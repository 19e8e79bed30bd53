"""Recordings of the paper's search, for the page to replay.

    step      one path leaves the frontier: it is settled, rejected for its index, or the answer
    frontier  the paths that have been reached and not yet settled

A path is stored as its last node and the index of the step that settled the rest of it.
"""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import Literal, NamedTuple

from reference.cycles import Closure, Cycle, to_cycle
from reference.dijkstra import Event, label_setting
from reference.errors import InputError
from reference.nodes import get_node, get_tangent_index
from reference.result import ResultData
from reference.rotation import StateGraph

LEADING_CONTOUR_COUNT = 10
"""Each of this many leading contours gets a search."""
MAX_STEPS_PER_SEARCH = 300
"""A search that was not requested is truncated after settling this many states."""
STEPS_PER_TANGENT = 6
MIN_TOTAL_STEPS = 800
"""The larger of these two allowances limits the steps of all searches that were not requested."""
MAX_GREEDY_LINKS = 24
MAX_GREEDY_COST = 15.0
"""The limits of the greedy walk that looks for a rejected path."""
SMALL_TANGENT_COUNT = 40
"""With at most this many tangents, every one gets a search."""

type Verdict = Literal[
    "same", "tie", "worse", "missed", "exhausted", "none", "unproven", "truncated"
]


class Step(NamedTuple):
    """A path at the moment that it leaves the frontier."""

    kind: str
    node: int
    parent: int | None
    cost: float
    turns: float
    frontier_size: int
    """The number of paths on the frontier after this step."""


class Label(NamedTuple):
    """A path that is on the frontier from the step `parent` until the step `removed_at`."""

    node: int
    parent: int
    removed_at: int | None


class Search(NamedTuple):
    """The search from one tangent. Steps and labels refer to steps by index."""

    tangent: int
    steps: list[Step]
    frontier: list[Label]
    verdict: Verdict
    """How its answer compares with that of the exact search."""


def record_searches(result: ResultData, requested: Sequence[int]) -> list[Search]:
    """Return the complete search from each `requested` tangent, and then instructive ones.

    Raises InputError if a requested tangent does not exist, or if `result` has no graph.
    """
    _validate_tangents(result, requested)
    if result.graph is None or result.cycles is None:
        return []
    states, budget = StateGraph(result.graph, result.parameters), result.parameters.budget
    closures = result.cycles.closures
    searches = {t: _record_search(states, t, closures[t], budget) for t in map(int, requested)}
    remaining_steps = max(MIN_TOTAL_STEPS, STEPS_PER_TANGENT * len(closures))
    for t in _propose_tangents(result, closures, states):
        if t not in searches and remaining_steps > 0:
            searches[t] = _record_search(states, t, closures[t], budget, MAX_STEPS_PER_SEARCH)
            remaining_steps -= len(searches[t].steps)
    return sorted(searches.values(), key=lambda search: search.verdict == "truncated")


def _validate_tangents(result: ResultData, tangents: Sequence[int]) -> None:
    count = len(result.tangents)
    for tangent in tangents:
        if result.graph is None:
            raise InputError("no search to replay: only the paper's method keeps its graph")
        if not hasattr(tangent, "__index__") or tangent not in range(count):
            valid_range = f"the indices are 0 to {count - 1}" if count else "the image has none"
            raise InputError(f"there is no tangent {tangent!r} to search from: {valid_range}")


def _propose_tangents(
    result: ResultData, closures: Sequence[Closure], states: StateGraph
) -> Iterator[int]:
    """Yield a tangent of each leading contour, and two whose searches reject a closed path."""
    tangent_by_cycle: dict[frozenset[int], int] = {}
    for tangent, (cycle, _) in enumerate(closures):
        if cycle:
            tangent_by_cycle.setdefault(frozenset(map(get_tangent_index, cycle.nodes)), tangent)
    leading = [
        tangent_by_cycle[frozenset(contour.tangents)]
        for contour in result.contours[:LEADING_CONTOUR_COUNT]
    ]
    tangents = range(len(closures))
    yield from leading[:1]
    yield from islice((t for t in tangents if _has_rejected_path(states, t, closures[t])), 2)
    yield from leading[1:]
    if len(tangents) <= SMALL_TANGENT_COUNT:
        yield from tangents


def _has_rejected_path(states: StateGraph, tangent: int, exact: Closure) -> bool:
    """Return whether the cheapest links lead back to `tangent` with a forbidden rotation index.

    Such a path is rejected early if it is cheap, and cheaper than the tangent's best cycle.
    """
    start = node = get_node(tangent)
    max_cost = min(exact.cycle.cost if exact.cycle else math.inf, MAX_GREEDY_COST)
    visited, cost, winding = set[int](), 0.0, 0
    while states.graph.links[node] and cost < max_cost and len(visited) < MAX_GREEDY_LINKS:
        visited.add(get_tangent_index(node))
        link = states.graph.links[node][0]
        cost += link.cost
        winding += states.compute_winding_delta(node, link)
        node = link.target
        if get_tangent_index(node) in visited:
            is_visible = len(visited) > 3
            is_rejected = node == start and winding not in states.rotation_indices
            return is_rejected and is_visible and cost < max_cost
    return False


def _record_search(
    states: StateGraph, tangent: int, exact: Closure, budget: int, max_steps: int | None = None
) -> Search:
    """Run the search within `budget`, and stop it early after settling `max_steps` states."""
    recorder = _Recorder()
    limit = min(budget, max_steps or budget)
    path = label_setting(states, tangent, limit, recorder.handle_event)
    steps = recorder.build_steps()
    is_exhausted = path is None and sum(step.kind == "settled" for step in steps) >= limit
    verdict: Verdict = "truncated"
    if not (is_exhausted and limit < budget):
        verdict = _compare_cycles(to_cycle(states, path) if path else None, is_exhausted, exact)
    return Search(tangent, steps, recorder.build_labels(), verdict)


def _compare_cycles(cycle: Cycle | None, is_exhausted: bool, exact: Closure) -> Verdict:
    if not exact.proven:
        return "unproven"
    if exact.cycle is None:
        return "none"
    if cycle is None:
        return "exhausted" if is_exhausted else "missed"
    if cycle.canonical().nodes == exact.cycle.canonical().nodes:
        return "same"
    return "tie" if cycle.cost == exact.cycle.cost else "worse"


class _Recorder:
    """An observer of `label_setting`. Settling a state removes all of its paths."""

    def __init__(self) -> None:
        self.step_events: list[Event] = []
        self.frontier_sizes: list[int] = []
        self.reached: list[tuple[int, int]] = []
        """The node and the parent of each label."""
        self.removed_at: dict[int, int] = {}
        self.labels_by_state: defaultdict[tuple[int, ...], list[int]] = defaultdict(list)

    def handle_event(self, event: Event) -> None:
        kind, nodes, _, _, winding = event
        is_closed = len(nodes) > 1 and nodes[0] == nodes[-1]  # each closed path has its own step
        state = (*nodes, winding) if is_closed else (nodes[0], nodes[-1], winding)
        if kind == "reached":
            self.labels_by_state[state].append(len(self.reached))
            self.reached.append((nodes[-1], len(self.step_events) - 1))
            self.frontier_sizes[-1] += 1
        else:
            for label in self.labels_by_state.pop(state, ()):
                self.removed_at[label] = len(self.step_events)
            self.step_events.append(event)
            self.frontier_sizes.append(len(self.reached) - len(self.removed_at))

    def build_steps(self) -> list[Step]:
        indices = {event.nodes: index for index, event in enumerate(self.step_events)}
        return [
            Step(kind, nodes[-1], indices.get(nodes[:-1]), cost, turns, size)
            for (kind, nodes, cost, turns, _), size in zip(
                self.step_events, self.frontier_sizes, strict=True
            )
        ]

    def build_labels(self) -> list[Label]:
        return [
            Label(node, parent, self.removed_at.get(index))
            for index, (node, parent) in enumerate(self.reached)
        ]
