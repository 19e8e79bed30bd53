"""Any message or vector gives a result or an InputError, within the limits."""

import copy
import json
import os
import subprocess
import sys
from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from reference import InputError
from reference.conformance.cases import make_case
from reference.conformance.checkers import Criteria, run_checker, verify_output
from reference.conformance.commands.serve import make_reply
from reference.conformance.documents import GOLDEN, load_requirements
from reference.conformance.fuzzing import make_seeded_decorator
from reference.conformance.messages import (
    MAX_BYTES,
    MAX_DEPTH,
    MAX_VALUES,
    decode_message,
    encode_message,
)
from reference.conformance.mismatch import MismatchError
from reference.conformance.records import encode_parameters
from reference.conformance.reports.drawing import draw_difference
from reference.conformance.schema import (
    load_schema,
    normalize_value,
)
from reference.conformance.stages import solve_stage
from reference.conformance.vectors import load_case
from tests.conformance.test_spec import get_validator
from tests.conformance.vectors.contours import make_cycles, make_rectangle

COUNT = 3 * int(os.environ.get("FUZZ_CASES", "40"))
SAMPLES = [
    "edges/three-rows",
    "tangents/exactly-min-length",
    "links/right-angle-corner",
    "graph/twins-in-order",
    "cycles/label-setting-finds-none",
    "contours/near-copy-goes-last",
    "pipeline/square",
]
EXTREME_NUMBERS = [
    0,
    -0.0,
    1,
    2,
    3,
    -1,
    0.5,
    255,
    256,
    5e-324,
    1e-300,
    1e5,
    -1e5,
    1e30,
    1e308,
    10**400,
]
ARBITRARY_VALUES = st.sampled_from(EXTREME_NUMBERS) | st.recursive(
    st.none() | st.booleans() | st.floats() | st.integers() | st.text(max_size=3),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.text(max_size=2), inner),
    max_leaves=3,
)


def mutate_document(draw, document):
    """Return a copy with a few values, at any depth, replaced, removed or repeated."""
    document = copy.deepcopy(document)
    for _ in range(draw(st.integers(1, 3))):
        container = document
        while container:
            key = draw(
                st.sampled_from(
                    [*(container if isinstance(container, dict) else range(len(container)))]
                )
            )
            if (
                isinstance(container[key], dict | list)
                and container[key]
                and draw(st.integers(0, 7)) < 7
            ):
                container = container[key]
                continue
            operation = draw(st.integers(0, 5))
            if operation == 4:
                del container[key]
            elif operation == 5 and isinstance(container, list):
                container.append(container[key])
            else:
                container[key] = draw(ARBITRARY_VALUES)
            break
    return document


def run_fuzzed(test):
    make_seeded_decorator(COUNT, 0)(given(st.data())(lambda data: test(data.draw)))()


@pytest.mark.parametrize("name", SAMPLES)
def test_mutated_requests(golden, name):
    """PROTO-3, PROTO-5."""
    case = golden[name]
    request = {"id": 1, "stage": case.stage, "parameters": encode_parameters(case.parameters)}

    @run_fuzzed
    def check_document(draw):
        whole = draw(st.integers(0, 3)) == 3
        sent = request | {"input": case.input if whole else mutate_document(draw, case.input)}
        reply = make_reply(json.dumps(mutate_document(draw, sent) if whole else sent).encode())
        normalize_value(decode_message(encode_message(reply)), load_schema("protocol", "reply"))


@pytest.mark.parametrize("name", SAMPLES)
def test_mutated_replies(golden, name):
    """PROTO-4. Where the harness accepts the structure, so does an independent validator."""
    case = golden[name]
    right = solve_stage(case.stage, case.input, case.parameters)
    independent = get_validator(f"{case.stage}.json#/$defs/output")

    @run_fuzzed
    def check_document(draw):
        output = mutate_document(draw, right)
        try:
            verify_output(case, output, Criteria(draw(st.sampled_from(["exact", "core"]))))
        except MismatchError as error:
            assert error.requirement in load_requirements()  # noqa: PT017
            draw_difference(case, output, error)
        else:
            independent.validate(output)


