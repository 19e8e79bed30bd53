"""The command, as a porter uses it."""

import json
import os
import re
import shlex
import shutil
import subprocess
import sys
import time
from pathlib import Path
from xml.etree import ElementTree

import pytest

from reference.conformance.checkers import verify_output
from reference.conformance.cli import main
from reference.conformance.documents import GOLDEN
from reference.conformance.mismatch import MismatchError
from reference.conformance.reports.drawing import draw_difference
from reference.conformance.vectors import load_case
from tests.conformance.buggy_ports import BUGGY_PORTS
from tests.conformance.commands import (
    ONE,
    ROOT,
    SERVE,
    get_echo_command,
    get_port_command,
    parse_counts,
    parse_field,
)


def test_the_optimized_implementation_conforms(harness, vector_files):
    """PROTO-1, CHECK-8."""
    status, text = harness("run", "--timeout", 120, "--junit", "report.xml", "--", *SERVE)
    assert (status, f"exact level, in {len(vector_files)} cases" in text) == (0, True)
    totals = ElementTree.parse("report.xml").getroot().attrib
    assert [int(totals[key]) for key in ("tests", "failures", "errors")] == [
        len(vector_files),
        0,
        0,
    ]


def test_the_plain_implementation_conforms(harness, golden, vector_files):
    status, text = harness("run", "--quick", "--timeout", 120, "--", *SERVE, "--plain")
    assert (status, f"in {len(golden)} cases" in text, "(plain)" in text) == (0, True, True)
    assert f"but for {len(vector_files) - len(golden)} skipped by --quick" in text


def test_a_large_vector_has_its_own_timeout(harness):
    """CHECK-7."""
    vector = json.loads((GOLDEN / "links/interruption.json").read_bytes())
    Path("slow.json").write_text(json.dumps(vector | {"timeout": 0.8}))
    _, text = harness("run", "--vectors", "slow.json", "--timeout", 0.5, "--", "sh", "-c", HANGS)
    assert "sent no reply in 0.8 s" in text


def test_a_failure_says_all_that_is_needed_and_can_be_rerun(harness):
    status, text = harness("run", "--name", "tangents/t*", "--", *get_port_command("no-polarity"))
    assert status == 1
    assert "FAILED tangents/two-sides-of-a-thin-line" in text
    assert parse_field(text, "rule").startswith("TAN-3 Facing the same way")
    assert parse_field(text, "where").startswith(".output.tangents[0].points")
    assert parse_field(text, "expected") == "[0, 1, 2, 3, 4]"
    assert parse_field(text, "got") == "[0, 1, 2, 3, 4, 5, 6, 7, 8]"
    assert parse_field(text, "tolerance") == "1e-09 absolute"
    assert "polarity" in parse_field(text, "case is for")
    assert ElementTree.parse(parse_field(text, "picture")).getroot().tag.endswith("svg")
    assert "does not conform" in text

    again = subprocess.run(
        shlex.split(parse_field(text, "rerun")), capture_output=True, check=False
    )
    assert (again.returncode, parse_counts(again.stdout.decode(), "tangents")) == (
        1,
        [0, 1, 0, 0, 0],
    )


def test_one_failure_of_a_stage_is_explained_unless_verbose(harness):
    arguments = "--quick", "--stage", "links", "--", *get_port_command("p-inverted")
    _, text = harness("run", *arguments)
    assert text.count("  rerun") == 1 < text.count("FAILED")
    _, text = harness("run", "--verbose", *arguments)
    assert text.count("  rerun") == text.count("FAILED")


@pytest.mark.parametrize(
    ("wrong", "name"),
    [
        ("half-pixel-shift", "edges/disc"),
        ("most-points-first", "tangents/extent-not-count"),
        ("unsigned-angles", "links/side-step"),
        ("no-contrast-reversal", "graph/contrast-reversal"),
        ("ends-never-merge", "contours/overshooting-ends-merge"),
        ("no-rotation-rule", "pipeline/fig-1a-edge-that-runs-on"),
    ],
)
def test_drawings_mark_what_differs(golden, wrong, name):
    case = golden[name]
    output = BUGGY_PORTS[wrong].port.solve_case(case)
    with pytest.raises(MismatchError) as caught:
        verify_output(case, output)
    picture = ElementTree.fromstring(draw_difference(case, output, caught.value))
    marked = [g[0].get("d") for g in picture.findall(".//{*}g") if g.get("stroke") == "#d55e00"]
    assert marked[0].startswith("M")


