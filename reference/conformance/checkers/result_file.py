"""The checker of a saved result (CHECK-11), which rebuilds the graph from the file's tangents."""

import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from reference.conformance.checkers.cycles import find_robust_closures
from reference.conformance.checkers.rounding import SLACK
from reference.conformance.inputs import validate_input
from reference.conformance.messages import Json
from reference.conformance.mismatch import JsonPath, MismatchError
from reference.conformance.records import TANGENT_MEMBERS, decode_graph
from reference.conformance.schema import get_tolerance, load_schema, normalize_value
from reference.conformance.stages import Solver, add_domain
from reference.conformance.versions import list_newer_parameters
from reference.cycles import Cycle
from reference.errors import InputError
from reference.graph import Graph
from reference.nodes import get_nodes, get_tangent_index
from reference.parameters import Parameters
from reference.support.progress import Progress
from reference.version import SPEC_VERSION


class ResultReport(NamedTuple):
    """The verdict on a result file."""

    contour_count: int
    errors: list[MismatchError]
    """At most one for each contour, then one for each best cycle that the file lacks."""
    unproven_count: int
    """The number of admissible contours whose optimality is not established."""


def verify_result(document: Json, progress: Progress | None = None) -> ResultReport:
    """Check the cycle of each contour in a result file. Raise InputError if that is impossible."""
    if document.get("method", "paper") != "paper":
        raise InputError("has no cycles to check, as its `method` is not the paper's")
    document = normalize_value(document, load_schema("checked-result"))
    parameters = _read_parameters(document)
    tangents = [dict(zip(TANGENT_MEMBERS, row, strict=True)) for row in document["tangents"]]
    graph_input = validate_input(
        "graph", add_domain({"image": document}, parameters) | {"tangents": tangents}
    )
    graph = decode_graph(Solver(parameters, progress=progress).solve_graph(graph_input)["graph"])
    checker = _CycleChecker(graph, parameters)

    errors, unproven_count = [], 0
    for index, contour in enumerate(document["contours"]):
        try:
            unproven_count += not checker.check_contour(contour, ("contours", index))
        except MismatchError as error:
            errors.append(error)
    is_complete = document.get("count") == len(document["contours"])
    if is_complete and not errors and not document.get("unproven"):
        errors += checker.iterate_missing_cycles()
    return ResultReport(len(document["contours"]), errors, unproven_count)


def _read_parameters(document: Json) -> Parameters:
    """Return the file's parameters. A bound that is newer than the file did not limit it."""
    schemas = load_schema("parameters")["properties"]
    values = {
        name: schemas[name]["maximum"]
        for name in list_newer_parameters(document.get("spec", SPEC_VERSION))
    }
    values |= {name: v for name, v in document.get("parameters", {}).items() if name in schemas}
    return Parameters(**values)


class _Walk(NamedTuple):
    """A path in the graph, with its cost and its running turn in full turns."""

    cost: float
    turn: float
    nodes: tuple[int, ...]


