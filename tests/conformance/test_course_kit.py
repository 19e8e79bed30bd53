"""The starter ports, the points and the seeded cases."""

import json
import re
import shutil
import sys
from pathlib import Path

import pytest

from reference.conformance.commands.init import STAGES_BY_DIFFICULTY
from reference.conformance.documents import ASSIGNMENT, list_stage_rules
from reference.conformance.generators import generate_seeded_cases
from reference.conformance.reports.summary import MAX_POINTS
from reference.conformance.stages import STAGES
from tests.conformance.attribution import run_buggy_port
from tests.conformance.buggy_ports import BUGGY_PORTS
from tests.conformance.commands import ROOT, SERVE, get_port_command

NEEDS_NODE = pytest.mark.skipif(not shutil.which("node"), reason="needs Node.js")
SEEDED = "run", "--seed", 5, "--cases", 3, "--points"


def parse_points(text):
    return {stage: int(points) for stage, points in re.findall(r"(?m)^(\w+) .* (\d+)/\d+$", text)}


@pytest.mark.parametrize(
    ("language", "command"),
    [
        ("python", [sys.executable, "kit/port.py"]),
        pytest.param("javascript", ["node", "kit/port.mjs"], marks=NEEDS_NODE),
    ],
)
def test_a_starter_runs_at_once_and_earns_nothing(harness, language, command):
    assert harness("init", "--language", language, "kit")[0] == 0
    source, assignment = Path(command[1]).read_text(), Path("kit/README.md").read_text()
    assert all(rule in source for stage in STAGES[:-1] for rule in list_stage_rules(stage))
    assert all(Path("kit", link).exists() for link in re.findall(r"\]\((.*?)\)", assignment))
    assert f" {Path(command[1]).name}\n" in assignment
    status, text = harness(*SEEDED, "--", *command)
    assert (status, text.count("is not written yet"), "CRASHED" in text) == (1, 7, False)
    assert parse_points(text) == dict.fromkeys([*STAGES, "total"], 0)


@NEEDS_NODE
def test_a_completed_stage_earns_its_points(harness):
    harness("init", "--language", "javascript", "kit")
    example = (ROOT / "docs" / "links.mjs").read_text(encoding="utf-8")
    formulas = example[example.index("const { PI") : example.index("function makeReply")]
    body = """console.log("debugging");
        const area = data.width * data.height;
        return { links: data.pairs.map(({ t1, t2 }) => computeLink(t1, t2, area, parameters)) };"""
    port = Path("kit/port.mjs")
    port.write_text(formulas + re.sub(r'throw new Error\("solveLinks.*', body, port.read_text()))
    points = parse_points(harness(*SEEDED, "--", "node", port)[1])
    assert (points["links"], points["total"]) == (15, 15)


def test_init_does_not_overwrite_work(harness):
    harness("init", "kit")
    Path("kit/port.py").write_text("work")
    assert (harness("init", "kit")[0], Path("kit/port.py").read_text()) == (2, "work")


def test_the_reference_earns_every_point(harness):
    status, text = harness(*SEEDED, "--json", "report.json", "--", *SERVE)
    assert (status, parse_points(text)) == (0, MAX_POINTS | {"total": 100})
    stages = json.loads(Path("report.json").read_text())["stages"]
    assert {stage: record["points"] for stage, record in stages.items()} == MAX_POINTS


def test_a_stage_with_a_bug_earns_part_of_its_points(harness):
    command = get_port_command("no-gap-floor")
    _, text = harness("run", "--quick", "--stage", "links", "--points", "--", *command)
    passed, failed, *_ = map(int, re.search(r"(?m)^links +(\d+) +(\d+)", text).groups())
    assert 0 < parse_points(text)["links"] == 15 * passed // (passed + failed) < 15


@pytest.mark.parametrize("name", ["tie-to-the-higher-target", "no-log1p", "no-gap-floor"])
@pytest.mark.parametrize("seed", range(3))
def test_any_seed_exposes_a_subtle_bug(name, seed):
    cases = generate_seeded_cases(BUGGY_PORTS[name].stage, 30, seed)
    assert any(outcome.mismatch for outcome in run_buggy_port(name, cases))


def test_seeded_cases_are_repeatable_and_depend_on_the_seed():
    first, again, other = (
        [case.input for case in generate_seeded_cases("graph", 5, seed)] for seed in (1, 1, 2)
    )
    assert first == again
    assert not any(stage_input in other for stage_input in first)


def test_the_assignment_has_the_order_and_the_points():
    rows = re.findall(r"(?m)^\| \d \| \[`(\w+)`.* (\d+) \|$", ASSIGNMENT.read_text("utf-8"))
    assert rows == [(stage, str(MAX_POINTS[stage])) for stage in STAGES_BY_DIFFICULTY]
