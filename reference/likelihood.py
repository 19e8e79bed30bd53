"""Stage 3, two tangents → the posterior of their link (sections 5 to 7; spec/links.md).

                               t2
                 θa     ____●━━━━━━━━▶        l1, l2   the lengths of the tangents
        t1      ___...‾‾    θb                r        the length of the gap
    ━━━━━━━━━━▶●      r                       θa, θb   the turns onto the gap and off it
                                              Δih, Δil the differences in grey level, bright side
    Fig. 4: rectilinear interpolation                  against bright and dark against dark

Densities are natural logarithms throughout: for σ = 2, p underflows at a gap of 78 pixels.
Angles are in radians, and positive from x towards y, which is clockwise on screen.
"""

import math
from collections.abc import Callable
from math import atan2, exp, hypot, log, log1p, pi
from typing import NamedTuple, Protocol

from reference.errors import InputError
from reference.grey import WHITE, Grey
from reference.parameters import DEFAULTS, Parameters
from reference.tangents import Tangent

_LOG_PEAK = log(2 / math.sqrt(2 * pi))
LOG_NO_LINK_ANGLE = log(1 / pi)
"""p(θ | no link) = 1/π, for isotropic tangent directions (section 7; LINK-10)."""


class Observables(NamedTuple):
    """o, of section 5. The two differences are None if either tangent has no grey levels."""

    l1: float
    l2: float
    r: float
    theta_a: float
    theta_b: float
    delta_bright: float | None
    delta_dark: float | None

    @property
    def turn(self) -> float:
        """θa + θb: what the link adds to the running turn of a contour (section 10)."""
        return self.theta_a + self.theta_b


class Posterior(NamedTuple):
    """Every term of p(t1 → t2 | o)."""

    observables: Observables
    log_curvature: float
    log_interruption: float
    log_corner: float
    """log [p(o | link, hypothesis)·p(hypothesis)] for each of the three; −∞ for a prior of 0."""
    log_link: float
    """log p(o | link): the logarithm of their sum."""
    log_no_link: float
    """log p(o | no link)."""
    log_odds: float
    """log LP: the odds against the link."""
    cost: float
    """−log p(link | o)."""

    @property
    def probability(self) -> float:
        """p(link | o) = 1/(1 + LP)."""
        return exp(-self.cost)


def link_posterior(
    t1: Tangent, t2: Tangent, width: int, height: int, parameters: Parameters = DEFAULTS
) -> Posterior:
    """Return the posterior of the link from the end of `t1` to the start of `t2`.

    `width` and `height` are the size of the image in pixels. Raises InputError for an empty image
    or a degenerate tangent.
    """
    return LinkModel(width, height, parameters).posterior(t1.validate(), t2.validate())


def measure_observables(t1: Tangent, t2: Tangent, short_gap: float) -> Observables:
    """Return the observables of Fig. 4, with θa in (−π, π] and θb in [−π, π) (LINK-1 to LINK-5).

    Those ranges make a link and its reverse turn by opposite amounts, even at exactly π.
    """
    ax0, ay0, ax1, ay1, bright1, dark1, _ = t1
    bx0, by0, bx1, by1, bright2, dark2, _ = t2
    ax, ay, bx, by = ax1 - ax0, ay1 - ay0, bx1 - bx0, by1 - by0
    gx, gy = bx0 - ax1, by0 - ay1
    r = hypot(gx, gy)
    if r >= short_gap:
        theta_a = _measure_turn(ax, ay, gx, gy, pi)
        theta_b = _measure_turn(gx, gy, bx, by, -pi)
    else:
        # Not in the paper: the direction of so short a gap is noise, so split the turn equally.
        # An exact U-turn goes round the side on which t2 lies.
        theta_a = theta_b = _measure_turn(ax, ay, bx, by, pi if ax * gy >= ay * gx else -pi) / 2
    l1, l2 = hypot(ax, ay), hypot(bx, by)
    if bright1 is None or dark1 is None or bright2 is None or dark2 is None:
        return Observables(l1, l2, r, theta_a, theta_b, None, None)
    return Observables(l1, l2, r, theta_a, theta_b, abs(bright1 - bright2), abs(dark1 - dark2))


def _measure_turn(ux: float, uy: float, vx: float, vy: float, if_opposite: float) -> float:
    """Return the signed angle from the vector u to the vector v, in radians (LINK-4)."""
    cross, dot = ux * vy - uy * vx, ux * vx + uy * vy
    return if_opposite if cross == 0 and dot < 0 else atan2(cross, dot)


def log_half_gaussian(o: float, sigma: float) -> float:
    """Return log p(o | link) = log [2/(√(2π)·σ) · exp(−o²/2σ²)] (section 6; LINK-8)."""
    z = o / sigma
    return _LOG_PEAK - log(sigma) - 0.5 * z * z


def log_no_link_gap(r: float, area: float) -> float:
    """Return log p(r | no link) = log [2πr/(W·H)], for uniform positions (section 7; LINK-10)."""
    return log(2 * pi * r / area)


