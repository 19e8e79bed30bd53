"""Verdicts on implementations that do not follow the whole specification."""

import json
import shlex
import shutil
from pathlib import Path

import pytest

from reference import find_contours
from reference.conformance.checkers import Criteria, verify_output
from reference.conformance.documents import GOLDEN
from reference.conformance.mismatch import MismatchError
from reference.output import render
from tests.conformance.commands import get_port_command, parse_counts, parse_field
from tests.conformance.independent_ports import INDEPENDENT_PORTS
from tests.conformance.vectors import figures
from tests.conformance.vectors.builders import SIZE, make_ring, make_segment, run_stages

PIPELINES = "--name", "pipeline/*square", "--name", "pipeline/fig-1[ac]*"


def test_a_sobel_port_conforms_only_on_its_own_edges(harness):
    """CHECK-9."""
    status, text = harness("run", *PIPELINES, "--", *get_port_command("sobel"))
    assert (status, parse_counts(text, "pipeline")[:2]) == (1, [0, 4])
    status, text = harness("run", "--own-edges", *PIPELINES, "--", *get_port_command("sobel"))
    assert (status, "on its own edges, in 4 cases" in text) == (0, True)


def test_a_bug_in_the_search_of_a_sobel_port_is_found(harness):
    command = get_port_command("sobel-one-direction")
    status, text = harness("run", "--own-edges", "--quick", "--stage", "pipeline", "--", *command)
    assert (status, parse_field(text, "rule").split()[0]) == (1, "CYCLE-6")
    assert harness(*shlex.split(parse_field(text, "rerun"))[3:])[0] == 1


def test_own_tangents_need_no_edges(harness):
    """CHECK-9."""
    command = get_port_command("own-tangents")
    assert harness("run", "--own-tangents", *PIPELINES, "--", *command)[0] == 0
    assert harness("run", "--own-edges", *PIPELINES, "--", *command)[0] == 1


def test_a_detector_that_finds_nothing_does_not_conform(harness):
    command = get_port_command("blind-detector")
    status, text = harness(
        "run",
        "--own-edges",
        "--quick",
        "--name",
        "pipeline/*",
        "--name",
        "links/even-odds",
        "--",
        *command,
    )
    assert (status, "does not conform" in text) == (1, True)


def test_own_edges_must_be_valid_input(golden):
    case = golden["pipeline/square"]
    output = INDEPENDENT_PORTS["sobel"].solve_case(case)
    output["edges"][0]["nx"] += 1
    with pytest.raises(MismatchError, match="normal of length 1"):
        verify_output(case, output, Criteria(own_stages=("edges",)))


def test_giving_up_is_accepted_on_user_vectors_only(harness):
    """CYCLE-10, CHECK-5."""
    name, command = "cycles/label-setting-finds-none", get_port_command("gives-up")
    status, text = harness("run", "--name", name, "--", *command)
    assert (status, "allows no giving up" in text) == (1, True)
    shutil.copy(GOLDEN / f"{name}.json", "hard.json")
    status, text = harness("run", "--vectors", "hard.json", "--", *command)
    assert (status, "but for 1 on which it gave up" in text) == (0, True)
    command = get_port_command("label-setting-as-exact")
    assert harness("run", "--vectors", "hard.json", "--", *command)[0] == 1


