"""The differences between versions of the specification, from spec/versions.json (PROTO-2)."""

import json
from functools import cache

from reference.conformance.documents import SPEC
from reference.conformance.messages import Json, format_excerpt
from reference.errors import InputError


@cache
def _load_history() -> dict[str, Json]:
    history: dict[str, Json] = json.loads((SPEC / "versions.json").read_bytes())
    return history


def _list_later_changes(version: str) -> list[Json]:
    versions = list(_load_history())
    if version not in versions:
        known = " or ".join(versions)
        raise InputError(f"follows version {format_excerpt(version)} of the spec, not {known}")
    return [_load_history()[later] for later in versions[versions.index(version) + 1 :]]


def list_changed_rules(stage: str, version: str) -> list[str]:
    """Return the rules that changed the output of `stage` after `version`.

    Raise InputError if `version` is unknown.
    """
    changes = _list_later_changes(version)
    return list(dict.fromkeys(rule for c in changes for rule in c["stages"].get(stage, ())))


def list_newer_parameters(version: str) -> list[str]:
    """Return the parameters added after `version`. Raise InputError if it is unknown."""
    return [name for change in _list_later_changes(version) for name in change["parameters"]]
