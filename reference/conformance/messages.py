"""Encoding and decoding of JSON messages, within the limits of PROTO-6."""

import json
from typing import Any

from reference.errors import InputError

type Json = Any

MAX_BYTES = 64 * 2**20
MAX_VALUES = 5_000_000
"""Counted as commas and opening brackets. Parsed, "[]," takes over twenty times its size."""
MAX_DEPTH = 16


def decode_message(text: bytes) -> dict[str, Json]:
    """Parse a JSON object, or raise InputError. NaN is left for schema validation to locate."""
    check_size(text)
    depth_error = InputError(f"nested more than {MAX_DEPTH} deep")
    try:
        message = json.loads(text)
    except RecursionError:
        raise depth_error from None
    except ValueError as error:
        raise InputError(f"not JSON: {error}") from None
    if not isinstance(message, dict):
        raise InputError("not a JSON object")
    containers: list[Json] = [message]
    for _ in range(MAX_DEPTH):
        members = (m for v in containers for m in (v.values() if isinstance(v, dict) else v))
        containers = [member for member in members if isinstance(member, dict | list)]
    if containers:
        raise depth_error
    return message


def check_size(text: bytes) -> None:
    """Raise InputError if `text` exceeds MAX_BYTES or MAX_VALUES, without parsing it."""
    if len(text) > MAX_BYTES:
        raise InputError(f"longer than {MAX_BYTES >> 20} MiB")
    if sum(map(text.count, b",[{")) > MAX_VALUES:
        raise InputError(f"more than {MAX_VALUES:,} values")


def encode_message(message: Json) -> bytes:
    """Serialize `message` as one line of the protocol."""
    return json.dumps(message, separators=(",", ":"), allow_nan=False).encode() + b"\n"


def format_document(value: Json, indent: str = "") -> str:
    """Serialize `value` with one record on each line, so that diffs are readable."""
    flat = json.dumps(value, ensure_ascii=False, allow_nan=False)
    members = value.values() if isinstance(value, dict) else value
    if not isinstance(value, dict | list) or len(indent + flat) < 90:
        return flat
    if len(indent) > 2 and not any(map(_contains_records, [value, *members])):
        return flat
    inner = indent + "  "
    if isinstance(value, dict):
        lines = [f"{json.dumps(k)}: {format_document(v, inner)}" for k, v in value.items()]
    else:
        lines = [format_document(member, inner) for member in value]
    return f"{flat[0]}\n{inner}" + f",\n{inner}".join(lines) + f"\n{indent}{flat[-1]}"


def _contains_records(value: Json) -> bool:
    members = value.values() if isinstance(value, dict) else value
    return isinstance(value, dict | list) and any(isinstance(member, dict) for member in members)


def format_excerpt(value: Json, max_length: int = 200) -> str:
    """Return `value` as one line of printable JSON, truncated after `max_length` characters."""
    text = json.dumps(value)
    return text if len(text) <= max_length else text[:max_length] + "…"
