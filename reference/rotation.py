"""The graph with the rotation index in its states (section 10; CYCLE-3, CYCLE-4).

    running turn  Σ (θa + θb) over the links of a path
    winding       its full turns: the running turn is heading(node) − heading(start) + 2π·winding
    state         a node and a winding, for a given start node
    weight        a cost −log p, as an exact integer

A path that has returned to its start has turned by full turns only, so its winding is the paper's
rotation index, (1/2π)·Σ (θa + θb). A cycle of index ±1 is therefore an ordinary path from the state
(start, 0) to (start, ±1), which Dijkstra's algorithm can find.
"""

import math
from collections.abc import Iterator
from typing import NamedTuple

from reference.graph import Graph, Link
from reference.parameters import Parameters


class Path(NamedTuple):
    """A walk through the graph. Paths compare by weight, and then by their number of links."""

    weight: int
    link_count: int
    nodes: tuple[int, ...]
    winding: int

    @property
    def is_closed(self) -> bool:
        """Whether it has returned to its first node, which is then its last too."""
        return self.link_count > 0 and self.nodes[-1] == self.nodes[0]

    @property
    def state(self) -> tuple[int, int, int]:
        """Its start node, its last node and its winding."""
        return self.nodes[0], self.nodes[-1], self.winding


class StateGraph:
    """The transitions between the states of a graph."""

    def __init__(self, graph: Graph, parameters: Parameters) -> None:
        self.graph = graph
        self.headings = [heading / math.tau for heading in graph.headings]
        """In full turns."""
        self.max_turns = parameters.max_turns
        """The bound on the running turn: our form of section 10's bound on rotation indices."""
        every_index = tuple(range(-int(self.max_turns), int(self.max_turns) + 1))
        self.rotation_indices = (-1, 1) if parameters.unit_rotation else every_index
        """The windings at which a closed path is a cycle (CYCLE-3)."""

        # A sum of floats depends on its order, and would break ties by accident. Every cost is an
        # integer multiple of the last binary digit of the smallest, and sums of integers are exact.
        costs = (link.cost for links in graph.links for link in links if link.cost)
        self.weight_per_cost: int = 2 ** max(0, 53 - math.frexp(min(costs, default=1.0))[1])

    def extend_path(self, path: Path) -> Iterator[Path]:
        """Yield `path` followed by each link that keeps its running turn within the bound.

        Likelihoods multiply along a path (section 5), so their negative logarithms add (section 9).
        """
        start, source, _ = path.state
        for link in self.graph.links[source]:
            winding = path.winding + self.compute_winding_delta(source, link)
            if self.is_in_bounds(start, link.target, winding):
                weight = path.weight + self.to_weight(link.cost)
                yield Path(weight, path.link_count + 1, (*path.nodes, link.target), winding)

    def compute_winding_delta(self, source: int, link: Link) -> int:
        """Return what a `link` from the node `source` adds to the winding."""
        return round(self.headings[source] + link.turn / math.tau - self.headings[link.target])

    def compute_running_turn(self, start: int, node: int, winding: int) -> float:
        """Return the running turn, in full turns, of a path from `start` to (node, winding)."""
        return self.headings[node] - self.headings[start] + winding

    def is_in_bounds(self, start: int, node: int, winding: int) -> bool:
        """Return whether a path from `start` may pass through (node, winding) (CYCLE-4)."""
        return abs(self.compute_running_turn(start, node, winding)) <= self.max_turns

    def to_weight(self, cost: float) -> int:
        """Return the integer that represents `cost`."""
        numerator, denominator = cost.as_integer_ratio()
        return numerator * self.weight_per_cost // denominator

    def cost(self, weight: int) -> float:
        """Return the cost that `weight` represents, rounded once."""
        return weight / self.weight_per_cost
