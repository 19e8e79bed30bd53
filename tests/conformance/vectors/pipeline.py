import math

from shapely import Point, Polygon, make_valid

from tests.conformance.vectors.builders import (
    CROPS,
    compute_blurred_step,
    draw_image,
    is_inside,
    load_named_crop,
    make_box,
    make_recipe,
)


def expect_shapes(*shapes, overlap=0.85):
    """Expect each of `shapes` among the contours."""

    def check_output(output):
        found = [make_valid(Polygon(c["points"])) for c in output["contours"]]
        return all(
            any(p.intersection(s).area > overlap * p.union(s).area for p in found) for s in shapes
        )

    return check_output


def is_empty(output):
    return output["contours"] == []


def draw_polygons(width, height, *layers, ground=60, **rest):
    """Draw polygons, each with its grey level, the last on top."""

    def get_level(x, y):
        return next((grey for corners, grey in layers[::-1] if is_inside(corners, x, y)), ground)

    return draw_image(width, height, get_level, samples=4, **rest)


SQUARE = make_box(4.5, 4.5, 16.5, 14.5)
TRIANGLE = [(4, 5), (25, 8), (11, 23)]
CONCAVE = [(5, 4), (17, 10), (29, 4), (29, 28), (17, 22), (5, 28)]


def iterate_recipes():
    yield from iterate_simple()
    yield from iterate_figures()
    yield from iterate_changed_parameters()
    for name in CROPS:
        coin = (
            expect_shapes(Point(24.2, 23.6).buffer(19), overlap=0.9)
            if name == "coins-one-coin"
            else None
        )
        yield make_recipe(
            name, "PIPE-1 CHECK-6", "any bug, on a photograph", load_named_crop(name), coin
        )
    catches = "any bug, among the many edges of a photograph"
    yield make_recipe(
        "chelsea-eye-in-detail", "PIPE-1 CHECK-6", catches, load_named_crop("chelsea-eye"), noise=8
    )


CHANGED_PARAMETERS = {
    "significance": 0.013,
    "hysteresis": 0.83,
    "scales": 1,
    "epsilon": 0.77,
    "m": 4,
    "max_deviation": 31.5,
    "min_length": 2.3,
    "long_enough": 5.5,
    "prior_ratio": 17.5,
    "p_curvature": 0.6,
    "p_interruption": 0.3,
    "p_corner": 0.1,
    "sigma_intensity": 33.5,
    "sigma_r_curvature": 2.7,
    "sigma_r_interruption": 0.7,
    "sigma_r_corner": 3.1,
    "sigma_theta_curvature": 14.5,
    "sigma_theta_interruption": 19.5,
    "sigma_theta_corner": 71.5,
    "min_gap": 1.7,
    "short_gap": 2.6,
    "unit_rotation": False,
    "max_turns": 1.03,
    "copy_overlap": 0.13,
    "max_domain_area": 999,
    "texture_weight": 0.37,
}


def iterate_changed_parameters():
    catches = "a parameter that is not passed on to its stage, or is rounded"
    for title, changes in [
        ("every-parameter-changed", CHANGED_PARAMETERS),
        ("noise-parameters-changed", {"texture_ceiling": 0.013, "noise_floor": 0.5}),
        ("noise-floor-changed", {"noise_floor": 44.5}),
        ("max-turns-changed", {"noise": 8, "max_turns": 1.03}),
    ]:
        yield make_recipe(title, "PIPE-1 GEN-4", catches, load_named_crop("chelsea-eye"), **changes)
    stage_input = next(iterate_figures()).stage_input  # its cheapest walk has index 0
    yield make_recipe(
        "unit-rotation-changed", "PIPE-1 GEN-4", catches, stage_input, unit_rotation=False
    )


