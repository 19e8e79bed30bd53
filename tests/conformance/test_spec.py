"""The text of the specification, its schemas, and what cites them."""

import json
import re
from dataclasses import fields
from functools import cache

import pytest
from jsonschema import Draft202012Validator
from referencing import Registry, Resource

from reference import SPEC_VERSION, Parameters, find_contours
from reference.conformance.commands.serve import make_reply
from reference.conformance.documents import GOLDEN, SPEC, load_requirements
from reference.conformance.inputs import validate_input
from reference.conformance.messages import encode_message
from reference.conformance.records import encode_parameters
from reference.conformance.schema import (
    compare_values,
    load_schema,
)
from reference.conformance.stages import STAGES, solve_stage
from reference.output import render
from tests.conformance.model import Model

ROOT = SPEC.parent
PAGES = {page.name: page.read_text(encoding="utf-8") for page in SPEC.glob("*.md")}
SCHEMAS = {path.name: json.loads(path.read_bytes()) for path in SPEC.glob("schemas/*.json")}
ID = re.compile(r"\b(?:GEN|EDGE|TAN|LINK|GRAPH|CYCLE|CONT|PIPE|PROTO|CHECK)-\d+\b")
EXAMPLES = [
    pytest.param(stage, json.loads(text), id=f"{name}-{stage}")
    for name, page in sorted(PAGES.items())
    for stage, text in re.findall(r"```json (\w+)\n(.*?)```", page, re.DOTALL)
]


@cache
def get_validator(reference):
    resources = ((name, Resource.from_contents(content)) for name, content in SCHEMAS.items())
    return Draft202012Validator({"$ref": reference}, registry=Registry().with_resources(resources))


def test_every_heading_with_an_id_is_one_requirement_with_its_source():
    headings = [name for page in PAGES.values() for name in re.findall(r"(?m)^#+ (\S+-\d+)", page)]
    assert sorted(headings) == sorted(load_requirements())
    assert all(map(ID.fullmatch, headings))
    source = r"Paper, sections? \d.*|Our reading of sections? \d.*|Our addition"
    assert all(re.fullmatch(source, rule.source) for rule in load_requirements().values())


def test_every_requirement_has_a_vector_or_a_test(golden):
    """A test claims a requirement in its docstring."""
    tried = {rule for case in golden.values() for rule in case.requirements}
    for path in (ROOT / "tests").rglob("test_*.py"):
        for docstring in re.findall(
            r'(?ms)^ *def test_[^:]*:\n +"""(.*?)"""', path.read_text("utf-8")
        ):
            tried.update(ID.findall(docstring))
    assert load_requirements().keys() - tried == set()


def test_every_id_that_is_cited_exists():
    directories = (ROOT / name for name in ("reference", "tests", "spec", "golden", "docs"))
    files = [
        *ROOT.glob("*.md"),
        *(path for directory in directories for path in directory.rglob("*")),
    ]
    unknown = {
        (str(path), name)
        for path in files
        if path.suffix in (".py", ".md", ".json", ".mjs")
        for name in ID.findall(path.read_text(encoding="utf-8"))
        if name not in load_requirements()
    }
    assert unknown == set()


def test_every_reading_is_on_the_page_of_readings():
    readings = {name for name, rule in load_requirements().items() if "reading" in rule.source}
    assert readings - set(ID.findall(PAGES["readings.md"])) == set()


def test_the_version_is_the_packages():
    assert f"**Version {SPEC_VERSION}**" in PAGES["README.md"]


def test_links_resolve_in_the_installed_package():
    """A wheel has only spec/ and golden/, side by side."""
    for page in (*SPEC.glob("*.md"), GOLDEN / "README.md"):
        for link in re.findall(r"\]\(([^)#:]+)[)#]", page.read_text(encoding="utf-8")):
            target = (page.parent / link).resolve()
            assert target.exists(), (page.name, link)
            assert target.is_relative_to(SPEC) or target.is_relative_to(GOLDEN), (page.name, link)


