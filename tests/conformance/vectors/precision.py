"""For each comparison in the specification, inputs that binary32 arithmetic decides wrongly.

The two sides differ by MARGIN, ten times the slack of CHECK-2 and a sixth of binary32's rounding
error. Each comparison is tested from both sides, as that error can have either sign.
"""

import math

import numpy as np

from reference import Parameters
from tests.conformance.model import Model
from tests.conformance.model.edges import Level
from tests.conformance.vectors import contours, cycles, edges, graph, links, tangents
from tests.conformance.vectors.builders import draw_image, make_recipe, make_segment

MARGIN = 1e-8
SIDES = (("above", 1), ("below", -1))


def make_precision_recipe(title, rule, stage_input, check_output, **parameters):
    catches = "a comparison in single precision, or with a tolerance"
    return make_recipe(
        f"precision-{title}", f"{rule} GEN-3", catches, stage_input, check_output, **parameters
    )


def expect_count(member, count):
    return lambda output: len(output[member]) == count


def iterate_edges():
    step = edges.draw_step(lambda x, y: x > 4)
    critical_noise = edges.compute_critical_noise(step, 2, 4)
    two_steps = draw_image(10, 12, lambda x, y: 100 + (x > 4) * (100 if y < 4 else 30))
    model = Model()
    model.p = Parameters()
    plane = model.smooth_plane(model.pad_image(np.array(two_steps["image"]["pixels"])) * 4096, 1)
    weak_gradient = model.measure_peak(Level(plane), 10, 4, 0).gradient
    critical_hysteresis = weak_gradient / model.compute_threshold(12, 0)
    stripes = edges.draw_step(lambda x, y: x % 5 < 2, 12, 1)
    for side, sign in SIDES:
        yield make_precision_recipe(
            f"rise-{side}-high-between-opposed-edges",
            "EDGE-9",
            stripes,
            lambda output, sign=sign: (
                any(p["column"] in (4, 5) for p in output["edges"]) == (sign > 0)
            ),
            noise=edges.compute_critical_noise(stripes, 0, 4) * (1 - sign * MARGIN),
            scales=1,
        )
    for level in range(1, 6):
        row = draw_image(16 << level, 1, lambda x, y, level=level: 100 + 9 * (x >= 8 << level))
        noise = edges.compute_critical_noise(row, 0, (8 << level) - 1, level)
        for side, sign in SIDES:
            yield make_precision_recipe(
                f"rise-{side}-high-at-level-{level}",
                "EDGE-6",
                row,
                expect_count("edges", sign > 0),
                noise=noise * (1 - sign * MARGIN),
                scales=level + 1,
            )
    for side, sign in SIDES:
        yield make_precision_recipe(
            f"rise-{side}-high",
            "EDGE-6 EDGE-10",
            step,
            expect_count("edges", 6 if sign > 0 else 0),
            noise=critical_noise * (1 - sign * MARGIN),
            scales=1,
        )
        yield make_precision_recipe(
            f"gradient-{side}-low",
            "EDGE-6 EDGE-10",
            two_steps,
            lambda output, sign=sign: any(p["row"] == 10 for p in output["edges"]) == (sign > 0),
            noise=12,
            scales=1,
            hysteresis=critical_hysteresis * (1 - sign * MARGIN),
        )


def iterate_tangents():
    make_run, make_point = tangents.make_horizontal_run, tangents.make_point
    for side, sign in SIDES:
        offset = sign * MARGIN
        for name, row, direction in (("bright", 3, 1), ("dark", 1, -1)):
            runs = make_run(2, range(4)), make_run(row, range(4, 7), dy=direction * offset)
            groups = [range(4), range(4, 7)] if sign > 0 else [range(7)]
            yield make_precision_recipe(
                f"{name}-side-{side}-epsilon",
                "TAN-2",
                tangents.make_edges(*runs),
                tangents.expect_groups(*groups),
            )
        cosine = 0.5 + offset
        tilted = make_point(2, 4, normal=(math.sqrt(1 - cosine**2), cosine))
        yield make_precision_recipe(
            f"cosine-{side}-the-limit",
            "TAN-3",
            tangents.make_edges(make_run(2, range(4)), tilted),
            tangents.expect_groups(range(5 if sign > 0 else 4)),
        )
        yield make_precision_recipe(
            f"second-extent-{side}-the-first",
            "TAN-5",
            tangents.make_edges(
                make_run(0, range(4)), make_run(4, range(3)), make_point(4, 3, offset)
            ),
            tangents.expect_groups(*[range(4), range(4, 8)][::-sign]),
        )
        yield make_precision_recipe(
            f"extent-{side}-long-enough",
            "TAN-6",
            tangents.make_edges(
                make_run(0, range(3)), make_point(0, 3, offset), make_run(4, range(6))
            ),
            tangents.expect_groups(*[range(4), range(4, 10)][::sign]),
            long_enough=3,
        )
        yield make_precision_recipe(
            f"extent-{side}-min-length",
            "TAN-7",
            tangents.make_edges(make_run(1, range(2)), make_point(1, 2, offset - 0.5)),
            expect_count("tangents", sign > 0),
        )


