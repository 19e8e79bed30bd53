"""Verification of a port's output (spec/conformance.md).

An output that equals the expected one within tolerance is correct. One that differs may be correct
too, because rounding can flip a close comparison. So each stage has a checker that follows the
port's own choices, and rejects only one that rounding cannot explain. That also locates the first
violation, rather than its many consequences.
"""

from collections.abc import Callable
from typing import NamedTuple

from reference.conformance.cases import Case
from reference.conformance.checkers.contours import verify_contours
from reference.conformance.checkers.cycles import verify_cycles
from reference.conformance.checkers.edges import verify_edges
from reference.conformance.checkers.graph import verify_graph
from reference.conformance.checkers.links import verify_links
from reference.conformance.checkers.paper import verify_paper_output
from reference.conformance.checkers.tangents import verify_tangents
from reference.conformance.inputs import InvalidInputError, validate_input
from reference.conformance.messages import Json
from reference.conformance.mismatch import MismatchError
from reference.conformance.schema import (
    Schema,
    compare_values,
    is_within_tolerance,
    load_schema,
    normalize_value,
    select_members,
)
from reference.conformance.stages import CHAIN, add_domain, solve_stage
from reference.parameters import Parameters

LEVELS = ("core", "exact")
PROFILES = ("full", "paper")


class Criteria(NamedTuple):
    """What an output is required to satisfy."""

    level: str = "exact"
    """One of LEVELS (CHECK-4, CHECK-5)."""
    profile: str = "full"
    """One of PROFILES (CHECK-10)."""
    own_stages: tuple[str, ...] = ()
    """The leading stages of CHAIN that the port implements in its own way (CHECK-9)."""
    may_give_up: bool = False
    """Whether tangents listed as `unproven` are exempt from optimality (CYCLE-10)."""


STRICT = Criteria()

_CHECKERS: dict[str, Callable[[Json, Json, Parameters], None]] = {
    "edges": verify_edges,
    "tangents": verify_tangents,
    "links": verify_links,
    "graph": verify_graph,
    "contours": verify_contours,
}


def verify_output(case: Case, output: Json, criteria: Criteria = STRICT) -> None:
    """Raise MismatchError unless `output` is a correct output for `case`."""
    if criteria.profile == "paper":
        verify_paper_output(case, output)
    elif case.stage == "pipeline" and criteria.own_stages:
        output = normalize_own_output(output, criteria.own_stages)
        run_checker(case.stage, case.input, output, case.parameters, criteria)
    else:
        schema = load_schema(case.stage, "output")
        output = normalize_value(output, schema)
        is_expected = is_within_tolerance(case.expected, output, schema)
        if not is_expected or case.stage == "pipeline":
            run_checker(case.stage, case.input, output, case.parameters, criteria)
        if not is_expected and case.expected is not None and _has_reference_drifted(case):
            compare_values(case.expected, output, schema)


def run_checker(
    stage: str, stage_input: Json, output: Json, parameters: Parameters, criteria: Criteria = STRICT
) -> None:
    """Verify a normalized output against the rules alone, without an expected output."""
    if stage == "pipeline":
        # Each stage's input is the port's own earlier output (CHECK-6).
        document = add_domain(stage_input, parameters) | output
        for part in CHAIN[len(criteria.own_stages) :]:
            run_checker(part, document, output, parameters, criteria)
    elif stage == "cycles":
        verify_cycles(stage_input, output, parameters, criteria.level, criteria.may_give_up)
    else:
        _CHECKERS[stage](stage_input, output, parameters)


def normalize_own_output(output: Json, own_stages: tuple[str, ...]) -> Json:
    """Normalize a pipeline's output in which `own_stages` need only give valid input (CHECK-9)."""
    checked_stages = CHAIN[len(own_stages) :]
    names = [name for stage in checked_stages for name in _get_output_members(stage)]
    normalized = normalize_value(output, select_members(load_schema("pipeline", "output"), *names))
    member = own_stages[-1]  # each of the two stages names its output after itself
    own: Json = normalize_value(output, load_schema("pipeline", f"own_{member}"))
    if member == "edges":
        own["edges"] = [point | {"scale": 1.0} for point in own["edges"]]
    try:
        validate_input(checked_stages[0], own | {"width": 1, "height": 1})
    except InvalidInputError as error:
        reason = "is not valid input for the next stage"
        constraint = f"{error.member} must {error.constraint}"
        raise MismatchError("CHECK-9", (member,), reason, constraint, None) from None
    return own | normalized


def _get_output_members(stage: str) -> Schema:
    members: Schema = load_schema(stage, "output")["properties"]
    return members


def _has_reference_drifted(case: Case) -> bool:
    """Return whether the checkers would reject `case.expected`, which then overrules them.

    They are built on the reference, so a reference with a regression would otherwise pass itself.
    """
    if case.stage == "pipeline":
        schema = load_schema("pipeline", "output")
        return not case.near_tie and not is_within_tolerance(
            case.expected, solve_stage(case.stage, case.input, case.parameters), schema
        )
    try:
        run_checker(case.stage, case.input, case.expected, case.parameters, Criteria("core"))
    except MismatchError:
        return True
    return False
