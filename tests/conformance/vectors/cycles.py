from math import pi
from random import Random

from tests.conformance.vectors import figures
from tests.conformance.vectors.builders import (
    list_photograph_inputs,
    make_box,
    make_chooser,
    make_recipe,
    make_ring,
    reverse_segment,
    rotate_tangents,
    run_stages,
)


def make_graph(degrees, *walks):
    """Return a graph from its tangents' headings, and walks such as [node, cost, node, cost, node].

    A link turns the shorter way round, unless its cost is (cost, further full turns).
    """
    headings = [wrap_degrees(heading + back) for heading in degrees for back in (0, 180)]
    nodes = [{"heading": heading * pi / 180, "links": []} for heading in headings]
    for walk in walks:
        for source, cost, target in zip(walk[::2], walk[1::2], walk[2::2], strict=False):
            cost, further = cost if isinstance(cost, tuple) else (cost, 0)
            turn = wrap_degrees(headings[target] - headings[source]) + 360 * further
            nodes[source]["links"].append({"target": target, "cost": cost, "turn": turn * pi / 180})
    return {"graph": nodes}


def wrap_degrees(degrees):
    return 180 - (180 - degrees) % 360


def make_loop(nodes, cost=1):
    return [item for node in nodes for item in (node, cost)] + [nodes[0]]


def build_graph_input(tangents, m):
    return run_stages({"tangents": tangents}, "graph", m=m)


def expect_best(*nodes):
    """Expect these nodes as the closure of tangent 0."""
    return lambda output: (output["closures"][0] or {"nodes": []})["nodes"] == [*nodes]


