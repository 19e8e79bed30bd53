"""The command from its arguments to its exit status."""

import sys
from collections.abc import Sequence

from reference.cli.options import parse_options
from reference.cli.plan import make_plan
from reference.cli.run import run_plan
from reference.errors import InputError
from reference.terminal.console import Terminal
from reference.terminal.signals import convert_signals_to_interrupt, get_exit_status
lazy from reference.cli.serve import serve_walkthrough


def main(arguments: Sequence[str] | None = None) -> int:
    """Run the command with `arguments`, by default those of the process. Return the exit status."""
    terminal = Terminal()
    try:
        with convert_signals_to_interrupt():
            options = parse_options(sys.argv[1:] if arguments is None else arguments, terminal)
            if options is None:
                return 0
            plan = make_plan(options)
            if options.serve:
                return serve_walkthrough(plan.tasks[0], options, terminal)
            return run_plan(plan, options, terminal)
    except KeyboardInterrupt as interrupt:
        terminal.print_error("interrupted")
        return get_exit_status(interrupt)
    except (InputError, OSError, MemoryError) as error:
        return terminal.report(error)