def test_a_port_conforms_in_the_stages_that_it_has(harness):
    """PROTO-2."""
    status, text = harness("run", "--quick", "--", *get_port_command("as-on-windows", "links"))
    assert status == 0
    assert re.search(r"conforms .* cases of links, but", text)
    assert parse_counts(text, "edges")[:4] == [0, 0, 0, 0] != parse_counts(text, "edges")[1:]
    assert (
        harness("run", "--stage", "edges", "--", *get_port_command("as-on-windows", "links"))[0]
        == 1
    )
    assert (
        harness("run", "--name", "edges/flat", "--", *get_port_command("as-on-windows", "links"))[0]
        == 1
    )


def test_the_level_is_the_ports_unless_it_is_given(harness):
    arguments = "--name", "label-setting-*", "--", *get_port_command("label-setting")
    status, text = harness("run", *arguments)
    assert (status, "core level" in text) == (0, True)
    status, text = harness("run", "--level", "exact", *arguments)
    assert (status, "--level=exact" in parse_field(text, "rerun")) == (1, True)


@pytest.mark.parametrize(
    ("behaviour", "outcome", "expected_text"),
    [
        ("hangs", "TIMED OUT", "sent no reply"),
        ("floods-errors", "TIMED OUT", "yyyy"),
        ("dies", "CRASHED", r"out of memory \x1b[31m\x00"),
        ("is-killed", "CRASHED", "died of signal 9"),
        ("closes-its-output", "CRASHED", "closed its output"),
        ("floods-lines", "CRASHED", "not JSON"),
        ("floods-one-line", "CRASHED", "longer than 64 MiB"),
        ("prints-bytes", "CRASHED", "not JSON"),
        ("nests", "CRASHED", "nested more than 16 deep"),
        ("echoes", "CRASHED", "either `output` or `error`"),
        ("wrong-id", "CRASHED", "replied with id 0"),
        ("refuses", "FAILED", "not <today>"),
        ("empty-output", "FAILED", "lacks a member"),
        ("floods-errors-and-fails", "FAILED", "stderr      log"),
        ("nan", "FAILED", ".output.links[0].cost is not finite"),
    ],
)
def test_a_protocol_violation_never_passes(harness, behaviour, outcome, expected_text):
    """PROTO-4, PROTO-5, PROTO-6, CHECK-8."""
    timeout = 3 if outcome == "TIMED OUT" else 60
    status, text = harness(
        "run",
        *ONE,
        "--timeout",
        timeout,
        "--junit",
        "report.xml",
        "--",
        *get_port_command(behaviour),
    )
    assert status == 1
    assert f"{outcome} links/interruption" in text
    assert expected_text in text
    assert len(text) < 5000
    assert text.replace("\n", "").isprintable()
    (test,) = ElementTree.parse("report.xml").iter("testcase")
    assert test[0].tag == ("failure" if outcome == "FAILED" else "error")


def test_a_port_is_restarted_after_a_crash(harness):
    _, text = harness(
        "run", "--quick", "--stage", "links", "--", *get_port_command("dies-when-touching")
    )
    passed, failed, crashed, *_ = parse_counts(text, "links")
    assert (passed > 40, failed, crashed) == (True, 0, 1)


HANGS = 'read line; echo \'{"spec": "2.0", "stages": ["links", "edges"]}\'; exec sleep 60'


def test_a_stage_is_aborted_after_repeated_timeouts(harness):
    """CHECK-8."""
    status, text = harness(
        "run", "--quick", "--stage", "links", "--timeout", 0.5, "--", "sh", "-c", HANGS
    )
    *_, timed_out, _, not_run = parse_counts(text, "links")
    assert (status, timed_out, not_run > 40) == (1, 3, True)


def test_a_port_that_does_not_read_cannot_block_the_harness(harness):
    Path("wide.pgm").write_bytes(b"P5 1000 200 255\n" + bytes(200_000))
    arguments = "--image", "wide.pgm", "--stage", "edges", "--timeout", 0.5
    assert "TIMED OUT" in harness("run", *arguments, "--", "sh", "-c", HANGS)[1]


@pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")
def test_a_ports_children_end_with_it(harness):
    _, text = harness("run", *ONE, "--timeout", 3, "--", *get_port_command("hangs-with-a-child"))
    state = Path("/proc", parse_field(text, "stderr"), "stat")
    deadline = time.monotonic() + 10
    while state.exists() and " Z " not in state.read_text():
        assert time.monotonic() < deadline


