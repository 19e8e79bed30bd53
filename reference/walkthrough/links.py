"""The table of links: the observables of each, and the factors of its posterior."""

import math
from collections.abc import Iterable, Sequence
from itertools import chain, islice

from reference.errors import InputError
from reference.graph import Graph, directed, list_nodes
from reference.likelihood import (
    LOG_NO_LINK_ANGLE,
    LinkModel,
    Posterior,
    log_no_link_gap,
    log_no_link_intensity,
)
from reference.nodes import get_nodes
from reference.result import ResultData
from reference.walkthrough.columns import JsonObject, encode_fixed, encode_significant

MAX_LINKS = 36_000
"""Links are most of a page's size. Beyond this number, those of the last contours are omitted."""

type NodePair = tuple[int, int]
"""The source and the target of a link."""


def select_tangents(result: ResultData, required: Sequence[int]) -> list[int]:
    """Return the tangents whose links the page holds: `required`, and others by contour rank."""
    by_priority = chain(
        required,
        (tangent for contour in result.contours for tangent in contour.tangents),
        range(len(result.tangents)),
    )
    max_count = max(MAX_LINKS // (2 * result.parameters.m), len(required))
    return sorted(islice(dict.fromkeys(by_priority), max_count))


def list_links(graph: Graph | None, tangents: Iterable[int]) -> list[NodePair]:
    """Return the links from both nodes of each of `tangents`, cheapest first for each node."""
    nodes = chain.from_iterable(map(get_nodes, tangents))
    return [(node, link.target) for node in nodes for link in graph.links[node]] if graph else []


def choose_example_link(result: ResultData, tangents: Iterable[int]) -> NodePair | None:
    """Return a likely link from one of `tangents` whose gap and angles are large enough to see."""

    def score_link(pair: NodePair) -> tuple[bool, bool, float]:
        link = result.posterior(*pair)
        o = link.observables
        min_length = min(directed(result.tangents, node).length for node in pair)
        min_angle = min(abs(o.theta_a), abs(o.theta_b), 0.5)
        has_direction = o.r >= result.parameters.short_gap
        visibility = min(o.r, min_length / 2, 8) * (min_angle + 0.01)
        return link.probability > 0.5, has_direction, visibility

    return max(list_links(result.graph, tangents), key=score_link, default=None)


def build_link_constants(result: ResultData) -> JsonObject:
    """Return the logarithms of the factors that are the same for every link."""
    model = _create_model(result)
    priors = {
        "curvature": model.curvature.log_prior,
        "interruption": model.interruption.log_prior,
        "corner": model.corner.log_prior,
    }
    return {
        "logPriors": {name: prior for name, prior in priors.items() if prior > -math.inf},
        "logPriorRatio": model.log_P,
        "noLinkAngles": 2 * LOG_NO_LINK_ANGLE,
    }


def build_link_table(result: ResultData, tangents: Iterable[int]) -> JsonObject:
    """Return the links of `tangents`. Angles are in degrees, and densities are logarithms."""
    pairs = list_links(result.graph, tangents)
    nodes = list_nodes(result.tangents)
    model = _create_model(result)
    links = [model.posterior(nodes[source], nodes[target]) for source, target in pairs]
    observables = [link.observables for link in links]
    totals = [(link.log_curvature, link.log_interruption, link.log_corner) for link in links]
    return {
        "source": [source for source, _ in pairs],
        "target": [target for _, target in pairs],
        "r": encode_fixed([o.r for o in observables], 1),
        "thetaA": encode_fixed([math.degrees(o.theta_a) for o in observables], 1),
        "thetaB": encode_fixed([math.degrees(o.theta_b) for o in observables], 1),
        "deltaBright": encode_fixed([o.delta_bright for o in observables], 1),
        "deltaDark": encode_fixed([o.delta_dark for o in observables], 1),
        **{
            name: encode_fixed(values, 1) for name, values in _compute_factors(links, model).items()
        },
        "curvature": encode_fixed([link.log_curvature for link in links], 1),
        "interruption": encode_fixed([link.log_interruption for link in links], 1),
        "corner": encode_fixed([link.log_corner for link in links], 1),
        "link": encode_fixed([link.log_link for link in links], 1),
        "noLink": encode_fixed([link.log_no_link for link in links], 1),
        "odds": encode_fixed([link.log_odds for link in links], 1),
        "winner": [total.index(max(total)) for total in totals],
        "winnerPercent": [
            round(100 * math.exp(max(total) - link.log_link))
            for total, link in zip(totals, links, strict=True)
        ],
        "probability": encode_fixed([link.probability for link in links], 4),
        "cost": encode_significant([link.cost for link in links]),
    }


def _create_model(result: ResultData) -> LinkModel:
    """Return the link model of `result`. Raises InputError if it lacks the paper's factors."""
    model = result.create_link_model()
    if not isinstance(model, LinkModel):
        name = type(model).__name__
        raise InputError(f"the walkthrough needs a subclass of LinkModel as link_model, not {name}")
    return model


def _compute_factors(
    links: Sequence[Posterior], model: LinkModel
) -> dict[str, Sequence[float | None]]:
    """Return the columns of log densities that `LinkModel` sums into each total of a posterior."""
    observables = [link.observables for link in links]
    gaps = [max(o.r, model.parameters.min_gap) for o in observables]
    log_density = model.log_density
    factors: dict[str, Sequence[float | None]] = {}
    for name, hypothesis, gap_units in [
        ("curvature", model.curvature, [1.0] * len(links)),
        ("interruption", model.interruption, [min(o.l1, o.l2) for o in observables]),
        ("corner", model.corner, [1.0] * len(links)),
    ]:
        _, sigma_r, sigma_theta = hypothesis
        factors[f"{name}Gap"] = [
            log_density(r, sigma_r * unit) for r, unit in zip(gaps, gap_units, strict=True)
        ]
        factors[f"{name}Angles"] = [
            log_density(o.theta_a, sigma_theta) + log_density(o.theta_b, sigma_theta)
            for o in observables
        ]
    sigma = model.parameters.sigma_intensity
    deltas = [
        None if o.delta_bright is None or o.delta_dark is None else (o.delta_bright, o.delta_dark)
        for o in observables
    ]
    return factors | {
        "intensity": [
            pair and log_density(pair[0], sigma) + log_density(pair[1], sigma) for pair in deltas
        ],
        "noLinkGap": [log_no_link_gap(r, model.area) for r in gaps],
        "noLinkIntensity": [pair and sum(map(log_no_link_intensity, pair)) for pair in deltas],
    }
