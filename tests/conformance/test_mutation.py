"""The mutation tool tells a killed mutant from a survivor."""

from tests.conformance.mutation.__main__ import iterate_results
from tests.conformance.mutation.execution import record_baseline


def test_a_mutant_is_killed_only_by_a_vector_that_detects_it(golden):
    def list_survivors(*names):
        results = iterate_results("graph", [record_baseline(golden[name]) for name in names])
        return [mutant.description for mutant, is_killed in results if not is_killed]

    weak = "graph/one-tangent", "graph/range-opposite-corners"
    assert list_survivors(*weak) != []
    assert list_survivors(*weak, "graph/six-of-many", "cycles/triangle") == []