@pytest.mark.parametrize(
    ("command", "expected_text"),
    [
        (get_echo_command('{"spec": "1.0", "stages": []}'), "lacks every stage"),
        (get_echo_command('{"spec": "0.1", "stages": ["links"]}'), 'follows version "0.1"'),
        (get_echo_command('{"spec": "1.0", "stages": ["link"]}'), "none of the choices"),
        (get_echo_command("Welcome!"), '"Welcome!"'),
        ([sys.executable, "-c", ""], "exited with status 0"),
        (["cat"], "lacks a member"),
    ],
)
def test_a_bad_handshake_is_not_conforming(harness, command, expected_text):
    """PROTO-2."""
    status, text = harness("run", *ONE, "--junit", "report.xml", "--", *command)
    assert (status, expected_text in text) == (1, True)
    assert ElementTree.parse("report.xml").getroot().get("errors") == "1"


@pytest.mark.parametrize(
    ("arguments", "expected_text"),
    [
        ([], "required"),
        (["run"], "needs `-- COMMAND"),
        (["run", "./port"], "needs `-- COMMAND"),
        (["run", "--", "./no-such-port"], "./no-such-port: No such file"),
        (["run", "--stage", "link", "--", *SERVE], "invalid choice"),
        (["run", "--name", "nonesuch", "--", *SERVE], "no case is called"),
        (["run", "--timeout", "nan", "--", *SERVE], "must be above 0"),
        (["run", "--vectors", ".", "--", *SERVE], "no vectors"),
        (["run", "--vectors", "gone.json", "--", *SERVE], "gone.json: No such file"),
        (["run", "--image", "gone.png", "--", *SERVE], "gone.png"),
        (["run", "--set", "m=2", "--", *SERVE], "needs --image"),
        (["run", "--known-failures", "gone.txt", "--", *SERVE], "gone.txt: No such file"),
        (["run", "--junit", "gone/report.xml", "--", *SERVE], "gone/report.xml: No such file"),
        (["run", "--rule", "LINK-3", "--seed", "1", "--", *SERVE], "selects vectors"),
        (["run", "--rule", "LINK-3", "--points", "--", *SERVE], "marks whole stages"),
        (["fuzz", "--cases", "0", "--", *SERVE], "must be above 0"),
        (["serve", "--", "x"], "takes no command"),
    ],
)
def test_a_usage_error_prints_one_line(harness, arguments, expected_text):
    status, text = harness(*arguments)
    assert (status, expected_text in text, text.count("\n")) == (2, True, 1)


def test_known_failures(harness):
    known = Path("known.txt")
    arguments = (
        "run",
        "--name=links/b*",
        "--known-failures",
        known,
        "--junit",
        "report.xml",
        "--",
    )
    known.write_bytes("\ufeff# on the list\r\n\r\n links/black-to-*  # no floor yet\r\n".encode())
    status, text = harness(*arguments, *get_port_command("no-grey-floor"))
    assert (status, "but for 1 known to fail" in text, "FAILED" in text) == (0, True, False)
    assert ElementTree.parse("report.xml").getroot().get("skipped") == "1"

    status, text = harness(*arguments, *SERVE)
    assert (status, "PASSED links/black-to-white: remove it" in text) == (1, True)
    known.write_text("*")
    assert harness(*arguments, *get_port_command("refuses"))[0] == 1
    known.write_text("links/*", encoding="utf-16")
    assert harness(*arguments, *SERVE) == (2, "contour-closure: known.txt: save it as UTF-8 text\n")


def test_a_user_image(harness):
    shutil.copy(GOLDEN / "pipeline/symmetric-disc.pgm", "my disc.pgm")
    arguments = "run", "--image", "my disc.pgm", "--set", "m=4", "--"
    status, text = harness(*arguments, *get_port_command("jolted"))
    assert (status, "in 7 cases" in text) == (0, True)
    status, text = harness(*arguments, *get_port_command("least-squares"))
    assert (status, re.findall(r"FAILED (\w+)/my disc", text)) == (1, ["tangents", "pipeline"])
    again = shlex.split(parse_field(text, "rerun"))[3:]
    assert parse_counts(harness(*again)[1], "tangents") == [0, 1, 0, 0, 0]


def test_fuzz_passes_a_correct_port(harness):
    status, text = harness("fuzz", "--cases", 8, "--", *get_port_command("label-setting"))
    assert (status, text.count(": 8 cases passed"), os.listdir()) == (0, 7, [])  # noqa: PTH208


