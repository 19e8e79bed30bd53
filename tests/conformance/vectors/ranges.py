"""Inputs that reach both ends of each range in GEN-6, and of each parameter's range."""

import math

from reference.conformance.records import decode_cycle
from reference.conformance.schema import load_schema
from tests.conformance.vectors import contours, cycles, edges, graph, links, tangents
from tests.conformance.vectors.builders import (
    draw_image,
    make_chooser,
    make_recipe,
    make_regular_polygon,
    make_ring,
    make_segment,
)

LIMIT = 100_000
CLAMPED = "a parameter that is clamped or rounded"
PRIORS = ("p_curvature", "p_interruption", "p_corner")


def iterate_parameter_limits(stage, rule, stage_input, names=None, **parameters):
    """Yield a recipe for each end of the range of each numeric parameter of `stage`."""
    for name, schema in load_schema("parameters")["properties"].items():
        is_selected = name in names if names else stage in schema["x-stages"]
        if is_selected and "minimum" in schema and name not in PRIORS:
            for end in ("minimum", "maximum"):
                title = f"range-{name.replace('_', '-')}-{end}"
                catches = f"`{name}` clamped, or overflow at its {end}"
                changes = parameters | {name: schema[end]}
                yield make_recipe(
                    title, f"{rule.get(name, rule[None])} GEN-4", catches, stage_input, **changes
                )


