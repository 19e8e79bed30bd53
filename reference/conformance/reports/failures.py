"""The text that explains failed cases."""

import shlex
import tempfile
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path

from reference.conformance.cases import Case
from reference.conformance.documents import load_requirements
from reference.conformance.messages import format_excerpt
from reference.conformance.mismatch import JsonPath, MismatchError, format_json_path
from reference.conformance.reports.drawing import draw_difference
from reference.conformance.runner import Outcome, Status
from reference.support.atomic_write import write_atomically
from reference.support.text import escape_unprintable

MAX_LISTED_FAILURES = 8
MAX_SUSPECTS = 3
STDERR_LINE_COUNT = 8

type Row = tuple[str, str]


class FailureReporter:
    """Formats failures, and writes their drawings to `drawing_directory` or a temporary one."""

    def __init__(
        self, get_rerun_command: Callable[[Case], Sequence[str]], drawing_directory: Path | None
    ) -> None:
        self.get_rerun_command, self.drawing_directory = get_rerun_command, drawing_directory

    def format_stage(
        self, outcomes: Sequence[Outcome], suspects: Sequence[str], verbose: bool
    ) -> str:
        """Return the report of one stage's unexpected outcomes.

        Unless `verbose`, only the first failure of each kind is explained, and a few more listed.
        """
        unexpected = [o for o in outcomes if o.is_unexpected and o.status is not Status.NOT_RUN]
        if unexpected and unexpected[0].status is Status.OUTDATED:
            return f"\nOUTDATED {unexpected[0].case.stage}: {unexpected[0].message}\n"
        failures = [outcome for outcome in unexpected if outcome.status is not Status.PASSED]
        causes = {(outcome.message, outcome.mismatch, outcome.stderr) for outcome in failures}
        if len(failures) == len(outcomes) > 1 and causes == {(failures[0].message, None, "")}:
            first = failures[0]
            heading = f"{first.status.upper()} {first.case.stage}, all {len(failures)} cases"
            return join_lines([f"{heading}: {first.message}"])
        # Prefer a case that is designed for the top suspect. Sorting is stable, so sizes ascend.
        failures.sort(key=lambda outcome: not {*suspects[:1]} & {*outcome.case.requirements})
        blocks, lines, explained_kinds = [], [], set()
        for outcome in failures:
            kind = outcome.status, outcome.mismatch is None
            if verbose or kind not in explained_kinds:
                explained_kinds.add(kind)
                blocks.append(f"\n{self.explain_failure(outcome, suspects)}\n")
            else:
                lines.append(f"{outcome.status.upper()} {outcome.case.name}")
        if (hidden_count := len(lines) - MAX_LISTED_FAILURES) > 0:
            lines[MAX_LISTED_FAILURES:] = [f"… and {hidden_count} more; --verbose shows all"]
        lines += [
            f"PASSED {outcome.case.name}: remove it from the known failures"
            for outcome in unexpected
            if outcome.status is Status.PASSED
        ]
        return "".join(blocks) + join_lines(lines)

    def explain_failure(
        self, outcome: Outcome, suspects: Sequence[str] = (), *, with_drawing: bool = True
    ) -> str:
        """Return the rule, the values and the rerun command of a failure."""
        case, mismatch = outcome.case, outcome.mismatch
        rows = [("cause", outcome.message)]
        if mismatch:
            rows = list_mismatch_rows(mismatch, ("output",), suspects)
        rows += [("stderr", line) for line in outcome.stderr.splitlines()[-STDERR_LINE_COUNT:]]
        if case.catches:
            rows.append(("case is for", f"{' '.join(case.requirements)}: {case.catches}".lstrip()))
        if with_drawing and (path := self._save_drawing(outcome)):
            rows.append(("picture", str(path)))
        rows.append(("rerun", shlex.join(self.get_rerun_command(case))))
        return format_block(f"{outcome.status.upper()} {case.name}", rows)

    def _save_drawing(self, outcome: Outcome) -> Path | None:
        case, mismatch = outcome.case, outcome.mismatch
        if not (mismatch and (drawing := draw_difference(case, outcome.output, mismatch))):
            return None
        if not self.drawing_directory:
            self.drawing_directory = Path(tempfile.mkdtemp(prefix="conformance-"))
        self.drawing_directory.mkdir(parents=True, exist_ok=True)
        path = self.drawing_directory / f"{case.stage}-{case.title}.svg"
        write_atomically(path, drawing.encode())
        return path


def list_mismatch_rows(
    mismatch: MismatchError, root: JsonPath = (), suspects: Sequence[str] = ()
) -> list[Row]:
    """Return the labelled rows of a mismatch whose path is relative to `root`."""
    rule, *others = (load_requirements()[name] for name in suspects or [mismatch.requirement])
    rows = [
        ("rule", f"{rule.id} {rule.title} ({rule.page})"),
        ("or else", "; ".join(f"{r.id} {r.title}" for r in others[: MAX_SUSPECTS - 1])),
        ("count", mismatch.count),
        ("where", f"{format_json_path((*root, *mismatch.path))} {mismatch.reason}"),
        ("expected", format_excerpt(mismatch.expected, 400)),
        ("got", format_excerpt(mismatch.actual, 400)),
        ("tolerance", str(mismatch.tolerance)),
    ]
    return [(label, text) for label, text in rows if text]


def format_block(heading: str, rows: Iterable[Row]) -> str:
    """Return `heading` with the rows indented below it."""
    return join_lines([heading, *(f"  {label:<12}{text}" for label, text in rows)])


def join_lines(lines: Iterable[str]) -> str:
    """Return the lines with control characters escaped, each ended by a newline."""
    return "".join(escape_unprintable(line) + "\n" for line in lines)
