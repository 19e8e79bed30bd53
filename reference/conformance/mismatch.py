"""The error that describes a wrong value in a port's output."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple

from reference.conformance.messages import Json, format_excerpt
from reference.errors import InputError

type JsonPath = tuple[str | int, ...]


class Tolerance(NamedTuple):
    """The permitted error of a number (CHECK-1)."""

    absolute: float = 0.0
    relative: float = 0.0

    def __str__(self) -> str:
        parts = [f"{size:g} {kind}" for kind, size in self._asdict().items() if size]
        return " + ".join(parts) or "none"

    def is_close(self, expected: float, actual: float) -> bool:
        """Return whether |actual − expected| ≤ absolute + relative·|expected|."""
        return abs(actual - expected) <= self.absolute + self.relative * abs(expected)


EXACT = Tolerance()


class MismatchError(InputError):
    """The value at `path` violates the rule `requirement`."""

    count = ""
    """How many items of the output are wrong, such as "15 of 707 closures differ"."""

    def __init__(
        self,
        requirement: str,
        path: JsonPath,
        reason: str,
        expected: Json,
        actual: Json,
        tolerance: Tolerance = EXACT,
    ) -> None:
        values = f"expected {format_excerpt(expected)}, got {format_excerpt(actual)}"
        super().__init__(f"{format_json_path(path)} {reason}: {values}")
        self.requirement, self.path, self.reason = requirement, path, reason
        self.expected, self.actual, self.tolerance = expected, actual, tolerance


class MismatchCounter:
    """Counts the wrong items of a list, and retains the first error."""

    def __init__(self) -> None:
        self.first: MismatchError | None = None
        self.error_count = 0

    @contextmanager
    def record_mismatch(self) -> Iterator[None]:
        """Record and suppress a MismatchError raised in the block."""
        try:
            yield
        except MismatchError as error:
            self.first = self.first or error
            self.error_count += 1

    def raise_first(self, item_count: int, plural_noun: str) -> None:
        """Raise the first recorded error, if any, with its `count` set."""
        if self.first:
            total = max(item_count, self.error_count)
            self.first.count = f"{self.error_count:,} of {total:,} {plural_noun} differ"
            raise self.first


def format_json_path(path: JsonPath) -> str:
    """Return `path` in jq syntax, such as `.output.edges[3].x`."""
    return "".join(f"[{key}]" if isinstance(key, int) else f".{key}" for key in path) or "."
