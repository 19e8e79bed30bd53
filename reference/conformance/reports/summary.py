"""The record of a run, with its table of counts, its points and its verdict."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from reference.conformance.checkers import Criteria
from reference.conformance.port import Handshake
from reference.conformance.reports.failures import join_lines
from reference.conformance.runner import FAILURES, Outcome, Status, is_successful
from reference.conformance.stages import STAGES
from reference.version import SPEC_VERSION

MAX_POINTS = {
    "edges": 15,
    "tangents": 15,
    "links": 15,
    "graph": 15,
    "cycles": 20,
    "contours": 15,
    "pipeline": 5,
}
_RARE_STATUSES = (Status.NOT_RUN, Status.OUTDATED, Status.SKIPPED)


@dataclass(frozen=True)
class Run:
    """Everything that the reports describe."""

    handshake: Handshake
    criteria: Criteria
    outcomes: Sequence[Outcome]
    suspects: Mapping[str, Sequence[str]]
    """For each stage, the suspect rule IDs in order."""
    omitted_large_count: int = 0
    unmatched_known_failures: Sequence[str] = ()

    def count_statuses(self) -> dict[str, Counter[Status]]:
        """Return the number of outcomes of each status, for each stage that has any."""
        counts = {s: Counter(o.status for o in self.outcomes if o.case.stage == s) for s in STAGES}
        return {stage: counter for stage, counter in counts.items() if counter}

    def compute_points(self) -> dict[str, int]:
        """Return each stage's MAX_POINTS times the fraction of its cases that passed, floored."""
        return {
            stage: MAX_POINTS[stage] * counts[Status.PASSED] // counts.total()
            for stage, counts in self.count_statuses().items()
        }


def format_summary(run: Run, with_points: bool) -> str:
    """Return a table by stage and status, any warnings, and the verdict."""
    counts = run.count_statuses()
    columns = [s for s in Status if s not in _RARE_STATUSES or any(c[s] for c in counts.values())]
    rows = [["", *columns]]
    rows += [[stage, *(str(counter[s]) for s in columns)] for stage, counter in counts.items()]
    if with_points:
        points = run.compute_points()
        rows[0].append("points")
        for row in rows[1:]:
            row.append(f"{points[row[0]]}/{MAX_POINTS[row[0]]}")
        total = f"{sum(points.values())}/{sum(MAX_POINTS[stage] for stage in points)}"
        rows.append(["total", *[""] * len(columns), total])
    table = [f"{name:<9}" + "".join(f"{cell:>13}" for cell in cells) for name, *cells in rows]
    warnings = [f"Known failure {p!r} matches no case." for p in run.unmatched_known_failures]
    return join_lines(["", *table, "", *warnings, format_verdict(run)])


def format_verdict(run: Run) -> str:
    """Return one sentence that claims no more than was checked."""
    name, criteria = run.handshake.name, run.criteria
    scope = "paper profile" if criteria.profile == "paper" else f"{criteria.level} level"
    standard = f"version {SPEC_VERSION} of the spec, {scope}"
    if criteria.own_stages:
        standard += f", on its own {criteria.own_stages[-1]}"
    checked = [o for o in run.outcomes if o.status not in (Status.UNSUPPORTED, Status.SKIPPED)]
    if not checked:
        return f"{name} does not conform: none of the selected cases could be checked."
    if not is_successful(run.outcomes):
        return f"{name} does not conform to {standard}."
    stages = ", ".join(dict.fromkeys(outcome.case.stage for outcome in checked))
    exceptions = {
        "known to fail": sum(outcome.status in FAILURES for outcome in checked),
        "on which it gave up": sum(outcome.unproven_count > 0 for outcome in checked),
        "skipped by --quick": run.omitted_large_count,
    }
    exception_text = " and ".join(f"{count} {text}" for text, count in exceptions.items() if count)
    suffix = f", but for {exception_text}" if exception_text else ""
    case_count = f"{len(checked)} case{'s' * (len(checked) > 1)}"
    return f"{name} conforms to {standard}, in {case_count} of {stages}{suffix}."
