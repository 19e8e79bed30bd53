"""Test cases: the input of one stage, its parameters, and the reference's output."""

from collections.abc import Iterator
from dataclasses import dataclass

from reference.conformance.inputs import validate_input
from reference.conformance.messages import MAX_VALUES, Json
from reference.conformance.records import decode_tangents, encode_image
from reference.conformance.schema import load_schema, normalize_value
from reference.conformance.stages import CHAIN, Solver, add_domain, solve_stage
from reference.errors import InputError
from reference.graph import directed
from reference.grey import Grey
from reference.parameters import DEFAULTS, Parameters
from reference.support.progress import Progress

LARGE_VECTOR_BUDGET = 10**6
"""A search budget with which the reference proves every closure of the large vectors."""


@dataclass(frozen=True)
class Case:
    """One request to a port, with the data needed to verify the reply (CHECK-7)."""

    stage: str
    title: str
    input: Json
    parameters: Parameters
    expected: Json = None
    """The reference's output, or None if only the checkers decide."""
    requirements: tuple[str, ...] = ()
    catches: str = ""
    """The bug that the case is designed to detect."""
    near_tie: bool | None = None
    """Whether a correct output may differ from `expected`; None if unknown."""
    timeout: float | None = None
    """The time allowed for the reply, in seconds. Only large vectors have one."""

    @property
    def name(self) -> str:
        """The stable name, such as "links/right-angle-corner"."""
        return f"{self.stage}/{self.title}"


def make_case(stage: str, title: str, stage_input: Json, parameters: Parameters = DEFAULTS) -> Case:
    """Return a case that expects the reference's output. Raise InputError for invalid input."""
    stage_input = validate_input(stage, stage_input)
    expected = select_expected(stage, solve_stage(stage, stage_input, parameters))
    return Case(stage, title, stage_input, parameters, expected)


def select_expected(stage: str, document: Json) -> Json:
    """Return the members of `document` that a case of `stage` stores as `expected`.

    A pipeline is verified stage by stage (CHECK-6), so its case stores only the contours.
    """
    members = load_schema("contours" if stage == "pipeline" else stage, "output")["required"]
    return {key: document[key] for key in members}


def make_image_cases(
    image: Grey, title: str, parameters: Parameters, progress: Progress | None = None
) -> Iterator[Case]:
    """Yield a case for every stage, whose input is the reference's earlier output for `image`."""
    stage_input = make_image_input(image)
    output = Solver(parameters, progress=progress).solve_pipeline(stage_input)
    document = add_domain(stage_input, parameters) | output
    for stage in (*CHAIN, "pipeline"):
        stage_input = normalize_value(document, load_schema(stage, "input"))
        yield Case(stage, title, stage_input, parameters, select_expected(stage, document))
    yield make_case("links", title, document | {"pairs": list_linked_pairs(document)}, parameters)


def make_image_input(image: Grey) -> Json:
    """Return the input of `edges` and `pipeline`. Raise InputError if it exceeds PROTO-6."""
    if image.width * image.height > MAX_VALUES:
        raise InputError(f"a message holds at most {MAX_VALUES:,} pixels; crop the image")
    return {"image": encode_image(image)}


def list_linked_pairs(document: Json) -> Json:
    """Return each node of `document["graph"]` with its best target, as input for `links`."""
    tangents = decode_tangents(document["tangents"])
    return [
        {"t1": directed(tangents, n)._asdict(), "t2": directed(tangents, link["target"])._asdict()}
        for n, node in enumerate(document["graph"])
        for link in node["links"][:1]
    ]