@pytest.mark.parametrize("name", SAMPLES)
def test_mutated_vectors(name, tmp_path):
    """CHECK-7."""
    vector, path = json.loads((GOLDEN / f"{name}.json").read_bytes()), tmp_path / "case.json"
    for image in GOLDEN.glob(f"{name}.pgm"):
        (tmp_path / image.name).write_bytes(image.read_bytes())

    @run_fuzzed
    def check_document(draw):
        path.write_text(json.dumps(mutate_document(draw, vector)))
        with suppress(InputError):
            case = load_case(path)
            verify_output(case, solve_stage(case.stage, case.input, case.parameters))


@given(st.binary(max_size=30) | st.text('{}[]",:\\0e-.idspec ', max_size=30).map(str.encode))
def test_any_bytes(line):
    assert encode_message(make_reply(line)).count(b"\n") == 1


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_vector_saved_on_windows(golden, tmp_path, encoding):
    text = (GOLDEN / "links/interruption.json").read_text(encoding="utf-8")
    (tmp_path / "interruption.json").write_text(text, encoding=encoding, newline="\r\n")
    assert load_case(tmp_path / "interruption.json") == golden["links/interruption"]


@pytest.mark.parametrize(
    ("change", "expected_text"),
    [
        ({"spec": "0.9"}, 'follows version "0.9"'),
        ({"input": {"image": "../flat.pgm"}}, "in the same directory"),
        ({"input": {"image": "gone.pgm"}}, "gone.pgm"),
        ({"parameters": {"epsilom": 1}}, "unknown member"),
        ({"parameters": {"p_corner": 1}}, "must add up to 1"),
    ],
)
def test_a_bad_vector_is_named_with_its_error(tmp_path, change, expected_text):
    vector = json.loads((GOLDEN / "edges/flat.json").read_bytes())
    (tmp_path / "flat.pgm").write_bytes((GOLDEN / "edges/flat.pgm").read_bytes())
    (tmp_path / "bad.json").write_text(json.dumps(vector | change))
    with pytest.raises(InputError, match=f"bad.json: .*{expected_text}"):
        load_case(tmp_path / "bad.json")


def test_a_huge_region_is_checked_by_rows_or_refused():
    """PROTO-3."""

    def make_input(side):
        return make_cycles(make_rectangle(0, 0, side, side))

    case = make_case("contours", "huge", make_input(9000))
    run_checker("contours", case.input, case.expected, case.parameters)
    with pytest.raises(InputError, match="bounding box of at most 1,000,000,000"):
        make_case("contours", "huge", make_input(50_000))


def test_the_limits_are_as_stated():
    """PROTO-6."""

    def make_nested(depth):
        return b'{"a":' + b"[" * (depth - 1) + b"]" * (depth - 1) + b"}"

    def make_counted(values):
        return b'{"a":"' + b"," * (values - 1) + b'"}'

    def make_padded(size):
        return b"{}".ljust(size)

    assert (MAX_BYTES, MAX_VALUES, MAX_DEPTH) == (64 * 2**20, 5_000_000, 16)
    for make, limit in [
        (make_nested, MAX_DEPTH),
        (make_counted, MAX_VALUES),
        (make_padded, MAX_BYTES),
    ]:
        decode_message(make(limit))
        with pytest.raises(InputError, match=r"than (64 MiB|5,000,000 values|16 deep)"):
            decode_message(make(limit + 1))


@pytest.mark.skipif(sys.platform != "linux", reason="needs Linux's caps on memory and time")
@pytest.mark.parametrize(
    ("feed", "expected_text", "status"),
    [
        ("cat /dev/zero", "longer than 64 MiB", 2),
        ("yes '[],' | tr -d '\\n' | head -c 60000000", "more than 5,000,000 values", 0),
        ("yes '[' | tr -d '\\n' | head -c 4000000", "nested more than 16 deep", 0),
        ("printf '{\"id\":'; yes 9 | tr -d '\\n' | head -c 30000000", "not JSON", 0),
    ],
)
def test_refusal_is_quick_and_small(feed, expected_text, status):
    """PROTO-6: in 400 MB and 5 s of processor time."""
    script = f'({feed}) | (ulimit -v 400000; ulimit -t 5; exec "$0" -m reference.conformance serve)'
    command = ["sh", "-c", script, sys.executable]
    done = subprocess.run(command, cwd=GOLDEN.parent, capture_output=True, text=True, check=False)
    assert (done.returncode, expected_text in json.loads(done.stdout)["error"]) == (status, True)
