"""Ranking of the rules that most probably cause a stage's failures.

The rule that a checker names is only a symptom: wrong rounding in the filters shows as a wrong grey
level. So each rule on which a symptom depends is a suspect too, and spectrum-based fault
localization ranks them: by the Ochiai coefficient between failing and listing the rule in
`requirements`.
"""

import math
import struct
from collections import Counter
from collections.abc import Mapping, Sequence

from reference.conformance.mismatch import MismatchError
from reference.conformance.runner import Outcome, Status
from reference.conformance.stages import STAGES

_LEVELS = "EDGE-3 EDGE-4"
_THRESHOLDS = "EDGE-1 EDGE-2 EDGE-6 EDGE-9 EDGE-14"
DEPENDENCIES = {
    "EDGE-2": "EDGE-1",
    "EDGE-5": _LEVELS,
    "EDGE-7": f"{_LEVELS} EDGE-5",
    "EDGE-8": _LEVELS,
    "EDGE-10": f"{_LEVELS} {_THRESHOLDS} EDGE-7 EDGE-11 EDGE-13",
    "EDGE-11": f"{_LEVELS} {_THRESHOLDS} EDGE-7 EDGE-10",
    "EDGE-12": f"{_LEVELS} EDGE-7",
    "EDGE-14": "EDGE-1 EDGE-2",
    "TAN-2": "TAN-1 TAN-3",
    "TAN-5": "TAN-2 TAN-3 TAN-4 TAN-6",
    "TAN-6": "TAN-4 TAN-5",
    "TAN-7": "TAN-2 TAN-3 TAN-4",
    "TAN-8": "TAN-1 TAN-5 TAN-6",
    "LINK-2": "LINK-3 LINK-4",
    "LINK-3": "LINK-2 LINK-4",
    "LINK-5": "LINK-6",
    "LINK-6": "LINK-5 LINK-8 LINK-9 LINK-10",
    "LINK-7": "LINK-8 LINK-9 LINK-10",
    "LINK-9": "LINK-6 LINK-7 LINK-8",
    "LINK-10": "LINK-6 LINK-7",
    "GRAPH-4": "GRAPH-1 GRAPH-3 GRAPH-5",
    "GRAPH-5": "GRAPH-3 GRAPH-4",
    "GRAPH-6": "GRAPH-1 PIPE-3",
    "CYCLE-6": "CYCLE-1 CYCLE-2 CYCLE-3 CYCLE-4 CYCLE-5",
    "CYCLE-7": "CYCLE-1 CYCLE-2 CYCLE-3 CYCLE-6",
    "CYCLE-9": "CYCLE-8",
    "CONT-2": "CONT-3",
    "CONT-9": "CONT-8",
    "CONT-11": "CONT-9 CONT-10",
}
"""For each symptom, the other rules whose violation can produce it."""

SYMPTOM_WEIGHT = 0.2
"""The score of being the symptom of every failure, on the Ochiai coefficient's scale of 0 to 1."""

_REUSED_STAGES = {"graph": ("links",), "pipeline": STAGES}


def rank_suspects(outcomes: Sequence[Outcome], earlier: Mapping[str, Sequence[str]]) -> list[str]:
    """Return the suspect rule IDs of one stage's `outcomes`, most suspect first.

    `earlier` holds the suspects of the stages already run. The graph reuses the link stage and the
    pipeline reuses them all, so the suspects of a reused stage that failed take precedence.
    """
    symptoms = Counter(_get_symptom(outcome.mismatch) for outcome in outcomes if outcome.mismatch)
    if not symptoms:
        return []
    for stage in _REUSED_STAGES.get(outcomes[0].case.stage, ()):
        if earlier.get(stage):
            return list(earlier[stage])

    explained = Counter(cause for rule in symptoms.elements() for cause in _list_causes(rule))
    failed = [outcome.case for outcome in outcomes if outcome.status is Status.FAILED]
    passed = [outcome.case for outcome in outcomes if outcome.status is Status.PASSED]
    failed_counts = Counter(rule for case in failed for rule in case.requirements)
    listed_counts = failed_counts + Counter(rule for case in passed for rule in case.requirements)

    def compute_score(rule: str) -> float:
        ochiai = failed_counts[rule] / math.sqrt(len(failed) * (listed_counts[rule] or 1))
        return explained[rule] * ochiai + SYMPTOM_WEIGHT * symptoms[rule]

    return sorted(filter(compute_score, explained), key=compute_score, reverse=True)


def _list_causes(symptom: str) -> list[str]:
    return [symptom, *DEPENDENCIES.get(symptom, "").split()]


def _get_symptom(mismatch: MismatchError) -> str:
    """Return the checker's rule, or GEN-3 if the wrong number is a nearly correct binary32."""
    expected, actual = mismatch.expected, mismatch.actual
    if isinstance(expected, float) and isinstance(actual, float) and abs(actual) < 1e38:
        is_binary32 = struct.unpack("f", struct.pack("f", actual)) == (actual,)
        # Multiples of 1/4096 arise from the integer filters too.
        if is_binary32 and actual * 4096 % 1 and math.isclose(expected, actual, rel_tol=1e-5):
            return "GEN-3"
    return mismatch.requirement
