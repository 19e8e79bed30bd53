"""Differential testing of a port on seeded random inputs, with shrinking by Hypothesis."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from hashlib import sha256
from random import Random
from tempfile import TemporaryDirectory
from typing import NamedTuple

from hypothesis import HealthCheck, Phase, Verbosity, given, seed, settings
from hypothesis.configuration import set_hypothesis_home_dir
from hypothesis.errors import Flaky
from hypothesis.strategies import randoms

from reference.conformance.cases import Case
from reference.conformance.checkers import Criteria
from reference.conformance.generators import generate_case
from reference.conformance.messages import encode_message
from reference.conformance.port import Port
from reference.conformance.records import encode_parameters
from reference.conformance.runner import MAX_CONSECUTIVE_TIMEOUTS, Outcome, Status, run_case

_MAX_SHRINK_ATTEMPTS = {Status.CRASHED: 60, Status.TIMED_OUT: MAX_CONSECUTIVE_TIMEOUTS}
"""A crash costs a restart and a hang costs a timeout, so fewer of those are allowed."""
_DEFAULT_MAX_SHRINK_ATTEMPTS = 1500

_SIZES = (*[1] * 7, 4)
"""One case in eight is up to four times as large in each dimension."""

type _Test = Callable[..., None]


class FuzzResult(NamedTuple):
    """The number of cases that passed, and the smallest failure that was found, if any."""

    passed_count: int
    failure: Outcome | None


class _FailureFoundError(Exception):
    pass


def fuzz_stage(
    stage: str, port: Port, criteria: Criteria, case_count: int, seed_value: int
) -> FuzzResult:
    """Run up to `case_count` random cases of `stage`, and shrink the first failure."""
    passed_count, spent_fraction = 0, 0.0
    failures: dict[str, Outcome] = {}
    smallest: Outcome | None = None

    def run_random_case(rng: Random) -> None:
        nonlocal passed_count, spent_fraction, smallest
        case = generate_case(rng, stage, rng.choice(_SIZES))
        digest = _compute_digest(case)
        if digest not in failures and spent_fraction < 1:
            outcome = run_case(case, port, criteria)
            if outcome.status not in (Status.PASSED, Status.SKIPPED):
                failures[digest] = outcome
            if failures:
                limit = _MAX_SHRINK_ATTEMPTS.get(outcome.status, _DEFAULT_MAX_SHRINK_ATTEMPTS)
                spent_fraction += 1 / limit
            else:
                passed_count += outcome.status is Status.PASSED
        if digest in failures:
            smallest = failures[digest]
            raise _FailureFoundError

    # Hypothesis writes caches even without a database, by default in the working directory.
    with TemporaryDirectory() as directory, suppress(_FailureFoundError, Flaky):
        set_hypothesis_home_dir(directory)
        test = given(randoms(use_true_random=False))(run_random_case)
        make_seeded_decorator(case_count, seed_value)(test)()
    set_hypothesis_home_dir(None)
    return FuzzResult(passed_count, smallest and _rename_failure(smallest, seed_value))


def make_seeded_decorator(case_count: int, seed_value: int) -> Callable[[_Test], _Test]:
    """Return a decorator that makes a Hypothesis test quiet and repeatable, with no database."""
    quiet = settings(
        max_examples=case_count,
        database=None,
        deadline=None,
        derandomize=False,
        phases=[Phase.generate, Phase.shrink],
        report_multiple_bugs=False,
        suppress_health_check=list(HealthCheck),
        verbosity=Verbosity.quiet,
    )
    return lambda test: seed(seed_value)(quiet(test))


def _compute_digest(case: Case) -> str:
    return sha256(encode_message([case.input, encode_parameters(case.parameters)])).hexdigest()


def _rename_failure(outcome: Outcome, seed_value: int) -> Outcome:
    """Name the case by its digest, so that a saved case is never replaced by a different one."""
    case = replace(
        outcome.case,
        title=f"fuzz-{_compute_digest(outcome.case)[:8]}",
        requirements=(outcome.mismatch.requirement,) if outcome.mismatch else (),
        catches=f"found by fuzzing with seed {seed_value}",
    )
    return outcome._replace(case=case)
