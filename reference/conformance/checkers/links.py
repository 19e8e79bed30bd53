"""The checker of link posteriors.

A pair of tangents has several correct posteriors if its gap is close to `short_gap` or an angle is
close to ±π. A port may return any of them, but all its terms must belong to the same one.
"""

import math
from itertools import product

from reference.conformance.checkers.rounding import SLACK, is_exact_dyadic, perturb_parameter
from reference.conformance.messages import Json
from reference.conformance.mismatch import MismatchCounter, MismatchError
from reference.conformance.records import decode_tangent, encode_posterior
from reference.conformance.schema import check_length, compare_alternatives, load_schema
from reference.likelihood import LinkModel, Observables, Posterior
from reference.parameters import Parameters
from reference.tangents import Tangent


def verify_links(stage_input: Json, output: Json, parameters: Parameters) -> None:
    """Raise MismatchError at the first wrong term of the first wrong link."""
    model, schema = TolerantLinkModel(stage_input, parameters), load_schema("links", "link")
    check_length("LINK-1", ("links",), len(stage_input["pairs"]), output["links"])
    counter = MismatchCounter()
    for i, (pair, link) in enumerate(zip(stage_input["pairs"], output["links"], strict=True)):
        posteriors = model.list_posteriors(decode_tangent(pair["t1"]), decode_tangent(pair["t2"]))
        with counter.record_mismatch():
            try:
                alternatives = [encode_posterior(posterior) for posterior in posteriors]
                compare_alternatives(alternatives, link, schema, ("links", i))
            except MismatchError as error:
                error.requirement = _refine_rule(error, parameters, posteriors[0].observables)
                raise
    counter.raise_first(len(output["links"]), "links")


def _refine_rule(error: MismatchError, parameters: Parameters, observables: Observables) -> str:
    """Return the rule for a special case if the wrong field falls under one, or else its own."""
    rule, gap = error.requirement, observables.r
    if rule == "LINK-2":
        turn = abs(error.expected) * (2 if gap < parameters.short_gap else 1)
        if turn == math.pi and error.actual == -error.expected:
            return "LINK-4"
        return "LINK-3" if gap <= parameters.short_gap else rule
    if rule in ("LINK-5", "LINK-9", "LINK-10") and observables.delta_bright is None:
        return "LINK-6"
    if rule in ("LINK-9", "LINK-10") and gap < parameters.min_gap:
        return "LINK-7"
    return rule


class TolerantLinkModel:
    """The link model, evaluated on both sides of each near tie of CHECK-2."""

    def __init__(self, size: Json, parameters: Parameters) -> None:
        self.short_gap = parameters.short_gap
        self.model, self._long_gap_model, self._short_gap_model = (
            LinkModel(size["width"], size["height"], perturb_parameter(parameters, "short_gap", by))
            for by in (0, -2 * SLACK, 2 * SLACK)
        )

    def list_posteriors(self, t1: Tangent, t2: Tangent) -> list[Posterior]:
        """Return every correct posterior of a pair, with the reference's first."""
        nominal = self.model.posterior(t1, t2)
        variants = [(nominal, nominal.observables.r < self.short_gap)]
        if is_gap_ambiguous(t1, t2, self.short_gap):
            variants.append((self._long_gap_model.posterior(t1, t2), False))
            variants.append((self._short_gap_model.posterior(t1, t2), True))
        if is_exact_dyadic(*t1[:4], *t2[:4]):
            return [posterior for posterior, _ in variants]
        return [signed for variant in variants for signed in _list_sign_variants(*variant)]


def is_gap_ambiguous(t1: Tangent, t2: Tangent, short_gap: float) -> bool:
    """Return whether rounding decides if a gap is short. Its length is exact only on an axis."""
    is_exact = is_exact_dyadic(t1.x1, t1.y1, t2.x0, t2.y0) and (t1.x1 == t2.x0 or t1.y1 == t2.y0)
    return not is_exact and abs(math.hypot(t2.x0 - t1.x1, t2.y0 - t1.y1) - short_gap) <= SLACK


def _list_sign_variants(posterior: Posterior, is_short: bool) -> list[Posterior]:
    """Return `posterior` with both signs of each turn of nearly π. The cost is unaffected."""

    def get_signs(turn: float) -> tuple[int, ...]:
        return (1, -1) if math.pi - abs(turn) <= SLACK else (1,)

    o = posterior.observables
    if is_short:
        signs = [(sign, sign) for sign in get_signs(o.turn)]
    else:
        signs = list(product(get_signs(o.theta_a), get_signs(o.theta_b)))
    return [
        posterior._replace(observables=o._replace(theta_a=a * o.theta_a, theta_b=b * o.theta_b))
        for a, b in signs
    ]
