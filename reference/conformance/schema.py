"""Validation and comparison of values against the JSON Schemas in spec/schemas.

Only the keywords that those schemas use are implemented, so the harness has no dependency. Two are
extensions: `x-tolerance`, and `x-requirement`, the rule that defines a field.
"""

import json
import sys
from functools import cache

from reference.conformance.documents import SPEC
from reference.conformance.messages import Json
from reference.conformance.mismatch import JsonPath, MismatchError, Tolerance

type Schema = dict[str, Json]

_TYPES = {dict: "object", list: "array", str: "string", bool: "boolean", type(None): "null"}


@cache
def load_schema(name: str, definition: str = "") -> Schema:
    """Return spec/schemas/NAME.json, or one of its `$defs`, with every `$ref` resolved."""
    document = json.loads((SPEC / "schemas" / f"{name}.json").read_bytes())
    return _resolve_references(document["$defs"][definition] if definition else document)


def _resolve_references(schema: Schema) -> Schema:
    resolved = dict(schema)
    if "items" in schema:
        resolved["items"] = _resolve_references(schema["items"])
    if "properties" in schema:
        members = schema["properties"].items()
        resolved["properties"] = {key: _resolve_references(member) for key, member in members}
    if "$ref" in schema:
        name, _, pointer = schema["$ref"].partition(".json")
        return load_schema(name, pointer.removeprefix("#/$defs/")) | resolved
    return resolved


def select_members(schema: Schema, *names: str) -> Schema:
    """Return a copy of an object's schema that has only the members `names`."""
    members = {name: schema["properties"][name] for name in names}
    return schema | {
        "properties": members,
        "required": [n for n in names if n in schema["required"]],
    }


def normalize_value(
    value: Json, schema: Schema, path: JsonPath = (), rule: str = "PROTO-4"
) -> Json:
    """Return `value` without unknown members, and with each number as its int or float type.

    Raise MismatchError if it does not satisfy `schema`.
    """
    rule = schema.get("x-requirement", rule)
    allowed = schema["type"] if isinstance(schema["type"], list) else [schema["type"]]
    kind = _TYPES.get(type(value), "number")
    if kind == "number" and not abs(value) <= sys.float_info.max:
        raise MismatchError(rule, path, "is not finite", "a finite number", value)
    if kind == "number" and "integer" in allowed and value == int(value):
        kind, value = "integer", int(value)
    if kind not in allowed:
        raise MismatchError("PROTO-4", path, "has the wrong type", " or ".join(allowed), value)
    if "enum" in schema and value not in schema["enum"]:
        raise MismatchError(rule, path, "is none of the choices", schema["enum"], value)
    if kind == "object" and "properties" in schema:
        return _normalize_object(value, schema, path, rule)
    if kind == "array":
        _check_range(len(value), schema, "minItems", "maxItems", (*path, "length"), rule)
        return [normalize_value(v, schema["items"], (*path, i), rule) for i, v in enumerate(value)]
    if kind in ("number", "integer"):
        _check_range(value, schema, "minimum", "maximum", path, rule)
    return float(value) if kind == "number" else value


def _normalize_object(value: Json, schema: Schema, path: JsonPath, rule: str) -> Json:
    members = schema["properties"]
    for key in schema.get("required", ()):
        if key not in value:
            raise MismatchError("PROTO-4", path, "lacks a member", key, list(value))
    if schema.get("additionalProperties") is False and (extra := value.keys() - members.keys()):
        raise MismatchError(rule, path, "has an unknown member", list(members), min(extra))
    return {
        key: normalize_value(value[key], member, (*path, key), rule)
        for key, member in members.items()
        if key in value
    }


def _check_range(
    number: float, schema: Schema, min_key: str, max_key: str, path: JsonPath, rule: str
) -> None:
    if number < schema.get(min_key, number):
        raise MismatchError(rule, path, "is too small", f"at least {schema[min_key]}", number)
    if number > schema.get(max_key, number):
        raise MismatchError(rule, path, "is too large", f"at most {schema[max_key]}", number)


def get_tolerance(schema: Schema) -> Tolerance:
    """Return the tolerance of a field, which is zero unless its schema gives one."""
    return Tolerance(**schema.get("x-tolerance", {}))


def compare_values(
    expected: Json, actual: Json, schema: Schema, path: JsonPath = (), rule: str = "CHECK-1"
) -> None:
    """Raise MismatchError at the first difference beyond tolerance in a member of `expected`."""
    rule = schema.get("x-requirement", rule)
    if expected == actual:
        return
    if isinstance(expected, dict) and isinstance(actual, dict):
        for key, member in expected.items():
            compare_values(member, actual.get(key), schema["properties"][key], (*path, key), rule)
    elif isinstance(expected, list) and isinstance(actual, list):
        check_length(rule, path, len(expected), actual)
        for i, pair in enumerate(zip(expected, actual, strict=True)):
            compare_values(pair[0], pair[1], schema["items"], (*path, i), rule)
    elif None in (expected, actual) or not get_tolerance(schema).is_close(expected, actual):
        raise MismatchError(rule, path, "differs", expected, actual, get_tolerance(schema))


def is_within_tolerance(expected: Json, actual: Json, schema: Schema) -> bool:
    """Return whether `compare_values` finds no difference."""
    try:
        compare_values(expected, actual, schema)
    except MismatchError:
        return False
    return True


def compare_alternatives(
    alternatives: list[Json], actual: Json, schema: Schema, path: JsonPath
) -> None:
    """Raise the difference from the first alternative, unless `actual` matches any of them."""
    if not any(is_within_tolerance(expected, actual, schema) for expected in alternatives):
        compare_values(alternatives[0], actual, schema, path)


def check_length(rule: str, path: JsonPath, expected_length: int, items: Json) -> None:
    """Raise MismatchError unless the list `items` has `expected_length` items."""
    if len(items) != expected_length:
        raise MismatchError(rule, (*path, "length"), "differs", expected_length, len(items))