def test_fuzz_shrinks_a_failure_and_saves_it_as_a_vector(harness):
    arguments = (
        "fuzz",
        "--stage",
        "tangents",
        "--seed",
        3,
        "--",
        *get_port_command("bright-on-the-left"),
    )
    status, text = harness(*arguments)
    (saved,) = Path("found/tangents").iterdir()
    case = load_case(saved)
    assert (status, case.requirements, len(case.input["edges"]) <= 3) == (1, ("TAN-9",), True)
    assert harness(*shlex.split(parse_field(text, "rerun"))[3:])[0] == 1
    assert harness("run", "--vectors", "found", "--", *SERVE)[0] == 0
    harness(*arguments)
    assert list(Path("found/tangents").iterdir()) == [saved]


def test_fuzz_survives_a_port_that_hangs(harness):
    status, text = harness("fuzz", "--stage", "edges", "--timeout", 0.3, "--", "sh", "-c", HANGS)
    assert (status, "TIMED OUT edges/fuzz-" in text) == (1, True)
    assert sorted(path.suffix for path in Path("found/edges").iterdir()) == [".json", ".pgm"]


def test_fuzz_says_what_to_install(harness, monkeypatch):
    monkeypatch.delitem(sys.modules, "reference.conformance.fuzzing", raising=False)
    monkeypatch.setitem(sys.modules, "hypothesis", None)
    status, text = harness("fuzz", "--", *SERVE)
    assert (status, "contour-closure[fuzz]" in text) == (2, True)


@pytest.mark.skipif(not shutil.which("node"), reason="needs Node.js")
def test_the_javascript_example_conforms(harness):
    example = ROOT / "docs" / "links.mjs"
    status, text = harness("run", "--quick", "--stage", "links", "--", "node", example)
    assert status == 0, text
    assert harness("fuzz", "--cases", 50, "--", "node", example) == (0, "links: 50 cases passed\n")


def test_serve_answers_every_line_and_continues():
    """PROTO-1, PROTO-5."""
    good = '{"id": 7.0, "stage": "cycles", "parameters": {}, "input": {"graph": []}, "more": 1}'
    lines = ["", "rubbish", good.replace("{}", '{"mm": 1}'), good]
    done = subprocess.run(
        SERVE, input="\r\n".join(lines), cwd=ROOT, capture_output=True, text=True, check=True
    )
    replies = [json.loads(line) for line in done.stdout.splitlines()]
    assert [(reply["id"], "error" in reply) for reply in replies] == [
        *[(None, True)] * 2,
        (7, True),
        (7, False),
    ]


def read_guide_block(language):
    guide = (ROOT / "docs" / "porting.md").read_text(encoding="utf-8")
    return re.search(rf"(?s)```{language}\n(.*?)```", guide)[1]


@pytest.mark.skipif(not shutil.which("node"), reason="needs Node.js")
def test_the_guide_quotes_the_example_and_its_failure(harness):
    example = (ROOT / "docs" / "links.mjs").read_text(encoding="utf-8")
    assert read_guide_block("js") in example
    wrong = example.replace("+ log(p.prior_ratio)", "- log(p.prior_ratio)")
    Path("wrong.mjs").write_text(wrong, encoding="utf-8")
    _, text = harness("run", "--quick", "--stage", "links", "--", "node", "wrong.mjs")
    assert re.search(".*".join(map(re.escape, read_guide_block("text").split("…"))), text)


@pytest.mark.parametrize("action", ["run", "fuzz"])
def test_the_guide_has_every_option(capsys, action):
    with pytest.raises(SystemExit):
        main([action, "--help"])
    options = set(re.findall(r"--[a-z][a-z-]+", capsys.readouterr().out)) - {"--help"}
    guide = (ROOT / "docs" / "porting.md").read_text(encoding="utf-8")
    assert options
    assert options <= set(re.findall(r"`(--[a-z-]+)", guide))


def test_a_closed_pipe_has_its_usual_status():
    reader, writer = os.pipe()
    os.close(reader)
    command = [sys.executable, "-m", "reference.conformance", "run", *ONE, "--", *SERVE]
    done = subprocess.run(command, stdout=writer, stderr=subprocess.PIPE, cwd=ROOT, check=False)
    os.close(writer)
    assert (done.returncode, done.stderr.count(b"\n")) == (141, 1)