def get_link_domain(image: Grey, parameters: Parameters) -> tuple[int, int]:
    """Return the W and H that the pipeline uses in the no-link density of `image` (PIPE-3).

    Not in the paper, whose P suits its 400×300 images: the odds of every link grow with W·H, so the
    product is capped at `max_domain_area`.
    """
    if image.width * image.height > parameters.max_domain_area:
        return parameters.max_domain_area, 1
    return image.width, image.height


def log_no_link_intensity(delta: float) -> float:
    """Return log p(Δi | no link) = log [(2/255)·(1 − Δi/255)] (section 7; LINK-10).

    The bracket is clamped to at least 1/255, so that the logarithm is finite.
    """
    return log(2 / WHITE * (1 - delta / WHITE if delta < WHITE - 1 else 1 / WHITE))


def log_sum_exp(a: float, b: float, c: float) -> float:
    """Return log(eᵃ + eᵇ + eᶜ), without underflow."""
    top = max(a, b, c)
    return top + log(exp(a - top) + exp(b - top) + exp(c - top))


def compute_link_cost(log_odds: float) -> float:
    """Return −log p = log(1 + LP), in full precision whether LP is 1e-9 or e¹⁰⁰⁰ (LINK-12)."""
    return log1p(exp(log_odds)) if log_odds < 0 else log_odds + log1p(exp(-log_odds))


class Hypothesis(NamedTuple):
    """A row of Table 1: one reason why a contour is split into two tangents."""

    log_prior: float
    sigma_r: float
    sigma_theta: float


class PosteriorModel(Protocol):
    """What the graph stage needs of a link model. `LinkModel` is the paper's."""

    def posterior(self, t1: Tangent, t2: Tangent) -> Posterior:
        """Return the posterior of the link from the end of `t1` to the start of `t2`."""
        ...


type ModelFactory = Callable[[int, int, Parameters], PosteriorModel]
"""A class or function that sets a model up for a width, a height and the parameters."""


class LinkModel:
    """The Bayesian model, set up for one size of image and one set of parameters."""

    log_density = staticmethod(log_half_gaussian)
    """log p(o | link) for one observable and its scale σ. A subclass may replace it."""

    def __init__(self, width: int, height: int, parameters: Parameters = DEFAULTS) -> None:
        def build_row(prior: float, sigma_r: float, degrees: float) -> Hypothesis:
            return Hypothesis(log(prior) if prior else -math.inf, sigma_r, math.radians(degrees))

        if not (width > 0 and height > 0):
            raise InputError(f"the image must have a positive size, not {width}x{height}")
        p = self.parameters = parameters
        self.area = width * height
        self.log_P = log(p.prior_ratio)
        self.curvature = build_row(p.p_curvature, p.sigma_r_curvature, p.sigma_theta_curvature)
        self.interruption = build_row(
            p.p_interruption, p.sigma_r_interruption, p.sigma_theta_interruption
        )
        self.corner = build_row(p.p_corner, p.sigma_r_corner, p.sigma_theta_corner)

    def posterior(self, t1: Tangent, t2: Tangent) -> Posterior:
        """Return p(t1 → t2 | o) = 1/(1 + LP), where L = p(o | no link)/p(o | link) (section 5)."""
        p = self.parameters
        o = measure_observables(t1, t2, p.short_gap)
        l1, l2, r, theta_a, theta_b, delta_bright, delta_dark = o
        # Not in the paper: p(r | no link) is 0 at r = 0, so tangents that touch would always link.
        r = max(r, p.min_gap)

        intensity = no_link_intensity = 0.0  # without grey levels, these factors drop out of L
        if delta_bright is not None and delta_dark is not None:
            intensity = self.log_density(delta_bright, p.sigma_intensity)
            intensity += self.log_density(delta_dark, p.sigma_intensity)
            no_link_intensity = log_no_link_intensity(delta_bright)
            no_link_intensity += log_no_link_intensity(delta_dark)

        # Section 6: p(o | link) is a sum over the three hypotheses.
        curvature = self.log_geometry(self.curvature, r, theta_a, theta_b) + intensity
        unit = min(l1, l2)
        interruption = self.log_geometry(self.interruption, r, theta_a, theta_b, unit) + intensity
        corner = self.log_geometry(self.corner, r, theta_a, theta_b) + intensity
        link = log_sum_exp(curvature, interruption, corner)
        # Section 7: p(o | no link).
        no_link = log_no_link_gap(r, self.area) + 2 * LOG_NO_LINK_ANGLE + no_link_intensity
        # Section 5: log LP.
        odds = no_link - link + self.log_P
        cost = compute_link_cost(odds)
        return Posterior(o, curvature, interruption, corner, link, no_link, odds, cost)

    def log_geometry(
        self, hypothesis: Hypothesis, r: float, theta_a: float, theta_b: float, unit: float = 1.0
    ) -> float:
        """Return log [p(r)·p(θa)·p(θb)·p(hypothesis)] (section 6; LINK-9).

        σ_r is in multiples of `unit`: the interruption hypothesis uses r′ = r/min(l1, l2). Unlike
        section 6, this includes the Jacobian 1/unit, so that every likelihood is a density in r.
        """
        log_prior, sigma_r, sigma_theta = hypothesis
        angles = self.log_density(theta_a, sigma_theta) + self.log_density(theta_b, sigma_theta)
        return log_prior + self.log_density(r, sigma_r * unit) + angles