def make_result(tangents, **parameters):
    """Return the least result file that `check` reads, for the cycles of `tangents`."""
    cycles = run_stages({"tangents": tangents}, "graph", "cycles", **parameters)["cycles"]
    contours = [
        {"tangents": [node // 2 for node in cycle["nodes"]], "log_likelihood": -cycle["cost"]}
        for cycle in cycles
    ]
    rows = [list(tangent.values()) for tangent in tangents]
    return SIZE | {
        "parameters": parameters,
        "tangents": rows,
        "count": len(contours),
        "contours": contours,
    }


class TestCheck:
    @pytest.fixture
    def result(self, golden):
        pixels = golden["pipeline/fig-1b-overlapping-objects"].input["image"]["pixels"]
        return json.loads(render(find_contours(pixels, method="paper"), ".json"))

    def check_result(self, harness, result):
        Path("result.json").write_text(json.dumps(result))
        return harness("check", "result.json")

    def test_accepts_the_reference(self, harness, result):
        """CHECK-11."""
        count = len(result["contours"])
        status, text = self.check_result(harness, result)
        assert (status, count > 1, f"{count} are proven optimal" in text) == (0, True, True)

    def test_needs_only_tangents_and_costs(self, harness, result):
        contour = result["contours"][0]
        minimal = {key: result[key] for key in ("width", "height", "tangents")}
        contours = [
            {"tangents": contour["tangents"][::-1], "log_likelihood": contour["log_likelihood"]}
        ]
        assert self.check_result(harness, minimal | {"contours": contours})[0] == 0

    @pytest.mark.parametrize(
        ("rule", "change"),
        [
            ("CYCLE-1", lambda c: {"tangents": [*c["tangents"], 10**6]}),
            ("CYCLE-2", lambda c: {"tangents": c["tangents"] * 2}),
            ("CYCLE-5", lambda c: {"log_likelihood": c["log_likelihood"] * (1 + 1e-8)}),
        ],
    )
    def test_names_the_violated_rule(self, harness, result, rule, change):
        result["contours"][0] |= change(result["contours"][0])
        status, text = self.check_result(harness, result)
        assert (status, parse_field(text, "rule").split()[0]) == (1, rule)

    def test_rejects_a_wrong_rotation_index(self, harness):
        result = make_result(figures.FIGURE_EIGHT, m=1, unit_rotation=False)
        assert self.check_result(harness, result)[0] == 0
        status, text = self.check_result(harness, result | {"parameters": {"m": 1}})
        assert (status, parse_field(text, "rule").split()[0]) == (1, "CYCLE-3")

    def test_prints_a_better_cycle(self, harness):
        # A cycle round two adjacent squares is worse, for each tangent, than one of the squares.
        outer = make_ring([(0, 0), (20, 0), (40, 0), (40, 20), (20, 20), (0, 20)], trim=4)
        walls = [make_segment(19, 1, 19, 19), make_segment(21, 19, 21, 1)]
        (worst,) = make_result(outer, m=2)["contours"]
        result = make_result([*outer, *walls], m=14)
        del result["count"]
        status, text = self.check_result(harness, result | {"contours": [worst]})
        assert (status, parse_field(text, "rule").split()[0]) == (1, "CYCLE-6")
        assert json.loads(parse_field(text, "expected"))["cost"] < -worst["log_likelihood"]
        excused = result | {"contours": [worst | {"proven": False}]}
        assert self.check_result(harness, excused)[0] == 0

    def test_finds_a_missing_cycle(self, harness, result):
        del result["contours"][0]
        assert self.check_result(harness, result)[0] == 0
        status, text = self.check_result(harness, result | {"count": result["count"] - 1})
        assert (status, "lack the best cycle" in text) == (1, True)

    @pytest.mark.parametrize(
        "change", [{"method": "objects"}, {"tangents": [[0] * 6]}, {"spec": "9"}]
    )
    def test_refuses_a_file_that_it_cannot_check(self, harness, result, change):
        status, text = self.check_result(harness, result | change)
        assert (status, text.count("\n"), "result.json" in text) == (2, 1, True)


def test_a_port_written_from_the_paper_passes_the_paper_profile(harness):
    """CHECK-10."""
    status, text = harness("run", "--profile", "paper", "--", *get_port_command("paper-reader"))
    assert (status, "paper profile" in text) == (0, True)
    assert all(parse_counts(text, stage)[0] >= 2 for stage in ("links", "graph", "cycles"))


def test_the_paper_profile_finds_a_misreading_of_the_paper(harness):
    command = get_port_command("paper-reader-inverted-prior")
    status, text = harness("run", "--profile", "paper", "--", *command)
    assert (status, parse_counts(text, "links")[1] >= 5) == (1, True)
    status, text = harness("run", "--profile", "paper", "--", *get_port_command("no-rotation-rule"))
    assert (status, parse_field(text, "rule").split()[0]) == (1, "CYCLE-3")
