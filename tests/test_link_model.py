"""Replacing the Bayesian model, by argument or by an edit to its equations."""

import math

import pytest
from hypothesis import given

from reference import InputError, LinkModel, Tangent, build_graph, find_contours, likelihood
from reference.optimized.odds_bound import is_bound_valid
from reference.pipeline import PLAIN
from tests.pictures import load_photograph
from tests.strategies import generate_extreme_parameters, generate_segments


def log_laplacian(o, sigma):
    return -math.log(sigma) - abs(o) / sigma


class LaplacianModel(LinkModel):
    log_density = staticmethod(log_laplacian)


class ProximityModel(LinkModel):
    """The cost of a link is its gap, so the cost bounds the gap."""

    pair_count = 0

    def posterior(self, t1, t2):
        ProximityModel.pair_count += 1
        posterior = super().posterior(t1, t2)
        return posterior._replace(cost=posterior.observables.r)

    def get_max_gap(self, source, cost):
        return cost


@pytest.fixture(scope="module")
def photograph():
    return find_contours(load_photograph("coins", (130, 100)))


@pytest.mark.parametrize("model", [LaplacianModel, ProximityModel])
@given(generate_segments(16))
def test_custom_model_gives_the_graph_of_all_pairs(model, segments):
    expected = PLAIN.build_graph(segments, 320, 240, link_model=model)
    assert build_graph(segments, 320, 240, link_model=model) == expected


def test_model_with_a_bound_scores_few_pairs():
    lattice = [Tangent(x, y, x + 4, y + 1) for x in range(0, 200, 10) for y in range(0, 200, 10)]
    ProximityModel.pair_count = 0
    node_count = len(build_graph(lattice, 200, 200, link_model=ProximityModel).links)
    assert ProximityModel.pair_count < node_count**2 / 10


def test_result_reports_the_posteriors_of_its_own_model(photograph):
    result = find_contours(photograph.image, link_model=LaplacianModel)
    assert result.graph != photograph.graph
    for source, links in enumerate(result.graph.links):
        assert result.posterior(source, links[0].target).cost == links[0].cost


@pytest.mark.parametrize(
    ("owner", "name", "replacement"),
    [
        (LinkModel, "log_density", staticmethod(log_laplacian)),
        (
            LinkModel,
            "log_density",
            staticmethod(lambda o, s: likelihood.log_half_gaussian(o, 2 * s)),
        ),
        (likelihood, "log_no_link_gap", lambda r, area: -math.log(area) - r),
        (likelihood, "log_no_link_intensity", lambda delta: -delta),
    ],
)
def test_an_edit_to_the_equations_disables_the_bound(
    photograph, monkeypatch, owner, name, replacement
):
    monkeypatch.setattr(owner, name, replacement)
    actual = build_graph(photograph.tangents, 130, 100)
    assert actual == PLAIN.build_graph(photograph.tangents, 130, 100) != photograph.graph


@given(generate_extreme_parameters())
def test_the_bound_is_valid_for_the_built_in_model(parameters):
    assert is_bound_valid(LinkModel(400, 300, parameters))


@pytest.mark.parametrize("cost", [-1.0, math.nan, math.inf])
def test_a_cost_that_is_no_negative_log_probability_is_refused(photograph, cost):
    class BrokenModel(LinkModel):
        def posterior(self, t1, t2):
            return super().posterior(t1, t2)._replace(cost=cost)

    with pytest.raises(InputError, match="link_model gave the cost"):
        find_contours(photograph.image, link_model=BrokenModel)


@pytest.mark.parametrize(
    "options", [{"link_model": LaplacianModel, "method": "objects"}, {"link_model": "laplacian"}]
)
def test_an_unusable_link_model_is_refused(options):
    with pytest.raises(InputError, match="link_model"):
        find_contours([[0, 255]], **options)
