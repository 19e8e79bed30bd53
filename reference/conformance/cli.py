"""The entry point of `python -m reference.conformance`."""

import sys
from collections.abc import Sequence
from importlib import import_module

from reference.conformance.options import parse_arguments
from reference.errors import InputError
from reference.terminal.console import CLOSED_PIPE, Terminal
from reference.terminal.signals import convert_signals_to_interrupt, get_exit_status

SUCCESS, NOT_CONFORMING, USAGE_ERROR = 0, 1, 2


def main(arguments: Sequence[str] | None = None) -> int:
    """Run the command and return its exit status."""
    terminal = Terminal()
    try:
        with convert_signals_to_interrupt():
            options = parse_arguments(sys.argv[1:] if arguments is None else arguments)
            command = import_module(f"reference.conformance.commands.{options.action}")
            return SUCCESS if command.run_command(options, terminal) else NOT_CONFORMING
    except KeyboardInterrupt as interrupt:
        terminal.print_error("interrupted")
        return get_exit_status(interrupt)
    except InputError as error:
        terminal.print_error(str(error))
    except OSError as error:
        terminal.print_error(f"{error.filename or 'standard output'}: {error.strerror}")
        if isinstance(error, BrokenPipeError):
            return CLOSED_PIPE
    return USAGE_ERROR