def iterate_links():
    for side, sign in SIDES:
        gap = 2 + sign * MARGIN
        seconds = [make_segment(20 + gap * x, gap * y, 40, 9) for x, y in ((0, 1), (0.6, -0.8))]
        yield make_precision_recipe(
            f"gap-{side}-short-gap",
            "LINK-3",
            links.make_pairs(*seconds),
            lambda output, sign=sign: all(
                (link["theta_a"] == link["theta_b"]) == (sign < 0) for link in output["links"]
            ),
        )
        tilt = 10 * sign * MARGIN
        yield make_precision_recipe(
            f"cross-product-{side}-zero",
            "LINK-4",
            links.make_pairs(
                make_segment(4, 3 + tilt, 16, 12 + tilt),
                make_segment(12.5, 9.5, 0.5, 0.5 + 3 * tilt),
                make_segment(20, 15, 12, 9 + tilt),
                first=make_segment(0, 0, 12, 9),
            ),
            lambda output, sign=sign: output["links"][0]["theta_a"] * sign > 3,
        )


def iterate_graph():
    upper = make_segment(23, 1, 41, 5, 210)
    for side, sign in SIDES:
        # The cost is nearly proportional to exp(Δ²/800 − Δ/245), which grows by 2% for each level.
        lower = make_segment(23, -1, 41, -5, 210 + sign * 50 * MARGIN)
        for m, rule in ((1, "GRAPH-4"), (2, "GRAPH-5")):
            yield make_precision_recipe(
                f"later-cost-{side}-the-earlier-at-m-{m}",
                rule,
                graph.make_scene(graph.T1, upper, lower),
                graph.expect_first_targets(*[2, 4][::sign][:m]),
                m=m,
            )


def iterate_cycles():
    make_graph, make_loop = cycles.make_graph, cycles.make_loop
    for side, sign in SIDES:
        cost = 1 + 3 * sign * MARGIN
        first = make_loop([0, 2, 4])
        for title, degrees, second in [
            ("path", [0, 110, 240, 130], [0, 1, 6, cost, 4]),
            ("cycle", [0, 110, 240, 130, 250], [0, 1, 6, 1, 8, cost, 0]),
            ("longer-cycle", [0, 110, 240, 90, 180, 270], [0, 0.5, 6, 0.5, 8, 1, 10, cost, 0]),
            ("longer-path", [0, 110, 240, 80, 160], [0, 0.5, 6, 0.5, 8, cost, 4]),
            (
                "much-longer-cycle",
                [0, 110, 240, *range(45, 360, 45)],
                [0, 2, 6, *(item for node in range(8, 20, 2) for item in (0, node)), cost, 0],
            ),
            ("other-direction", [0, 110, 240], [1, 1, 5, 1, 3, cost, 1]),
        ]:
            yield make_precision_recipe(
                f"second-{title}-{side}-the-first",
                "CYCLE-6",
                make_graph(degrees, first, second),
                lambda output, sign=sign: (
                    (output["closures"][0]["nodes"] == [0, 2, 4]) == (sign > 0)
                ),
            )
        for name, direction in (("clockwise", 1), ("anticlockwise", -1)):
            yield make_precision_recipe(
                f"{name}-turn-{side}-the-bound",
                "CYCLE-4",
                cycles.make_spiral(864 + 360 * sign * MARGIN, direction),
                lambda output, sign=sign: (output["closures"][0] is None) == (sign > 0),
            )
    yield make_precision_recipe(
        "fewer-links-and-a-tiny-last-cost",
        "CYCLE-6",
        make_graph([0, 180, 90, 180, 270], [0, 1, 2, 2 * MARGIN, 0], [0, 1, 4, 0, 6, 0, 8, 0, 0]),
        cycles.expect_best(0, 4, 6, 8),
    )
    yield make_precision_recipe(
        "small-difference-after-a-large-cost",
        "CYCLE-5 CYCLE-6",
        make_graph([0, 60, 150, 170, 260], [0, 1e7, 2, 0.4, 4, 0, 8, 1, 0], [2, 0.3, 6, 0, 8]),
        cycles.expect_best(0, 2, 6, 8),
    )


