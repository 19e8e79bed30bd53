"""The checker of the sparse graph.

Each link must be correct, each list sorted, and no omitted link cheaper than a listed one beyond
tolerance. Costs tie exactly only for targets with identical, exactly representable observables.
"""

import math
from itertools import combinations
from typing import NamedTuple

from reference.conformance.checkers.links import TolerantLinkModel
from reference.conformance.checkers.rounding import SLACK, is_exact_dyadic
from reference.conformance.messages import Json
from reference.conformance.mismatch import JsonPath, MismatchCounter, MismatchError
from reference.conformance.records import decode_tangents
from reference.conformance.schema import (
    check_length,
    compare_alternatives,
    get_tolerance,
    is_within_tolerance,
    load_schema,
)
from reference.graph import Link, list_nodes
from reference.nodes import get_opposite
from reference.optimized import build_graph
from reference.parameters import Parameters
from reference.tangents import Tangent


def verify_graph(stage_input: Json, output: Json, parameters: Parameters) -> None:
    """Raise MismatchError at the first wrong node."""
    tangents = decode_tangents(stage_input["tangents"])
    expected = build_graph(tangents, stage_input["width"], stage_input["height"], parameters)
    check_length("GRAPH-1", ("graph",), len(expected.links), output["graph"])
    nodes = list_nodes(tangents)
    checker, counter = _LinkListChecker(nodes, stage_input, parameters), MismatchCounter()
    for source, node in enumerate(output["graph"]):
        heading, path = expected.headings[source], ("graph", source)
        headings = [heading, -heading] if math.pi - abs(heading) <= SLACK else [heading]
        with counter.record_mismatch():
            alternatives = [{"heading": value} for value in headings]
            compare_alternatives(alternatives, node, load_schema("graph", "node"), path)
            checker.check_links(source, expected.links[source], node["links"], (*path, "links"))
    counter.raise_first(len(nodes), "nodes")


class _Candidate(NamedTuple):
    """A target, and a cost that a port may have computed for it."""

    target: int
    cost: float


class _LinkListChecker:
    def __init__(self, nodes: list[Tangent], size: Json, parameters: Parameters) -> None:
        self.nodes, self.link_model = nodes, TolerantLinkModel(size, parameters)
        self.schema = load_schema("graph", "link")
        self.tolerance = get_tolerance(self.schema["properties"]["cost"])

    def check_links(
        self, source: int, expected: tuple[Link, ...], actual: Json, path: JsonPath
    ) -> None:
        """Check the links of the node `source`."""
        records = [link._asdict() for link in expected]
        if is_within_tolerance(records, actual, {"items": self.schema}):
            return
        used = {source, get_opposite(source)}
        for i, link in enumerate(actual):
            target = link["target"]
            if target in used or target >= len(self.nodes):
                reason = "must be a node of another tangent, and appear once"
                targets = [link.target for link in expected]
                raise MismatchError("GRAPH-3", (*path, i, "target"), reason, targets, target)
            used.add(target)
            variants = [variant._asdict() for variant in self.list_variants(source, target)]
            compare_alternatives(variants, link, self.schema, (*path, i))
        check_length("GRAPH-4", path, len(expected), actual)

        listed = [_Candidate(link["target"], link["cost"]) for link in actual]
        for (i, first), (_, second) in combinations(enumerate(listed), 2):
            self.check_order(source, first, second, "GRAPH-5", (*path, i))
        # If an expected link has an ambiguous cost, any other target may have displaced it.
        omitted = [link.target for link in expected if link.target not in used]
        if any(len(self.list_variants(source, target)) > 1 for target in omitted):
            omitted = [target for target in range(len(self.nodes)) if target not in used]
        for target in omitted:
            max_cost = max(link.cost for link in self.list_variants(source, target))
            for i, link in enumerate(listed):
                self.check_order(source, link, _Candidate(target, max_cost), "GRAPH-4", (*path, i))

    def check_order(
        self, source: int, first: _Candidate, second: _Candidate, rule: str, path: JsonPath
    ) -> None:
        """Check that `first` may precede `second`."""
        if second.cost < first.cost and not self.tolerance.is_close(first.cost, second.cost):
            reason = "comes before a cheaper link"
        elif second.target < first.target and self.is_exact_tie(source, first, second):
            rule, reason = "GRAPH-5", "wins an exact tie against a lower target"
        else:
            return
        raise MismatchError(rule, path, reason, second._asdict(), first._asdict(), self.tolerance)

    def is_exact_tie(self, source: int, first: _Candidate, second: _Candidate) -> bool:
        """Return whether any arithmetic must give the two links the same cost."""
        t, a, b = self.nodes[source], self.nodes[first.target], self.nodes[second.target]
        if a[:4] != b[:4] or not is_exact_dyadic(*t[:6], *a[:6], *b[:6]):
            return False
        model = self.link_model.model
        return model.posterior(t, a).observables == model.posterior(t, b).observables

    def list_variants(self, source: int, target: int) -> list[Link]:
        """Return every correct form of one link."""
        posteriors = self.link_model.list_posteriors(self.nodes[source], self.nodes[target])
        return [Link(target, p.cost, p.observables.turn) for p in posteriors]
