"""`serve`: the reference as a port, on standard input and output (spec/protocol.md)."""

import sys
from argparse import Namespace
from dataclasses import replace

from reference.conformance.cases import LARGE_VECTOR_BUDGET
from reference.conformance.inputs import validate_input
from reference.conformance.messages import MAX_BYTES, Json, decode_message, encode_message
from reference.conformance.schema import load_schema, normalize_value
from reference.conformance.stages import STAGES, Solver
from reference.errors import InputError
from reference.parameters import Parameters
from reference.pipeline import OPTIMIZED, PLAIN
from reference.terminal.console import Terminal
from reference.version import SPEC_VERSION, __version__


def run_command(options: Namespace, _: Terminal) -> bool:
    """Reply to each line until the input ends.

    Raise InputError after a line that exceeds MAX_BYTES, since it may never end.
    """
    while line := sys.stdin.buffer.readline(MAX_BYTES + 1):
        sys.stdout.buffer.write(encode_message(make_reply(line, options.plain)))
        sys.stdout.buffer.flush()
        if len(line) > MAX_BYTES:
            raise InputError(f"a request is longer than {MAX_BYTES >> 20} MiB")
    return True


def make_reply(line: bytes, plain: bool = False) -> Json:
    """Return the reply to any line; with `plain`, from the plain modules."""
    request_id = None
    try:
        message = decode_message(line)
        if "spec" in message:
            name = f"contour-closure {__version__}{' (plain)' * plain}"
            return {"spec": SPEC_VERSION, "name": name, "stages": STAGES, "level": "exact"}
        request_id = normalize_value(message.get("id"), {"type": "integer"}, ("id",))
        request = normalize_value(message, load_schema("protocol", "request"))
        stage, parameters = request["stage"], Parameters(**request["parameters"])
        if not plain:
            parameters = replace(parameters, budget=LARGE_VECTOR_BUDGET)
        solver = Solver(parameters, PLAIN if plain else OPTIMIZED)
        output = solver.solve_stage(stage, validate_input(stage, request["input"]))
    except InputError as error:
        return {"id": request_id, "error": str(error)}
    return {"id": request_id, "output": output}
