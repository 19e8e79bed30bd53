"""Ports and files of an earlier version. Release 1.0.0 wrote the files in saved-1.0/."""

import json
import shutil
from pathlib import Path

import pytest

from reference.conformance.documents import GOLDEN, load_requirements
from reference.conformance.stages import STAGES, solve_stage
from reference.conformance.vectors import load_case, read_vectors
from reference.conformance.versions import list_changed_rules
from tests.conformance.commands import SERVE, get_port_command, parse_counts
from tests.conformance.regenerate import compute_digest, read_digests

SAVED = Path(__file__).with_name("saved-1.0")
CHANGED_STAGES = ("edges", "pipeline")
SMALL = "--quick", "--name", "*/range-m*", "--name", "*/square", "--name", "*/no-*"


def test_only_edges_and_pipeline_have_changed(golden):
    """A 1.0 vector keeps its name, and in any other stage its input and its output."""
    assert tuple(stage for stage in STAGES if list_changed_rules(stage, "1.0")) == CHANGED_STAGES
    assert {r for s in STAGES for r in list_changed_rules(s, "1.0")} <= load_requirements().keys()
    digests = read_digests(GOLDEN, "1.0")
    changed = {name for name in digests if compute_digest(golden[name], "1.0") != digests[name]}
    assert len(digests) == 387
    assert {golden[name].stage for name in changed} == set(CHANGED_STAGES)


def test_an_earlier_port_passes_the_unchanged_stages(harness):
    """PROTO-2. The port replies with an error unless it gets exactly the parameters of 1.0."""
    stages = [stage for stage in STAGES if stage not in CHANGED_STAGES]
    status, text = harness("run", *SMALL, "--", *get_port_command("version-1.0", *stages))
    assert (status, f"cases of {', '.join(stages)}" in text) == (0, True)


def test_the_changed_rules_of_an_outdated_stage_are_named(harness):
    """CHECK-8."""
    command = get_port_command("version-1.0")
    status, text = harness("run", *SMALL, "--", *command)
    assert (status, parse_counts(text, "edges")[0], parse_counts(text, "graph")[1]) == (1, 0, 0)
    for stage in CHANGED_STAGES:
        rules = ", ".join(list_changed_rules(stage, "1.0"))
        assert f"OUTDATED {stage}: the port follows version 1.0; changed since: {rules}\n" in text
    Path("known.txt").write_text("edges/*\npipeline/*\n")
    assert harness("run", *SMALL, "--known-failures", "known.txt", "--", *command)[0] == 0
    status, text = harness("fuzz", "--stage", "edges", "--", *command)
    assert (status, "OUTDATED edges" in text) == (1, True)


@pytest.mark.parametrize("vector", read_vectors(SAVED / "found"), ids=lambda v: v.header.name)
def test_a_saved_vector_keeps_its_input_and_is_current(vector):
    """CHECK-7."""
    case, saved = load_case(vector.path), vector.document
    assert vars(case.parameters).items() >= saved["parameters"].items()
    assert (list(case.requirements), case.catches) == (saved["requirements"], saved["catches"])
    if case.stage in CHANGED_STAGES:
        levels = vector.path.with_suffix(".pgm").read_text().split()[4:]
        assert [str(level) for row in case.input["image"]["pixels"] for level in row] == levels
        assert case.expected.items() <= solve_stage(case.stage, case.input, case.parameters).items()
    else:
        assert (case.input, case.expected) == (saved["input"], saved["expected"])


def test_migration_recomputes_a_changed_output_without_rewriting_the_file(harness):
    shutil.copytree(SAVED / "found", "found")
    contents = {path: path.read_bytes() for path in Path("found").rglob("*.json")}
    assert any(
        load_case(path).expected != json.loads(text)["expected"] for path, text in contents.items()
    )
    status, text = harness("run", "--vectors", "found", "--", *SERVE)
    assert (status, f"in {len(contents)} cases" in text) == (0, True)
    assert all(path.read_bytes() == text for path, text in contents.items())


def test_a_saved_list_of_known_failures_still_applies(harness):
    arguments = "--name", "links/b*", "--known-failures", SAVED / "known-failures.txt"
    status, text = harness("run", *arguments, "--", *get_port_command("no-grey-floor"))
    assert (status, "known to fail" in text, "matches no case" in text) == (0, True, False)


def test_a_saved_result_can_be_checked(harness):
    status, text = harness("check", SAVED / "result.json")
    assert (status, "2 are proven optimal" in text) == (0, True)
