"""The large vectors: whole photographs, and inputs that exceed any plausible fixed capacity."""

import math
from functools import cache

from reference import read_image
from reference.conformance.cases import list_linked_pairs, make_image_input
from tests.conformance.vectors import contours, cycles, graph, tangents
from tests.conformance.vectors.builders import (
    PHOTOGRAPHS,
    draw_image,
    load_crop,
    make_recipe,
    make_ring,
    make_segment,
    run_stages,
)

PHOTOGRAPH = "a shortcut that holds only for small inputs"
SPARSE_COUNT = 33_000
"""A number of tangents whose node indices exceed 16 bits."""


def make_large_recipe(title, *arguments, timeout=60, **parameters):
    return make_recipe(f"large-{title}", *arguments, **parameters)._replace(timeout=timeout)


def load_photograph(name):
    return make_image_input(read_image(PHOTOGRAPHS / f"{name}.pgm").grey)


@cache
def process_camera():
    """Return every stage's output, with a given noise so that it does not depend on EDGE-2."""
    return run_stages(load_photograph("camera"), "edges", "tangents", "graph", "cycles", noise=19)


def iterate_edges():
    yield make_large_recipe("coins", "EDGE-10 EDGE-14", PHOTOGRAPH, load_photograph("coins"))
    length = 4200
    for title, is_horizontal in (("wide", True), ("tall", False)):
        # Only the last 20 pixels of the edge are strong, and only 1,200 of them are visible at all.
        def get_level(x, y, is_horizontal=is_horizontal):
            along, across = (x, y) if is_horizontal else (y, x)
            contrast = 100 if along > length - 20 else 30 if along > length - 1200 else 0
            return 100 + (across > 2) * contrast

        yield make_large_recipe(
            f"{title}-weak-chain",
            "EDGE-10 GEN-6",
            "a fixed row buffer, or a limit on the passes, queue or depth of hysteresis",
            draw_image(*[length, 6][:: 1 if is_horizontal else -1], get_level),
            lambda output: len(output["edges"]) > 1150,
            noise=10,
            scales=1,
        )


def iterate_tangents():
    points = [point for point in process_camera()["edges"] if point["row"] < 400]
    yield make_large_recipe("camera", "TAN-2 TAN-5", PHOTOGRAPH, {"edges": points})
    runs = [
        tangents.make_horizontal_run(3 * i, range(n)) for i, n in enumerate((200, 201, 260, 4200))
    ]
    yield make_large_recipe(
        "long-lines",
        "TAN-2 TAN-6 GEN-6",
        "a limit on the size of a candidate, or another default for `long_enough`",
        tangents.make_edges(*runs),
        lambda output: [len(t["points"]) for t in output["tangents"]] == [201, 260, 4200, 200],
    )


def iterate_links():
    document = process_camera()
    stage_input = document | {"pairs": list_linked_pairs(document)[::4]}
    yield make_large_recipe("camera", "LINK-9 LINK-12", PHOTOGRAPH, stage_input)


def iterate_graph():
    yield make_large_recipe("camera", "GRAPH-3 GRAPH-4", PHOTOGRAPH, process_camera())
    clutter = [
        make_segment(x, y, x + 4, y, 90, 20)
        for row in range(30)
        for x, y in ((8010 + 6 * column, 10 * row - 145) for column in range(36))
    ]
    yield make_large_recipe(
        "best-link-is-the-farthest",
        "GRAPH-3 GRAPH-4",
        "scoring only the nearest nodes, the first nodes, or those within a radius",
        graph.make_scene(make_segment(0, 0, 8000, 0), *clutter, make_segment(12_000, 5, 20_000, 9))
        | {"width": 20_000, "height": 20_000},
        graph.expect_first_targets(2 * len(clutter) + 2),
        m=1,
    )
    twin = make_segment(23, 1, 41, 5)
    distant = [make_segment(x, 99, x + 4, 99) for x in range(0, 756, 6)]
    yield make_large_recipe(
        "tie-across-node-256",
        "GRAPH-5 CHECK-3",
        "targets compared in 8 bits",
        graph.make_scene(graph.T1, *distant, twin, twin),
        graph.expect_first_targets(254),
        m=1,
    )
    yield make_large_recipe(
        "hundred-links",
        "GRAPH-4 GEN-4 GEN-6",
        "a fixed capacity for the links of a node",
        graph.make_scatter(52, 60, seed=22),
        lambda output: all(len(node["links"]) == 100 for node in output["graph"]),
        m=100,
    )


def make_ring_graph(count):
    """Return a ring of `count` tangents, in which all but tangent 0 have a cheaper short cycle."""
    ring = cycles.make_loop(range(0, 2 * count, 2))
    stage_input = cycles.make_graph([360 * i / count for i in range(count)], ring)
    for tangent in range(1, count, 2):
        links = stage_input["graph"][2 * tangent + 2]["links"]
        links.append({"target": 2 * tangent, "cost": 0.5, "turn": math.tau * (1 - 1 / count)})
    return stage_input


