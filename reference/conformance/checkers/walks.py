"""The test of CHECK-4: whether a tangent has a cheap closed walk that is not injective."""

import math
from collections.abc import Iterable, Sequence
from heapq import heappop, heappush

from reference.conformance.checkers.rounding import SLACK
from reference.graph import Graph
from reference.nodes import get_nodes, get_tangent_index
from reference.parameters import Parameters

type _State = tuple[int, int]
"""A node and a winding."""
type _Adjacency = list[list[tuple[int, float, int]]]
"""For each node, the (neighbour, cost, winding increment) of its links."""


class ClosedWalks:
    """The closed walks that satisfy CYCLE-3 and CYCLE-4, injective or not."""

    def __init__(self, graph: Graph, parameters: Parameters) -> None:
        self.headings = headings = [heading / math.tau for heading in graph.headings]
        self.max_turns = parameters.max_turns + SLACK
        max_index = int(self.max_turns)
        self.indices = (-1, 1) if parameters.unit_rotation else range(-max_index, max_index + 1)
        self.forward: _Adjacency = [[] for _ in headings]
        self.backward: _Adjacency = [[] for _ in headings]
        for source, links in enumerate(graph.links):
            for target, cost, turn in links:
                winding_delta = round(headings[source] + turn / math.tau - headings[target])
                self.forward[source].append((target, cost, winding_delta))
                self.backward[target].append((source, cost, -winding_delta))

    def has_repeating_walk(self, tangent: int, max_cost: float) -> bool:
        """Return whether a closed walk of `tangent` within `max_cost` is not injective."""
        return any(self._can_repeat(start, max_cost) for start in get_nodes(tangent))

    def _can_repeat(self, start: int, max_cost: float) -> bool:
        # Distances are over one link or more, so these are the states strictly inside a walk.
        goals = [(start, index) for index in self.indices]
        from_start = self._compute_distances(start, [(start, 0)], self.forward, max_cost)
        to_goal = self._compute_distances(start, goals, self.backward, max_cost)
        for state, cost in from_start.items():
            if cost + to_goal.get(state, math.inf) > max_cost:
                continue
            tangent = get_tangent_index(state[0])
            if tangent == get_tangent_index(start):
                return True
            from_state = self._compute_distances(start, [state], self.forward, max_cost - cost)
            for later, loop_cost in from_state.items():
                total = cost + loop_cost + to_goal.get(later, math.inf)
                if get_tangent_index(later[0]) == tangent and total <= max_cost:
                    return True
        return False

    def _compute_distances(
        self, start: int, sources: Sequence[_State], adjacency: _Adjacency, cutoff: float
    ) -> dict[_State, float]:
        """Run Dijkstra's algorithm up to `cutoff`, for a walk that began at the node `start`."""
        distances: dict[_State, float] = {}
        heap: list[tuple[float, _State]] = []

        def push_successors(states: Iterable[_State], cost: float) -> None:
            for node, winding in states:
                for target, link_cost, winding_delta in adjacency[node]:
                    turn = self.headings[target] - self.headings[start] + winding + winding_delta
                    if cost + link_cost <= cutoff and abs(turn) <= self.max_turns:
                        heappush(heap, (cost + link_cost, (target, winding + winding_delta)))

        push_successors(sources, 0.0)
        while heap:
            cost, state = heappop(heap)
            if state not in distances:
                distances[state] = cost
                push_successors([state], cost)
        return distances
