"""Running a mutant in this process, on the cases that cover its lines."""

import signal
import sys
import time
from collections import defaultdict
from functools import cache
from pathlib import Path
from types import ModuleType
from typing import Any, NamedTuple
from unittest.mock import patch

import reference
from reference.conformance.cases import Case
from reference.conformance.checkers import verify_output
from reference.conformance.mismatch import MismatchError
from reference.conformance.stages import Solver
from reference.pipeline import PLAIN

MODULES = (
    "nodes",
    "geometry.polygons",
    "geometry.raster",
    "scale_space",
    "noise",
    "edges",
    "tangents",
    "likelihood",
    "graph",
    "rotation",
    "cycles",
    "contours",
)
"""The mutated modules, each after those that it imports."""
RELOADED = (*MODULES, "pipeline", "conformance.records", "conformance.stages")
TIMEOUT_FACTOR, MIN_TIMEOUT_SECONDS = 20, 0.3


class Baseline(NamedTuple):
    """A case with the unmutated output, its CPU time, and the lines executed in each file."""

    case: Case
    output: Any
    seconds: float
    lines: dict[str, set[int]]


class CpuTimeoutError(Exception):
    pass


def get_source_path(name):
    return Path(reference.__file__).parent / f"{name.replace('.', '/')}.py"


def record_baseline(case):
    monitoring, lines = sys.monitoring, defaultdict(set)

    def record_line(code, line):
        lines[code.co_filename].add(line)
        return monitoring.DISABLE

    tool = monitoring.PROFILER_ID
    monitoring.use_tool_id(tool, "mutation")
    monitoring.register_callback(tool, monitoring.events.LINE, record_line)
    monitoring.set_events(tool, monitoring.events.LINE)
    monitoring.restart_events()
    start = time.process_time()
    try:
        output = Solver(case.parameters, PLAIN).solve_stage(case.stage, case.input)
    finally:
        monitoring.free_tool_id(tool)
    return Baseline(case, output, time.process_time() - start, lines)


@cache
def compile_module(name):
    return compile(get_source_path(name).read_text(encoding="utf-8"), name, "exec")


def load_mutant(name, tree):
    """Return a function that solves a case with module `name` replaced by `tree`.

    The checkers keep the original modules, so the mutant cannot influence its own verdict.
    """
    modules = {}
    with patch.dict(sys.modules):
        for other in RELOADED[RELOADED.index(name) :]:
            module = modules[other] = ModuleType(f"reference.{other}")
            sys.modules[module.__name__] = module
            code = compile(tree, name, "exec") if other == name else compile_module(other)
            exec(code, vars(module))
    stages, plain = modules["conformance.stages"], modules["pipeline"].PLAIN
    stages.records = modules["conformance.records"]
    return lambda case: stages.Solver(case.parameters, plain).solve_stage(case.stage, case.input)


def raise_timeout(*_):
    raise CpuTimeoutError


def find_killer(solve_case, baselines):
    """Return the first baseline on which the harness would reject the mutant, or None."""
    signal.signal(signal.SIGVTALRM, raise_timeout)
    for baseline in baselines:
        try:
            timeout = max(MIN_TIMEOUT_SECONDS, TIMEOUT_FACTOR * baseline.seconds)
            signal.setitimer(signal.ITIMER_VIRTUAL, timeout)
            try:
                output = solve_case(baseline.case)
            finally:
                signal.setitimer(signal.ITIMER_VIRTUAL, 0)
        except Exception:  # a crash or a timeout fails a port too
            return baseline
        if output != baseline.output:
            try:
                verify_output(baseline.case, output)
            except MismatchError, TypeError:  # TypeError: a value that JSON cannot hold
                return baseline
    return None
