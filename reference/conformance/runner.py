"""Sending cases to a port, and classifying each outcome."""

import time
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from enum import StrEnum
from fnmatch import fnmatchcase
from typing import NamedTuple

from reference.conformance.cases import Case
from reference.conformance.checkers import Criteria, verify_output
from reference.conformance.messages import Json, encode_message, format_excerpt
from reference.conformance.mismatch import MismatchError
from reference.conformance.port import Handshake, Port, PortFailureError, PortTimeoutError
from reference.conformance.stages import STAGES
from reference.conformance.vectors import VectorFile
from reference.conformance.versions import list_changed_rules

MAX_CONSECUTIVE_TIMEOUTS = 3


class Status(StrEnum):
    """The outcome of a case (CHECK-8)."""

    PASSED = "passed"
    FAILED = "failed"
    CRASHED = "crashed"
    TIMED_OUT = "timed out"
    UNSUPPORTED = "unsupported"
    NOT_RUN = "not run"
    OUTDATED = "outdated"
    SKIPPED = "skipped"


FAILURES = (Status.FAILED, Status.CRASHED, Status.TIMED_OUT, Status.OUTDATED)


class Outcome(NamedTuple):
    """A case with its result."""

    case: Case
    status: Status
    message: str = ""
    mismatch: MismatchError | None = None
    output: Json = None
    """The port's output, if it was wrong."""
    stderr: str = ""
    seconds: float = 0.0
    is_known_failure: bool = False
    unproven_count: int = 0
    """The number of tangents on which the port reported giving up (CYCLE-10)."""

    @property
    def is_unexpected(self) -> bool:
        """Whether it fails the run. A known failure that passes does, to keep the list current."""
        if self.status in FAILURES:
            return not self.is_known_failure
        is_fixed = self.is_known_failure and self.status is Status.PASSED
        return is_fixed or self.status is Status.NOT_RUN


def matches_patterns(case: Case | VectorFile, patterns: Iterable[str]) -> bool:
    """Return whether a shell-style pattern matches the name or the title of `case`."""
    names = f"{case.stage}/{case.title}", case.title
    return any(fnmatchcase(name, pattern) for pattern in patterns for name in names)


def run_cases(
    cases: Iterable[Case],
    port: Port,
    handshake: Handshake,
    criteria: Criteria,
    known_failures: Sequence[str] = (),
) -> Iterator[Outcome]:
    """Yield the outcomes by stage and then by size, so that the first failure is the smallest."""
    timeout_counts: Counter[str] = Counter()
    for case in sorted(cases, key=_get_sort_key):
        start = time.perf_counter()
        if case.stage not in handshake.stages:
            outcome = Outcome(case, Status.UNSUPPORTED, "the port does not have this stage")
        elif change := describe_change(case.stage, handshake.spec):
            outcome = Outcome(case, Status.OUTDATED, change)
        elif timeout_counts[case.stage] >= MAX_CONSECUTIVE_TIMEOUTS:
            message = f"{MAX_CONSECUTIVE_TIMEOUTS} consecutive cases timed out"
            outcome = Outcome(case, Status.NOT_RUN, message)
        else:
            outcome = run_case(case, port, criteria)
        outcome = outcome._replace(
            is_known_failure=matches_patterns(case, known_failures),
            seconds=time.perf_counter() - start,
        )
        if outcome.status is Status.TIMED_OUT and outcome.is_unexpected:
            timeout_counts[case.stage] += 1
        elif outcome.status is not Status.NOT_RUN:
            timeout_counts[case.stage] = 0
        yield outcome


def _get_sort_key(case: Case) -> tuple[int, int, str]:
    return STAGES.index(case.stage), len(encode_message(case.input)), case.title


def describe_change(stage: str, version: str) -> str | None:
    """Return a message that names the rules of `stage` changed since `version`, if any."""
    rules = ", ".join(list_changed_rules(stage, version))
    return f"the port follows version {version}; changed since: {rules}" if rules else None


def run_case(case: Case, port: Port, criteria: Criteria) -> Outcome:
    """Send one request, and verify the reply."""
    try:
        reply = port.send_request(case)
    except PortFailureError as error:
        status = Status.TIMED_OUT if isinstance(error, PortTimeoutError) else Status.CRASHED
        return Outcome(case, status, f"the port {error}", stderr=error.stderr)
    if "error" in reply:
        message = f"the port replied with an error: {format_excerpt(reply['error'])}"
        return Outcome(case, Status.FAILED, message, stderr=port.read_stderr_tail())
    output = reply["output"]
    try:
        verify_output(case, output, criteria)
    except MismatchError as error:
        return Outcome(case, Status.FAILED, str(error), error, output, port.read_stderr_tail())
    if case.stage == "pipeline" and criteria.own_stages and not output["cycles"]:
        return Outcome(case, Status.SKIPPED, "the port's own tangents form no cycle to check")
    may_list_unproven = criteria.may_give_up and case.stage in ("cycles", "pipeline")
    unproven_count = len(output.get("unproven", ())) if may_list_unproven else 0
    return Outcome(case, Status.PASSED, unproven_count=unproven_count)


def is_successful(outcomes: Sequence[Outcome]) -> bool:
    """Return whether a case passed, no stage was wholly skipped, and nothing is unexpected."""
    passed = {outcome.case.stage for outcome in outcomes if outcome.status is Status.PASSED}
    skipped = {outcome.case.stage for outcome in outcomes if outcome.status is Status.SKIPPED}
    return (
        bool(passed)
        and skipped <= passed
        and not any(outcome.is_unexpected for outcome in outcomes)
    )
