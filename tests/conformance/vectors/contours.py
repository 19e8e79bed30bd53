from math import dist, isclose

from tests.conformance.vectors import figures
from tests.conformance.vectors.builders import (
    list_photograph_inputs,
    make_box,
    make_recipe,
    make_regular_polygon,
    make_ring,
    make_segment,
    reverse_segment,
    rotate_point,
    rotate_tangents,
)


def make_cycles(*rings, costs=()):
    """Return an input with each list of tangents as one cycle of forward nodes."""
    tangents, cycles = [], []
    for i, sides in enumerate(rings):
        nodes = [2 * (len(tangents) + t) for t in range(len(sides))]
        cycles.append({"nodes": nodes, "cost": costs[i] if costs else 0.5, "rotation_index": 1})
        tangents += sides
    return {"tangents": tangents, "cycles": cycles}


def make_rectangle(left, top, right, bottom, bright=200, dark=60):
    return make_ring(make_box(left, top, right, bottom), 0, bright, dark)


def expect_first(**members):
    def check_output(output):
        contour = output["contours"][0]
        return all(
            isclose(contour[key], value) if isinstance(value, float) else contour[key] == value
            for key, value in members.items()
        )

    return check_output


def expect_polygon(*corners):
    def check_output(output):
        points = output["contours"][0]["points"]
        return len(points) == len(corners) and max(map(dist, points, corners, strict=True)) < 1e-9

    return check_output