def expect_cycles(*tangent_sets):
    """Expect these tangents in each distinct cycle."""
    return lambda output: (
        [{n // 2 for n in c["nodes"]} for c in output["cycles"]]
        == [set(tangents) for tangents in tangent_sets]
    )


def expect_no_cycle(*tangents):
    return lambda output: all({n // 2 for n in c["nodes"]} != {*tangents} for c in output["cycles"])


def make_random_graph(count, seed, unit):
    random = Random(seed)

    def choose(n):
        return int(random.random() * n)

    degrees, walks = [choose(360) for _ in range(count)], []
    for source in range(2 * count):
        targets = sorted({choose(2 * count) for _ in range(3)} - {source, source ^ 1})
        walks += [[source, unit * choose(9), target] for target in targets]
    return make_graph(degrees, *walks)


def make_tied_graph(seed):
    """Return a graph and parameters, with most links in both directions, and many ties."""
    choose = make_chooser(seed)
    count, costs = (
        choose([6, 8, 10, 14]),
        choose([[1], [0, 1], [1, 2], range(9), [1, 1 + 2**-8, 64]]),
    )
    degrees, links = [choose(range(0, 360, 7)) for _ in range(count)], {}
    for source in [*range(2 * count)] * choose([1, 2]):
        target = choose([node for node in range(2 * count) if node // 2 != source // 2])
        links[source, target] = choose(costs)
        if choose([True, True, False]):
            links[target ^ 1, source ^ 1] = links[source, target]
    changes = choose([{}, {}, {}, {"max_turns": 1.1}, {"unit_rotation": False}])
    return make_graph(degrees, *([a, cost, b] for (a, b), cost in links.items())), changes


TRIANGLE = [0, 120, 240]
STAR = [0, 144, 288, 72, 216]


def iterate_recipes():
    yield from iterate_basic()
    yield from iterate_topology()
    yield from iterate_turn_bound()
    yield from iterate_ties()
    yield from iterate_exact_search()
    yield from iterate_drawings()
    for name, stage_input in list_photograph_inputs("tangents", "graph"):
        yield make_recipe(
            name, "CYCLE-6 CYCLE-9", "any bug, on the graph of a photograph", stage_input
        )


def iterate_basic():
    yield make_recipe("no-nodes", "GEN-5", "failing on an empty list", {"graph": []})
    yield make_recipe(
        "no-links", "CYCLE-6", "leaving out a null", make_graph([0, 90]), expect_best()
    )
    yield make_recipe(
        "open-chain",
        "CYCLE-1",
        "closing a walk without a link",
        make_graph(TRIANGLE, [0, 1, 2, 1, 4]),
        expect_best(),
    )
    yield make_recipe(
        "triangle",
        "CYCLE-1 CYCLE-5 CYCLE-9",
        "the first node repeated, or the closing link not counted",
        make_graph(TRIANGLE, [0, 1, 2, 2, 4, 4, 0]),
        expect_best(0, 2, 4),
    )
    yield make_recipe(
        "two-tangents",
        "CYCLE-1",
        "demanding three tangents",
        make_graph([0, 180], make_loop([0, 2])),
        expect_best(0, 2),
    )
    yield make_recipe(
        "anticlockwise",
        "CYCLE-3 CYCLE-8",
        "accepting only index +1, or not reversing for the canonical form",
        make_graph([0, 240, 120], make_loop([0, 2, 4])),
        lambda output: output["cycles"][0]["nodes"] == [1, 5, 3],
    )
    yield make_recipe(
        "only-from-the-odd-node",
        "CYCLE-6",
        "searching from one end of a tangent",
        make_graph([180, 120, 240], make_loop([1, 2, 4])),
        expect_best(1, 2, 4),
    )
    yield make_recipe(
        "reverse-is-cheaper",
        "CYCLE-6 CYCLE-8",
        "stopping at the first direction that closes",
        make_graph(TRIANGLE, make_loop([0, 2, 4], 2), make_loop([1, 5, 3], 1)),
        expect_best(1, 5, 3),
    )
    yield make_recipe(
        "back-to-the-opposite-node",
        "CYCLE-1",
        "closing on the tangent, not on the node",
        make_graph([0, 60, 120], [0, 1, 2, 1, 4, 1, 1]),
        expect_best(),
    )
    yield make_recipe(
        "tail-on-a-loop",
        "CYCLE-6",
        "giving a tangent a cycle that it only leads to",
        make_graph([30, *TRIANGLE], [0, 1, 2], make_loop([2, 4, 6])),
        expect_best(),
    )
    yield make_recipe(
        "more-links-cost-less",
        "CYCLE-5 CYCLE-6",
        "the fewest links, or the cheapest first link",
        make_graph([0, 120, 240, 60, 150], [0, 1, 2, 5, 4, 1, 0], [0, 2, 6, 1, 8, 1, 4]),
        expect_best(0, 6, 8, 4),
    )
    yield make_recipe(
        "total-not-mean-cost",
        "CYCLE-5",
        "cost divided by length",
        make_graph([0, 120, 240, 60, 150], make_loop([0, 2, 4], 2), [0, 1.5, 6, 1.5, 8, 1.5, 4]),
        expect_best(0, 2, 4),
    )
    yield make_recipe(
        "very-costly",
        "CYCLE-6",
        "a cap on cost, or multiplying probabilities",
        make_graph(TRIANGLE, make_loop([0, 2, 4], 3e12)),
        expect_best(0, 2, 4),
    )
    yield make_recipe(
        "very-cheap",
        "CYCLE-5 CYCLE-6",
        "an absolute tolerance, or costs rounded to a grid",
        make_graph([*TRIANGLE, 110], make_loop([0, 2, 4], 3e-20), [0, 3e-20, 6, 2e-20, 4]),
        expect_best(0, 6, 4),
    )
    yield make_recipe(
        "free-links",
        "CYCLE-6 CYCLE-7",
        "an infinite loop over zero-cost links",
        make_graph([*TRIANGLE, 130], make_loop([0, 2, 4], 0), make_loop([2, 6], 0)),
        expect_best(0, 2, 4),
    )
    yield make_recipe(
        "cycles-that-share-a-tangent",
        "CYCLE-9",
        "skipping a tangent that is on a cycle already",
        make_graph([*TRIANGLE, 100, 250], make_loop([0, 2, 4], 2), make_loop([0, 6, 8], 1)),
        expect_cycles([0, 3, 4], [0, 1, 2]),
    )
    yield make_recipe(
        "duplicates-in-reverse",
        "CYCLE-8 CYCLE-9",
        "a cycle and its reverse both kept",
        make_graph(TRIANGLE, make_loop([0, 2, 4]), make_loop([1, 5, 3])),
        expect_cycles([0, 1, 2]),
    )
    yield make_recipe(
        "same-tangents-other-nodes",
        "CYCLE-9",
        "duplicates found by their sets of tangents",
        make_graph(
            [0, 300, 240], [0, (1, 1), 2, (1, 1), 4, (1, -1), 0], [0, 2, 3, (2, 1), 5, 2, 0]
        ),
        expect_cycles(range(3), range(3)),
        max_turns=1.5,
    )


def iterate_topology():
    eight = make_graph([0, 120, 30, 250], make_loop([0, 2, 4, 6]))
    yield make_recipe("figure-eight", "CYCLE-3", "no rotation rule", eight, expect_best())
    yield make_recipe(
        "double-loop",
        "CYCLE-3",
        "any index but 0 accepted",
        make_graph(STAR, make_loop([0, 2, 4, 6, 8])),
        expect_best(),
    )
    yield make_recipe(
        "cheaper-walk-has-index-zero",
        "CYCLE-3 CYCLE-6",
        "the rotation rule as a filter after the search",
        make_graph([*TRIANGLE, 20], make_loop([0, 2, 4], 3), make_loop([0, 6])),
        expect_best(0, 2, 4),
    )
    yield make_recipe(
        "one-node-two-windings",
        "CYCLE-3 CYCLE-6",
        "one label for each node, not for each node and winding",
        make_graph([0, 120, 240], [0, 1, 4, 1, 0], [0, 2, 2, 2, 4]),
        expect_best(0, 2, 4),
    )
    yield make_recipe(
        "turn-beyond-pi",
        "CYCLE-3",
        "the index taken from the headings alone",
        make_graph([0, 20], [0, 1, 2, (1, 1), 0]),
        expect_best(0, 2),
    )
    yield make_recipe(
        "node-twice",
        "CYCLE-2",
        "going round a side loop to correct the index",
        make_graph([10, *TRIANGLE], make_loop([0, 2]), make_loop([2, 4, 6])),
        expect_best(),
    )
    yield make_recipe(
        "tangent-in-both-directions",
        "CYCLE-2",
        "injectivity checked on nodes",
        make_graph([0, 90, 180], make_loop([0, 2, 4, 3])),
        expect_best(),
    )
    yield make_recipe(
        "through-its-own-opposite",
        "CYCLE-2",
        "the first tangent exempt from injectivity",
        make_graph([0, 90, 270], make_loop([0, 2, 1, 4])),
        expect_best(),
    )
    yield make_recipe(
        "any-index-figure-eight",
        "CYCLE-3 CYCLE-8 GEN-4",
        "`unit_rotation` ignored, or the canonical direction at index 0",
        make_graph([180, 120, 30, 250], make_loop([1, 2, 4, 6])),
        lambda output: output["cycles"][0]["nodes"] == [0, 7, 5, 3],
        unit_rotation=False,
    )
    yield make_recipe(
        "any-index-figure-eight-forwards",
        "CYCLE-8",
        "every cycle of index 0 reversed",
        eight,
        lambda output: output["cycles"][0]["nodes"] == [0, 2, 4, 6],
        unit_rotation=False,
    )
    yield make_recipe(
        "any-index-without-tangent-zero",
        "CYCLE-8",
        "the direction at index 0 taken from node 0 or 1, not from the lowest node",
        make_graph([0, 0, 20], make_loop([2, 4])),
        lambda output: output["cycles"][0]["nodes"] == [2, 4],
        unit_rotation=False,
    )
    yield make_recipe(
        "tangents-256-apart",
        "CYCLE-2",
        "tangents kept in a byte, or as the bits of one word",
        make_graph([0, 120, *[240] * 256], make_loop([0, 2, 514])),
        expect_best(0, 2, 514),
    )
    for title, nodes in [("clockwise", [0, 2, 4, 6, 8]), ("anticlockwise", [0, 8, 6, 4, 2])]:
        yield make_recipe(
            f"any-index-double-loop-{title}",
            "CYCLE-3 CYCLE-8 GEN-4",
            "an index of 2 left out, or reported as 1",
            make_graph(STAR, make_loop(nodes)),
            expect_best(*nodes),
            unit_rotation=False,
        )


def make_spiral(peak, way=1):
    """Return a cycle of index ±1 whose running turn from tangent 0 peaks at `peak` degrees."""
    up = [peak * i / 6 for i in range(7)]
    down = [peak - (peak - 360) * i / 5 for i in range(1, 5)]
    degrees = [way * heading for heading in up + down]
    return make_graph(degrees, make_loop(range(0, 2 * len(degrees), 2)))


def iterate_turn_bound():
    whole = expect_best(*range(0, 22, 2))
    yield make_recipe(
        "just-inside-the-bound", "CYCLE-4", "a bound of 2 turns", make_spiral(863.99), whole
    )
    yield make_recipe(
        "just-outside-the-bound",
        "CYCLE-4",
        "no bound, a bound on the winding, or a cycle shared with tangents that it is not open to",
        make_spiral(864.01),
        lambda output: not output["closures"][0] and output["closures"][3],
    )
    yield make_recipe(
        "just-inside-leftwards", "CYCLE-4", "an asymmetric bound", make_spiral(863, -1), whole
    )
    yield make_recipe(
        "just-outside-leftwards",
        "CYCLE-4",
        "a one-sided bound",
        make_spiral(865, -1),
        expect_best(),
    )
    yield make_recipe(
        "within-rounding-of-the-bound",
        "CYCLE-4 CHECK-2",
        "a broken cycle at the bound",
        make_spiral(864),
    )
    yield make_recipe(
        "parameter-max-turns-low",
        "CYCLE-4 GEN-4",
        "`max_turns` fixed at its default",
        make_spiral(500),
        expect_best(),
        max_turns=1.3,
    )
    yield make_recipe(
        "parameter-max-turns-high",
        "CYCLE-4 GEN-4",
        "storage for too few windings",
        make_graph(
            [wrap_degrees(350 * i) for i in (*range(11), *range(9, 1, -1))],
            [item for i in range(19) for item in (2 * i, (1, 1 if i < 10 else -1))] + [0],
        ),
        expect_best(*range(0, 38, 2)),
        max_turns=10,
    )
    yield make_recipe(
        "closing-turn-on-the-bound",
        "CYCLE-4 CHECK-3",
        "< for ≤, or a sum of turns that rounds to more than 2π",
        make_graph([0, 131, 230], make_loop([0, 2, 4])),
        lambda output: all(output["closures"]),
        max_turns=1,
    )
    yield make_recipe(
        "any-index-on-the-bound",
        "CYCLE-4 CHECK-3",
        "an index equal to `max_turns` left out",
        make_graph(STAR, make_loop([0, 2, 4, 6, 8])),
        lambda output: all(output["closures"]),
        unit_rotation=False,
        max_turns=2,
    )
    yield make_recipe(
        "any-index-after-a-cycle-out-of-bounds",
        "CYCLE-3 CYCLE-4 CYCLE-6",
        "the greatest index left out once the cheapest cycle has been refused",
        make_graph(STAR, make_loop([0, 2, 4, 6, 8]), [4, 9, 0]),
        expect_best(0, 2, 4),
        unit_rotation=False,
        max_turns=1.5,
    )
    yield make_recipe(
        "any-index-keeps-the-bound",
        "CYCLE-4",
        "the bound dropped with the rotation rule",
        make_graph(STAR, make_loop([0, 2, 4, 6, 8])),
        expect_best(),
        unit_rotation=False,
        max_turns=1.9,
    )


def iterate_ties():
    degrees = [0, 60, 240, 150, 120]
    yield make_recipe(
        "tie-to-fewer-tangents",
        "CYCLE-7 CHECK-3 CHECK-5",
        "ties broken by node indices alone",
        make_graph(degrees, [0, 1, 2, 1, 6, 1, 4, 1, 0], [0, 1.5, 8, 1.5, 4]),
        expect_best(0, 8, 4),
    )
    yield make_recipe(
        "tie-between-integer-and-fractional-costs",
        "CYCLE-7 CHECK-3 CHECK-5",
        "costs rounded to a decimal or other grid on which dyadic fractions are not exact",
        make_graph(degrees, [0, 1 / 256, 2, 0.5, 6, 383 / 256, 4, 1, 0], [0, 1, 8, 1, 4]),
        expect_best(0, 8, 4),
    )
    yield make_recipe(
        "tie-to-lower-nodes",
        "CYCLE-7 CHECK-3 CHECK-5",
        "ties broken by the order of links or of the heap",
        make_graph([0, 110, 240, 130], [0, 1, 6, 2, 4, 1, 0], [0, 2, 2, 1, 4]),
        expect_best(0, 2, 4),
    )
    yield make_recipe(
        "tie-settled-from-the-front",
        "CYCLE-7 CHECK-3 CHECK-5",
        "ties broken by the last node that differs",
        make_graph([0, 110, 130, 230, 250], make_loop([0, 2, 8]), make_loop([0, 4, 6])),
        expect_best(0, 2, 8),
    )
    yield make_recipe(
        "tie-is-the-same-from-every-start",
        "CYCLE-7 CHECK-3 CHECK-5",
        "ties broken by the nodes in walking order",
        make_graph(TRIANGLE, make_loop([0, 2, 4]), make_loop([0, 4, 2])),
        lambda output: output["closures"][1]["nodes"] == [2, 4, 0],
    )
    yield make_recipe(
        "tie-to-the-odd-node",
        "CYCLE-7 CHECK-3 CHECK-5",
        "a tie between directions always given to the even node",
        make_graph([0, 300, 240], make_loop([0, 3, 4]), make_loop([1, 5, 2])),
        lambda output: output["closures"][1]["nodes"] == [3, 4, 0],
    )
    yield make_recipe(
        "tie-between-directions",
        "CYCLE-7 CHECK-3 CHECK-5",
        "a tie between directions given to index +1",
        make_graph([0, 240, 120], make_loop([1, 5, 3]), make_loop([0, 2, 4])),
        expect_best(0, 2, 4),
    )
    yield make_recipe(
        "tie-between-directions-to-fewer-tangents",
        "CYCLE-7 CHECK-3 CHECK-5",
        "the even node preferred to the shorter cycle",
        make_graph([*TRIANGLE, 0], make_loop([0, 2, 4], 2), make_loop([1, 6], 3)),
        expect_best(1, 6),
    )
    yield make_recipe(
        "tie-within-rounding",
        "CYCLE-6 CHECK-2",
        "a cost that is not that of the cycle given",
        make_graph([0, 110, 240, 130], [0, 0.1, 2, 0.2, 4, 0.3, 0], [0, 0.15, 6, 0.15, 4]),
    )
    yield make_recipe(
        "cheaper-by-a-ten-millionth",
        "CYCLE-6",
        "single precision, or a tolerance in the search",
        make_graph([0, 110, 240, 130], [0, 1, 2, 1, 4, 1, 0], [0, 1, 6, 0.9999997, 4]),
        expect_best(0, 6, 4),
    )


def make_marking_graph(count):
    """Return a graph in which tangent 0 needs `count` marks, each found by a separate search.

    Node 0 reaches node 2 through any one of `count` tangents, or at a greater cost through node 4.
    The only path back traverses all of those tangents in reverse. So the best cycle avoids them on
    the way out, and node 2 has `count` + 1 labels of which none dominates another.
    """
    shortcuts = range(6, 6 + 2 * count, 2)
    walks = [[0, 1 + index, node, 1, 2] for index, node in enumerate(shortcuts)]
    path_back = [item for node in shortcuts for item in (0, node + 1)]
    return make_graph([0, 120, 60, *[60] * count], *walks, [0, 200, 4, 1, 2, *path_back, 1, 0])


def iterate_exact_search():
    for count in (5, 18):
        yield make_recipe(
            f"{count}-marks",
            "CYCLE-2 CYCLE-6 CHECK-5",
            "a limit on the marks, the searches or the labels of a state",
            make_marking_graph(count),
            expect_best(0, 4, 2, *range(7, 7 + 2 * count, 2)),
        )
    # The cheapest path to node 6 uses tangent 1, which the only cheap path back needs again.
    degrees, shared = [0, 60, 70, 150, 260], [[0, 1, 2, 1, 6, 1, 3, 1, 0], [0, 2, 4, 2, 6]]
    yield make_recipe(
        "label-setting-finds-none",
        "CYCLE-6 CHECK-4 CHECK-5",
        "the paper's search, claiming the exact level",
        make_graph(degrees, *shared),
        expect_best(0, 4, 6, 3),
    )
    yield make_recipe(
        "label-setting-finds-a-worse-one",
        "CYCLE-6 CHECK-4 CHECK-5",
        "the paper's search, claiming the exact level",
        make_graph(degrees, *shared, [6, 9, 8, 9, 0]),
        expect_best(0, 4, 6, 3),
    )
    yield make_recipe(
        "two-tangents-to-remember",
        "CYCLE-2 CYCLE-6 CHECK-5",
        "forbidding only the first tangent that is repeated",
        make_graph(
            [0, 60, 70, 150, 80],
            *shared,
            [6, 1, 5, 1, 0],
            [0, 4, 8, 4, 6],
            [2, 0, 4],
        ),
    )
    catches = "a shortcut in the search that misses the best cycle"
    for seed in range(4):
        stage_input = make_random_graph(7 + seed, seed, 1)
        yield make_recipe(
            f"tangle-with-ties-{seed + 1}", "CYCLE-6 CYCLE-7 CHECK-5", catches, stage_input
        )
        stage_input = make_random_graph(8 + seed, 10 + seed, 0.37)
        yield make_recipe(f"tangle-{seed + 1}", "CYCLE-2 CYCLE-6 CHECK-5", catches, stage_input)
    # These seeds were chosen for the mutants of the search that they catch.
    for seed in (29, 55, 58, 63, 68, 79, 111, 150, 152, 364):
        stage_input, changes = make_tied_graph(seed)
        yield make_recipe(
            f"knot-{seed}", "CYCLE-2 CYCLE-6 CYCLE-7 CHECK-5", catches, stage_input, **changes
        )


def iterate_drawings():
    square = make_ring(make_box(0, 0, 24, 24))
    yield make_recipe(
        "square",
        "CYCLE-6 CYCLE-9",
        "one outline listed once for each of its tangents",
        build_graph_input(rotate_tangents(square), 3),
        expect_cycles(range(4)),
    )
    yield make_recipe(
        "square-with-contrast-reversal",
        "CYCLE-1 CYCLE-8",
        "cycles of even nodes only",
        build_graph_input(
            [reverse_segment(square[0]), *square[1:3], reverse_segment(square[3])], 2
        ),
        expect_cycles(range(4)),
    )
    for title, rule, catches, tangents, check_output in [
        (
            "fig-1a-closure-overrules-the-best-link",
            "CYCLE-6",
            "following the best link",
            figures.FIG_1A,
            lambda output: {n // 2 for n in output["closures"][0]["nodes"]} == {0, 1, 2, 3},
        ),
        (
            "fig-1b-overlapping-objects",
            "CYCLE-6 CYCLE-9",
            "keeping cycles apart",
            figures.FIG_1B,
            expect_cycles(range(7), range(7, 12)),
        ),
        (
            "fig-1c-concave-fragments",
            "CYCLE-3",
            "absolute turns, or convex cycles only",
            figures.FIG_1C,
            expect_cycles(range(8)),
        ),
        (
            "fig-5a-tangent-used-twice",
            "CYCLE-2",
            "walking the stalk out and back",
            figures.FIG_5A,
            lambda output: all(len(cycle["nodes"]) < 8 for cycle in output["cycles"]),
        ),
        (
            "fig-5b-figure-eight",
            "CYCLE-3",
            "index 0",
            figures.FIGURE_EIGHT,
            expect_no_cycle(*range(4)),
        ),
        (
            "fig-5b-double-loop",
            "CYCLE-3",
            "index 2",
            figures.DOUBLE_LOOP,
            expect_no_cycle(*range(5)),
        ),
        (
            "fig-5c-crossing-with-unit-index",
            "CYCLE-3",
            "rejecting every cycle that crosses itself",
            figures.FIG_5C,
            expect_cycles(range(12)),
        ),
    ]:
        yield make_recipe(
            title,
            rule,
            catches,
            build_graph_input(tangents, 1 if "5b" in title else 2),
            check_output,
        )
