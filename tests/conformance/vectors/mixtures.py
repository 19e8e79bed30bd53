"""Large vectors that join many small random inputs with exact ties, at little cost in size."""

from reference.conformance.records import encode_cycle
from reference.cycles import Cycle
from tests.conformance.vectors import cycles, ranges, tangents
from tests.conformance.vectors.builders import make_chooser, make_segment, reverse_segment
from tests.conformance.vectors.large import make_large_recipe

CATCHES = "a shortcut that fails only on a rare configuration"


def iterate_tangents():
    choose, points = make_chooser(1), []
    for row in range(24):
        for column in (column for column in range(90) if column % 9 and row % 8):
            if choose([True, True, False]):
                normal = choose([(0, 1), (0, 1), (0, 1), (1, 0), (0, -1)])
                dx, dy = (choose([0, 0, 0.5, -0.5, 1, -1]) for _ in "xy")
                points.append(tangents.make_point(row, column, dx, dy, normal))
    points.sort(key=lambda _: choose(range(1000)))
    yield make_large_recipe("mixture", "TAN-5 TAN-6 CHECK-3", CATCHES, {"edges": points})


def join_graphs(inputs):
    """Return the disjoint union of the graphs."""
    nodes = []
    for stage_input in inputs:
        offset = len(nodes)
        for node in stage_input["graph"]:
            links = [link | {"target": link["target"] + offset} for link in node["links"]]
            nodes.append(node | {"links": links})
    return {"graph": nodes}


def iterate_cycles():
    for title, first_seed, parameters in [
        ("mixture", 1000, {}),
        ("mixture-with-a-tight-bound", 2000, {"max_turns": 1.2037}),
        ("mixture-of-any-index", 3000, {"max_turns": 2.0137, "unit_rotation": False}),
    ]:
        seeds = range(first_seed, first_seed + 30)
        inputs = [cycles.make_tied_graph(seed)[0] for seed in seeds]
        inputs += map(ranges.make_dense_graph, seeds)
        rules = "CYCLE-6 CYCLE-7 CHECK-5"
        yield make_large_recipe(title, rules, CATCHES, join_graphs(inputs), **parameters)


def iterate_contours():
    """Yield rectilinear and arbitrary polygons on a coarse grid, in groups that overlap."""
    choose, segments, records = make_chooser(2), [], []
    for index in range(150):
        count, left = choose([2, 3, 3, 4]), 20 * (index // 5) - 300
        xs, ys = ([choose(range(-8, 9)) / 2 for _ in range(count)] for _ in "xy")
        is_rectilinear = index // 5 % 2
        corners = [
            (left + xs[i], ys[i - k]) for i in range(count) for k in (1, 0)[not is_rectilinear :]
        ]
        nodes = []
        for a, b in zip(corners, [*corners[1:], corners[0]], strict=True):
            dx, dy = (0 if is_rectilinear else choose([0, 0, 0.5, -0.5, 1, -2]) for _ in "xy")
            if (a[0] + dx, a[1] + dy) != b:
                segment = make_segment(a[0] + dx, a[1] + dy, *b, choose([200, 120, 40]))
                is_reversed = choose([False, True])
                nodes.append(2 * len(segments) + is_reversed)
                segments.append(reverse_segment(segment) if is_reversed else segment)
        if len(nodes) > 1:
            cycle = Cycle(tuple(nodes), choose([0, 1, 3]), choose([1, 1, 0, 2]))
            records.append(encode_cycle(cycle.canonical()))
    stage_input = {"tangents": segments, "cycles": records}
    rules = "CONT-3 CONT-7 CONT-10 CHECK-3"
    yield make_large_recipe("mixture", rules, CATCHES, stage_input, copy_overlap=0.25)


SOURCES = {"tangents": iterate_tangents, "cycles": iterate_cycles, "contours": iterate_contours}