def iterate_edges():
    image = draw_image(
        12, 9, lambda x, y: 250 if x > 4 + 0.3 * y else 20 + 3 * x * (y > 4), noise=3
    )
    rules = {None: "EDGE-2", "scales": "EDGE-4", "significance": "EDGE-6", "hysteresis": "EDGE-6"}
    yield from iterate_parameter_limits("edges", rules, image)
    step = edges.draw_step(lambda x, y: x > 4, 10, 1)
    fading = draw_image(10, 60, lambda x, y: (x > 4) * max(1, 250 * 0.9**y))
    for side, factor in (("above", 0.999), ("below", 1.001)):
        for end, significance in (("least", 1e-30), ("greatest", 0.5)):
            noise = factor * edges.compute_critical_noise(step, 0, 4, significance=significance)
            yield make_recipe(
                f"range-rise-{side}-high-at-the-{end}-significance",
                "EDGE-6 GEN-4",
                CLAMPED,
                step,
                lambda output, side=side: len(output["edges"]) == (side == "above"),
                noise=noise,
                significance=significance,
                scales=1,
            )
    yield make_recipe(
        "range-chain-at-the-least-hysteresis",
        "EDGE-6 GEN-4",
        CLAMPED,
        fading,
        noise=60,
        hysteresis=0.01,
        scales=1,
    )
    yield make_recipe(
        "range-texture-at-the-greatest-weight",
        "EDGE-2 GEN-4",
        CLAMPED,
        edges.draw_step(lambda x, y: (x // 4 + y // 4) % 2, 8, 8),
        edges.expect_noise(0.5 / 1.125 + 100),
        texture_weight=100,
        texture_ceiling=1,
    )
    yield make_recipe(
        "range-greatest-gradient",
        "EDGE-4 EDGE-5 GEN-6",
        "overflow of a sum or of a squared gradient, at full contrast on a diagonal",
        draw_image(20, 20, lambda x, y: 255 * (x + y > 19)),
        noise=1,
    )


def iterate_tangents():
    make_run = tangents.make_horizontal_run
    arc = tangents.make_edges(
        tangents.make_arc(9, 13), make_run(12, range(2)), make_run(14, range(6))
    )
    rules = {None: "TAN-2", "max_deviation": "TAN-3", "min_length": "TAN-7", "long_enough": "TAN-6"}
    yield from iterate_parameter_limits("tangents", rules, arc)

    def make_pairs(*offsets):
        """Return isolated pairs of adjacent pixels, whose positions differ by each (u, v)."""
        point = tangents.make_point
        pairs = (
            [point(3 * i, 0, -u / 2), point(3 * i, 1, u / 2 - 1, v)]
            for i, (u, v) in enumerate(offsets)
        )
        return tangents.make_edges(*pairs)

    for title, rule, offsets, kept, parameters in [
        ("least-epsilon", "TAN-2", [(2, 0.0099), (2, 0.0101)], [0], {"epsilon": 0.01}),
        ("greatest-epsilon", "TAN-2", [(2, 99.9), (2, 100.1)], [0], {"epsilon": 100}),
        ("least-min-length", "TAN-7", [(0.0099, 0), (0.0101, 0)], [1], {"min_length": 0.01}),
        ("great-min-length", "TAN-7", [(190_000, 0), (190_001, 0)], [1], {"min_length": 190_000.5}),
        ("great-long-enough", "TAN-6", [(190_000, 0), (190_001, 0)], [1, 0], {"long_enough": 1e6}),
        (
            "fractional-long-enough",
            "TAN-6",
            [(4.25, 0), (4.75, 0), (5, 0)],
            [1, 2, 0],
            {"long_enough": 4.5},
        ),
        (
            "least-long-enough",
            "TAN-6",
            [(0.011, 0), (0.012, 0)],
            [0, 1],
            {"long_enough": 0.01, "min_length": 0.01},
        ),
    ]:
        groups = tangents.expect_groups(*([2 * index, 2 * index + 1] for index in kept))
        yield make_recipe(
            f"range-pairs-at-{title}",
            f"{rule} GEN-4",
            CLAMPED,
            make_pairs(*offsets),
            groups,
            **parameters,
        )
    for limit, step in ((0.01, 0.005), (90, 0.01), (33.5, 0.1)):
        tilted = [
            tangents.make_point(3 * i, 1, 1, 0, (math.sin(a), math.cos(a)))
            for i, a in enumerate(map(math.radians, (limit - step, limit + step)))
        ]
        yield make_recipe(
            f"range-normals-at-a-deviation-of-{round(limit)}",
            "TAN-3 GEN-4",
            CLAMPED,
            tangents.make_edges(tangents.make_point(0, 0), tangents.make_point(3, 0), tilted),
            tangents.expect_groups([0, 2]),
            max_deviation=limit,
        )
    scattered = [
        tangents.make_point(0, i, 0.37 * i * i, 49.1 * math.sin(2.1 * i)) for i in range(12)
    ]
    yield make_recipe(
        "range-fit-of-distant-points",
        "TAN-8 GEN-3",
        "weights in single precision",
        tangents.make_edges(scattered),
        epsilon=100,
    )
    # Each pair would be neighbours if pixels were hashed as row·stride + column, or truncated.
    strides = (256, 1000, 1024, 4096, 10_000, 65_536, LIMIT)
    runs = [
        [*make_run(3 * i + 1, range(3)), *make_run(3 * i, range(stride - 3, stride))]
        for i, stride in enumerate(strides)
    ]
    runs += [make_run(30, range(3)), make_run(30, range(65_539, 65_542))]
    runs += [
        make_run(65_536 + 30, range(3, 6), dy=-65_536),
        make_run(LIMIT, range(LIMIT - 2, LIMIT + 1)),
    ]
    yield make_recipe(
        "range-distant-pixels",
        "TAN-2 GEN-6",
        "pixel keys that collide, or a dense grid of all pixels",
        tangents.make_edges(*runs),
        lambda output: [len(t["points"]) for t in output["tangents"]] == [3] * 18,
    )
    yield make_recipe(
        "range-negative-positions",
        "TAN-8 TAN-10 GEN-6",
        "unsigned or clamped positions, or grey levels kept in a signed byte",
        tangents.make_edges(make_run(0, range(4), dx=-LIMIT, dy=-LIMIT, bright=255, dark=0)),
        tangents.expect_ends((-LIMIT, -LIMIT, 3 - LIMIT, -LIMIT)),
    )


DIAGONAL = make_segment(-LIMIT, -LIMIT, LIMIT, LIMIT - 3, 255, 0)
SPECKS = [
    make_segment(-LIMIT, -LIMIT, 1 - LIMIT, -LIMIT, 0, 0),
    make_segment(LIMIT, LIMIT - 1, LIMIT, LIMIT, 255, 255),
]
LARGEST_IMAGE = {"width": 10**8, "height": 10**8}


def iterate_links():
    pairs = links.make_pairs(
        links.CURVE, links.CORNER, links.FAR, make_segment(20.004, 0.003, 30, 2)
    )
    rules = {None: "LINK-9", "prior_ratio": "LINK-11", "min_gap": "LINK-7", "short_gap": "LINK-3"}
    yield from iterate_parameter_limits("links", rules, pairs)
    yield make_recipe(
        "range-tiny-priors",
        "LINK-9 GEN-4",
        CLAMPED,
        pairs,
        p_curvature=1,
        p_interruption=1e-300,
        p_corner=1e-15,
    )
    fractional = {
        name: 1.037 * schema["default"]
        for name, schema in load_schema("parameters")["properties"].items()
        if "links" in schema["x-stages"] and name not in PRIORS
    }
    yield make_recipe("range-fractional-parameters", "LINK-9 GEN-4", CLAMPED, pairs, **fractional)
    for gap in (0.01, 100):
        seconds = (make_segment(20, gap * factor, 40, gap * factor) for factor in (0.999, 1.001))
        yield make_recipe(
            f"range-gaps-at-a-short-gap-of-{round(gap)}",
            "LINK-3 GEN-4",
            CLAMPED,
            links.make_pairs(*seconds),
            lambda output: [link["theta_a"] > 1 for link in output["links"]] == [False, True],
            short_gap=gap,
        )
    for name in PRIORS[:2]:
        priors = {other: int(other == name) for other in PRIORS}
        title, catches = f"range-{name.replace('_', '-')}-maximum", "log 0 in the sum of the terms"
        yield make_recipe(title, "LINK-9 GEN-4", catches, pairs, **priors)
    yield make_recipe(
        "range-largest-image",
        "LINK-10 LINK-12 GEN-6",
        "W·H in a 32-bit integer, or a tiny cost rounded to 0",
        links.make_pairs(links.CURVE, make_segment(21, 0, 41, 0), size=LARGEST_IMAGE),
        lambda output: 0 < output["links"][1]["cost"] < 1e-28,
        prior_ratio=1e-12,
    )
    yield make_recipe(
        "range-longest-and-shortest",
        "LINK-1 LINK-9 LINK-12 GEN-6",
        "a clamp on a gap, a length, a logarithm or a cost",
        links.make_pairs(SPECKS[1], DIAGONAL, make_segment(0, 0, 0.001, 0), first=SPECKS[0]),
        lambda output: output["links"][2]["log_interruption"] < -1e16,
    )


def iterate_graph():
    scatter = graph.make_scatter(5, 30, seed=21)
    yield from iterate_parameter_limits("graph", {None: "GRAPH-4"}, scatter, ["m"])
    yield make_recipe(
        "range-opposite-corners",
        "GRAPH-3 GRAPH-4 GEN-6",
        "a greatest gap or cost, or a spatial index clipped to the image",
        graph.make_scene(*SPECKS),
        lambda output: all(len(node["links"]) == 2 for node in output["graph"]),
    )
    unlike = [t | {"bright": 0, "dark": 0} for t in graph.make_scatter(19, 40, seed=23)["tangents"]]
    yield make_recipe(
        "range-greatest-grey-differences",
        "GRAPH-3 GEN-6",
        "candidates pruned by their grey levels alone",
        graph.make_scene(make_segment(0, 0, 9, 0, 255, 255), *unlike),
        m=2,
    )
    yield make_recipe(
        "range-greatest-costs",
        "GRAPH-4 GRAPH-6 GEN-6",
        "a finite sentinel for infinity",
        graph.make_scene(make_segment(0, 0, 0.001, 0), *SPECKS),
        lambda output: output["graph"][0]["links"][0]["cost"] > 1e19,
        p_curvature=0,
        p_interruption=1,
        p_corner=0,
        sigma_r_interruption=0.01,
    )
    yield make_recipe(
        "range-largest-image",
        "GRAPH-5 GRAPH-6 GEN-6",
        "W·H in a 32-bit integer, or an absolute tolerance on costs",
        scatter | LARGEST_IMAGE,
        m=3,
    )


def make_winding_cycle(turns):
    """Return a graph that is one cycle, whose running turn after each link is `turns`."""
    degrees = [0, *(360 * turn for turn in turns[:-1])]
    walk = [0]
    for index, (before, after) in enumerate(zip([0, *turns], turns, strict=False), 1):
        step = 360 * (after - before)
        walk += [(1, round((step - cycles.wrap_degrees(step)) / 360)), 2 * (index % len(turns))]
    return cycles.make_graph(degrees, walk)


def iterate_cycles():
    for name, sign in (("positive", 1), ("negative", -1)):
        # From heading 0.45, a running turn of 2.3 reaches heading −0.25 at winding 3.
        stage_input = make_winding_cycle([sign * turn for turn in (0.8, 1.6, 2.3, 1.7, 1)])
        for node in stage_input["graph"]:
            node["heading"] = math.remainder(node["heading"] + sign * 0.45 * math.tau, math.tau)
        yield make_recipe(
            f"range-{name}-winding-of-three",
            "CYCLE-4 GEN-6",
            "windings stored only up to the integer part of `max_turns`",
            stage_input,
            cycles.expect_best(0, 2, 4, 6, 8),
        )
        ascent = [sign * 0.9 * step for step in range(1, 12)]
        yield make_recipe(
            f"range-{name}-winding-of-ten",
            "CYCLE-4 GEN-4 GEN-6",
            "a winding in four bits, or too few states for each node",
            make_winding_cycle([*ascent, *(turn + sign * 0.05 for turn in ascent[-2:0:-1]), sign]),
            lambda output: output["closures"][0] is not None,
            max_turns=10,
        )
        yield make_recipe(
            f"range-{name}-index-of-ten",
            "CYCLE-3 CYCLE-4 GEN-4 GEN-6",
            "too few goal states",
            make_winding_cycle([*ascent, sign * 10]),
            lambda output, sign=sign: output["closures"][0]["rotation_index"] == sign * 10,
            max_turns=10,
            unit_rotation=False,
        )
        heading, turn = sign * math.pi, sign * math.tau
        nodes = [{"heading": value, "links": []} for value in (heading, 0, -heading, 0)]
        nodes[0]["links"].append({"target": 2, "cost": 1, "turn": turn})
        nodes[2]["links"].append({"target": 0, "cost": 1, "turn": 0})
        yield make_recipe(
            f"range-{name}-link-that-winds-twice",
            "CYCLE-3 GEN-6",
            "a link that can change the winding by 1 at most",
            {"graph": nodes},
            cycles.expect_best(0, 2),
        )
    for title, cost, catches in [
        ("greatest", 1e30, "a finite sentinel for infinity, or costs in fixed point"),
        ("least", 1e-300, "costs in fixed point or in single precision"),
    ]:
        yield make_recipe(
            f"range-{title}-costs",
            "CYCLE-5 CYCLE-6 GEN-6",
            catches,
            cycles.make_graph(
                [0, 120, 240, 110], cycles.make_loop([0, 2, 4], cost), [0, cost, 6, cost / 2, 4]
            ),
            cycles.expect_best(0, 6, 4),
        )
    yield make_recipe(
        "range-costs-of-all-sizes",
        "CYCLE-5 CYCLE-6 GEN-6",
        "costs in fixed point, or a tolerance, scaled by the greatest cost in the graph",
        cycles.make_graph(
            [0, 120, 240, 110],
            cycles.make_loop([0, 2, 4], 3e-9),
            [0, 3e-9, 6, 2e-9, 4],
            [2, 1e30, 0],
        ),
        cycles.expect_best(0, 6, 4),
    )
    # The turn bound makes the best cycle depend on its start. A search found these seeds.
    yield make_recipe(
        "same-nodes-in-two-orders",
        "CYCLE-9",
        "duplicates found by their sets of nodes",
        make_dense_graph(1066),
        has_reordered_cycles,
        max_turns=1.1,
    )
    yield make_recipe(
        "duplicates-of-different-cost",
        "CYCLE-9",
        "the later or the cheaper duplicate kept, or the cost taken as part of the key",
        make_dense_graph(1036),
        has_cheaper_duplicate,
        max_turns=1.1,
    )


def make_dense_graph(seed):
    """Return four tangents with random links, some of which turn the long way round."""
    choose = make_chooser(seed)
    walks = [
        [source, (choose(range(1, 30)), choose([0, 0, 1])), target]
        for source in range(8)
        for target in range(8)
        if source // 2 != target // 2 and choose([False, False, True])
    ]
    stage_input = cycles.make_graph([choose(range(0, 360, 7)) for _ in range(4)], *walks)
    for link in (link for node in stage_input["graph"] for link in node["links"]):
        if link["turn"] > math.tau:
            link["turn"] -= 2 * math.tau
    return stage_input


def has_reordered_cycles(output):
    return len({frozenset(cycle["nodes"]) for cycle in output["cycles"]}) < len(output["cycles"])


def has_cheaper_duplicate(output):
    costs = {tuple(cycle["nodes"]): cycle["cost"] for cycle in output["cycles"]}
    closures = [decode_cycle(record).canonical() for record in output["closures"] if record]
    return any(cycle.cost < costs[cycle.nodes] for cycle in closures)


def iterate_contours():
    make_cycles, make_rectangle = contours.make_cycles, contours.make_rectangle
    rings = [make_ring(make_regular_polygon(5, radius, 20, 20), 0.4) for radius in (12, 11, 5)]
    rules = {None: "CONT-11", "short_gap": "CONT-3"}
    yield from iterate_parameter_limits("contours", rules, make_cycles(*rings, rings[0]))
    for gap in (0.01, 100):
        sides = [make_segment(0, 0, 9, 0), make_segment(9, 0.999 * gap, 0, 1.001 * gap)]
        bridged = contours.expect_first(bridged=[False, False, True, False])
        title = f"range-gaps-at-a-short-gap-of-{round(gap)}"
        yield make_recipe(
            title, "CONT-4 GEN-4", CLAMPED, make_cycles(sides), bridged, short_gap=gap
        )
    for overlap in (0.1, 0.98):
        boxes = [(0, 0, 100, 2), (0, 0, 100 * overlap + 1, 2), (0, 0, 100 * overlap - 1, 2)]
        yield make_recipe(
            f"range-overlaps-at-{round(100 * overlap)}-percent",
            "CONT-11 GEN-4",
            CLAMPED,
            make_cycles(*(make_rectangle(*box) for box in boxes)),
            contours.expect_ranking(0, 2, copies=(1,)),
            copy_overlap=overlap,
        )
    yield make_recipe(
        "range-wound-twelve-times",
        "CONT-10 GEN-6",
        "a winding number in too few bits",
        make_cycles(make_rectangle(0, 0, 6, 6) * 12, make_rectangle(0, 0, 6, 6, 61)),
        lambda output: output["contours"][1]["near_copy"],
    )
    corners = [(x, y) for x in (0.5 - LIMIT, LIMIT - 10.5) for y in (0.5 - LIMIT, LIMIT - 10.5)]
    yield make_recipe(
        "range-opposite-corners",
        "CONT-10 GEN-6",
        "pixel coordinates in 16 bits, or one bitmap for all regions",
        make_cycles(
            *(make_rectangle(x, y, x + 10, y + 10, 200 - i) for i, (x, y) in enumerate(corners)),
            *(make_rectangle(x, y, x + 9, y + 10, 150 - i) for i, (x, y) in enumerate(corners)),
        ),
        contours.expect_ranking(0, 1, 2, 3, copies=(4, 5, 6, 7)),
    )
    offsets = [(0, 0), (256, 0), (4096, -1), (65_536, 0), (0, 65_536), (-65_536, 1)]
    yield make_recipe(
        "range-regions-that-alias",
        "CONT-10 GEN-6",
        "pixel keys that collide",
        make_cycles(
            *(make_rectangle(x, y, x + 8, y + 8, 200 - i) for i, (x, y) in enumerate(offsets))
        ),
        contours.expect_ranking(*range(6)),
    )
    yield make_recipe(
        "range-costs",
        "CONT-6 CONT-8 GEN-6",
        "a clamp on the cost",
        make_cycles(
            *(make_rectangle(x, 0, x + 9, 9, 255, 0) for x in (0, 20, 40)),
            costs=(1e30, 1e-300, 1e29),
        ),
        contours.expect_ranking(1, 2, 0),
    )


SOURCES = {
    "edges": iterate_edges,
    "tangents": iterate_tangents,
    "links": iterate_links,
    "graph": iterate_graph,
    "cycles": iterate_cycles,
    "contours": iterate_contours,
}
