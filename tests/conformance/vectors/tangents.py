import math

from tests.conformance.vectors.builders import (
    draw_image,
    is_inside,
    list_photograph_inputs,
    make_recipe,
    rotate_point,
    run_stages,
)


def make_point(row, column, dx=0, dy=0, normal=(0, 1), bright=200, dark=60):
    """Return an edge point, by default of a horizontal edge that is bright below."""
    position = {"row": row, "column": column, "x": column + dx, "y": row + dy}
    return position | {"nx": normal[0], "ny": normal[1], "scale": 1, "bright": bright, "dark": dark}


def make_horizontal_run(row, columns, **rest):
    return [make_point(row, column, **rest) for column in columns]


def make_vertical_run(column, rows, normal=(1, 0)):
    return [make_point(row, column, normal=normal) for row in rows]


def make_normal(degrees):
    """Return a unit normal that is the same on every machine."""
    nx = round(math.sin(math.radians(degrees)), 12)
    return nx, math.sqrt(1 - nx * nx)


def make_edges(*runs):
    return {"edges": [p for run in runs for p in (run if isinstance(run, list) else [run])]}


def rotate_edges(stage_input):
    """Rotate the positions and normals, which rounds them, and keep the pixels."""
    points = [
        p
        | dict(zip(("x", "y"), rotate_point(p["x"], p["y"]), strict=True))
        | dict(zip(("nx", "ny"), rotate_point(p["nx"], p["ny"]), strict=True))
        for p in stage_input["edges"]
    ]
    return {"edges": points}


def expect_groups(*members):
    return lambda output: [t["points"] for t in output["tangents"]] == [[*m] for m in members]


def expect_ends(*ends):
    def check_output(output):
        found = [t[key] for t in output["tangents"] for key in ("x0", "y0", "x1", "y1")]
        return math.dist(found, [number for tangent in ends for number in tangent]) < 1e-9

    return check_output


def make_arc(radius, count):
    """Return points along the top of a circle, with exact positions and normals."""
    points = []
    for column in range(count):
        across = column - (count - 1) / 2 + 0.3
        rise = math.sqrt(radius**2 - across**2)
        y, normal = 1 + radius - rise, (-across / radius, rise / radius)
        points.append(make_point(round(y), column, 0, y - round(y), normal))
    return points


def iterate_recipes():
    yield from iterate_lines()
    yield from iterate_membership()
    yield from iterate_order()
    wedge = [(3, 3), (18, 5), (7, 15)]
    corner = draw_image(22, 19, lambda x, y: 200 if is_inside(wedge, x, y) else 60, samples=4)
    yield make_recipe(
        "fig-2b-blurred-corners",
        "TAN-3 TAN-5",
        "tangents that bend round a corner",
        run_stages(corner, "edges"),
        lambda output: [len(t["points"]) > 7 for t in output["tangents"]].count(True) == 3,
    )
    for name, stage_input in list_photograph_inputs():
        yield make_recipe(name, "TAN-5 TAN-8", "any bug, on the edges of a photograph", stage_input)


def iterate_lines():
    yield make_recipe("no-points", "GEN-5", "failing on an empty list", make_edges())
    yield make_recipe(
        "one-point",
        "TAN-7",
        "a tangent of no length",
        make_edges(make_point(2, 2)),
        expect_groups(),
    )
    yield make_recipe(
        "level-line",
        "TAN-1 TAN-8 TAN-9",
        "ends half a pixel beyond the last points, or in the wrong order",
        make_edges(make_horizontal_run(2, range(1, 6))),
        expect_ends((1, 2, 5, 2)),
    )
    yield make_recipe(
        "level-line-bright-above",
        "TAN-9",
        "tangents that always run left to right",
        make_edges(make_horizontal_run(2, range(1, 6), normal=(0, -1))),
        expect_ends((5, 2, 1, 2)),
    )
    yield make_recipe(
        "upright-line",
        "TAN-8 TAN-9 GEN-1",
        "slopes, which a vertical line lacks, or rows and columns exchanged",
        make_edges(make_vertical_run(3, range(5))),
        expect_ends((3, 4, 3, 0)),
    )
    half = math.sqrt(0.5)
    yield make_recipe(
        "diagonal-line",
        "TAN-2",
        "4-connected candidates",
        make_edges([make_point(i, i + 1, normal=(-half, half)) for i in range(5)]),
        expect_ends((1, 0, 5, 4)),
    )
    yield make_recipe(
        "other-diagonal-line",
        "TAN-2",
        "a missing neighbour",
        make_edges([make_point(i, 4 - i, normal=(half, half)) for i in range(5)]),
        expect_ends((0, 4, 4, 0)),
    )
    yield make_recipe(
        "normals-off-the-line",
        "TAN-8",
        "the seed's own line, or a direction from the positions or the normals alone",
        make_edges([make_point(2, c, 0, c / 8 - 0.25) for c in range(5)]),
        lambda output: 0.05 < output["tangents"][0]["y1"] - 2 < 0.2,
    )
    offsets = [0.25, -0.375, 0.125, 0.5, -0.25, 0, -0.5, 0.375]
    degrees = [9, -14, 3, 18, -7, -2, 12, -20]
    yield make_recipe(
        "fig-2a-noisy-local-edges",
        "TAN-8",
        "the end points joined, or equal weights",
        make_edges([make_point(3, c, 0, offsets[c], make_normal(degrees[c])) for c in range(8)]),
        expect_groups(range(8)),
    )
    yield make_recipe(
        "mean-grey-levels",
        "TAN-10",
        "the seed's grey levels, or medians",
        make_edges(
            [make_point(1, c, bright=b, dark=c * c) for c, b in enumerate([200, 201, 203, 250])]
        ),
        lambda output: [output["tangents"][0][k] for k in ("bright", "dark")] == [213.5, 3.5],
    )
    yield make_recipe(
        "points-in-any-order",
        "TAN-10",
        "points listed as they were reached, or an input taken to be sorted",
        make_edges(make_horizontal_run(2, [3, 0, 4, 1, 2])),
        expect_groups(range(5)),
    )


