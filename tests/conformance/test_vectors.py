"""The golden vectors are what their recipes say, and are confirmed by independent evidence."""

import json
import math
import shutil
from collections import Counter
from dataclasses import replace

import mpmath
import pytest
from shapely import LineString, Polygon

from reference import InputError, Parameters, likelihood
from reference.conformance.checkers import run_checker, verify_output
from reference.conformance.documents import GOLDEN
from reference.conformance.inputs import validate_input
from reference.conformance.records import encode_parameters
from reference.conformance.schema import (
    compare_values,
    is_within_tolerance,
    load_schema,
)
from reference.conformance.stages import STAGES, solve_stage
from tests.conformance import regenerate
from tests.conformance.correct_ports import make_noisy
from tests.conformance.model import Model
from tests.conformance.model.links import HYPOTHESES, get_gap
from tests.conformance.vectors import load_recipes


def select_stage(golden, stage):
    return [case for case in golden.values() if case.stage == stage]


def test_there_are_enough_of_every_stage(golden):
    counts = Counter(case.stage for case in golden.values())
    assert counts.total() >= 200
    assert min(counts[stage] for stage in STAGES) >= 15
    assert all(case.requirements and case.catches for case in golden.values())


def test_each_vector_is_its_recipe(all_golden):
    assert all_golden.keys() == load_recipes().keys()
    for name, case in all_golden.items():
        recipe = load_recipes()[name]
        assert (case.requirements, case.catches) == (recipe.requirements, recipe.catches), name
        assert case.timeout == recipe.timeout, name
        parameters = map(encode_parameters, (case.parameters, recipe.parameters))
        assert is_nearly_equal(*parameters, 1e-12), name
        # Another platform may break a near tie of an earlier stage the other way.
        if case.stage not in ("cycles", "contours") or "tangents" not in recipe.stage_input:
            stage_input = validate_input(case.stage, recipe.stage_input)
            assert is_nearly_equal(case.input, stage_input, 1e-9), name


def is_nearly_equal(one, other, by):
    if one == other:
        return True
    if isinstance(one, dict):
        return one.keys() == other.keys() and all(
            is_nearly_equal(one[k], other[k], by) for k in one
        )
    if isinstance(one, list):
        pairs = zip(one, other, strict=False)
        return len(one) == len(other) and all(is_nearly_equal(a, b, by) for a, b in pairs)
    return math.isclose(one, other, rel_tol=by, abs_tol=by)


def test_no_vector_has_changed_within_this_version(all_golden):
    """CHECK-7."""
    assert regenerate.read_digests(GOLDEN) == {
        n: regenerate.compute_digest(c) for n, c in all_golden.items()
    }


@pytest.mark.parametrize("stage", STAGES)
def test_the_reference_has_not_drifted(golden, stage):
    """GEN-5, PIPE-1. Also, each checker accepts the reference without `expected`."""
    for case in select_stage(golden, stage):
        output = solve_stage(stage, case.input, case.parameters)
        assert case.near_tie or is_within_tolerance(
            case.expected, output, load_schema(stage, "output")
        )
        verify_output(case, output)
        run_checker(stage, case.input, output, case.parameters)


def test_the_vectors_stay_under_15_megabytes():
    assert sum(path.stat().st_size for path in GOLDEN.rglob("*.*")) < 15 * 2**20


def test_a_best_link_lies_beyond_the_nearest_two_thousand_nodes(all_golden):
    """GEN-6."""
    case = all_golden["graph/large-best-link-is-the-farthest"]
    nodes = Model().list_nodes(case.input["tangents"])
    gaps = [math.hypot(*get_gap(nodes[0], node)) for node in nodes]
    (link,) = case.expected["graph"][0]["links"]
    assert sum(gap < gaps[link["target"]] for gap in gaps) > 2000


def test_every_parameter_reaches_both_ends_of_its_range(golden):
    """GEN-4."""
    for name, schema in load_schema("parameters")["properties"].items():
        values = {getattr(case.parameters, name) for case in golden.values()}
        assert {schema.get("minimum", False), schema.get("maximum", True)} <= values, name


@pytest.mark.parametrize(
    "name", [name for name in load_schema("parameters")["properties"] if not name.startswith("p_")]
)
def test_a_pipeline_vector_depends_on_each_parameter(golden, name):
    """GEN-4, PIPE-1. The priors are left out, as they cannot be reset one at a time."""

    def depends_on_parameter(case):
        reset = replace(case.parameters, **{name: getattr(Parameters(), name)})
        outputs = (solve_stage("pipeline", case.input, p) for p in (case.parameters, reset))
        return reset != case.parameters and next(outputs) != next(outputs)

    assert any(map(depends_on_parameter, select_stage(golden, "pipeline")))


