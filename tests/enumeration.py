"""The best cycle by exhaustive enumeration: an oracle with no code in common with the search."""

import math
from fractions import Fraction
from itertools import pairwise

from reference import Cycle
from reference.parameters import DEFAULTS


def enumerate_best_cycle(graph, tangent, parameters=DEFAULTS):
    def iterate_closed_walks(walk, turn):
        for target, _, link_turn in graph.links[walk[-1]]:
            total = turn + link_turn
            # A closed walk has turned by full turns exactly, but its sum of floats is inexact.
            if abs(total) > math.tau * parameters.max_turns + 1e-12:
                continue
            index = round(total / math.tau)
            if target == walk[0] and (abs(index) == 1 or not parameters.unit_rotation):
                yield (*walk, target), index
            elif target not in walk and target ^ 1 not in walk:
                yield from iterate_closed_walks((*walk, target), total)

    ranked = [
        (
            sum(Fraction(graph.link(*pair).cost) for pair in pairwise(walk)),
            len(walk),
            sorted(pairwise(walk)),
            walk,
            index,
        )
        for start in (2 * tangent, 2 * tangent + 1)
        for walk, index in iterate_closed_walks((start,), 0)
    ]
    if not ranked:
        return None
    cost, _, _, walk, index = min(ranked)
    return Cycle(walk[:-1], float(cost), index)