def expect_point_count(count):
    return lambda output: len(output["contours"][0]["points"]) == count


def iterate_contours():
    make_cycles, make_rectangle = contours.make_cycles, contours.make_rectangle
    _, right, bottom, left = make_rectangle(0, 0, 20, 16)
    for side, sign in SIDES:
        offset, is_above = sign * MARGIN, sign > 0
        yield make_precision_recipe(
            f"gap-{side}-short-gap",
            "CONT-3 CONT-4",
            make_cycles([make_segment(0, 0, 18 - offset, 0), right, bottom, left]),
            lambda output, is_above=is_above: any(output["contours"][0]["bridged"]) == is_above,
        )
        triangle = [make_segment(0, 0, 12, 9), make_segment(12.75 + 2 * offset, 8, 30, 9)]
        yield make_precision_recipe(
            f"advance-{side}-zero",
            "CONT-3",
            make_cycles([*triangle, make_segment(30, 9, 0, 0)]),
            expect_point_count(3 + is_above),
        )
        yield make_precision_recipe(
            f"steepness-{side}-the-limit",
            "CONT-3",
            make_cycles(contours.make_triangle((15, 0.25), (16, 8 + 10 * offset))),
            lambda output, is_above=is_above: (
                (output["contours"][0]["points"][0][1] == 0) == is_above
            ),
        )
        yield make_precision_recipe(
            f"corner-distance-{side}-short-gap",
            "CONT-3",
            make_cycles(contours.make_triangle((15, 1), (16, 10))),
            lambda output, is_above=is_above: (
                (output["contours"][0]["points"][0][1] > 0) == is_above
            ),
            short_gap=math.hypot(2.1, 0.5) - offset,
        )
        sliver = [(900.1, 700.3), (940.1, 730.3), (920.1, 715.3 + 2000 * offset)]
        yield make_precision_recipe(
            f"area-{side}-zero",
            "CONT-5",
            make_cycles(make_polygon(sliver)),
            contours.expect_first(nodes=[0, 2, 4] if is_above else [1, 5, 3]),
        )
        notched = [(0, 30), (40, 60), (40, 90), (20, 45 + 5 * offset), (0, 80)]
        yield make_precision_recipe(
            f"vertex-{side}-a-side",
            "CONT-7",
            make_cycles(make_polygon(notched)),
            contours.expect_first(self_crossing=not is_above),
        )
        brighter = make_rectangle(20, 0, 28, 6, 200 + 140 * offset)
        yield make_precision_recipe(
            f"second-salience-{side}-the-first",
            "CONT-9",
            make_cycles(make_rectangle(0, 0, 8, 6), brighter),
            contours.expect_ranking(*[0, 1][::-sign]),
        )
        # The second region has 3 of the first's 4 columns or rows, or only 2.
        for name, (x, y) in (("column", (2 + offset, 3.5)), ("row", (3.5, 2 + offset))):
            part = make_polygon([(-0.5, -0.5), (x, -0.5), (x, y), (-0.5, y)])
            yield make_precision_recipe(
                f"side-{side}-a-pixel-{name}",
                "CONT-10",
                make_cycles(make_rectangle(-0.5, -0.5, 3.5, 3.5), part),
                lambda output, is_above=is_above: output["contours"][1]["near_copy"] == is_above,
            )
        yield make_precision_recipe(
            f"overlap-{side}-the-limit",
            "CONT-11",
            make_cycles(make_rectangle(0, 0, 20, 10), make_rectangle(0, 0, 15, 10)),
            lambda output, is_above=is_above: output["contours"][1]["near_copy"] == is_above,
            copy_overlap=0.75 - offset,
        )

    for gap in (MARGIN, 100 * MARGIN):
        sides = [make_segment(0, 0, 9, 0), make_segment(9 + gap, 0, 20, 0), right, bottom, left]
        title = f"gap-of-{round(gap / MARGIN)}-margins-is-not-zero"
        yield make_precision_recipe(title, "CONT-3", make_cycles(sides), expect_point_count(6))


def make_polygon(corners):
    """Return touching tangents along `corners`, without the rounding of `make_ring`."""
    return [make_segment(*a, *b) for a, b in zip(corners, [*corners[1:], corners[0]], strict=True)]


SOURCES = {
    "edges": iterate_edges,
    "tangents": iterate_tangents,
    "links": iterate_links,
    "graph": iterate_graph,
    "cycles": iterate_cycles,
    "contours": iterate_contours,
}