def iterate_simple():
    yield make_recipe(
        "blank", "PIPE-1 GEN-5", "failing with no edges", draw_polygons(5, 4), is_empty
    )
    yield make_recipe(
        "one-straight-edge",
        "PIPE-1",
        "failing with one tangent",
        draw_image(10, 8, lambda x, y: 200 if x > 4 else 60),
        is_empty,
    )
    yield make_recipe(
        "square",
        "PIPE-1 GEN-1",
        "stages that do not fit together, or the width and height exchanged",
        draw_polygons(22, 20, (SQUARE, 200)),
        expect_shapes(Polygon(SQUARE)),
    )
    yield make_recipe(
        "dark-square",
        "PIPE-1",
        "only bright objects found",
        draw_polygons(22, 20, (SQUARE, 30), ground=220),
        expect_shapes(Polygon(SQUARE)),
    )
    yield make_recipe(
        "noisy-triangle",
        "PIPE-1 CHECK-6",
        "values rounded between stages",
        draw_polygons(30, 28, (TRIANGLE, 200), noise=8),
        expect_shapes(Polygon(TRIANGLE)),
    )
    yield make_recipe(
        "symmetric-disc",
        "PIPE-1 CHECK-2 CHECK-6",
        "a later stage that does not follow from an earlier one, among many near ties",
        draw_image(25, 25, lambda x, y: compute_blurred_step(8 - math.hypot(x - 12, y - 12), 0.6)),
        expect_shapes(Point(12, 12).buffer(8)),
    )
    yield make_recipe(
        "soft-disc",
        "PIPE-1",
        "one scale only",
        draw_image(
            44, 42, lambda x, y: compute_blurred_step(13 - math.hypot(x - 21.3, y - 20.6), 3)
        ),
        expect_shapes(Point(21.3, 20.6).buffer(12.5), overlap=0.8),
    )
    for title, area in [
        ("minimum", 1),
        ("below-the-image", 300),
        ("just-below-the-image", 439),
        ("just-above-the-image", 441),
        ("maximum", 10**9),
    ]:
        yield make_recipe(
            f"max-domain-area-{title}",
            "PIPE-3 GEN-4",
            "no cap on the area of the no-link density, or the cap used as the area",
            draw_polygons(22, 20, (SQUARE, 200)),
            max_domain_area=area,
        )
    hole = make_box(9.5, 9.5, 23.5, 21.5)
    yield make_recipe(
        "frame-with-a-hole",
        "PIPE-1",
        "only outer outlines found",
        draw_polygons(34, 32, (make_box(3.5, 3.5, 29.5, 27.5), 200), (hole, 60)),
        expect_shapes(Polygon(make_box(3.5, 3.5, 29.5, 27.5)), Polygon(hole)),
    )
    yield make_recipe(
        "parameters-reach-every-stage",
        "PIPE-1 GEN-4",
        "a later stage run with the defaults",
        draw_polygons(30, 28, (TRIANGLE, 200), noise=8),
        noise=5,
        epsilon=0.4,
        prior_ratio=10,
        m=3,
        unit_rotation=False,
        copy_overlap=0.4,
    )


def iterate_figures():
    yield make_recipe(
        "fig-1a-edge-that-runs-on",
        "PIPE-1",
        "following the best link",
        draw_polygons(
            36, 26, ([(5, 6), (40, 6.5), (40, -1), (5, -1)], 0), (make_box(5, 6, 20, 21), 220)
        ),
        expect_shapes(Polygon(make_box(5, 6, 20, 21))),
    )
    back, front = [(4, 6), (26, 4), (28, 25), (6, 27)], [(20, 14), (40, 17), (37, 35), (18, 33)]
    yield make_recipe(
        "fig-1b-overlapping-objects",
        "PIPE-1",
        "keeping contours apart",
        draw_polygons(45, 40, (back, 140), (front, 240), ground=30),
        expect_shapes(Polygon(front)),
    )
    yield make_recipe(
        "fig-1c-concave-shape",
        "PIPE-1",
        "convex contours only",
        draw_polygons(34, 33, (CONCAVE, 200)),
        expect_shapes(Polygon(CONCAVE)),
    )
    yield make_recipe(
        "contrast-reversal",
        "PIPE-1 LINK-5",
        "no contrast reversal, for a grey object on black and white",
        draw_polygons(
            34, 26, (make_box(16.5, -1, 40, 30), 250), (make_box(5, 5, 28, 20), 128), ground=5
        ),
        expect_shapes(Polygon(make_box(5, 5, 28, 20))),
        sigma_intensity=200,
    )
    left, right = [(4, 4), (20, 14), (4, 25)], [(37, 3), (37, 24), (20, 14)]
    yield make_recipe(
        "fig-5b-bow-tie",
        "PIPE-1 CYCLE-3",
        "a figure of eight for two triangles",
        draw_polygons(42, 29, (left, 200), (right, 200)),
        expect_shapes(Polygon(left), Polygon(right)),
    )
