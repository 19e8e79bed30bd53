"""The paper profile (CHECK-10): only what the paper defines, on inputs that it fully determines."""

import math
from dataclasses import replace
from itertools import accumulate

from reference.conformance.cases import Case
from reference.conformance.checkers.cycles import verify_closures
from reference.conformance.messages import Json
from reference.conformance.mismatch import MismatchCounter
from reference.conformance.records import decode_graph, decode_tangents
from reference.conformance.schema import (
    check_length,
    compare_values,
    load_schema,
    normalize_value,
)
from reference.conformance.stages import solve_stage
from reference.cycles import Cycle
from reference.geometry.polygons import iterate_sides
from reference.graph import Graph, list_nodes
from reference.grey import WHITE
from reference.likelihood import LinkModel, compute_link_cost, log_sum_exp
from reference.nodes import get_tangent_index, reverse_path
from reference.optimized import find_cycles
from reference.parameters import DEFAULTS
from reference.tangents import Tangent

_UNBOUNDED_TURNS = 10
_TIGHTEST_BOUND_TURNS = 1.5
"""No sensible bound on the running turn rejects a cycle that stays within this."""
_RELATIVE_TOLERANCE = 1e-10


def is_determined_by_paper(case: Case) -> bool:
    """Return whether no reading in spec/readings.md affects what the profile checks in `case`."""
    if case.near_tie or case.timeout or replace(case.parameters, m=DEFAULTS.m) != DEFAULTS:
        return False
    if case.stage == "cycles":
        return _is_search_determined(decode_graph(case.input["graph"]))
    if case.stage not in ("links", "graph") or case.input["width"] != case.input["height"]:
        return False
    model = LinkModel(case.input["width"], case.input["height"])
    if case.stage == "graph":
        return _is_graph_determined(
            model, decode_tangents(case.input["tangents"]), case.parameters.m
        )
    pairs = (decode_tangents([pair["t1"], pair["t2"]]) for pair in case.input["pairs"])
    return all(_is_unambiguous(_compute_costs(model, t1, t2)) for t1, t2 in pairs)


def verify_paper_output(case: Case, output: Json) -> None:
    """Raise MismatchError unless the members that the paper defines are correct."""
    schema = load_schema(case.stage, "paper_output")
    output = normalize_value(output, schema)
    if case.stage == "cycles":
        unbounded = replace(case.parameters, max_turns=_UNBOUNDED_TURNS)
        verify_closures(case.input, output, unbounded, "core", may_give_up=False)
        return
    expected = case.expected or solve_stage(case.stage, case.input, case.parameters)
    items, counter = normalize_value(expected, schema)[case.stage], MismatchCounter()
    list_schema = schema["properties"][case.stage]
    check_length(list_schema["x-requirement"], (case.stage,), len(items), output[case.stage])
    for index, (item, actual) in enumerate(zip(items, output[case.stage], strict=True)):
        if case.stage == "graph":  # the paper selects the links, but does not order them
            item["links"].sort(key=lambda link: link["target"])
            actual["links"].sort(key=lambda link: link["target"])
        with counter.record_mismatch():
            compare_values(item, actual, list_schema["items"], (case.stage, index))
    counter.raise_first(len(items), "links" if case.stage == "links" else "nodes")


def _compute_costs(model: LinkModel, t1: Tangent, t2: Tangent) -> tuple[float, float]:
    """Return the least and the greatest cost that a reading of the paper gives a link."""
    posterior = model.posterior(t1, t2)
    o = posterior.observables
    if o.delta_bright is None or o.delta_dark is None or o.r < DEFAULTS.short_gap:
        return 0.0, math.inf
    if max(o.delta_bright, o.delta_dark) > WHITE - 1:
        return 0.0, math.inf
    # The interruption's density may be taken in r′ = r/min(l1, l2), not in r (LINK-9).
    interruption = posterior.log_interruption + math.log(min(o.l1, o.l2))
    log_link = log_sum_exp(posterior.log_curvature, interruption, posterior.log_corner)
    alternative = compute_link_cost(posterior.log_odds + posterior.log_link - log_link)
    return min(posterior.cost, alternative), max(posterior.cost, alternative)


def _is_unambiguous(costs: tuple[float, float]) -> bool:
    return math.isclose(*costs, rel_tol=_RELATIVE_TOLERANCE)


def _is_graph_determined(model: LinkModel, tangents: list[Tangent], m: int) -> bool:
    nodes = list_nodes(tangents)
    for source, t1 in enumerate(nodes):
        costs = sorted(
            _compute_costs(model, t1, t2)
            for target, t2 in enumerate(nodes)
            if get_tangent_index(target) != get_tangent_index(source)
        )
        is_tied = len(costs) > m and math.isclose(costs[m - 1][1], costs[m][0], rel_tol=1e-6)
        if is_tied or not all(map(_is_unambiguous, costs[:m])):
            return False
    return True


def _is_search_determined(graph: Graph) -> bool:
    """Return whether the start node, the turn bound and two-tangent cycles make no difference."""
    closures = find_cycles(graph, replace(DEFAULTS, max_turns=_UNBOUNDED_TURNS)).closures
    return all(
        proven and (cycle is None or _is_cycle_determined(graph, cycle))
        for cycle, proven in closures
    )


def _is_cycle_determined(graph: Graph, cycle: Cycle) -> bool:
    for nodes in (cycle.nodes, reverse_path((*cycle.nodes[1:], cycle.nodes[0]))):
        links = [link for pair in iterate_sides(nodes) if (link := graph.link(*pair))]
        turns = [abs(turn) / math.tau for turn in accumulate(link.turn for link in links)]
        if len(links) < max(3, len(nodes)) or max(turns) > _TIGHTEST_BOUND_TURNS:
            return False
        cost = math.fsum(link.cost for link in links)
        if round(turns[-1]) != 1 or not _is_unambiguous((cost, cycle.cost)):
            return False
    return True
