"""Selecting cases, and the reports as data."""

import json
from pathlib import Path

from reference.conformance.documents import GOLDEN
from tests.conformance.commands import ONE, SERVE, get_port_command, parse_counts, parse_field
from tests.conformance.test_spec import get_validator


def read_report():
    report = json.loads(Path("report.json").read_text(), parse_constant=lambda _: 1 / 0)
    get_validator("report.json").validate(report)
    return report


def test_rule_selects_the_vectors_that_test_it(harness, golden):
    status, _ = harness("run", "--rule", "link-7", "--json", "report.json", "--", *SERVE)
    expected = {name for name, case in golden.items() if "LINK-7" in case.requirements}
    assert (status, {case["name"] for case in read_report()["cases"]}) == (0, expected)
    assert harness("run", "--rule", "LINK", "--", *SERVE)[0] == 2


def test_json_report_describes_a_failure(harness):
    harness("run", *ONE, "--json", "report.json", "--", *get_port_command("nan"))
    report = read_report()
    assert (report["conforms"], report["stages"]["links"]["counts"]) == (False, {"failed": 1})
    mismatch = report["cases"][0]["mismatch"]
    assert (mismatch["path"], mismatch["actual"]) == (".output.links[0].cost", "NaN")


def test_json_report_is_written_after_a_failed_handshake(harness):
    assert harness("run", *ONE, "--json", "report.json", "--", "cat")[0] == 1
    assert read_report()["conforms"] is False


def test_a_failure_in_cycles_has_a_count_and_a_drawing(harness):
    command = get_port_command("label-setting-as-exact")
    _, text = harness("run", "--name", "label-setting-finds-a-worse-one", "--", *command)
    assert parse_field(text, "count").endswith(" of 5 closures differ")
    assert "expected: cost 6, index 1" in Path(parse_field(text, "picture")).read_text()


def test_a_known_failure_that_matches_no_vector_is_reported(harness):
    Path("known.txt").write_text("edges/flat\nlinks/no-such-*\n")
    status, text = harness("run", *ONE, "--known-failures", "known.txt", "--", *SERVE)
    assert (status, "'links/no-such-*' matches no case" in text) == (0, True)
    assert "edges/flat" not in text


def test_a_vector_needs_only_an_input(harness):
    """CHECK-7."""
    vector = json.loads((GOLDEN / "links/interruption.json").read_bytes())
    Path("bare.json").write_text(json.dumps({k: vector[k] for k in ("spec", "stage", "input")}))
    assert harness("run", "--vectors", "bare.json", "--", *SERVE)[0] == 0
    status, text = harness("run", "--vectors", "bare.json", "--", *get_port_command("p-inverted"))
    assert (status, parse_counts(text, "links")[1]) == (1, 1)