def test_no_vector_needs_much_of_the_budget(golden):
    """CYCLE-10: a tenth of it gives the same answers."""
    for case in select_stage(golden, "cycles") + select_stage(golden, "pipeline"):
        low_budget = replace(case.parameters, budget=case.parameters.budget // 10)
        full = solve_stage(case.stage, case.input, replace(case.parameters, budget=10**9))
        assert solve_stage(case.stage, case.input, low_budget) == full, case.name


def test_drawn_cases_have_their_known_answers(all_golden):
    checks = {
        name: recipe.check_output for name, recipe in load_recipes().items() if recipe.check_output
    }
    assert len(checks) >= 150
    assert [
        name for name, check_output in checks.items() if not check_output(all_golden[name].expected)
    ] == []


@pytest.mark.parametrize("stage", STAGES)
def test_the_model_gives_the_expected_values(golden, stage):
    """It loops over pixels, seeds and pairs, and enumerates cycles. No checker is involved."""
    for case in select_stage(golden, stage):
        if not case.near_tie:
            compare_values(case.expected, Model().solve_case(case), load_schema(stage, "output"))


class Precise(Model):
    """The paper's formulas as they stand, without logarithms, in 50 digits."""

    math = mpmath.mp.clone()
    math.dps = 50

    def compute_link(self, t1, t2, size):
        mp = self.math
        t1, t2 = ({k: v if v is None else mp.mpf(v) for k, v in t.items()} for t in (t1, t2))
        o = self.measure_pair(t1, t2)
        deltas = [o[key] for key in ("delta_bright", "delta_dark") if o[key] is not None]
        terms = {
            h: getattr(self.p, f"p_{h}")
            * mp.fprod(2 * mp.npdf(x, 0, sigma) for x, sigma in self.list_factors(h, o, deltas))
            for h in HYPOTHESES
        }
        link = mp.fsum(terms.values())
        no_link = self.compute_no_link_gap(self.clamp_gap(o["r"]), size) / mp.pi**2
        no_link *= mp.fprod(map(self.compute_no_link_grey, deltas))
        odds = no_link / link * self.p.prior_ratio
        terms |= {"link": link, "no_link": no_link, "odds": odds}
        logs = {f"log_{name}": mp.log(value) if value else None for name, value in terms.items()}
        found = o | logs | {"cost": -mp.log(1 / (1 + odds))}
        return {key: value if value is None else float(value) for key, value in found.items()}


def test_links_hold_in_high_precision(golden):
    for case in select_stage(golden, "links"):
        output = Precise().solve_case(case)
        verify_output(case, output)
        if not case.near_tie:
            for expected, precise in zip(case.expected["links"], output["links"], strict=True):
                assert is_nearly_equal(expected, precise, 1e-11), case.name
                assert math.isclose(expected["cost"], precise["cost"], rel_tol=1e-10), case.name


def test_graph_costs_hold_in_high_precision(golden):
    precise = Precise()
    for case in select_stage(golden, "graph"):
        if "short-gap" not in case.title or not case.near_tie:
            precise.p, nodes = case.parameters, precise.list_nodes(case.input["tangents"])
            for node, entry in zip(nodes, case.expected["graph"], strict=True):
                for link in entry["links"]:
                    cost = precise.compute_link(node, nodes[link["target"]], case.input)["cost"]
                    assert math.isclose(link["cost"], cost, rel_tol=1e-10), case.name


def test_measures_agree_with_shapely(golden):
    cases = select_stage(golden, "contours") + select_stage(golden, "pipeline")
    contours = [c for case in cases for c in case.expected["contours"] if len(c["points"]) > 2]
    assert len(contours) > 100
    for contour in contours:
        outline = LineString([*contour["points"], contour["points"][0]])
        assert contour["area"] == pytest.approx(Polygon(contour["points"]).area, abs=1e-6)
        assert contour["perimeter"] == pytest.approx(outline.length)
        assert not (contour["self_crossing"] and outline.is_simple and contour["area"] > 200)


def test_the_reference_keeps_its_verdicts_with_a_noisy_library(golden, monkeypatch):
    """GEN-3. Here the harness itself, checkers included, runs on other rounding."""
    for name in ("exp", "log", "log1p", "atan2", "cos"):
        function = getattr(math, name)
        monkeypatch.setattr(math, name, make_noisy(function, 5))
        if hasattr(likelihood, name):
            monkeypatch.setattr(likelihood, name, make_noisy(function, 5))
    outputs = [solve_stage(case.stage, case.input, case.parameters) for case in golden.values()]
    assert sum(o != c.expected for o, c in zip(outputs, golden.values(), strict=True)) > 100
    for case, output in zip(golden.values(), outputs, strict=True):
        verify_output(case, output)


class TestRegenerate:
    NAME = "links/interruption"

    @pytest.fixture
    def directory(self, tmp_path):
        self.all_recipes = {
            name: load_recipes()[name] for name in (self.NAME, "edges/upright-step")
        }
        regenerate.regenerate_vectors(tmp_path, self.all_recipes)
        return tmp_path

    def test_writes_the_golden_files(self, directory):
        made, kept = (root / "edges/upright-step.pgm" for root in (directory, GOLDEN))
        assert made.read_text() == kept.read_text()
        made, kept = (
            json.loads((f / f"{self.NAME}.json").read_bytes()) for f in (directory, GOLDEN)
        )
        assert is_nearly_equal(made, kept, 1e-12)

    def test_refuses_a_result_that_drifted(self, directory, monkeypatch):
        monkeypatch.setattr(likelihood, "compute_link_cost", lambda odds: 1.0)
        with pytest.raises(InputError, match="needs a new version"):
            regenerate.regenerate_vectors(directory, self.all_recipes)

    def test_refuses_a_changed_vector_even_if_its_file_was_deleted(self, directory):
        shutil.rmtree(directory / "links")
        with pytest.raises(InputError, match="needs a new version"):
            regenerate.regenerate_vectors(directory, {self.NAME: load_recipes()["links/touching"]})