class _CycleChecker:
    def __init__(self, graph: Graph, parameters: Parameters) -> None:
        self.graph, self.parameters = graph, parameters
        self.best = find_robust_closures(graph, parameters)
        self.tolerance = get_tolerance(load_schema("cycles", "cycle")["properties"]["cost"])
        self.min_costs = [math.inf] * len(self.best)
        """For each tangent, the least cost of a checked contour through it."""

    def check_contour(self, contour: Json, path: JsonPath) -> bool:
        """Return whether the contour is proven optimal; raise MismatchError if it is wrong."""
        tangents, tangents_path = contour["tangents"], (*path, "tangents")
        if max(tangents) >= len(self.best):
            expected = f"indices below {len(self.best)}"
            raise MismatchError("CYCLE-1", tangents_path, "do not all exist", expected, tangents)
        if len(set(tangents)) < len(tangents):
            reason = "use a tangent twice"
            raise MismatchError("CYCLE-2", tangents_path, reason, "no tangent twice", tangents)
        cycles = self.list_cycles(tangents, tangents_path)
        cost = -contour["log_likelihood"]
        if not any(self.tolerance.is_close(cycle.cost, cost) for cycle in cycles):
            expected_value = -min(cycle.cost for cycle in cycles)
            cost_path = (*path, "log_likelihood")
            raise MismatchError(
                "CYCLE-5", cost_path, "differs", expected_value, -cost, self.tolerance
            )
        for tangent in tangents:
            self.min_costs[tangent] = min(self.min_costs[tangent], cost)

        closures = [self.best[tangent] for tangent in tangents]
        better = [c.cycle for c in closures if c.cycle and self.is_cheaper(c.cycle, cost)]
        if len(better) < len(closures):
            return any(c.proven and c.cycle not in better for c in closures)
        if contour.get("proven") is False:
            return False
        reason = "are not the best cycle of any of them"
        expected_cycle = _describe_cycle(max(better, key=lambda cycle: cycle.cost))
        actual = {"tangents": tangents, "cost": cost}
        raise MismatchError(
            "CYCLE-6", tangents_path, reason, expected_cycle, actual, self.tolerance
        )

    def is_cheaper(self, cycle: Cycle, cost: float) -> bool:
        """Return whether `cycle` costs less than `cost` beyond tolerance."""
        return cycle.cost < cost and not self.tolerance.is_close(cycle.cost, cost)

    def list_cycles(self, tangents: list[int], path: JsonPath) -> list[Cycle]:
        """Return the closed walks through `tangents`, in either order, with a permitted index."""
        walks = [*self.iterate_closed_walks(tangents), *self.iterate_closed_walks(tangents[::-1])]
        if not walks:
            expected = f"consecutive tangents joined by one of the {self.parameters.m} best links"
            raise MismatchError("CYCLE-1", path, "are not a closed walk", expected, tangents)
        cycles = [Cycle(walk.nodes[:-1], walk.cost, round(walk.turn)) for walk in walks]
        if not self.parameters.unit_rotation:
            return cycles
        if permitted := [cycle for cycle in cycles if abs(cycle.rotation_index) == 1]:
            return permitted
        index = min(cycles, key=lambda cycle: cycle.cost).rotation_index
        raise MismatchError("CYCLE-3", path, "have the wrong rotation index", "+1 or -1", index)

    def iterate_closed_walks(self, tangents: Sequence[int]) -> Iterator[_Walk]:
        """Yield the cheapest choice of directions for each start node and rotation index.

        A result file lists tangents without directions, so this is the Viterbi algorithm over
        (node, running turn).
        """
        for start in get_nodes(tangents[0]):
            walks = [_Walk(0.0, 0.0, (start,))]
            for tangent in (*tangents[1:], tangents[0]):
                extended = sorted(
                    _Walk(cost + link.cost, turn + link.turn / math.tau, (*nodes, link.target))
                    for cost, turn, nodes in walks
                    for link in self.graph.links[nodes[-1]]
                    if get_tangent_index(link.target) == tangent
                )
                walks = list({self.get_state(walk): walk for walk in reversed(extended)}.values())
            yield from (walk for walk in walks if walk.nodes[-1] == start)

    def get_state(self, walk: _Walk) -> tuple[int, int]:
        """Return the last node of `walk` and its winding."""
        first, last = (self.graph.headings[walk.nodes[i]] / math.tau for i in (0, -1))
        return walk.nodes[-1], round(walk.turn - last + first)

    def iterate_missing_cycles(self) -> Iterator[MismatchError]:
        """Yield an error for each best cycle that is cheaper than every contour on its tangent."""
        reported = set()
        for tangent, (cycle, _) in enumerate(self.best):
            if not cycle or self.min_costs[tangent] <= cycle.cost * (1 + SLACK):
                continue
            if (nodes := cycle.canonical().nodes) not in reported:
                reported.add(nodes)
                reason = f"lack the best cycle of tangent {tangent}"
                yield MismatchError("CYCLE-6", ("contours",), reason, _describe_cycle(cycle), None)


def _describe_cycle(cycle: Cycle) -> Json:
    return {"tangents": list(map(get_tangent_index, cycle.nodes)), "cost": cycle.cost}
