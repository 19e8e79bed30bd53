"""`run`: check a port on the golden vectors, other vectors, an image or seeded cases."""

from argparse import Namespace
from collections import Counter

from reference.conformance.attribution import rank_suspects
from reference.conformance.commands import session
from reference.conformance.commands.selection import (
    list_selector_options,
    read_known_failures,
    select_cases,
)
from reference.conformance.port import Port, PortFailureError
from reference.conformance.reports.failures import FailureReporter
from reference.conformance.reports.json_report import render_handshake_json, render_json
from reference.conformance.reports.junit import render_handshake_junit, render_junit
from reference.conformance.reports.summary import Run, format_summary
from reference.conformance.runner import Outcome, is_successful, run_cases
from reference.support.atomic_write import check_writable, write_atomically
from reference.terminal.console import Terminal


def run_command(options: Namespace, terminal: Terminal) -> bool:
    """Run the selected cases, print and write the reports, and return whether the port conforms."""
    known_failures = read_known_failures(options.known_failures) if options.known_failures else []
    for path in filter(None, (options.junit, options.json)):
        check_writable(path)
    selection = select_cases(options, known_failures, terminal.progress)
    reporter = FailureReporter(
        lambda case: session.make_rerun_command(options, list_selector_options(options, case)),
        options.pictures,
    )
    timeout = session.IMAGE_TIMEOUT_SECONDS if options.image else session.DEFAULT_TIMEOUT_SECONDS
    with Port(options.command, options.timeout or timeout) as port:
        try:
            handshake = session.start_port(port, options)
        except PortFailureError as error:
            _report_handshake_failure(error, options, terminal)
            return False
        criteria = session.make_criteria(options, handshake)._replace(
            profile=options.profile, may_give_up=bool(options.image or options.vectors)
        )
        outcomes: list[Outcome] = []
        suspects: dict[str, list[str]] = {}
        remaining = Counter(case.stage for case in selection.cases)
        for outcome in run_cases(selection.cases, port, handshake, criteria, known_failures):
            outcomes.append(outcome)
            terminal.progress("cases", len(outcomes), len(selection.cases))
            stage = outcome.case.stage
            remaining[stage] -= 1
            if not remaining[stage]:  # attribution needs every outcome of the stage
                stage_outcomes = [o for o in outcomes if o.case.stage == stage]
                suspects[stage] = rank_suspects(stage_outcomes, suspects)
                terminal.write(
                    reporter.format_stage(stage_outcomes, suspects[stage], options.verbose)
                )

    omitted_count = sum(case.stage in handshake.stages for case in selection.omitted_large)
    run = Run(
        handshake, criteria, outcomes, suspects, omitted_count, selection.unmatched_known_failures
    )
    if options.junit:
        write_atomically(options.junit, render_junit(run, reporter))
    if options.json:
        write_atomically(options.json, render_json(run))
    terminal.write(format_summary(run, options.points))
    return is_successful(outcomes)


def _report_handshake_failure(
    error: PortFailureError, options: Namespace, terminal: Terminal
) -> None:
    terminal.write(session.format_handshake_failure(error))
    if options.junit:
        write_atomically(options.junit, render_handshake_junit(f"the port {error}"))
    if options.json:
        write_atomically(options.json, render_handshake_json(f"the port {error}"))
