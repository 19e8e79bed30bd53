"""The NAME=VALUE arguments of --set."""

from collections.abc import Sequence
from dataclasses import fields
from typing import Any
lazy from difflib import get_close_matches

from reference.errors import InputError
from reference.parameters import Parameters

WORDS = {"true": True, "false": False, "none": None, "null": None, "auto": None}


def parse_value(text: str) -> bool | int | float | str | None:
    """Parse a keyword or number. Return any other `text` unchanged, for validation to reject."""
    if text.strip().lower() in WORDS:
        return WORDS[text.strip().lower()]
    for kind in (int, float):
        try:
            return kind(text)
        except ValueError:
            continue
    return text


def parse_parameters(settings: Sequence[str]) -> Parameters:
    """Parse NAME=VALUE `settings`, of which the last for a name wins. Raises InputError."""
    names = [parameter.name for parameter in fields(Parameters)]
    values: dict[str, Any] = {}
    for setting in settings:
        name, equals, text = setting.partition("=")
        name = name.strip().replace("-", "_")
        if not equals:
            raise InputError(f"--set: expected NAME=VALUE, not {setting!r}")
        if name not in names:
            matches = get_close_matches(name, names, 1)
            hint = f"did you mean {matches[0]}?" if matches else "--help lists them"
            raise InputError(f"--set: there is no parameter {name!r}; {hint}")
        values[name] = parse_value(text)
    try:
        return Parameters(**values)
    except InputError as error:
        raise InputError(f"--set: {error}") from None
