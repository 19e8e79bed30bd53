"""Run every mutant of the named modules, or of all, and list the unexplained survivors."""

import ast
import resource
import sys
import tomllib
import warnings
from collections import Counter
from pathlib import Path

from reference.conformance.documents import GOLDEN
from reference.conformance.vectors import read_vectors
from tests.conformance.mutation.execution import (
    MODULES,
    find_killer,
    get_source_path,
    load_mutant,
    record_baseline,
)
from tests.conformance.mutation.operators import iterate_mutants

EQUIVALENT = Path(__file__).with_name("equivalent.toml")
MEMORY_LIMIT_BYTES = 2 * 2**30
MIN_KILL_RATE = 0.98


def list_unused_functions(tree, executed_lines):
    """Return the functions that no stage calls, such as conveniences of the public API."""
    return {
        node.name
        for node in ast.walk(tree)
        if isinstance(node, ast.FunctionDef)
        and executed_lines.isdisjoint(range(node.body[0].lineno, node.end_lineno + 1))
    }


def iterate_results(name, baselines):
    """Yield each mutant of module `name`, and whether a vector kills it."""
    path = get_source_path(name)
    tree = ast.parse(path.read_text(encoding="utf-8"))
    baselines = sorted((b for b in baselines if b.lines[str(path)]), key=lambda b: b.seconds)
    unused = list_unused_functions(tree, set().union(*(b.lines[str(path)] for b in baselines)))
    if killer := find_killer(load_mutant(name, tree), baselines):
        sys.exit(f"the unmutated {name} fails {killer.case.name}, so no kill would mean anything")
    for mutant in iterate_mutants(tree):
        if not unused.isdisjoint(mutant.function.split(".")):
            continue
        covering = [b for b in baselines if not b.lines[str(path)].isdisjoint(mutant.lines)]
        try:
            solve_case = load_mutant(name, mutant.tree)
        except Exception:  # it fails on import
            yield mutant, True
            continue
        if killer := find_killer(solve_case, covering or baselines):
            baselines.sort(key=lambda baseline: baseline is not killer)  # move to front
        yield mutant, killer is not None


def main(names):
    resource.setrlimit(resource.RLIMIT_AS, (MEMORY_LIMIT_BYTES, MEMORY_LIMIT_BYTES))
    warnings.simplefilter("ignore", SyntaxWarning)
    groups = tomllib.loads(EQUIVALENT.read_text(encoding="utf-8"))["group"]
    equivalent = {mutant for group in groups for mutant in group["mutants"]}
    vectors = [vector for vector in read_vectors(GOLDEN) if not vector.header.timeout]
    baselines = [record_baseline(vector.load_case()) for vector in vectors]
    totals = Counter()
    for name in names or MODULES:
        counts = Counter()
        for mutant, is_killed in iterate_results(name, baselines):
            key = f"{name}.{mutant.function}: {mutant.description}"
            status = "killed" if is_killed else "equivalent" if key in equivalent else "survived"
            counts[status] += 1
            if status == "survived":
                print(f"  line {mutant.lines[-1]}: {key}", flush=True)
        print(f"{name}: {dict(counts)}", flush=True)
        totals += counts
    relevant_count = totals["killed"] + totals["survived"]
    rate = totals["killed"] / relevant_count
    print(f"killed {totals['killed']} of {relevant_count} ({rate:.1%})")
    print(f"{totals['equivalent']} more are recorded as equivalent")
    return rate >= MIN_KILL_RATE


if __name__ == "__main__":
    sys.exit(not main(sys.argv[1:]))
