"""Reading, migrating and writing vector files (CHECK-7)."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

from reference.conformance.cases import (
    LARGE_VECTOR_BUDGET,
    Case,
    make_case,
    make_image_input,
    select_expected,
)
from reference.conformance.documents import GOLDEN
from reference.conformance.inputs import validate_input
from reference.conformance.messages import (
    MAX_BYTES,
    Json,
    decode_message,
    encode_message,
    format_document,
    format_excerpt,
)
from reference.conformance.records import encode_parameters
from reference.conformance.schema import load_schema, normalize_value
from reference.conformance.versions import list_changed_rules
from reference.errors import InputError
from reference.grey import WHITE
from reference.image import read_image
from reference.parameters import DEFAULTS, Parameters
from reference.support.atomic_write import write_atomically
from reference.version import SPEC_VERSION


@dataclass(frozen=True)
class VectorFile:
    """A vector that is parsed and validated only on demand, so that filtering is cheap."""

    path: Path

    @cached_property
    def document(self) -> Json:
        """The content of the file. Reading it raises InputError if it is not a vector."""
        return read_document(self.path, "vector")

    @property
    def stage(self) -> str:
        """The stage, which for a golden vector is the name of its directory."""
        directory = self.path.parent
        return directory.name if directory.parent == GOLDEN else self.document["stage"]

    @property
    def title(self) -> str:
        """The name of the file without its suffix."""
        return self.path.stem

    @property
    def header(self) -> Case:
        """The case without its input, parameters and expected output."""
        document = self.document
        return Case(
            document["stage"],
            self.title,
            input=None,
            parameters=DEFAULTS,
            requirements=tuple(document.get("requirements", ())),
            catches=document.get("catches", ""),
            near_tie=document.get("near_tie"),
            timeout=document.get("timeout"),
        )

    def load_case(self) -> Case:
        """Return the complete case, or raise InputError that names the file.

        If the stage has changed since the vector's version, `expected` is recomputed.
        """
        header, expected = self.header, self.document.get("expected")
        with _add_path_to_errors(self.path):
            stage, parameters = header.stage, Parameters(**self.document.get("parameters", {}))
            if header.timeout:
                parameters = replace(parameters, budget=LARGE_VECTOR_BUDGET)
            stage_input = validate_input(stage, self._read_input())
            if list_changed_rules(stage, self.document["spec"]):
                header = replace(header, near_tie=None)
                expected = make_case(stage, header.title, stage_input, parameters).expected
            elif expected is not None:
                schema = load_schema("contours" if stage == "pipeline" else stage, "output")
                expected = select_expected(stage, normalize_value(expected, schema, ("expected",)))
            return replace(header, input=stage_input, parameters=parameters, expected=expected)

    def _read_input(self) -> Json:
        name = self.document["input"].get("image")
        if not isinstance(name, str):
            return self.document["input"]
        if Path(name).name != name or not name.isprintable():
            raise InputError(
                f".input.image must name a file in the same directory, not {format_excerpt(name)}"
            )
        return make_image_input(read_image(self.path.parent / name).grey)


@contextmanager
def _add_path_to_errors(path: Path) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise InputError(f"{path}: {error}") from None


def read_document(path: Path, schema_name: str | None = None) -> Json:
    """Return the JSON object in a file, normalized by the schema `schema_name` if it is given.

    Raise InputError that names the file if it is malformed or exceeds PROTO-6.
    """
    with path.open("rb") as file, _add_path_to_errors(path):
        document = decode_message(file.read(MAX_BYTES + 1))
        return normalize_value(document, load_schema(schema_name)) if schema_name else document


def read_vectors(path: Path) -> list[VectorFile]:
    """Return the vector in the file `path`, or all those below the directory `path`."""
    files = sorted(path.rglob("*.json")) if path.is_dir() else [path]
    return [VectorFile(file) for file in files]


def load_case(path: Path) -> Case:
    """Return the case in a vector file. Its title is the file's name without the suffix."""
    return VectorFile(path).load_case()


def save_case(case: Case, directory: Path) -> Path:
    """Write DIRECTORY/STAGE/TITLE.json, and any image as a PGM beside it; return its path."""
    path = directory / case.stage / f"{case.title}.json"
    path.parent.mkdir(parents=True, exist_ok=True)
    stage_input, defaults = case.input, encode_parameters(DEFAULTS)
    if "image" in stage_input:
        write_atomically(
            path.with_suffix(".pgm"), _encode_pgm(stage_input["image"], 1 if case.timeout else 3)
        )
        stage_input = {"image": path.with_suffix(".pgm").name}
    parameters = encode_parameters(case.parameters)
    members = {
        "spec": SPEC_VERSION,
        "stage": case.stage,
        "requirements": case.requirements,
        "catches": case.catches,
        "near_tie": case.near_tie,
        "timeout": case.timeout,
        "parameters": {key: value for key, value in parameters.items() if value != defaults[key]},
        "input": stage_input,
        "expected": case.expected,
    }
    vector = {key: value for key, value in members.items() if value is not None}
    # Indentation would add half to the size of a large vector.
    content = encode_message(vector) if case.timeout else f"{format_document(vector)}\n".encode()
    write_atomically(path, content)
    return path


def _encode_pgm(image: Json, column_width: int) -> bytes:
    rows = (" ".join(f"{level:{column_width}}" for level in row) for row in image["pixels"])
    return "\n".join(["P2", f"{image['width']} {image['height']}", str(WHITE), *rows, ""]).encode()
