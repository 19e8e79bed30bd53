"""The checker of cycles, at both levels (CHECK-4 and CHECK-5).

A port's cycle must be admissible when the turn bound is relaxed by the slack, and cost no more than
the best that is admissible when the bound is tightened by it. The closing turn has no slack.
"""

import math
from itertools import accumulate, pairwise

from reference.conformance.checkers.rounding import SLACK, is_exact_dyadic, perturb_parameter
from reference.conformance.checkers.walks import ClosedWalks
from reference.conformance.messages import Json
from reference.conformance.mismatch import JsonPath, MismatchCounter, MismatchError
from reference.conformance.records import decode_cycle, decode_graph, encode_cycle
from reference.conformance.schema import check_length, compare_values, get_tolerance, load_schema
from reference.cycles import Closure, Cycle
from reference.geometry.polygons import iterate_sides
from reference.graph import Graph
from reference.nodes import get_nodes, get_tangent_index
from reference.optimized import find_cycles
from reference.parameters import Parameters


def verify_cycles(
    stage_input: Json,
    output: Json,
    parameters: Parameters,
    level: str = "exact",
    may_give_up: bool = False,
) -> None:
    """Raise MismatchError at the first wrong closure, or else at the first wrong distinct cycle."""
    verify_closures(stage_input, output, parameters, level, may_give_up)
    _check_distinct_cycles(output)


def verify_closures(
    stage_input: Json, output: Json, parameters: Parameters, level: str, may_give_up: bool
) -> None:
    """Raise MismatchError at the first wrong closure.

    With `may_give_up`, a tangent listed in `output["unproven"]` need not have its best cycle.
    """
    graph = decode_graph(stage_input["graph"])
    check_length("CYCLE-6", ("closures",), len(graph.links) // 2, output["closures"])
    tolerance = get_tolerance(load_schema("cycles", "cycle")["properties"]["cost"])
    has_exact_costs = is_exact_dyadic(*(link.cost for links in graph.links for link in links))
    walks, unproven = ClosedWalks(graph, parameters), set(output.get("unproven", ()))

    def check_closure(tangent: int, record: Json, best: Closure) -> None:
        path, expected = ("closures", tangent), best.cycle
        actual = record and _verify_cycle(record, tangent, graph, parameters, path)
        if expected is None or (may_give_up and tangent in unproven):
            return
        must_be_best = level == "exact" and best.proven
        max_cost = expected.cost * (1 + tolerance.relative)
        if not actual or actual.cost > (expected.cost if has_exact_costs else max_cost):
            if must_be_best or not walks.has_repeating_walk(tangent, max_cost):
                reason = "is admissible, but not the best" if actual else "misses a cycle"
                rule = "CYCLE-6"
                if tangent in unproven:
                    rule, reason = "CYCLE-10", f"{reason}, and this case allows no giving up"
                raise MismatchError(rule, path, reason, encode_cycle(expected), record, tolerance)
        elif must_be_best and has_exact_costs and _get_sort_key(expected) < _get_sort_key(actual):
            reason = "loses an exact tie"
            raise MismatchError("CYCLE-7", path, reason, encode_cycle(expected), record)

    counter = MismatchCounter()
    for tangent, best in enumerate(find_robust_closures(graph, parameters)):
        with counter.record_mismatch():
            check_closure(tangent, output["closures"][tangent], best)
    counter.raise_first(len(output["closures"]), "closures")


def find_robust_closures(graph: Graph, parameters: Parameters) -> list[Closure]:
    """Return each tangent's best cycle among those that rounding cannot put out of bounds."""
    tightened = perturb_parameter(parameters, "max_turns", -SLACK)

    def is_robust(closure: Closure) -> bool:
        nodes = closure.cycle.nodes if closure.cycle else ()
        links = (graph.link(source, target) for source, target in pairwise(nodes))
        turns = accumulate(link.turn / math.tau for link in links if link)
        return all(abs(turn) <= tightened.max_turns for turn in turns)

    closures = find_cycles(graph, parameters).closures
    if all(map(is_robust, closures)):
        return list(closures)
    pairs = zip(closures, find_cycles(graph, tightened).closures, strict=True)
    return [closure if is_robust(closure) else fallback for closure, fallback in pairs]


def _get_sort_key(cycle: Cycle) -> tuple[float, int, list[tuple[int, int]]]:
    """Return the key of the order in CYCLE-7."""
    return cycle.cost, len(cycle.nodes), sorted(iterate_sides(cycle.nodes))


def _verify_cycle(
    record: Json, tangent: int, graph: Graph, parameters: Parameters, path: JsonPath
) -> Cycle:
    """Return the port's cycle with its recomputed cost; raise MismatchError if inadmissible."""
    nodes, nodes_path = record["nodes"], (*path, "nodes")
    if get_tangent_index(nodes[0]) != tangent:
        expected = f"one of {list(get_nodes(tangent))} first"
        raise MismatchError("CYCLE-1", nodes_path, "start at another tangent", expected, nodes)
    links = []
    for source, target in iterate_sides(nodes):
        if not (link := graph.link(source, target)):
            reason = f"go from {source} to {target}, which is not a link"
            expected = f"one of {[link.target for link in graph.links[source]]} after {source}"
            raise MismatchError("CYCLE-1", nodes_path, reason, expected, nodes)
        links.append(link)
    if len(set(map(get_tangent_index, nodes))) < len(nodes):
        raise MismatchError("CYCLE-2", nodes_path, "use a tangent twice", "no tangent twice", nodes)
    turns = [turn / math.tau for turn in accumulate(link.turn for link in links)]
    index, max_turn = round(turns[-1]), max(map(abs, turns))
    if parameters.unit_rotation and abs(index) != 1:
        reason = "have the wrong rotation index"
        raise MismatchError("CYCLE-3", nodes_path, reason, "+1 or -1", index)
    if max_turn > parameters.max_turns + SLACK:
        expected = f"at most {parameters.max_turns} turns"
        raise MismatchError("CYCLE-4", nodes_path, "exceed the turn bound", expected, max_turn)
    cycle = Cycle(tuple(nodes), math.fsum(link.cost for link in links), index)
    compare_values(encode_cycle(cycle), record, load_schema("cycles", "cycle"), path)
    return cycle


def _check_distinct_cycles(output: Json) -> None:
    """Check that `cycles` follows from the port's own `closures`."""
    distinct: dict[tuple[int, ...], Json] = {}
    for cycle in (decode_cycle(record).canonical() for record in output["closures"] if record):
        distinct.setdefault(cycle.nodes, encode_cycle(cycle))
    for i, record in enumerate(output["cycles"]):
        if (canonical := encode_cycle(decode_cycle(record).canonical())) != record:
            raise MismatchError("CYCLE-8", ("cycles", i), "is not canonical", canonical, record)
    check_length("CYCLE-9", ("cycles",), len(distinct), output["cycles"])
    for i, (expected, actual) in enumerate(zip(distinct.values(), output["cycles"], strict=True)):
        if expected["nodes"] != actual["nodes"]:
            if tuple(actual["nodes"]) in distinct:
                raise MismatchError("CYCLE-9", ("cycles", i), "is out of order", expected, actual)
            reason = "is not the canonical form of a closure"
            raise MismatchError("CYCLE-8", ("cycles", i), reason, expected, actual)
        compare_values(expected, actual, load_schema("cycles", "cycle"), ("cycles", i))