def expect_ranking(*originals, copies=()):
    """Expect this order of input indices, for rings of four tangents."""
    return lambda output: (
        [(c["nodes"][0] // 8, c["near_copy"]) for c in output["contours"]]
        == [
            *((i, False) for i in originals),
            *((i, True) for i in copies),
        ]
    )


def iterate_recipes():
    yield from iterate_polygons()
    yield from iterate_corners()
    yield from iterate_crossings()
    yield from iterate_order()
    yield from iterate_near_copies()
    for name, stage_input in list_photograph_inputs("tangents", "graph", "cycles"):
        yield make_recipe(
            name, "CONT-9 CONT-11", "any bug, on the cycles of a photograph", stage_input
        )


def iterate_polygons():
    square = make_rectangle(0, 0, 10, 8)
    yield make_recipe(
        "no-cycles", "GEN-5", "failing on an empty list", make_cycles() | {"tangents": square}
    )
    yield make_recipe(
        "touching-ends-merge",
        "CONT-1 CONT-2 CONT-3 CONT-6",
        "a point repeated, or a polygon that starts elsewhere",
        make_cycles(square),
        expect_first(
            points=[[10, 0], [10, 8], [0, 8], [0, 0]], area=80.0, perimeter=36.0, seen=1.0
        ),
    )
    yield make_recipe(
        "bridged-corners",
        "CONT-2 CONT-4 CONT-6 CONT-8",
        "corners extended until they meet, or gaps counted as seen",
        make_cycles(make_ring(make_box(0, 0, 20, 16), 3)),
        expect_first(area=302.0, bridged=[True, False] * 4, seen=48 / (48 + 12 * 2**0.5)),
    )
    yield make_recipe(
        "short-gaps-count-as-seen",
        "CONT-3 CONT-4",
        "every short gap merged, or marked as bridged",
        make_cycles(make_ring(make_box(0, 0, 20, 16), 1)),
        expect_first(area=318.0, seen=1.0),
    )
    yield make_recipe(
        "overshooting-ends-merge",
        "CONT-3",
        "a polygon that doubles back at each corner, or corners cut at the midpoint",
        make_cycles(make_ring(make_box(0, 0, 20, 16), -0.5)),
        expect_polygon((20, 0), (20, 16), (0, 16), (0, 0)),
    )
    sides = make_ring(make_box(0, 0, 20, 16), 0)
    lopsided = [
        make_segment(1, 0, 20.5, 0),
        make_segment(20, 1, 20, 15),
        make_segment(20.5, 16, 0, 16),
        sides[3],
    ]
    yield make_recipe(
        "gap-advances-along-one-tangent-only",
        "CONT-3",
        "only one of the two tangents tested",
        make_cycles(lopsided),
        lambda output: len(output["contours"][0]["points"]) == 4,
    )
    square_on = [make_segment(0, 0, 19, 0), sides[1], make_segment(19, 16, 0, 16), sides[3]]
    yield make_recipe(
        "gap-at-right-angles-to-a-tangent",
        "CONT-3 CHECK-3",
        "≥ for > in the test for advancing",
        make_cycles(square_on),
        expect_polygon((20, 0), (20, 16), (0, 16), (0, 0)),
    )
    yield make_recipe(
        "gap-within-rounding-of-a-right-angle",
        "CONT-3 CHECK-2",
        "measures that are not those of the polygon given",
        make_cycles(rotate_tangents(square_on)),
    )
    two_short = [make_segment(0, 0, 18, 0), sides[1], make_segment(22, 16, 0, 16), sides[3]]
    yield make_recipe(
        "gap-of-exactly-short-gap",
        "CONT-3 CONT-4 CHECK-3",
        "≤ for <",
        make_cycles(two_short),
        expect_first(bridged=[True, False, True, False, False, False]),
    )
    yield make_recipe(
        "gap-within-rounding-of-short-gap",
        "CONT-4 CHECK-2",
        "measures that are not those of the polygon given",
        make_cycles(rotate_tangents(two_short)),
    )
    yield make_recipe(
        "parameter-short-gap",
        "CONT-3 CONT-4 GEN-4",
        "`short_gap` fixed at 2",
        make_cycles(two_short),
        expect_first(seen=1.0),
        short_gap=2.5,
    )
    yield make_recipe(
        "two-tangents-keep-their-ends",
        "CONT-3",
        "a thin bar merged into a line",
        make_cycles([make_segment(0, 0, 12, 0), make_segment(12, 1.5, 0, 1.5)]),
        expect_first(area=18.0),
    )
    yield make_recipe(
        "two-tangents-that-touch",
        "CONT-3",
        "a point repeated in a cycle of two",
        make_cycles([make_segment(0, 0, 12, 0), make_segment(12, 0, 0, 1.5)]),
        expect_first(points=[[12, 0], [0, 1.5], [0, 0]]),
    )
    yield make_recipe(
        "no-area",
        "CONT-5 CONT-10 CHECK-3",
        "reversing a polygon of area 0, or 0/0 in the overlap",
        make_cycles(*[[make_segment(0, 0, 12, 0), make_segment(12, 0, 0, 0)]] * 2),
        expect_first(area=0, nodes=[0, 2], near_copy=False),
    )
    yield make_recipe(
        "no-perimeter",
        "CONT-6 CONT-8",
        "0/0 where all the ends merge into one point",
        make_cycles([make_segment(4.5, 5, 5.5, 5)] * 3),
        expect_first(perimeter=0, seen=0, salience=0),
    )
    mixed = make_cycles(
        [square[0], reverse_segment(square[1]), reverse_segment(square[2]), square[3]]
    )
    mixed["cycles"][0]["nodes"] = [0, 3, 5, 6]
    yield make_recipe(
        "contrast-reversal",
        "CONT-2 CONT-8",
        "odd nodes walked forwards, or their contrast negated",
        mixed,
        expect_first(area=80.0),
    )
    yield make_recipe(
        "negative-area-is-reversed",
        "CONT-5",
        "only the sign of the area changed, or the reversal started elsewhere",
        make_cycles(make_ring([(0, 0), (0, 16), (20, 16), (23, -2)], 3)),
        expect_first(nodes=[1, 7, 5, 3]),
    )
    yield make_recipe(
        "sliver-is-reversed",
        "CONT-5",
        "a tolerance on the sign of the area",
        make_cycles(make_ring([(0, 0), (4, 1 / 16), (8, 0)], 0)),
        expect_first(nodes=[1, 5, 3], area=0.25),
    )
    yield make_recipe(
        "two-tangents-with-level-gaps",
        "CONT-3",
        "a gap taken for nothing because one of its parts is",
        make_cycles([make_segment(0, 0, 0, 12), make_segment(1.5, 12, 1.5, 0)]),
        expect_first(area=18.0),
    )
    yield make_recipe(
        "two-tangents-with-slanting-gaps",
        "CONT-3",
        "a gap taken for nothing because its parts are equal, or cancel",
        make_cycles([make_segment(0, 0, 12, 0), make_segment(12.5, 0.5, 0.5, 0.5)]),
        expect_first(area=6.0),
    )
    yield make_recipe(
        "far-from-the-origin",
        "CONT-6 GEN-3",
        "single precision",
        make_cycles(make_ring(make_regular_polygon(5, 9, 30000.3, -20000.7))),
    )


def make_triangle(start, offset):
    """Return a triangle: one tangent ends at (16, 0), and the next has `start` and `offset`."""
    end = start[0] + offset[0], start[1] + offset[1]
    return [make_segment(0, 0, 16, 0), make_segment(*start, *end), make_segment(*end, 0, 0)]


def iterate_corners():
    for title, rules, catches, start, offset, point in [
        (
            "flat-joint",
            "",
            "a corner of lines that nearly agree",
            (15, 0.25),
            (16, 4),
            (15.5, 0.125),
        ),
        ("steep-joint", "", "only right angles taken for corners", (15, 0.5), (16, 10), (14.2, 0)),
        ("joint-of-just-no-steepness", "CHECK-3", "≥ for >", (15, 0.25), (16, 8), (15.5, 0.125)),
        ("sharp-joint", "", "the sign of a product kept", (17, 0.5), (-12, -8), (16.25, 0)),
        ("hairpin-joint", "", "a spike at a hairpin", (16, 0.25), (-16, 6), (16, 0.125)),
        ("corner-too-far", "", "no limit on a corner's distance", (15, 1), (16, 9), (15.5, 0.5)),
    ]:
        stage_input = make_cycles(make_triangle(start, offset))
        end = start[0] + offset[0], start[1] + offset[1]
        check_output = (
            expect_polygon(point, end, (0, 0))
            if offset[1] > 0
            else expect_polygon((0, 0), end, point)
        )
        yield make_recipe(title, f"CONT-3 {rules}", catches, stage_input, check_output)
    yield make_recipe(
        "flat-joint-on-a-slant",
        "CONT-3",
        "a test of steepness that holds only along the x axis",
        make_cycles(rotate_tangents(make_triangle((15, 0.25), (16, 7)))),
        expect_polygon(rotate_point(15.5, 0.125), rotate_point(31, 7.25), (0, 0)),
    )
    yield make_recipe(
        "parameter-short-gap-reaches-a-corner",
        "CONT-3 GEN-4",
        "a corner's distance fixed at 2",
        make_cycles(make_triangle((15, 1), (16, 10))),
        expect_polygon((13.4, 0), (31, 11), (0, 0)),
        short_gap=2.25,
    )
    yield make_recipe(
        "joint-within-rounding-of-steep",
        "CONT-3 CHECK-2",
        "a point that is neither the corner nor the midpoint",
        make_cycles(rotate_tangents(make_triangle((15, 0.25), (16, 8)))),
    )


def iterate_crossings():
    yield make_recipe(
        "fig-1c-concave",
        "CONT-7",
        "lines that cross taken for sides that cross",
        make_cycles(figures.FIG_1C),
        expect_first(self_crossing=False),
    )
    yield make_recipe(
        "fig-5c-crosses-itself",
        "CONT-6 CONT-7",
        "the area of the pixels for the shoelace area",
        make_cycles(figures.FIG_5C),
        expect_first(self_crossing=True),
    )
    touching = make_ring([(0, 0), (20, 0), (20, 15), (10, 0), (0, 15)], 0)
    yield make_recipe(
        "corner-on-a-side",
        "CONT-7 CHECK-3",
        "touching taken for crossing",
        make_cycles(touching),
        expect_first(self_crossing=False),
    )
    yield make_recipe(
        "corner-within-rounding-of-a-side",
        "CONT-7 CHECK-2",
        "wrong measures at a near tie",
        make_cycles(rotate_tangents(make_ring([(1, 3), (22, 3), (22, 15), (10, 3), (1, 15)], 0))),
    )
    yield make_recipe(
        "corner-just-through-a-side",
        "CONT-7",
        "a tolerance on crossing",
        make_cycles(make_ring([(0, 0), (20, 0), (20, 15), (10, -1 / 256), (0, 15)], 0)),
        expect_first(self_crossing=True),
    )
    yield make_recipe(
        "upright-side-crossed",
        "CONT-7",
        "slopes, which a vertical side lacks",
        make_cycles(make_ring([(0, 0), (10, 0), (10, 20), (14, 9), (0, 12)], 0)),
        expect_first(self_crossing=True),
    )
    yield make_recipe(
        "area-within-rounding-of-zero",
        "CONT-5 CHECK-2",
        "points that do not follow the nodes given",
        make_cycles(rotate_tangents(make_ring([(1, 1), (11, 8), (11, 1), (1, 8)], 0))),
    )


def iterate_order():
    yield make_recipe(
        "salience-not-likelihood",
        "CONT-8 CONT-9",
        "the likeliest first",
        make_cycles(
            make_rectangle(0, 0, 4, 4),
            make_rectangle(10, 0, 30, 20),
            make_rectangle(40, 0, 50, 10),
            costs=(0.01, 0.9, 0.1),
        ),
        expect_ranking(1, 2, 0),
    )
    yield make_recipe(
        "contrast-beats-size",
        "CONT-8 CONT-9",
        "the largest first",
        make_cycles(make_rectangle(0, 0, 20, 20, 110, 100), make_rectangle(30, 0, 42, 12)),
        expect_ranking(1, 0),
    )
    yield make_recipe(
        "doubt-lowers-salience",
        "CONT-8 CONT-9",
        "the cost left out, or a tie between outlines that differ only in cost",
        make_cycles(make_rectangle(0, 0, 4, 4), make_rectangle(10, 0, 14, 4), costs=(2**20 - 1, 0)),
        lambda output: [round(c["salience"], 9) for c in output["contours"]] == [560, 560 / 8],
    )
    uneven = [
        t | {"bright": 100 + 40 * i} for i, t in enumerate(make_ring(make_box(0, 0, 30, 9), 2))
    ]
    yield make_recipe(
        "contrast-weighted-by-length", "CONT-8", "a plain mean over tangents", make_cycles(uneven)
    )
    yield make_recipe(
        "no-grey-levels",
        "CONT-8",
        "a missing contrast taken as 0",
        make_cycles(
            make_rectangle(0, 0, 6, 6, None, None),
            make_ring(make_box(10, 0, 30, 20), 2, None, None),
        ),
        expect_ranking(1, 0),
    )
    yield make_recipe(
        "bright-below-dark",
        "CONT-8",
        "a contrast of the wrong sign",
        make_cycles(make_rectangle(0, 0, 20, 20, 60, 200), make_rectangle(30, 0, 34, 4)),
    )
    same = make_cycles(
        make_rectangle(20, 0, 28, 6), make_rectangle(0, 0, 8, 6), make_rectangle(40, 0, 48, 6)
    )
    same["cycles"].reverse()
    yield make_recipe(
        "tie-to-lower-nodes",
        "CONT-9 CHECK-3",
        "ties left in the order of the input",
        same,
        expect_ranking(0, 1, 2),
    )
    square = make_rectangle(0, 0, 8, 6)
    variants = [{"nodes": [0, 2, 4, last], "cost": 1, "rotation_index": 1} for last in (10, 8, 12)]
    yield make_recipe(
        "tie-to-the-lower-last-node",
        "CONT-9 CHECK-3",
        "ties broken by the first node alone, or by the nodes as text",
        {"tangents": [*square, *square[3:] * 3], "cycles": variants},
        lambda output: [contour["nodes"][3] for contour in output["contours"]] == [8, 10, 12],
    )
    sides = make_ring([*((x, 0) for x in range(38)), (37, 4), (0, 4)], 0)
    variants = [variants[0] | {"nodes": [*range(0, 78, 2), last]} for last in (80, 78)]
    yield make_recipe(
        "tie-to-the-lower-fortieth-node",
        "CONT-9 CHECK-3",
        "ties broken by the first few nodes alone",
        {"tangents": [*sides, sides[-1]], "cycles": variants},
        lambda output: [contour["nodes"][-1] for contour in output["contours"]] == [78, 80],
    )
    yield make_recipe(
        "tie-within-rounding",
        "CONT-9 CHECK-2",
        "a contour lost at a near tie",
        same | {"tangents": rotate_tangents(same["tangents"])},
    )


def iterate_near_copies():
    big, far = make_rectangle(0, 0, 20, 10), make_rectangle(40, 0, 44, 4)
    yield make_recipe(
        "near-copy-goes-last",
        "CONT-11",
        "near-copies dropped, or not moved last",
        make_cycles(make_rectangle(1, 0, 20, 10), far, big, make_rectangle(2, 0, 20, 10)),
        expect_ranking(2, 1, copies=(0, 3)),
    )
    yield make_recipe(
        "nested-is-no-copy",
        "CONT-11",
        "the overlap taken as a fraction of the smaller",
        make_cycles(big, make_rectangle(2, 2, 12, 8)),
        expect_ranking(0, 1),
    )
    yield make_recipe(
        "copy-of-a-copy",
        "CONT-11",
        "near-copies that make others near-copies",
        make_cycles(big, make_rectangle(3, 0, 23, 10, 190), make_rectangle(6, 0, 26, 10, 180)),
        expect_ranking(0, 2, copies=(1,)),
    )
    yield make_recipe(
        "overlap-of-exactly-the-limit",
        "CONT-11 GEN-4 CHECK-3",
        "≥ for >",
        make_cycles(big, make_rectangle(0, 0, 15, 10)),
        expect_ranking(0, 1),
        copy_overlap=0.75,
    )
    yield make_recipe(
        "overlap-within-rounding-of-the-limit",
        "CONT-11 CHECK-2",
        "a contour marked as a near-copy but not moved last",
        make_cycles(big, make_rectangle(0, 0, 14, 10), far),
    )
    yield make_recipe(
        "parameter-copy-overlap",
        "CONT-11 GEN-4",
        "`copy_overlap` fixed, or only contours of like size compared",
        make_cycles(make_rectangle(0, 0, 60, 40), make_rectangle(35, 25, 58, 39), far),
        expect_ranking(0, 2, copies=(1,)),
        copy_overlap=0.125,
    )
    notched = make_ring([(0, 0), (8, 0), (8, 1), (5, 1), (5, 4), (0, 4)], 0, 100)
    for title, bright, order in [("smaller", 200, [False, True]), ("larger", 70, [True, False])]:
        yield make_recipe(
            f"{title}-copy-just-past-the-limit",
            "CONT-11",
            "regions of 23 and 32 pixels thought too unlike in size to compare",
            make_cycles(make_rectangle(0, 0, 8, 4, bright), notched),
            lambda output, order=order: (
                [(c["area"] == 23, c["near_copy"]) for c in output["contours"]]
                == list(zip(order, [False, True], strict=True))
            ),
        )
    yield make_recipe(
        "pixels-not-areas",
        "CONT-10",
        "the overlap of the polygons themselves",
        make_cycles(
            make_rectangle(0.125, 0.125, 2.875, 2.875), make_rectangle(0.875, 0.875, 2.125, 2.125)
        ),
        expect_ranking(0, copies=(1,)),
    )
    yield make_recipe(
        "centres-on-the-sides",
        "CONT-10 CHECK-3",
        "the right or bottom side counted in, or the left or top side out",
        make_cycles(make_rectangle(1, 1, 3, 3), make_rectangle(0.5, 0.5, 2.5, 2.5, 150)),
        expect_ranking(0, copies=(1,)),
    )
    yield make_recipe(
        "centres-within-rounding-of-the-sides",
        "CONT-10 CHECK-2",
        "a contour marked as a near-copy but not moved last",
        make_cycles(
            rotate_tangents(make_rectangle(5, 0, 10, 5)),
            rotate_tangents(make_rectangle(5, 0, 9, 5)),
            make_rectangle(40, 0, 42, 2),
        ),
        copy_overlap=0.8,
    )
    twice = make_ring([*make_box(-0.5, -0.25, 11.5, 11.5), *make_box(0.5, 0.5, 10.5, 10.5)], 0)
    yield make_recipe(
        "wound-twice-is-inside",
        "CONT-10",
        "the even-odd rule",
        make_cycles(twice, make_rectangle(0, 0, 12, 12, 100)),
        expect_ranking(0, copies=(2,)),
    )
    yield make_recipe(
        "regions-one-pixel-thick",
        "CONT-10 CONT-11",
        "bounding boxes that must overlap by more than one pixel",
        make_cycles(
            *(
                make_rectangle(*box)
                for box in [(0, 0, 1, 12), (0, 0, 1, 11), (5, 0, 15, 1), (5, 0, 14, 1)]
            )
        ),
        expect_ranking(0, 2, copies=(1, 3)),
    )
    yield make_recipe(
        "same-box-other-pixels",
        "CONT-10",
        "bounding boxes compared",
        make_cycles(
            make_ring([(0, 0), (9, 0), (20, 0), (0, 20)], 0),
            make_ring([(20, 0), (20, 9), (20, 20), (0, 20)], 0, 150),
        ),
        expect_ranking(0, 1),
    )
    yield make_recipe(
        "copies-at-negative-coordinates",
        "CONT-10 CONT-11",
        "pixels clipped to an image, or coordinates rounded towards 0",
        make_cycles(
            *(
                make_ring(make_regular_polygon(4, radius, x, y, start=start), 0)
                for x, y in [(-70.3, -33.1), (-0.4, 63.8)]
                for radius, start in [(9, 0.1), (8.6, 0.2), (8.2, 0.7)]
            )
        ),
    )
