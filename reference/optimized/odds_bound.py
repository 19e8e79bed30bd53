"""Lower bounds on log LP, the odds against a link. They decide only which pairs are scored.

The sum over three hypotheses is at most three times the greatest, and the logarithm of each falls
from its peak by half its squared distances in units of σ. So a hypothesis can explain a link only
within a lobe ahead of the tangent: narrow for a curve or an interruption, and round for a corner.
"""

import math
from cmath import phase, rect
from collections.abc import Iterable
from functools import lru_cache
from itertools import product
from typing import NamedTuple

from reference.grey import WHITE
from reference.likelihood import (
    LOG_NO_LINK_ANGLE,
    Hypothesis,
    LinkModel,
    log_half_gaussian,
    log_no_link_gap,
    log_no_link_intensity,
)
from reference.nodes import get_opposite
from reference.tangents import Tangent

SLACK = 1e-4
"""Every term is relaxed by this amount, or this fraction of itself, so rounding cannot matter."""

BINS_PER_LEVEL = 4
"""Grey levels are quantized to this many bins each, to look up their bound in a table."""


class Paraboloid(NamedTuple):
    """The geometric part of one hypothesis's bound: c + a·r² + b·(θa² + θb²) + log(r/min_gap)."""

    c: float
    a: float
    b: float


def is_bound_valid(model: LinkModel) -> bool:
    """Return whether the bound, which assumes half-Gaussians, is below the odds of `model`.

    An edit to the equations in `likelihood.py` could make it prune the best links. So it is checked
    on probes that range from the peak of each density to far out in its tail.
    """
    source = Tangent(-30, 0, 0, 0, WHITE, 0)
    targets = []
    for gap, angle, length, delta in product((1, 8, 60, 4000), (0, 0.3, 3), (3, 90), (0, 200)):
        start = rect(gap, angle)
        targets.append(
            Tangent(start.real, start.imag, start.real + length, start.imag, WHITE - delta, delta)
        )
    nodes = [source, source.reversed(), *targets]
    bounds = OddsBound(nodes, model).filter_by_lower_bound(0, range(2, len(nodes)), math.inf)
    return all(bound <= model.posterior(source, nodes[node]).log_odds for bound, node in bounds)


@lru_cache(maxsize=4)
def _compute_intensity_bounds(sigma: float) -> list[float]:
    """Return one side's part of the bound, indexed by the signed difference in bins."""
    bounds = [
        log_no_link_intensity((d + 1) / BINS_PER_LEVEL)
        - log_half_gaussian(max(0, d - 1) / BINS_PER_LEVEL, sigma)
        for d in range(WHITE * BINS_PER_LEVEL + 1)
    ]
    return bounds + bounds[:0:-1]


def compute_search_disc(paraboloid: Paraboloid, limit: float) -> tuple[float, float]:
    """Return the greatest r with c + a·r² + b·θa² ≤ `limit`, and the radius of a bounding disc.

    The disc is centred on the tangent's line and ends at that r. Its radius follows from
    cos θ ≥ 1 − θ²/2; a narrow lobe fits a disc of half its length.
    """
    c, a, b = paraboloid
    if limit <= c:
        return 0, 0
    max_gap = math.sqrt((limit - c) / a)
    return max_gap, max_gap - max_gap / (1 + (limit - c) / b) if limit - c > b else max_gap / 2


class OddsBound:
    """The lower bounds for the links between a list of directed tangents."""

    def __init__(self, nodes: list[Tangent], model: LinkModel) -> None:
        p = model.parameters
        self.intensity_bounds, bins = _compute_intensity_bounds(p.sigma_intensity), BINS_PER_LEVEL
        if any(t.bright is None or t.dark is None for t in nodes):
            self.intensity_bounds, bins = [min(0, *self.intensity_bounds)], 0
        self.min_intensity_bound = 2 * min(self.intensity_bounds)
        constant = model.log_P + log_no_link_gap(p.min_gap, model.area) + 2 * LOG_NO_LINK_ANGLE
        constant -= math.log(3) + SLACK

        def build_paraboloid(h: Hypothesis) -> Paraboloid:
            half, peak = 0.5 - SLACK, model.log_geometry(h, 0, 0, 0)
            return Paraboloid(constant - peak, half / h.sigma_r**2, half / h.sigma_theta**2)

        self.curvature = build_paraboloid(model.curvature)
        self.corner = build_paraboloid(model.corner)
        self.interruption = build_paraboloid(model.interruption)
        """Here r is in lengths l of the shorter tangent, and the bound gains log l."""
        self.short_gap, self.min_gap = p.short_gap * (1 + SLACK), p.min_gap
        self.nodes = [
            (
                complex(t.x0, t.y0),
                complex(t.x1 - t.x0, t.y0 - t.y1),  # multiplying by it subtracts the heading
                length := t.length,
                math.log(length),
                int((t.bright or 0) * bins),
                int((t.dark or 0) * bins),
            )
            for t in nodes
        ]

    def get_remaining_bound(self, limit: float, min_gap: float) -> float:
        """Return what a `limit` on the log odds leaves for a paraboloid, beyond `min_gap`."""
        return limit - self.min_intensity_bound - math.log(min_gap / self.min_gap)

    def compute_corner_radius(self, limit: float, min_gap: float) -> float:
        """Return the longest gap beyond `min_gap` at which a corner can be within `limit`."""
        if limit == math.inf:
            return limit
        max_gap, _ = compute_search_disc(self.corner, self.get_remaining_bound(limit, min_gap))
        return max_gap

    def filter_by_lower_bound(
        self, node: int, targets: Iterable[int], limit: float
    ) -> list[tuple[float, int]]:
        """Return (bound, target) for the `targets` of `node` whose bound is within `limit`."""
        nodes, intensity_bounds = self.nodes, self.intensity_bounds
        short_gap, min_gap = self.short_gap, self.min_gap
        (c1, a1, b1), (c2, a2, b2), (c3, a3, b3) = self.curvature, self.corner, self.interruption
        _, conjugate1, l1, log_l1, bright1, dark1 = nodes[node]
        end = nodes[get_opposite(node)][0]
        found = []
        for target in targets:
            start, conjugate2, l, log_l, bright2, dark2 = nodes[target]
            if l > l1:
                l, log_l = l1, log_l1
            gap = start - end
            r = abs(gap)
            angles = 0.0
            if r > short_gap:
                theta_a, theta_b = phase(gap * conjugate1), phase(gap * conjugate2)
                angles = theta_a * theta_a + theta_b * theta_b
            r2 = r * r
            bound = c2 + a2 * r2 + b2 * angles
            if (other := c1 + a1 * r2 + b1 * angles) < bound:  # min() is measurably slower
                bound = other
            if (other := c3 + a3 * r2 / (l * l) + b3 * angles + log_l) < bound:
                bound = other
            bound += intensity_bounds[bright1 - bright2] + intensity_bounds[dark1 - dark2]
            if bound <= limit:
                found.append((bound + math.log(r / min_gap) if r > min_gap else bound, target))
        return found
