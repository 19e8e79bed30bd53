"""Write golden/ from its recipes: python -m tests.conformance.regenerate

A vector that is still correct is not rewritten, so another platform's rounding changes no file. One
whose output has changed is refused, unless the specification has a new version.
"""

import sys
from dataclasses import replace
from hashlib import sha256

from reference import SPEC_VERSION, InputError
from reference.conformance.cases import LARGE_VECTOR_BUDGET, make_case
from reference.conformance.checkers import verify_output
from reference.conformance.documents import GOLDEN
from reference.conformance.messages import encode_message
from reference.conformance.records import encode_parameters
from reference.conformance.schema import (
    is_within_tolerance,
    load_schema,
)
from reference.conformance.stages import solve_stage
from reference.conformance.vectors import read_vectors, save_case
from reference.conformance.versions import list_changed_rules, list_newer_parameters
from tests.conformance.correct_ports import (
    Model,
    NoisyLibrary,
    OtherArithmetic,
    PerturbedInput,
    ReversedNearTies,
)
from tests.conformance.vectors import load_recipes


def compute_digest(case, version=SPEC_VERSION):
    """Return a hash of the input, the parameters of `version` and the expected output."""
    parameters = encode_parameters(case.parameters)
    for name in list_newer_parameters(version):
        del parameters[name]
    return sha256(encode_message([case.input, parameters, case.expected])).hexdigest()[:16]


def read_digests(directory, version=SPEC_VERSION):
    path = directory / f"digests-{version}.txt"
    lines = path.read_text().splitlines() if path.exists() else []
    return {name: digest for digest, name in map(str.split, lines)}


def has_near_tie(case):
    trials = [
        Model(),
        OtherArithmetic(),
        ReversedNearTies(),
        NoisyLibrary(),
        *map(PerturbedInput, range(12)),
    ]
    shape = load_schema(case.stage, "output")
    return not all(
        is_within_tolerance(case.expected, port.solve_case(case), shape) for port in trials
    )


def make_recipe_case(name, recipe):
    """Return the case of a recipe. The model is too slow to look for near ties in a large one."""
    if recipe.timeout:
        parameters = replace(recipe.parameters, budget=LARGE_VECTOR_BUDGET)
        return make_case(*name.split("/"), recipe.stage_input, parameters)
    case = make_case(*name.split("/"), recipe.stage_input, recipe.parameters)
    return replace(case, near_tie=has_near_tie(case))


def load_current_case(path):
    """Return the case in a file, or None if there is none or its stage has changed since."""
    if path.exists():
        (vector,) = read_vectors(path)
        if not list_changed_rules(vector.header.stage, vector.document["spec"]):
            return vector.load_case()
    return None


def regenerate_vectors(directory, recipes):
    digests, cases = read_digests(directory), []
    for name, recipe in recipes.items():
        case = load_current_case(directory / f"{name}.json") or make_recipe_case(name, recipe)
        try:
            verify_output(case, solve_stage(case.stage, case.input, case.parameters))
        except InputError as error:
            raise InputError(f"{name} has drifted, which needs a new version: {error}") from None
        if digests.setdefault(name, digest := compute_digest(case)) != digest:
            raise InputError(f"{name} has changed, which needs a new version")
        labels = {key: getattr(recipe, key) for key in ("requirements", "catches", "timeout")}
        cases.append(replace(case, **labels))
    for case in cases:
        save_case(case, directory)
    lines = (f"{digests[name]} {name}\n" for name in sorted(digests))
    (directory / f"digests-{SPEC_VERSION}.txt").write_text("".join(lines))


if __name__ == "__main__":
    try:
        regenerate_vectors(GOLDEN, load_recipes())
    except InputError as error:
        sys.exit(str(error))
