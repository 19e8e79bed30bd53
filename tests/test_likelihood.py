"""Stage 3, against the paper's formulas."""

import math

import mpmath
import pytest
from hypothesis import given

from reference import Tangent, link_posterior
from reference.likelihood import log_half_gaussian, log_no_link_gap, log_no_link_intensity
from tests.strategies import generate_segments

T1 = Tangent(0, 0, 20, 0, 200, 60)


@pytest.mark.parametrize(
    ("t2", "cost"),
    [
        (Tangent(23, 0, 43, 2, 195, 64), 1.46060788945e-5),
        (Tangent(32, 1, 52, 1, 200, 60), 0.00382876753676),
        (Tangent(22, 2, 22, 22, 180, 70), 0.0320137890698),
        (Tangent(20, 0, 20, 20, 200, 60), 0.00289426582676),
        (Tangent(120, 40, 120, 44, 90, 30), 1464.33755526),
    ],
)
def test_costs_known_from_40_digit_arithmetic(t2, cost):
    assert link_posterior(T1, t2, 400, 300).cost == pytest.approx(cost, rel=1e-10, abs=0)


def integrate(log_density, *stops):
    return float(mpmath.quad(lambda o: math.exp(log_density(float(o))), stops))


@pytest.mark.parametrize("sigma", [2, 0.5 * 13, math.radians(10), math.radians(90), 20])
def test_each_half_gaussian_integrates_to_one(sigma):
    total = integrate(lambda o: log_half_gaussian(o, sigma), 0, 5 * sigma, 50 * sigma)
    assert total == pytest.approx(1, rel=1e-12)


def test_the_corner_density_is_not_renormalised_to_a_half_turn():
    within = integrate(lambda o: log_half_gaussian(o, math.pi / 2), 0, math.pi)
    assert within == pytest.approx(math.erf(math.sqrt(2)), rel=1e-12)


def test_the_no_link_densities_integrate_to_one():
    radius = math.sqrt(400 * 300 / math.pi)
    assert integrate(lambda r: log_no_link_gap(r, 400 * 300), 1e-9, radius) == pytest.approx(1)
    assert integrate(log_no_link_intensity, 0, 254, 255) == pytest.approx(1, abs=1e-4)


@given(generate_segments(4))
def test_the_terms_add_up_and_a_link_costs_the_same_backwards(segments):
    for t2 in segments:
        link = link_posterior(T1, t2, 400, 300)
        terms = map(mpmath.exp, (link.log_curvature, link.log_interruption, link.log_corner))
        ratio = mpmath.exp(link.log_no_link) / sum(terms)
        assert link.cost == pytest.approx(float(mpmath.log1p(50 * ratio)), rel=1e-9, abs=0)
        assert link_posterior(t2.reversed(), T1.reversed(), 400, 300).cost == link.cost
