"""The JSON report (spec/schemas/report.json)."""

import json

from reference.conformance.messages import Json
from reference.conformance.mismatch import MismatchError, format_json_path
from reference.conformance.reports.summary import MAX_POINTS, Run, format_verdict
from reference.conformance.runner import Outcome, is_successful
from reference.version import SPEC_VERSION


def render_json(run: Run) -> bytes:
    """Return the report of a completed run."""
    points = run.compute_points()
    stages = {
        stage: {
            "counts": counts,
            "points": points[stage],
            "max_points": MAX_POINTS[stage],
            "suspects": run.suspects[stage],
        }
        for stage, counts in run.count_statuses().items()
    }
    return _serialize_report(
        conforms=is_successful(run.outcomes),
        verdict=format_verdict(run),
        port=run.handshake._asdict(),
        criteria=run.criteria._asdict(),
        unmatched_known_failures=run.unmatched_known_failures,
        stages=stages,
        cases=[_encode_outcome(outcome) for outcome in run.outcomes],
    )


def render_handshake_json(message: str) -> bytes:
    """Return the report of a run that ended at the handshake."""
    return _serialize_report(conforms=False, verdict=message, stages={}, cases=[])


def _encode_outcome(outcome: Outcome) -> Json:
    return {
        "name": outcome.case.name,
        "status": outcome.status,
        "known_failure": outcome.is_known_failure,
        "seconds": round(outcome.seconds, 6),
        "message": outcome.message,
        "unproven": outcome.unproven_count,
        "mismatch": outcome.mismatch and _encode_mismatch(outcome.mismatch),
    }


def _encode_mismatch(mismatch: MismatchError) -> Json:
    # A port may have sent NaN or Infinity, which strict JSON can hold only as strings.
    values = json.loads(json.dumps([mismatch.expected, mismatch.actual]), parse_constant=str)
    return {
        "rule": mismatch.requirement,
        "path": format_json_path(("output", *mismatch.path)),
        "reason": mismatch.reason,
        "count": mismatch.count,
        "expected": values[0],
        "actual": values[1],
    }


def _serialize_report(**members: Json) -> bytes:
    return json.dumps({"spec": SPEC_VERSION} | members, indent=1, allow_nan=False).encode() + b"\n"