def iterate_membership():
    yield make_recipe(
        "missing-pixel",
        "TAN-2",
        "all points within ε taken, connected or not",
        make_edges(make_horizontal_run(2, [0, 1, 2, 3, 5, 6, 7])),
        expect_groups(range(4), range(4, 7)),
    )
    yield make_recipe(
        "neighbours-go-by-pixel",
        "TAN-2",
        "neighbours found from x and y",
        make_edges(
            make_point(2, 1, -0.5),
            make_point(2, 2, 0.5),
            make_point(2, 4, -0.5),
            make_point(2, 5, -0.25),
        ),
        expect_groups(range(2)),
    )
    yield make_recipe(
        "ends-of-rows-do-not-meet",
        "TAN-2",
        "pixel indices that wrap from one row to the next",
        make_edges(make_horizontal_run(0, [3, 4, 5, 6]), make_horizontal_run(1, [0, 1])),
        expect_groups(range(4)),
    )
    for title, row in [("above", 1), ("below", 3)]:
        yield make_recipe(
            f"exactly-epsilon-{title}",
            "TAN-2 CHECK-3",
            "< for ≤",
            make_edges(make_horizontal_run(2, range(3)), make_horizontal_run(row, range(3, 6))),
            expect_groups(range(6)),
        )
    yield make_recipe(
        "just-beyond-epsilon",
        "TAN-2",
        "a tolerance on ε, or v taken from the pixel",
        make_edges(make_horizontal_run(2, range(4)), make_horizontal_run(3, range(4, 7), dy=1e-6)),
        expect_groups(range(4), range(4, 7)),
    )
    step = make_edges(
        make_horizontal_run(2, range(4)),
        make_horizontal_run(3, range(4, 7)),
        make_horizontal_run(4, range(7, 12)),
    )
    yield make_recipe(
        "within-rounding-of-epsilon",
        "TAN-2 CHECK-2",
        "a point lost or used twice at a near tie",
        rotate_edges(step),
    )
    yield make_recipe(
        "parameter-epsilon",
        "TAN-2 GEN-4",
        "ε fixed at 1",
        step,
        expect_groups(range(7, 12), range(4), range(4, 7)),
        epsilon=0.75,
    )
    yield make_recipe(
        "connected-only-through-a-misfit",
        "TAN-2",
        "connection tested before ε, not through it",
        make_edges(
            make_horizontal_run(2, range(4)),
            make_point(3, 4, 0, 0.5, make_normal(50)),
            make_horizontal_run(2, range(5, 8)),
        ),
        lambda output: all(not {0, 7} <= {*t["points"]} for t in output["tangents"]),
    )
    yield make_recipe(
        "two-sides-of-a-thin-line",
        "TAN-3",
        "no test of direction, or one that ignores polarity",
        make_edges(
            make_horizontal_run(2, range(5)), make_horizontal_run(3, range(4), normal=(0, -1))
        ),
        expect_groups(range(5), range(5, 9)),
    )
    for title, degrees, changes, catches, count in [
        ("just-within-max-deviation", 59.99, {}, "too strict a test of direction", 5),
        ("just-beyond-max-deviation", 60.01, {}, "too loose a test of direction", 4),
        ("parameter-max-deviation", 30, {"max_deviation": 25}, "a fixed 60°", 4),
    ]:
        stage_input = make_edges(
            make_horizontal_run(2, range(4)), make_point(2, 4, normal=make_normal(degrees))
        )
        yield make_recipe(
            title, "TAN-3", catches, stage_input, expect_groups(range(count)), **changes
        )
    yield make_recipe(
        "within-rounding-of-max-deviation",
        "TAN-3 CHECK-2",
        "a point half in and half out",
        make_edges(
            make_horizontal_run(2, range(4)), make_point(2, 4, normal=(math.sqrt(0.75), 0.5))
        ),
    )
    yield make_recipe(
        "slowly-turning-normals",
        "TAN-3",
        "each point compared with its neighbour, not with the seed",
        make_edges(
            [
                make_point(2, c, normal=make_normal(d))
                for c, d in enumerate([0, 1, 2, 3, 35, 70, 85])
            ]
        ),
        expect_groups(range(5)),
    )


