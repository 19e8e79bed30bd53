"""What `run` and `fuzz` share: the handshake, the criteria and the rerun command."""

import sys
from argparse import Namespace
from collections.abc import Sequence

from reference.conformance.checkers import Criteria
from reference.conformance.port import Handshake, Port, PortFailureError
from reference.conformance.reports.failures import STDERR_LINE_COUNT, join_lines

DEFAULT_TIMEOUT_SECONDS = 10
IMAGE_TIMEOUT_SECONDS = 300


def start_port(port: Port, options: Namespace) -> Handshake:
    """Return the handshake. Raise PortFailureError if it fails or lacks a required stage."""
    handshake = port.start_session()
    required = [*options.stage, *(["pipeline"] if options.own_stages else [])]
    missing = [stage for stage in dict.fromkeys(required) if stage not in handshake.stages]
    if missing or not handshake.stages:
        raise PortFailureError(f"lacks {', '.join(missing) or 'every stage'}")
    return handshake


def format_handshake_failure(error: PortFailureError) -> str:
    """Return the verdict on a failed handshake, with the tail of the port's standard error."""
    stderr = [f"  {line}" for line in error.stderr.splitlines()[-STDERR_LINE_COUNT:]]
    return join_lines([f"Not conforming (PROTO-2): the port {error}", *stderr])


def make_criteria(options: Namespace, handshake: Handshake) -> Criteria:
    """Return the criteria that `options` select, at the port's level unless one is given."""
    return Criteria(options.level or handshake.level, own_stages=options.own_stages)


def make_rerun_command(options: Namespace, selector: Sequence[str]) -> list[str]:
    """Return the `run` command with the case options `selector` and the criteria of `options`."""
    settings = [f"--{key}={value}" for key in ("level", "timeout") if (value := vars(options)[key])]
    settings += [f"--own-{stage}" for stage in options.own_stages[-1:]]
    harness = [sys.executable, "-m", "reference.conformance", "run"]
    return [*harness, *selector, *settings, "--", *options.command]
