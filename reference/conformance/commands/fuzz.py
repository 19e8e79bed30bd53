"""`fuzz`: check a port on random inputs, and save the smallest failure of each stage."""

from argparse import Namespace

from reference.conformance.commands import session
from reference.conformance.port import Port, PortFailureError
from reference.conformance.reports.failures import FailureReporter, join_lines
from reference.conformance.runner import describe_change
from reference.conformance.stages import STAGES
from reference.conformance.vectors import save_case
from reference.errors import InputError
from reference.terminal.console import Terminal


def run_command(options: Namespace, terminal: Terminal) -> bool:
    """Fuzz each selected stage of the port, and return whether no case failed."""
    try:
        from reference.conformance.fuzzing import fuzz_stage
    except ModuleNotFoundError as error:
        raise InputError(f"fuzz needs {error.name}: install contour-closure[fuzz]") from None
    reporter = FailureReporter(
        lambda case: session.make_rerun_command(
            options, [f"--vectors={options.save}", "--name", case.name]
        ),
        options.pictures,
    )
    with Port(options.command, options.timeout or session.DEFAULT_TIMEOUT_SECONDS) as port:
        try:
            handshake = session.start_port(port, options)
        except PortFailureError as error:
            terminal.write(session.format_handshake_failure(error))
            return False
        criteria, has_passed = session.make_criteria(options, handshake), True
        for stage in options.stage or STAGES:
            if stage not in handshake.stages or stage in options.own_stages:
                continue
            if change := describe_change(stage, handshake.spec):
                has_passed = False
                terminal.write(f"OUTDATED {stage}: {change}\n")
                continue
            passed_count, failure = fuzz_stage(stage, port, criteria, options.cases, options.seed)
            if failure is None:
                terminal.write(f"{stage}: {passed_count} cases passed\n")
                continue
            has_passed, path = False, save_case(failure.case, options.save)
            footer = join_lines([f"  {'saved as':<12}{path}", ""])
            terminal.write(f"\n{reporter.explain_failure(failure)}{footer}")
    return has_passed
