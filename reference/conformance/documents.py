"""The locations of the specification and the vectors, and the index of requirements."""

import re
from functools import cache
from pathlib import Path
from typing import NamedTuple

# A wheel has these directories beside this file; a clone has them at its top level.
_PACKAGE = Path(__file__).resolve().parent
_ROOT = _PACKAGE if (_PACKAGE / "spec").is_dir() else _PACKAGE.parents[1]
SPEC = _ROOT / "spec"
GOLDEN = _ROOT / "golden"
ASSIGNMENT = _ROOT / "docs" / "assignment.md"

_HEADING = re.compile(r"^### ([A-Z]+-\d+) (.+)\n\n\*(.+?)\.\*", re.MULTILINE)


class Requirement(NamedTuple):
    """One rule of the specification."""

    id: str
    title: str
    source: str
    """The paper with its section, our reading of it, or our addition."""
    page: Path


@cache
def load_requirements() -> dict[str, Requirement]:
    """Return every requirement by its ID, in the order of the text on each page."""
    return {
        rule: Requirement(rule, title, source, page)
        for page in sorted(SPEC.glob("*.md"))
        for rule, title, source in _HEADING.findall(page.read_text(encoding="utf-8"))
    }


def list_stage_rules(stage: str) -> list[str]:
    """Return the IDs of the requirements on the page of `stage`."""
    return [rule.id for rule in load_requirements().values() if rule.page.stem == stage]
