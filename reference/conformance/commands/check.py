"""`check`: verify the cycles in a saved result file, without the protocol (CHECK-11)."""

from argparse import Namespace

from reference.conformance.checkers.result_file import verify_result
from reference.conformance.reports.failures import (
    MAX_LISTED_FAILURES,
    format_block,
    join_lines,
    list_mismatch_rows,
)
from reference.conformance.vectors import read_document
from reference.errors import InputError
from reference.terminal.console import Terminal


def run_command(options: Namespace, terminal: Terminal) -> bool:
    """Print the errors in `options.file` and a verdict, and return whether it has none."""
    document = read_document(options.file)
    try:
        contour_count, errors, unproven_count = verify_result(document, terminal.progress)
    except InputError as error:
        raise InputError(f"{options.file}: {error}") from None
    for mismatch in errors if options.verbose else errors[:MAX_LISTED_FAILURES]:
        terminal.write(format_block("FAILED", list_mismatch_rows(mismatch)) + "\n")
    if errors:
        verdict = f"{len(errors):,} wrong or missing, with {contour_count:,} contours listed"
    elif not contour_count:
        verdict = "it lists no contour"
    else:
        verdict = (
            f"all {contour_count:,} contours are admissible cycles with the correct cost;"
            f" {contour_count - unproven_count:,} are proven optimal"
        )
    terminal.write(join_lines([f"{options.file}: {verdict}."]))
    return not errors