def iterate_cycles():
    yield make_large_recipe("camera", "CYCLE-6 CHECK-5", PHOTOGRAPH, process_camera(), timeout=600)
    for count in (34, 70):
        yield make_large_recipe(
            f"{count}-marks",
            "CYCLE-2 CYCLE-6 CHECK-5",
            "a limit on the marks, searches or labels of a state; marks as bits of one word",
            cycles.make_marking_graph(count),
            cycles.expect_best(0, 4, 2, *range(7, 7 + 2 * count, 2)),
            timeout=300,
        )
    yield make_large_recipe(
        "long-cycle",
        "CYCLE-1 CYCLE-6 GEN-6",
        "a limit on the length of a path, or on the steps of a search",
        make_ring_graph(1101),
        cycles.expect_best(*range(0, 2202, 2)),
    )
    # Tangent 261 duplicates the ring's last, and is listed first.
    stage_input = make_ring_graph(261)
    nodes = stage_input["graph"]
    nodes += [nodes[520] | {"links": nodes[520]["links"][:1]}, nodes[521]]
    nodes[518]["links"].insert(0, nodes[518]["links"][0] | {"target": 522})
    yield make_large_recipe(
        "long-cycles-that-tie",
        "CYCLE-7 CYCLE-9 CHECK-3",
        "ties or duplicates decided by only the first nodes of a cycle",
        stage_input,
        lambda output: (
            [c["nodes"][-1] for c in output["cycles"] if len(c["nodes"]) > 2] == [520, 522]
        ),
    )
    stage_input = make_ring_graph(259)
    shortcut = {"target": 0, "cost": 249, "turn": math.tau * (1 - 10 / 259)}
    stage_input["graph"][20]["links"].append(shortcut)
    yield make_large_recipe(
        "short-cycle-ties-with-a-long-one",
        "CYCLE-7 CHECK-3",
        "the number of nodes in 8 bits",
        stage_input,
        cycles.expect_best(*range(0, 22, 2)),
    )
    # The ring's last link is dear. A cheap detour round it uses tangent 259 in both directions.
    stage_input = make_ring_graph(259)
    nodes = stage_input["graph"]
    nodes[516]["links"][0]["cost"] = 9
    detour = cycles.make_graph([90, 180], [0, 1, 2, 1, 1])["graph"]
    nodes += [
        node | {"links": [k | {"target": k["target"] + 518} for k in node["links"]]}
        for node in detour
    ]
    nodes[516]["links"].append({"target": 518, "cost": 1, "turn": math.pi / 2 + math.tau / 259})
    nodes[519]["links"].append({"target": 0, "cost": 1, "turn": -1.5 * math.pi})
    yield make_large_recipe(
        "long-walk-that-repeats",
        "CYCLE-2",
        "injectivity tested on short walks only, or on their first nodes",
        stage_input,
        cycles.expect_best(*range(0, 518, 2)),
    )
    spokes = [[0, 400 - tangent, 2 * tangent, 1, 2] for tangent in range(2, 300)]
    yield make_large_recipe(
        "many-links",
        "CYCLE-6 GEN-6",
        "a fixed capacity for the links of a node, or links taken to be sorted",
        cycles.make_graph([0, 240, *[120] * 298], *spokes, [2, 1, 0]),
        cycles.expect_best(0, 598, 2),
    )
    # Modulo 2¹⁶, node 65,536 is the lowest, 65,546 equals 10, and 65,540 wins the tie against 20.
    headings = {2**15: 90, 2**15 + 5: 180, 10: 270, 2**15 + 2: 280}
    nodes = [10, 2**16, 2**16 + 10, 20]
    degrees = [headings.get(tangent, 0) for tangent in range(SPARSE_COUNT)]
    stage_input = cycles.make_graph(
        degrees, [nodes[2], 1, 2**16 + 4, 1, 10], cycles.make_loop(nodes)
    )
    for node in stage_input["graph"]:
        node["heading"] = node["heading"] if node["links"] else 0
    yield make_large_recipe(
        "sparse-indices",
        "CYCLE-1 CYCLE-2 CYCLE-7 CYCLE-8 GEN-6",
        "nodes or states in 16 bits",
        stage_input,
        lambda output: output["closures"][5]["nodes"] == output["cycles"][0]["nodes"] == nodes,
        timeout=600,
    )


