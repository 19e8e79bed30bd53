"""Buggy ports fail, at the expected stage and rule. Correct ports pass, however they round."""

import os
from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis.strategies import randoms

from reference import Parameters
from reference.conformance.attribution import rank_suspects
from reference.conformance.cases import make_case
from reference.conformance.checkers import Criteria, run_checker, verify_output
from reference.conformance.fuzzing import make_seeded_decorator
from reference.conformance.generators import generate_case
from reference.conformance.mismatch import MismatchError
from reference.conformance.schema import (
    is_within_tolerance,
    load_schema,
)
from reference.conformance.stages import STAGES, solve_stage
from tests.conformance.attribution import run_buggy_port
from tests.conformance.buggy_ports import BUGGY_PORTS
from tests.conformance.correct_ports import CORRECT_PORTS, LabelSetting, PerturbedInput
from tests.conformance.model import Model

FUZZ_CASES = int(os.environ.get("FUZZ_CASES", "40"))


def iterate_violated_rules(port, cases):
    for case in cases:
        try:
            verify_output(case, port.solve_case(case), Criteria(port.level))
        except MismatchError as error:
            yield error.requirement


def sort_by_size(golden, stage):
    return sorted((c for c in golden.values() if c.stage == stage), key=lambda c: len(str(c.input)))


@pytest.mark.parametrize("name", BUGGY_PORTS)
def test_buggy_port_is_caught(golden, name):
    """CHECK-1, CHECK-3."""
    port, stage, _ = BUGGY_PORTS[name]
    assert any(iterate_violated_rules(port, sort_by_size(golden, stage)))
    # Each stage has the reference's input, so the bug has no effect in those before it.
    for earlier in STAGES[: STAGES.index(stage)]:
        assert list(iterate_violated_rules(port, sort_by_size(golden, earlier)[3:9])) == []


@pytest.mark.parametrize(
    "name", ["half-pixel-shift", "least-squares", "p-inverted", "no-rotation-rule"]
)
def test_end_to_end_names_the_failing_stage(golden, name):
    """CHECK-6."""
    port, stage, rule = BUGGY_PORTS[name]
    rules = list(iterate_violated_rules(port, [golden["pipeline/fig-1a-edge-that-runs-on"]]))
    assert rules == ["GRAPH-6" if stage == "links" else rule]


@pytest.mark.parametrize("name", CORRECT_PORTS)
def test_correct_port_passes(golden, name):
    """CHECK-2, CHECK-4, GEN-3. test_vectors.py compares the model where there is no near tie."""
    port = CORRECT_PORTS[name]
    stages = ("cycles", "pipeline") if port.level == "core" else STAGES
    for case in golden.values():
        if case.stage in stages and (name != "model" or case.near_tie):
            verify_output(case, port.solve_case(case), Criteria(port.level))


@pytest.mark.parametrize(
    "name", ["halves-round-up", "float32-links", "even-odd-regions", "strict-bound", "no-polarity"]
)
def test_the_violated_rule_is_ranked_above_the_rule_of_the_field(golden, name):
    assert rank_suspects(run_buggy_port(name, golden.values()), {})[0] == BUGGY_PORTS[name].rule


def test_near_ties_really_flip(golden):
    """CHECK-2: the correct ports would be no evidence if they always equalled the reference."""
    meant = [case for case in golden.values() if "CHECK-2" in case.requirements]
    assert {case.stage for case in meant} == set(STAGES)
    assert [case.name for case in meant if not case.near_tie] == []


@pytest.mark.parametrize("stage", STAGES)
def test_correct_ports_pass_random_cases(stage):
    """CHECK-2, CHECK-4. FUZZ_CASES=2000 makes it a long run."""
    searches = stage in ("cycles", "pipeline")
    ports = [port for port in CORRECT_PORTS.values() if searches or port.level == "exact"]

    @make_seeded_decorator(FUZZ_CASES, 1)
    @given(randoms(use_true_random=False))
    def verify_all_ports(rng):
        case = generate_case(rng, stage)
        for port in (*ports, PerturbedInput(2)):
            verify_output(case, port.solve_case(case), Criteria(port.level))

    verify_all_ports()


def test_core_excuses_label_setting_and_exact_does_not(golden):
    """CHECK-4, CHECK-5."""
    for title in ("label-setting-finds-none", "label-setting-finds-a-worse-one"):
        case = golden[f"cycles/{title}"]
        answer = LabelSetting().solve_case(case)
        verify_output(case, answer, Criteria("core"))
        with pytest.raises(MismatchError) as caught:
            verify_output(case, answer)
        assert (caught.value.requirement, caught.value.path) == ("CYCLE-6", ("closures", 0))


def test_a_port_may_beat_the_reference_where_that_gave_up(golden):
    """CHECK-5, CYCLE-10."""
    solved = golden["cycles/label-setting-finds-a-worse-one"]
    case = make_case("cycles", "hard", solved.input, Parameters(budget=1))
    assert case.expected != solved.expected
    verify_output(case, solved.expected)
    verify_output(case, LabelSetting().solve_case(solved))


@pytest.mark.parametrize("name", ["links/interruption", "pipeline/noisy-triangle"])
def test_the_vector_overrules_the_reference(golden, name):
    """Otherwise a reference that had drifted would pass its own vectors."""
    case = golden[name]
    stale = Model().solve_case(replace(case, parameters=Parameters(prior_ratio=49)))
    case = replace(case, expected={key: stale[key] for key in case.expected}, near_tie=False)
    output = solve_stage(case.stage, case.input, case.parameters)
    run_checker(case.stage, case.input, output, case.parameters)
    with pytest.raises(MismatchError):
        verify_output(case, output)


@pytest.mark.parametrize(("error", "passes"), [(0.9e-9, True), (1.1e-9, False)])
def test_tolerance_is_as_stated(golden, error, passes):
    """CHECK-1."""
    case = golden["links/nearly-certain"]
    (link,) = case.expected["links"]
    for change in ({"cost": link["cost"] * (1 + error)}, {"theta_a": link["theta_a"] - error}):
        output = {"links": [link | change]}
        assert is_within_tolerance(case.expected, output, load_schema("links", "output")) == passes
