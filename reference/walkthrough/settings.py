"""The settings that made a result: the parameters of each step, and the equivalent command."""

import shlex
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import fields

from reference.arguments import METHODS, USED_PARAMETERS, InputKind
from reference.likelihood import LinkModel
from reference.parameters import DEFAULTS, Parameters
from reference.prompts import BoxPrompt, PointPrompt
from reference.result import ResultData
from reference.walkthrough.columns import JsonObject

FIRST_PARAMETERS = {
    "noise": "edges",
    "epsilon": "tangents",
    "prior_ratio": "links",
    "m": "graph",
    "unit_rotation": "cycles",
    "copy_overlap": "contours",
}
"""The step that begins at each of these fields. `Parameters` lists its fields in stage order."""


def _map_parameters_to_steps() -> Iterator[tuple[str, str]]:
    step = ""
    for field in fields(Parameters):
        step = FIRST_PARAMETERS.get(field.name, step)
        yield field.name, step


PARAMETER_STEPS = dict(_map_parameters_to_steps())
"""For each parameter, the first step of the paper's method that it affects."""


def describe_parameters(result: ResultData) -> list[JsonObject]:
    """Return each setting that affected `result`, with its step, value, default and range."""
    steps = dict(_assign_steps(result))
    descriptions: list[JsonObject] = [] if result.options is None else _describe_options(result)
    for field in fields(Parameters):
        if field.name in steps:
            default = getattr(DEFAULTS, field.name)
            descriptions.append({
                "name": field.name,
                "step": steps[field.name],
                "value": getattr(result.parameters, field.name),
                "default": default,
                "type": "float" if default is None else type(default).__name__,
                **field.metadata,
            })  # fmt: skip
    return descriptions


def _describe_options(result: ResultData) -> list[JsonObject]:
    return [
        {
            "name": "method",
            "step": "image",
            "value": result.method,
            "default": METHODS[0],
            "type": "choice",
            "choices": METHODS,
            "help": "paper: the best cycle of each tangent; objects: whole objects",
        },
        {
            "name": "edge_map",
            "step": "image",
            "value": result.edge_map,
            "default": False,
            "type": "bool",
            "help": "the image is a line drawing: follow its strokes",
        },
    ]


def _assign_steps(result: ResultData) -> Iterator[tuple[str, str]]:
    """Yield each parameter that the run used, and the step of the page that lists it."""
    input_kind: InputKind = "edge map" if result.edge_map else "image"
    used = USED_PARAMETERS[result.method, "segments" if result.options is None else input_kind]
    for name, step in PARAMETER_STEPS.items():
        if name not in used:
            continue
        if result.graph is not None:
            yield name, step
        else:  # the page has no Edges, Links, Graph or Cycles step
            yield name, "tangents" if step in ("edges", "tangents") else "contours"


def describe_command(
    result: ResultData, name: str, searches: Sequence[int], top: int | None
) -> JsonObject:
    """Return the shell command that writes this page, or a Python call if no command does."""
    changes = {
        field.name: value
        for field in fields(Parameters)
        if (value := getattr(result.parameters, field.name)) != getattr(DEFAULTS, field.name)
    }
    if result.options is None or result.link_model is not LinkModel:
        return {"language": "python", "text": _format_call(result, changes)}
    words = ["contour-closure", f"./{name}" if name.startswith("-") else name]
    for key, value in result.options.items():
        words.append("--" + key.replace("_", "-"))
        if value is not True:
            words.append(_format_value(value))
    for prompt in result.prompts:
        option = "--box" if isinstance(prompt, BoxPrompt) else "--point"
        words.append(f"{option}={','.join(map(_format_value, prompt))}")  # it may start with "-"
    for key, value in changes.items():
        words += "--set", f"{key}={_format_value(value)}"
    if top is not None:
        words += "--top", str(top)
    for tangent in searches:
        words += "--search", str(tangent)
    return {"language": "shell", "text": shlex.join([*words, "-o", "walk.html"])}


def _format_call(result: ResultData, changes: Mapping[str, object]) -> str:
    def format_keywords(keywords: Mapping[str, object]) -> list[str]:
        return [f"{key}={value!r}" for key, value in keywords.items()]

    if result.options is None:
        function, arguments = "close_segments", ["segments", repr((result.width, result.height))]
    else:
        function, arguments = "find_contours", ["image"]
    arguments.append(f"Parameters({', '.join(format_keywords(changes))})")
    arguments += format_keywords({"method": result.method, **(result.options or {})})
    for keyword, kind in (("boxes", BoxPrompt), ("points", PointPrompt)):
        if prompts := [tuple(prompt) for prompt in result.prompts if isinstance(prompt, kind)]:
            arguments.append(f"{keyword}={prompts}")
    if result.link_model is not LinkModel:
        arguments.append(f"link_model={type(result.create_link_model()).__name__}")
    return f"{function}({', '.join(arguments)})"


def _format_value(value: object) -> str:
    return str(value).lower().removesuffix(".0")
