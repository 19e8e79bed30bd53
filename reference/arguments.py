"""Validation of the arguments that choose a method, and of the parameters that it uses."""

from dataclasses import fields
from typing import Literal

from reference.errors import InputError
from reference.parameters import DEFAULTS, Parameters

METHODS = ("paper", "objects")

type InputKind = Literal["image", "edge map", "segments"]

ALL_PARAMETERS = frozenset(field.name for field in fields(Parameters))
STROKE_PARAMETERS = frozenset({"epsilon", "min_length"})
"""Those with which the strokes of an edge map become tangents."""
PHOTOGRAPH_PARAMETERS = STROKE_PARAMETERS | {
    *("noise", "noise_floor", "texture_weight", "texture_ceiling", "scales", "significance"),
    *("hysteresis", "max_deviation", "long_enough"),
}
"""Those of the first two stages: image → edges → tangents."""
GROUPING_PARAMETERS = ALL_PARAMETERS - PHOTOGRAPH_PARAMETERS

USED_PARAMETERS: dict[tuple[str, InputKind], frozenset[str]] = {
    ("paper", "image"): ALL_PARAMETERS,
    # Strokes have no grey levels on their sides.
    ("paper", "edge map"): (STROKE_PARAMETERS | GROUPING_PARAMETERS) - {"sigma_intensity"},
    ("paper", "segments"): GROUPING_PARAMETERS,
    ("objects", "image"): frozenset(
        {"noise", "noise_floor", "significance", "hysteresis", "max_deviation", "long_enough"}
        | {"min_length", "short_gap", "copy_overlap"}
    ),
    ("objects", "edge map"): STROKE_PARAMETERS | {"short_gap"},
    ("objects", "segments"): frozenset({"short_gap"}),
}
"""The parameters that can change the result, for each method and kind of input."""


def validate_arguments(
    method: str, input_kind: InputKind, parameters: Parameters | None
) -> Parameters:
    """Return the parameters to use.

    Raises InputError if an argument is invalid, or if a parameter that `method` ignores for this
    kind of input differs from its default.
    """
    if method not in METHODS:
        raise InputError(f"method must be {' or '.join(METHODS)}, not {method!r}")
    if parameters is None:
        return DEFAULTS
    if not isinstance(parameters, Parameters):
        raise InputError(f"parameters must be a Parameters, not {type(parameters).__name__}")
    used = USED_PARAMETERS[method, input_kind]
    for name in sorted(ALL_PARAMETERS - used):
        if getattr(parameters, name) != getattr(DEFAULTS, name):
            owner = "the paper's method" if method == "paper" else "the objects method"
            where = {"image": "", "edge map": " on an edge map", "segments": " on segments"}
            advice = f", which uses only {', '.join(sorted(used))}" * (method == "objects")
            raise InputError(f"{name} has no effect with {owner}{where[input_kind]}{advice}")
    return parameters
