"""A result as the tables that the page shows. columns.py has their encoding."""

import math
from collections.abc import Sequence
from itertools import pairwise

from reference.contours import Contour
from reference.cycles import Cycle
from reference.graph import Graph
from reference.nodes import get_opposite
from reference.result import ResultData
from reference.tangents import Tangent
from reference.walkthrough import links
from reference.walkthrough.columns import JsonObject, encode_fixed, encode_ring, encode_significant
from reference.walkthrough.regions import build_region_tables
from reference.walkthrough.searches import Search, record_searches
from reference.walkthrough.settings import describe_command, describe_parameters

DEFAULT_TOP = 30
"""The number of contours that the page initially draws, near-copies excepted."""


def build_tables(
    result: ResultData, name: str, requested_searches: Sequence[int], top: int | None
) -> JsonObject:
    """Return everything that the page shows, except the image. `page.render` has the arguments."""
    searches = record_searches(result, requested_searches)
    searched_tangents = [search.tangent for search in searches]
    complete_tangents = [search.tangent for search in searches if search.verdict != "truncated"]
    included_tangents = links.select_tangents(result, searched_tangents)
    distinct_count = sum(not contour.near_copy for contour in result.contours)
    return {
        "name": name,
        "summary": _build_summary(result, len(included_tangents)),
        "constants": _build_constants(result),
        "parameters": describe_parameters(result),
        "command": describe_command(result, name, requested_searches, top),
        "edges": _build_edge_table(result),
        "tangents": _build_tangent_table(result.tangents),
        "links": links.build_link_table(result, included_tangents),
        "exampleLink": links.choose_example_link(
            result, complete_tangents or searched_tangents or included_tangents[:10]
        ),
        "closures": _build_closure_table(result),
        "searches": [_encode_search(search) for search in searches],
        "contours": _build_contour_table(result.contours, result.graph),
        **build_region_tables(result.regions, result.decisions),
        "top": int(top) if top else min(distinct_count, DEFAULT_TOP),
    }


def _build_summary(result: ResultData, included_tangent_count: int) -> JsonObject:
    closures = result.cycles.closures if result.cycles else ()
    return {
        "width": result.width,
        "height": result.height,
        "method": result.method,
        "workingSize": result.working_size,
        "noise": result.noise,
        "hasEdges": result.graph is not None and result.noise is not None,
        "hasPrompts": bool(result.prompts),
        "usesGreyOnly": result.method == "paper" and not result.edge_map,
        "isDrawing": result.edge_map,
        "hasGraph": result.graph is not None,
        "linkCount": sum(map(len, result.graph.links)) if result.graph else 0,
        "includedTangentCount": included_tangent_count,
        "closedCount": sum(closure.cycle is not None for closure in closures),
        "unprovenCount": sum(not closure.proven for closure in closures),
    }


def _build_constants(result: ResultData) -> JsonObject:
    """Return the constants that the text of the steps quotes."""
    parameters = result.parameters
    return {
        "epsilon": parameters.epsilon,
        "priorRatio": parameters.prior_ratio,
        "shortGap": parameters.short_gap,
        "m": parameters.m,
        "unitRotation": parameters.unit_rotation,
        **links.build_link_constants(result),
    }


def _build_edge_table(result: ResultData) -> JsonObject:
    edges = result.edges
    tangent_indices = {
        point: index for index, tangent in enumerate(result.tangents) for point in tangent.points
    }
    return {
        "x": encode_fixed([edge.x for edge in edges], 2),
        "y": encode_fixed([edge.y for edge in edges], 2),
        "normal": [round(math.degrees(math.atan2(edge.ny, edge.nx))) for edge in edges],
        "scale": encode_fixed([edge.scale for edge in edges], 1),
        "bright": [round(edge.bright) for edge in edges],
        "dark": [round(edge.dark) for edge in edges],
        "tangent": [tangent_indices.get(index) for index in range(len(edges))],
    }


def _build_tangent_table(tangents: Sequence[Tangent]) -> JsonObject:
    decimals = {"x0": 2, "y0": 2, "x1": 2, "y1": 2, "length": 1, "bright": 1, "dark": 1}
    return {
        name: encode_fixed([getattr(tangent, name) for tangent in tangents], decimals[name])
        for name in decimals
    }


def _build_closure_table(result: ResultData) -> JsonObject:
    """Return, for each tangent, the index of the contour that is its best cycle."""
    if result.cycles is None:
        return {}
    closures = result.cycles.closures
    indices = {_normalize_cycle(c.nodes): index for index, c in enumerate(result.contours)}
    return {
        "contour": [indices[_normalize_cycle(c.nodes)] if c else None for c, _ in closures],
        "rotationIndex": [cycle.rotation_index if cycle else None for cycle, _ in closures],
        "proven": [closure.proven for closure in closures],
    }


def _normalize_cycle(nodes: tuple[int, ...]) -> tuple[int, ...]:
    """Return a key that does not depend on the first node of a cycle, or on its direction."""
    return Cycle(nodes, 0, 0).canonical().nodes


def _encode_search(search: Search) -> JsonObject:
    steps, frontier = search.steps, search.frontier
    return {
        "tangent": search.tangent,
        "verdict": search.verdict,
        "steps": {
            "kind": [step.kind for step in steps],
            "node": [step.node for step in steps],
            "parent": [step.parent for step in steps],
            "cost": encode_significant([step.cost for step in steps]),
            "turns": encode_fixed([step.turns for step in steps], 2),
            "frontierSize": [step.frontier_size for step in steps],
        },
        "frontier": {
            "node": [label.node for label in frontier],
            "parent": [label.parent for label in frontier],
            "removedAt": [label.removed_at for label in frontier],
        },
    }


def _build_contour_table(contours: Sequence[Contour], graph: Graph | None) -> JsonObject:
    weakest_links = [_find_weakest_link(c, graph) if graph else (None, None) for c in contours]
    return {
        "ring": [encode_ring(c.points) for c in contours],
        "bridgedSides": [[side for side, gap in enumerate(c.bridged) if gap] for c in contours],
        "gapCount": [count_gaps(c.bridged) for c in contours],
        "tangentCount": [len(c.nodes) for c in contours],
        "cost": encode_significant([c.log_likelihood and -c.log_likelihood for c in contours]),
        "area": [round(c.area) for c in contours],
        "perimeter": encode_fixed([c.perimeter for c in contours], 1),
        "seenPercent": [round(100 * c.seen) for c in contours],
        "salience": encode_significant([c.salience for c in contours]),
        "selfCrossing": [c.self_crossing for c in contours],
        "proven": [c.proven for c in contours],
        "nearCopy": [c.near_copy for c in contours],
        "weakestLink": [pair for _, pair in weakest_links],
        "weakestCost": encode_significant([cost for cost, _ in weakest_links]),
    }


def count_gaps(bridged: Sequence[bool]) -> int:
    """Return the number of maximal runs of bridged sides in a closed polygon."""
    run_count = sum(b and not a for a, b in pairwise((*bridged, *bridged[:1])))
    return run_count or int(any(bridged))


def _find_weakest_link(contour: Contour, graph: Graph) -> tuple[float, links.NodePair]:
    """Return the cost and the nodes of the costliest link, in a direction that `graph` has."""
    return max(
        next(
            (link.cost, pair)
            for pair in ((a, b), (get_opposite(b), get_opposite(a)))
            if (link := graph.link(*pair)) is not None
        )
        for a, b in pairwise((*contour.nodes, contour.nodes[0]))
    )