def test_every_stage_has_an_example():
    assert {example.values[0] for example in EXAMPLES} == set(STAGES)


@pytest.mark.parametrize(("stage", "example"), EXAMPLES)
def test_example(stage, example):
    model, stage_input = Model(), validate_input(stage, example["input"])
    model.p = Parameters(**example.get("parameters", {}))
    for output in (solve_stage(stage, stage_input, model.p), model.solve_stage(stage, stage_input)):
        compare_values(example["output"], output, load_schema(stage, "output"))


def test_example_session():
    """PROTO-2, PROTO-5."""
    (session,) = re.findall(r"```text session\n(.*?)```", PAGES["protocol.md"], re.DOTALL)
    lines = [line[2:] for line in session.splitlines()]
    for request, reply in zip(lines[::2], lines[1::2], strict=True):
        assert (
            json.loads(reply).items()
            <= json.loads(encode_message(make_reply(request.encode()))).items()
        )


def test_parameters_are_the_same_in_the_code_the_schema_and_the_text():
    """GEN-4."""
    expected = {
        constant.name: [constant.default, constant.metadata["low"], constant.metadata["high"]]
        for constant in fields(Parameters)
        if constant.name != "budget"
    }
    in_schema = {
        name: [shape["default"], shape.get("minimum", 0), shape.get("maximum", 1)]
        for name, shape in SCHEMAS["parameters.json"]["properties"].items()
    }
    rows = re.findall(
        r"(?m)^\| `(\w+)` \| (\S+) \| (\S+) (?:to|or) (\S+) \|", PAGES["parameters.md"]
    )
    assert in_schema == expected
    assert {name: [*map(json.loads, values)] for name, *values in rows} == expected


@pytest.mark.parametrize("name", sorted(SCHEMAS))
def test_schema_is_valid(name):
    Draft202012Validator.check_schema(SCHEMAS[name])


def test_vectors_and_messages_meet_the_schemas(golden):
    """PROTO-3, PROTO-4, CHECK-7: by an independent validator, on the smaller vectors."""
    get_validator("protocol.json#/$defs/greeting").validate(
        json.loads(encode_message(make_reply(b'{"spec": "1.0"}')))
    )
    small = [
        case for case in golden.values() if len(encode_message([case.input, case.expected])) < 2500
    ]
    assert {case.stage for case in small} == set(STAGES)
    for case in small:
        get_validator("vector.json").validate(
            json.loads((GOLDEN / f"{case.name}.json").read_bytes())
        )
        request = {"id": 1, "stage": case.stage, "input": case.input}
        request["parameters"] = encode_parameters(case.parameters)
        get_validator("protocol.json#/$defs/request").validate(request)
        reply = json.loads(encode_message(make_reply(encode_message(request))))
        get_validator("protocol.json#/$defs/reply").validate(reply)
        get_validator(f"{case.stage}.json#/$defs/output").validate(reply["output"])


def test_the_request_schema_looks_inside_the_input():
    request = {"id": 1, "stage": "cycles", "parameters": {}, "input": {"graph": [{"links": []}]}}
    assert not get_validator("protocol.json#/$defs/request").is_valid(request)


@pytest.mark.parametrize("method", ["paper", "objects"])
def test_result_file(golden, method):
    """PIPE-2."""
    case = golden["pipeline/frame-with-a-hole"]
    result = json.loads(
        render(find_contours(case.input["image"]["pixels"], method=method), ".json")
    )
    get_validator("result.json").validate(result)
    assert result.keys() <= SCHEMAS["result.json"]["properties"].keys()
    assert result["spec"] == SPEC_VERSION
    assert result["parameters"].items() >= encode_parameters(case.parameters).items()
    assert result["contours"]
    if method == "paper":
        expected = [{k: v for k, v in c.items() if k != "nodes"} for c in case.expected["contours"]]
        compare_values({"contours": expected}, result, load_schema("contours", "output"))
