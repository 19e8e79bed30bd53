"""Commands for ports, and parsers of the harness's output."""

import re
import sys

from reference.conformance.documents import GOLDEN

ROOT = GOLDEN.parent
SERVE = [sys.executable, "-m", "reference.conformance", "serve"]
ONE = ["--name", "links/interruption"]


def get_port_command(*arguments):
    return [sys.executable, "-m", "tests.conformance.port_program", *arguments]


def get_echo_command(line):
    return [sys.executable, "-c", f"print({line!r})"]


def parse_counts(text, stage):
    """Return the counts of passed, failed, crashed, timed out, unsupported and perhaps not run."""
    return [int(n) for n in re.search(rf"(?m)^{stage}((?: +\d+)+)$", text)[1].split()]


def parse_field(text, name):
    return re.search(rf"(?m)^  {name} +(.*)$", text)[1]
