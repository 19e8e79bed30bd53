"""Measure how often the violated rule is ranked first: python -m tests.conformance.attribution"""

import sys

from reference.conformance.attribution import rank_suspects
from reference.conformance.checkers import Criteria
from reference.conformance.documents import GOLDEN
from reference.conformance.runner import run_case
from reference.conformance.vectors import read_vectors
from tests.conformance.buggy_ports import BUGGY_PORTS

MIN_ACCURACY = 0.9


class InProcessPort:
    """Presents a model to the runner as a port."""

    def __init__(self, model):
        self.model = model

    def send_request(self, case):
        try:
            return {"output": self.model.solve_case(case)}
        except (ArithmeticError, LookupError, ValueError) as error:
            return {"error": repr(error)}

    def read_stderr_tail(self):
        return ""


def run_buggy_port(name, cases):
    """Return the outcomes of the bug `name` on those `cases` that are of its stage."""
    model, stage, _ = BUGGY_PORTS[name]
    port, criteria = InProcessPort(model), Criteria(model.level)
    return [run_case(case, port, criteria) for case in cases if case.stage == stage]


def main():
    cases = [vector.load_case() for vector in read_vectors(GOLDEN) if not vector.header.timeout]
    ranks = []
    for name, bug in BUGGY_PORTS.items():
        suspects = rank_suspects(run_buggy_port(name, cases), {})
        ranks.append(suspects.index(bug.rule) if bug.rule in suspects else len(BUGGY_PORTS))
        if ranks[-1]:
            print(f"{name} violates {bug.rule}; the suspects are {suspects[:3]}", flush=True)
    top_three = sum(rank < 3 for rank in ranks)
    print(
        f"of {len(ranks)} bugs, {ranks.count(0)} are ranked first and {top_three} in the top three"
    )
    return ranks.count(0) >= MIN_ACCURACY * len(ranks)


if __name__ == "__main__":
    sys.exit(not main())