def iterate_order():
    yield make_recipe(
        "longest-first",
        "TAN-5",
        "tangents in the order of their seeds",
        make_edges(
            make_horizontal_run(0, range(3)),
            make_horizontal_run(4, range(6)),
            make_horizontal_run(8, range(4)),
        ),
        expect_groups(range(3, 9), range(9, 13), range(3)),
    )
    yield make_recipe(
        "extent-not-count",
        "TAN-4",
        "candidates measured by their number of points",
        make_edges(
            make_horizontal_run(0, range(3)),
            make_horizontal_run(1, range(3)),
            make_horizontal_run(5, range(4)),
        ),
        expect_groups(range(6, 10), range(6)),
    )
    yield make_recipe(
        "fig-3-subtract-and-repeat",
        "TAN-5",
        "extents not measured again after a subtraction",
        make_edges(make_arc(18, 25)),
        lambda output: len(output["tangents"]) == 3,
    )
    stairs = [
        make_horizontal_run(2, range(4)),
        make_horizontal_run(3, range(4, 7)),
        make_horizontal_run(4, [7, 8]),
        make_horizontal_run(5, range(9, 12)),
    ]
    yield make_recipe(
        "old-extents-are-stale",
        "TAN-5",
        "a candidate taken with points that are no longer free",
        make_edges(*stairs, make_horizontal_run(9, range(4))),
        expect_groups(range(9), range(12, 16), range(9, 12)),
    )
    yield make_recipe(
        "crossing",
        "TAN-5",
        "a candidate that stays connected through a taken point",
        make_edges(make_horizontal_run(4, range(9)), make_vertical_run(4, [0, 1, 2, 3, 5, 6, 7])),
        expect_groups(range(9), range(9, 13), range(13, 16)),
    )
    equal = make_edges(
        make_horizontal_run(6, range(4)),
        make_vertical_run(9, range(4)),
        make_horizontal_run(1, range(4)),
    )
    yield make_recipe(
        "tie-to-the-lower-seed",
        "TAN-6 CHECK-3",
        "ties broken by position, or for the last seed",
        equal,
        expect_groups(range(4), range(4, 8), range(8, 12)),
    )
    yield make_recipe(
        "tie-over-shared-points",
        "TAN-6 CHECK-3",
        "the wrong one of two overlapping candidates",
        make_edges(*(make_horizontal_run(2 + i, range(3 * i, 3 * i + 3)) for i in range(4))),
        expect_groups(range(9), range(9, 12)),
    )
    yield make_recipe(
        "tie-within-rounding",
        "TAN-6 CHECK-2",
        "a tangent lost at a near tie",
        rotate_edges(equal),
    )
    yield make_recipe(
        "longer-by-a-millionth",
        "TAN-5",
        "a tolerance on extents, or single precision",
        make_edges(
            make_horizontal_run(0, range(900, 904)),
            make_horizontal_run(4, range(900, 903)),
            make_point(4, 903, 1e-6),
        ),
        expect_groups(range(4, 8), range(4)),
    )
    three = make_edges(
        make_horizontal_run(0, range(4)),
        make_horizontal_run(3, range(5)),
        make_horizontal_run(6, range(8)),
    )
    yield make_recipe(
        "long-enough-ties",
        "TAN-6 GEN-4 CHECK-3",
        "`long_enough` ignored, or a tangent cut short at it",
        three,
        expect_groups(range(4, 9), range(9, 17), range(4)),
        long_enough=4,
    )
    yield make_recipe(
        "long-enough-below-min-length",
        "TAN-6 TAN-7",
        "the capped extent compared with `min_length`",
        three,
        expect_groups(range(4, 9), range(9, 17)),
        long_enough=1,
        min_length=3.5,
    )
    yield make_recipe(
        "exactly-min-length",
        "TAN-7 CHECK-3",
        "> for ≥",
        make_edges(
            make_horizontal_run(1, [0, 1]),
            make_point(1, 2, -0.5),
            make_horizontal_run(4, [0, 1]),
            make_point(4, 2, -129 / 256),
        ),
        expect_groups(range(3)),
    )
    yield make_recipe(
        "shrinks-to-exactly-min-length",
        "TAN-7 CHECK-3",
        "> for ≥ after a subtraction",
        make_edges(*stairs),
        expect_groups(range(9), range(9, 12)),
        min_length=2,
    )
    yield make_recipe(
        "within-rounding-of-min-length",
        "TAN-7 CHECK-2",
        "a broken tangent at a near tie",
        rotate_edges(
            make_edges(
                make_horizontal_run(1, range(3)),
                make_horizontal_run(5, range(7, 10)),
                make_horizontal_run(9, range(2, 5)),
            )
        ),
        min_length=2,
    )
    yield make_recipe(
        "parameter-min-length",
        "TAN-7 GEN-4",
        "a fixed least length, or a least number of points",
        make_edges(make_horizontal_run(1, range(2))),
        expect_ends((0, 1, 1, 1)),
        min_length=0.5,
    )