def iterate_contours():
    make_cycles, make_rectangle = contours.make_cycles, contours.make_rectangle
    yield make_large_recipe("camera", "CONT-10 CONT-11", PHOTOGRAPH, process_camera())
    yield make_large_recipe(
        "regions",
        "CONT-10 GEN-6",
        "a limit on the size of a region, counts in 16 bits, or overlaps estimated by sampling",
        make_cycles(
            *(make_rectangle(0, 0, width, 1100) for width in (1100, 769)),
            make_rectangle(0, 0, 1100, 771, 100),
            *(make_rectangle(-99_000, 2000, right, 2002, 61) for right in (99_000, 39_601)),
        ),
        contours.expect_ranking(0, 1, 3, copies=(2, 4)),
    )
    originals = [make_rectangle(12 * i, 0, 12 * i + 8, 8, 255 - i / 4) for i in range(300)]
    copies = [make_rectangle(12 * i, 0, 12 * i + 8, 7, 100 - i / 16) for i in (0, 150, 299)]
    yield make_large_recipe(
        "many-contours",
        "CONT-11",
        "each contour compared with only the first or the latest originals",
        make_cycles(*originals, *copies),
        contours.expect_ranking(*range(300), copies=(300, 301, 302)),
    )
    # A comb of 280 teeth, whose last side but one crosses its first. Its copy is a solid block.
    teeth = [(5 * i + dx, y) for i in range(280) for dx, y in ((0, 0), (4, 0), (4, 9), (5, 9))]
    comb = make_ring([*teeth, (1400, 12), (1, 12), (1, -1)], 0)
    yield make_large_recipe(
        "many-sides",
        "CONT-7 CONT-10 GEN-6",
        "a limit on the sides that are tested for crossing, or on the crossings of a row",
        make_cycles(comb, make_rectangle(0, 0, 1400, 12, 61)),
        lambda output: (
            [(c["self_crossing"], c["near_copy"]) for c in output["contours"]]
            == [(True, False), (False, True)]
        ),
    )
    narrow = [(4 * i + dx, y) for i in range(280) for dx, y in ((0, 0), (1, 0), (1, 9), (4, 9))]
    yield make_large_recipe(
        "many-crossings",
        "CONT-10 GEN-6",
        "a limit on the crossings of a row, or a winding number in 8 bits",
        make_cycles(
            make_rectangle(0, 0, 1120, 10, 255),
            make_ring([*narrow, (1120, 10), (0, 10)], 0),
            make_rectangle(0, 20, 6, 26) * 256,
            make_rectangle(0, 20, 6, 26, 61),
        ),
        lambda output: [c["near_copy"] for c in output["contours"]] == [False, False, False, True],
        copy_overlap=0.33,
    )
    # A bow tie whose two crossing sides are 130 sides apart in both directions round the ring.
    left, right = [(-(i % 2), i) for i in range(131)], [(900 + i % 2, 2 * i) for i in range(131)]
    yield make_large_recipe(
        "distant-crossing",
        "CONT-7 GEN-6",
        "each side tested only against those near it in the ring",
        make_cycles(make_ring([*left, *right], 0)),
        contours.expect_first(self_crossing=True),
    )
    segments = [make_segment(0, 0, 1, 0, 0, 0)] * SPARSE_COUNT
    indices = [1, 2**15 + 1, 2**15 + 2, SPARSE_COUNT - 1]
    for index, side in zip(indices, make_rectangle(0, 0, 10, 8), strict=True):
        segments[index] = side
    cycle = {"nodes": [2 * index for index in indices], "cost": 1, "rotation_index": 1}
    yield make_large_recipe(
        "sparse-indices",
        "CONT-1 CONT-2 GEN-6",
        "nodes in 16 bits",
        {"tangents": segments, "cycles": [cycle]},
        contours.expect_first(area=80.0),
    )


def iterate_pipeline():
    def get_fading_level(x, y):
        if y < 100:
            return 90 * ((x // 3 + y // 3) % 2)
        return (y >= 108) * max(9, 90 - 3 * abs(x - 60)) if y < 116 else 9

    yield make_large_recipe(
        "many-strong-peaks",
        "EDGE-10 GEN-6",
        "a limit on the strong peaks from which hysteresis starts",
        draw_image(120, 116, get_fading_level),
        noise=6,
        scales=1,
        min_length=100,
    )

    # Checks of 3×3 pixels give over 2¹⁶ points that form no tangent, round three lines that tie.
    def get_level(x, y):
        if x >= 400:
            return 9 * (x >= 406)
        if 60 <= y < 72 or y >= 390:
            return 9 * (y % 66 < 60 or y >= 396)
        return 9 * ((x // 3 + y // 3) % 2)

    yield make_large_recipe(
        "many-edge-points",
        "TAN-6 TAN-10 GEN-6",
        "the index of an edge point in 16 bits",
        draw_image(412, 402, get_level),
        timeout=120,
        noise=0.2,
        scales=1,
        min_length=100,
    )
    catches = "a shortcut for large images, or a wrong domain for the no-link density"
    yield make_large_recipe(
        "camera",
        "PIPE-1 PIPE-3 CHECK-6",
        catches,
        load_crop("camera", 60, 50, 400, 320),
        timeout=600,
    )


SOURCES = {
    "edges": iterate_edges,
    "pipeline": iterate_pipeline,
    "tangents": iterate_tangents,
    "links": iterate_links,
    "graph": iterate_graph,
    "cycles": iterate_cycles,
    "contours": iterate_contours,
}
