import math

import numpy as np

from reference import Parameters
from tests.conformance.model import Model
from tests.conformance.model.edges import Level
from tests.conformance.vectors.builders import (
    CROPS,
    compute_blurred_step,
    draw_image,
    is_inside,
    load_crop,
    load_named_crop,
    make_chooser,
    make_recipe,
)


def draw_step(test, width=10, height=6, dark=60, bright=200, **rest):
    return draw_image(width, height, lambda x, y: bright if test(x, y) else dark, **rest)


def make_image(*levels):
    return draw_image(len(levels[0]), len(levels), lambda x, y: levels[int(y)][int(x)])


def expect_points_on(distance, count, within=1e-9, **members):
    """Expect `count` points (at least, if `within` is loose) `within` pixels of a known curve."""

    def check_output(output):
        points = output["edges"]
        enough = len(points) == count if within < 0.01 else len(points) >= count
        return enough and all(
            abs(distance(p["x"], p["y"])) <= within
            and all(math.isclose(p[key], value, abs_tol=1e-9) for key, value in members.items())
            for p in points
        )

    return check_output


def is_empty(output):
    return output["edges"] == []


def expect_noise(value):
    return lambda output: math.isclose(output["noise"], value)


def iterate_recipes():
    yield from iterate_steps()
    yield from iterate_shapes()
    yield from iterate_noise()
    yield from iterate_windows()
    yield from iterate_thresholds()
    yield from iterate_scales()
    yield from iterate_claims()
    for name in list(CROPS)[1:]:
        yield make_recipe(
            name, "EDGE-9 EDGE-10 EDGE-11", "any bug, on a photograph", load_named_crop(name)
        )


def iterate_steps():
    yield make_recipe(
        "one-pixel", "EDGE-1 EDGE-13", "failing with no 2×2 block", make_image([7]), is_empty
    )
    yield make_recipe(
        "one-row",
        "EDGE-3 EDGE-13",
        "no points in the frame, or failing with no row above or below",
        make_image([0, 0, 0, 255, 255, 255]),
        expect_points_on(lambda x, y: x - 2.5, 1),
    )
    yield make_recipe(
        "one-column",
        "EDGE-3 EDGE-13",
        "no points in the frame, or failing with no column beside",
        make_image([255], [255], [255], [0], [0], [0]),
        expect_points_on(lambda x, y: y - 2.5, 1),
    )
    yield make_recipe(
        "two-columns",
        "EDGE-13",
        "a peak in an image with no room for one",
        draw_step(lambda x, y: x > 0, 2, 4),
        is_empty,
    )
    yield make_recipe(
        "two-rows",
        "EDGE-13",
        "a peak in an image with no room for one",
        draw_step(lambda x, y: y > 0, 4, 2),
        is_empty,
    )
    stripe = [255, 255, 255, 255, 60, 0, 255]
    for title, stage_input, distance in [
        ("peak-in-the-last-column", make_image(stripe), lambda x, y: x - 3.5),
        ("peak-in-the-last-row", make_image(*([level] for level in stripe)), lambda x, y: y - 3.5),
    ]:
        catches = "a peak kept although its neighbour is in the mirror image"
        yield make_recipe(
            title, "EDGE-13", catches, stage_input, expect_points_on(distance, 1, 0.7)
        )
    yield make_recipe(
        "three-rows",
        "EDGE-3 EDGE-13",
        "mirroring only once where the filter is larger than the image",
        draw_step(lambda x, y: x > 3, 8, 3),
        expect_points_on(lambda x, y: x - 3.5, 3),
    )
    yield make_recipe(
        "three-columns",
        "EDGE-3 EDGE-13",
        "mirroring only once where the filter is larger than the image",
        draw_step(lambda x, y: y > 3, 3, 8),
        expect_points_on(lambda x, y: y - 3.5, 3),
    )
    yield make_recipe(
        "flat",
        "EDGE-3 EDGE-5",
        "a border of zeros, or 0/0",
        draw_image(7, 6, lambda x, y: 200),
        is_empty,
    )
    yield make_recipe(
        "upright-step",
        "EDGE-5 EDGE-7 EDGE-12 GEN-1",
        "a half-pixel shift, exchanged axes, or both of two equal pixels kept",
        draw_step(lambda x, y: x > 4),
        expect_points_on(lambda x, y: x - 4.5, 6, nx=1, ny=0, column=4, scale=1),
    )
    yield make_recipe(
        "upright-step-bright-left",
        "EDGE-5 EDGE-8",
        "a normal without a sign, or sides named by left and right",
        draw_step(lambda x, y: x <= 4),
        expect_points_on(lambda x, y: x - 4.5, 6, nx=-1, column=4),
    )
    yield make_recipe(
        "level-step",
        "EDGE-5 EDGE-7 EDGE-13",
        "y taken to run up",
        draw_step(lambda x, y: y > 4, 6, 10),
        expect_points_on(lambda x, y: y - 4.5, 6, nx=0, ny=1, row=4),
    )
    yield make_recipe(
        "black-to-white",
        "EDGE-4",
        "overflow in 16 or 24 bits",
        draw_step(lambda x, y: y <= 4, 5, 10, 0, 255),
        expect_points_on(lambda x, y: y - 4.5, 5, ny=-1),
    )
    yield make_recipe(
        "step-through-a-pixel",
        "EDGE-12",
        "no sub-pixel step, or one of the wrong sign",
        draw_step(lambda x, y: x > 4.25, samples=4),
        expect_points_on(lambda x, y: x - 4.25, 6, 0.05),
    )
    yield make_recipe(
        "diagonal-step",
        "EDGE-7",
        "the column taken where |gx| = |gy|",
        draw_step(lambda x, y: x > y, 12, 12),
        # At two corners of the image, the edge meets its mirror images.
        expect_points_on(lambda x, y: (x - y - 0.5) * (2 < x < 10), 11, 0.1),
    )
    yield make_recipe(
        "slanting-step",
        "EDGE-7 EDGE-8",
        "suppression along the normal, or sides taken along an axis",
        draw_step(lambda x, y: y > 3 + 0.4 * x, 14, 12, samples=8),
        expect_points_on(lambda x, y: y - 3 - 0.4 * x, 12, 0.2),
    )
    yield make_recipe(
        "steps-beside-the-frame",
        "EDGE-3 EDGE-13",
        "a mirror that does not repeat the last pixel, or a wider frame",
        draw_step(lambda x, y: 1 < x < 10 and 1 < y < 9, 11, 10),
    )


def iterate_shapes():
    yield make_recipe(
        "square",
        "EDGE-7 EDGE-13",
        "points out of row-major order",
        draw_step(lambda x, y: 3 < x < 12 and 3 < y < 11, 16, 15),
        expect_points_on(lambda x, y: max(abs(x - 7.5) - 4, abs(y - 7) - 3.5), 22, 0.5),
    )
    yield make_recipe(
        "disc",
        "EDGE-5 EDGE-8 EDGE-12",
        "a bug in one octant, or a curve pulled towards its centre",
        draw_step(lambda x, y: math.hypot(x - 9.2, y - 8.7) > 5.5, 19, 18, samples=8),
        expect_points_on(lambda x, y: math.hypot(x - 9.2, y - 8.7) - 5.5, 28, 0.2),
    )
    yield make_recipe(
        "thin-line",
        "EDGE-7 EDGE-9 EDGE-11",
        "an opposed gradient added to the rise, or spurious points from coarse scales",
        draw_step(lambda x, y: x == 9, 20, 5, 0, 255),
        expect_points_on(lambda x, y: abs(x - 9) - 1, 6, 0.4),
    )
    wedge = [(3, 3), (18, 5), (7, 15)]
    yield make_recipe(
        "fig-2b-corners-and-a-junction",
        "EDGE-7 EDGE-9",
        "a bug where gradients mix",
        draw_image(
            22, 19, lambda x, y: 220 if is_inside(wedge, x, y) else 20 + 100 * (x > 12), samples=4
        ),
    )
    yield make_recipe(
        "halves-round-to-even",
        "EDGE-4",
        "halves rounded up, or rounding after each axis",
        draw_image(40, 7, lambda x, y: compute_blurred_step(x + 0.3 * y - 21, 5), noise=1),
        noise=1.5,
    )


def iterate_noise():
    yield make_recipe(
        "pure-noise",
        "EDGE-1 EDGE-6",
        "a threshold that noise passes",
        draw_image(16, 16, lambda x, y: 128, noise=12),
        is_empty,
    )
    yield make_recipe(
        "fig-2a-noisy-step",
        "EDGE-1 EDGE-12",
        "an estimate of the noise that the edge disturbs",
        draw_step(lambda x, y: x > 5 + 0.2 * y, 14, 12, noise=12, samples=4),
        expect_points_on(lambda x, y: x - 5 - 0.2 * y, 10, 0.6),
    )
    yield make_recipe(
        "low-median",
        "EDGE-1",
        "the mean of the middle two, or the higher",
        make_image([100, 100, 100, 100, 100], [100, 120, 150, 110, 160]),
        expect_noise(30.5 / 1.125),
    )
    yield make_recipe(
        "median-of-an-odd-count",
        "EDGE-1",
        "a median off by one, or blocks that hang over the border",
        make_image([100, 100], [100, 120], [100, 150], [150, 160]),
        expect_noise(30.5 / 1.125),
    )
    yield make_recipe(
        "checkerboard",
        "EDGE-1",
        "diagonal differences that overflow a byte, or an estimate above 255",
        draw_step(lambda x, y: (x + y) % 2, 6, 6, 0, 255),
        expect_noise(255),
    )
    faint = draw_step(lambda x, y: x > 4, dark=100, bright=112)
    yield make_recipe("fixed-noise-floor", "EDGE-2", "no floor", faint, expect_noise(1))
    yield make_recipe(
        "parameter-noise-floor", "EDGE-2 GEN-4", "a fixed floor", faint, is_empty, noise_floor=40
    )
    # The details of x·y are 1 at side 1 and 16 at side 4, so the texture is 8. Its range is 49.
    saddle = draw_image(8, 8, lambda x, y: 100 + x * y)
    spotted = draw_image(8, 8, lambda x, y: 255 if (x, y) == (7, 0) else 100 + x * y)
    for title, catches, stage_input, added, changes in [
        ("texture-adds-to-the-noise", "white noise alone", spotted, 2.5 * 8, {}),
        ("texture-has-a-ceiling", "a fraction of 255, not of the range", saddle, 0.18 * 49, {}),
        ("parameter-texture-weight", "a fixed weight", spotted, 4, {"texture_weight": 0.5}),
        ("parameter-texture-ceiling", "a fixed fraction", saddle, 12.25, {"texture_ceiling": 0.25}),
    ]:
        rules = "EDGE-2 GEN-4" if changes else "EDGE-2"
        yield make_recipe(
            title, rules, catches, stage_input, expect_noise(1.5 / 1.125 + added), **changes
        )
    yield make_recipe(
        "clean-edges-are-not-texture",
        "EDGE-2",
        "an excess that is not bounded by the fine median",
        draw_step(lambda x, y: (x // 4 + y // 4) % 2, 12, 12),
        expect_noise(0.5 / 1.125 + 2.5),
    )
    # A 5×5 image has one detail of side 4. Raising a corner changes it, but not the median M(1).
    for excess, texture in ((1, 0), (2, 1), (3, 4)):
        yield make_recipe(
            f"excess-of-{excess}",
            "EDGE-2",
            "a wrong texture at the smallest excesses, or no detail of side 4 in five pixels",
            draw_image(
                5,
                5,
                lambda x, y, e=excess: 99 + 2 * (x % 2 == y % 2 == 0) + (2 + e) * (x == y == 4),
            ),
            expect_noise(2.5 / 1.125 + 0.5 * texture),
            texture_weight=0.5,
            texture_ceiling=1,
        )
    yield make_recipe(
        "excess-below-its-bound",
        "EDGE-2",
        "a wrong coarse side, or an excess that is not reduced by 2",
        draw_image(9, 8, lambda x, y: 60 + x * y + 6 * (x % 2 == y % 2 == 0)),
        expect_noise(5.5 / 1.125 + 0.4 * (16 - 5 - 2)),
        texture_weight=0.1,
        texture_ceiling=1,
    )
    yield make_recipe(
        "texture-on-top-of-white-noise",
        "EDGE-1 EDGE-2",
        "the wrong median or side, or the greater of the two for their sum",
        draw_image(
            13, 11, lambda x, y: 250 * (x > 9) + (x <= 9) * (60 + (x - 4) * (y - 5)), noise=3
        ),
    )
    yield make_recipe(
        "too-small-for-texture",
        "EDGE-1 EDGE-2",
        "diagonal differences that reach into the mirror image, or negative texture",
        draw_image(4, 9, lambda x, y: 100 + 4 * x * y),
        expect_noise(4.5 / 1.125),
    )
    yield make_recipe(
        "given-noise-has-no-floor",
        "EDGE-2 GEN-4",
        "floors applied to a noise that is given",
        draw_step(lambda x, y: x > 4, dark=100, bright=101),
        expect_points_on(lambda x, y: x - 4.5, 6),
        noise=0.05,
    )


def draw_textured_step(width, height, spots):
    """Return a step along the longer axis, on a texture whose noise is set by a window's range."""

    def get_level(x, y):
        is_bright = y >= height // 2 if width >= height else x >= width // 2
        return 255 if (x, y) in spots else abs(x % 8 - 4) * abs(y % 8 - 4) + 60 * is_bright

    return draw_image(width, height, get_level)


def list_step_positions(output, axis):
    """Return the columns or rows of the points on the step, as opposed to those round a spot."""
    along, across = ("column", "row") if axis == "columns" else ("row", "column")
    return [point[along] for point in output["edges"] if 4 < point[across] < 60]


def iterate_windows():
    # A window that contains a bright spot has so much noise that the step is not significant.
    parameters = {"texture_weight": 100, "texture_ceiling": 0.1, "scales": 1, "hysteresis": 1}
    for name, order in (("columns", 1), ("rows", -1)):
        for title, length, spots, expected in [
            ("spot-in-the-middle", 150, [74], [*range(10), *range(139, 150)]),
            ("spots-at-the-ends", 140, [0, 139], range(65, 75)),
        ]:
            yield make_recipe(
                f"window-{name}-{title}",
                "EDGE-14",
                "a window of the wrong size or position, or one estimate for the whole image",
                draw_textured_step(*(length, 12)[::order], [(s, 0)[::order] for s in spots]),
                lambda output, axis=name, e=expected: list_step_positions(output, axis) == [*e],
                **parameters,
            )
        yield make_recipe(
            f"window-{name}-chain-into-higher-noise",
            "EDGE-6 EDGE-14",
            "a chain that ends where the noise changes",
            draw_textured_step(*(90, 12)[::order], [(0, 0)]),
            **parameters | {"hysteresis": 0.8},
        )
        for seed, size in enumerate([(66, 5), (100, 5), (161, 6)]):
            choose = make_chooser(seed)

            def get_level(x, y, choose=choose):
                return 100 + choose(range(20 + 9 * int((x + y) // 7 % 14)))

            yield make_recipe(
                f"window-{name}-of-uneven-noise-{seed + 1}",
                "EDGE-1 EDGE-14",
                "details that leave the window, or a wrong sample for the output `noise`",
                draw_image(*size[::order], get_level),
                significance=0.5,
                scales=1,
                texture_weight=0.01,
            )
    for size in ((96, 6), (6, 96), (192, 5), (5, 192), (193, 5), (5, 193), (84, 84), (113, 68)):
        choose = make_chooser(sum(size))
        yield make_recipe(
            f"window-median-of-{size[0]}-by-{size[1]}",
            "EDGE-14",
            "the upper median or the mean for the output `noise`, or other sample positions",
            draw_image(*size, lambda x, y, choose=choose: choose(range(int(9 + x + 1.2 * y)))),
            scales=1,
            texture_weight=0,
        )
    for x, y in ((0, 0), (66, 0), (0, 66), (66, 66)):
        yield make_recipe(
            f"window-at-corner-{x}-{y}",
            "EDGE-14",
            "one of the four windows left out",
            draw_textured_step(67, 67, [(x, y)]),
            lambda output: len(list_step_positions(output, "columns")) <= 2,
            **parameters,
        )


def compute_critical_noise(stage_input, row, column, level=0, **parameters):
    """Return the noise at which a pixel's rise at `level` equals the threshold."""
    model = Model()
    model.p = Parameters(**parameters)
    plane = model.pad_image(np.array(stage_input["image"]["pixels"])) * 4096
    for k in range(level + 1):
        plane = model.smooth_plane(plane, 2**k)
    return model.measure_peak(Level(plane), row, column, level).rise / model.compute_threshold(
        1, level
    )


def iterate_thresholds():
    stage_input = draw_step(lambda x, y: x > 4)
    critical = compute_critical_noise(stage_input, 2, 4)
    for title, factor, rules, catches, check_output in [
        (
            "just-above-the-threshold",
            1 - 1e-6,
            "",
            "too high a threshold",
            expect_points_on(lambda x, y: x - 4.5, 6),
        ),
        ("just-below-the-threshold", 1 + 1e-6, "", "too low a threshold", is_empty),
        ("within-rounding-of-the-threshold", 1, "CHECK-2", "a wrong point at a near tie", None),
    ]:
        noise = critical * factor
        yield make_recipe(
            title,
            f"EDGE-6 EDGE-9 {rules}",
            catches,
            stage_input,
            check_output,
            noise=noise,
            scales=1,
        )
    yield make_recipe(
        "parameter-significance",
        "EDGE-6 GEN-4",
        "α fixed at its default",
        draw_image(10, 9, lambda x, y: 128, noise=12),
        significance=0.3,
    )
    fading = draw_image(10, 22, lambda x, y: 100 + (x > 4) * (66 - 3 * y))
    yield make_recipe("fading-edge", "EDGE-10", "a single threshold", fading, noise=8, scales=1)
    yield make_recipe(
        "parameter-hysteresis",
        "EDGE-10 GEN-4",
        "a fixed low threshold",
        fading,
        noise=8,
        scales=1,
        hysteresis=0.2,
    )
    yield make_recipe(
        "weak-edge-alone",
        "EDGE-10",
        "weak peaks kept without a strong one",
        draw_image(18, 5, lambda x, y: 20 if x < 5 else 120 if x < 13 else 140),
        expect_points_on(lambda x, y: x - 4.5, 5),
        noise=8,
        scales=1,
    )
    yield make_recipe(
        "fading-diagonal",
        "EDGE-10",
        "4-connected hysteresis",
        draw_image(16, 16, lambda x, y: 100 + (x + 1.2 * y > 16) * (60 - 3 * y), samples=4),
        noise=8,
        scales=1,
    )
    yield make_recipe(
        "edge-that-becomes-a-ramp",
        "EDGE-9 EDGE-10",
        "the rise, not the gradient, compared with the low threshold",
        draw_image(22, 20, lambda x, y: compute_blurred_step(x - 10.3, 0.5 + y / 7)),
        expect_points_on(lambda x, y: x - 10.3, 20, 0.2),
        noise=12,
        scales=1,
    )
    yield make_recipe(
        "noisy-ramp",
        "EDGE-9",
        "a significant gradient taken for a significant peak",
        draw_image(26, 6, lambda x, y: 10 + 9 * x, noise=1),
        is_empty,
        noise=1,
        scales=1,
    )


def iterate_scales():
    for k, blur, noise, width in [(1, 2.5, 8, 24), (2, 5, 14, 48), (3, 9, 30, 90)]:
        yield make_recipe(
            f"soft-step-at-level-{k}",
            "EDGE-4 EDGE-6 EDGE-8 EDGE-11",
            "one scale only, or a wrong σ, gain or radius at this one",
            draw_image(
                width, 4, lambda x, y, w=width, b=blur: compute_blurred_step(x - w / 2 + 0.3, b)
            ),
            expect_points_on(
                lambda x, y, w=width: x - w / 2 + 0.3, 2, 0.2, scale=((4 ** (k + 1) - 1) / 3) ** 0.5
            ),
            noise=noise,
        )
    for title, order in (("rows", 1), ("columns", -1)):
        for count in (2, 3, 5):

            def get_level(x, y, order=order):
                along, across = (x, y)[::order]
                return compute_blurred_step(along - 25.3 - 2 * across, 5, 40 + 9 * across, 200)

            yield make_recipe(
                f"coarse-level-on-{count}-{title}",
                "EDGE-3",
                "a mirror that is wrong beyond its first reflection",
                draw_image(*(60, count)[::order], get_level),
                lambda output: any(point["scale"] > 4 for point in output["edges"]),
                noise=40 * count,
            )
    profile = [*[60] * 19, 61, 149, *[150] * 19]
    for title, stage_input, distance in [
        ("upright", make_image(profile), lambda x, y: x - 19.5),
        ("level", make_image(*([level] for level in profile)), lambda x, y: y - 19.5),
    ]:
        yield make_recipe(
            f"equal-coarse-peaks-{title}",
            "EDGE-7 CHECK-3",
            "both of two equal pixels kept, where the lowest bit of their gradients is set",
            stage_input,
            expect_points_on(distance, 1, scale=21**0.5),
            noise=100,
        )
    yield make_recipe(
        "parameter-scales-few",
        "EDGE-4 GEN-4",
        "always four scales",
        draw_image(48, 4, lambda x, y: compute_blurred_step(x - 23.7, 5)),
        is_empty,
        noise=14,
        scales=2,
    )
    yield make_recipe(
        "parameter-scales-many",
        "EDGE-3 EDGE-4 EDGE-8 GEN-4",
        "always four scales",
        draw_step(lambda x, y: y > 70, 3, 150, 100, 140),
        expect_points_on(lambda x, y: y - 70.5, 1, 0.6),
        noise=240,
        scales=6,
    )
    yield make_recipe(
        "sharp-edge-and-soft-shadow",
        "EDGE-11",
        "the sharp edge found again at a coarse scale",
        draw_image(
            44, 5, lambda x, y: 20 if x < 7 else compute_blurred_step(x - 28.2, 3, 130, 230)
        ),
        expect_points_on(lambda x, y: min(abs(x - 6.5), abs(x - 28.2)), 6, 0.2),
        noise=6,
    )
    for name, corner, side in [("coffee", (385, 183), "top"), ("camera", (335, 406), "bottom")]:
        yield make_recipe(
            f"{name}-claims-from-the-{side}",
            "EDGE-11",
            "a claim that spreads in strides, and loses what passes the frame",
            load_crop(name, *corner, 20, 12),
            noise=10,
        )
    # Each is sharp at one end of the image and soft elsewhere, so a coarser scale takes over.
    for title, level in [
        ("down", lambda x, y: (x - 11.3, y)),
        ("up", lambda x, y: (x - 11.3, 23 - y)),
        ("rightwards", lambda x, y: (y - 10.3 - x / 9, x)),
        ("leftwards", lambda x, y: (y - 10.3 - x / 9, 23 - x)),
    ]:
        yield make_recipe(
            f"edge-that-softens-{title}",
            "EDGE-10 EDGE-11",
            "a wrong radius for the claim of a finer point",
            draw_image(
                24,
                24,
                lambda x, y, at=level: compute_blurred_step(
                    at(x, y)[0], min(0.5 + at(x, y)[1] / 2, 4.5)
                ),
            ),
            lambda output: len({p["scale"] for p in output["edges"]}) > 1,
            noise=17,
            hysteresis=0.9,
        )


class UnclaimedModel(Model):
    def is_claimed(self, row, column, finer, k):
        return (row, column) in finer


def make_claim_line(distance, direction, parameters):
    """Return a faint step whose coarse peak is `distance` from the nearest fine point."""
    pattern = [40, 40, -120, -120, 120, 120, -40, -40]  # its moments cancel in the coarse filters
    centre, model = 3 << parameters.scales, UnclaimedModel()
    model.p = parameters
    for offset in range(distance - 12, distance + 12):
        changes = dict(enumerate(pattern, centre + direction * (offset + 4) - 4))
        line = [
            127 + 4 * max(-1, min(x - centre, 1)) + changes.get(x, 0) for x in range(2 * centre)
        ]
        points = model.solve_edges(make_image(line))["edges"]
        fine = [p["column"] for p in points if p["scale"] == 1]
        coarse = [p["column"] for p in points if p["scale"] > 9 and abs(p["column"] - centre) < 9]
        if max((min(abs(a - b) for a in fine) for b in coarse), default=0) == distance:
            return line
    raise ValueError(f"no offset gives the distance {distance}")


def iterate_claims():
    for level in (3, 4, 5):
        radius = 2 << level
        parameters = {"noise": 0.75 * radius, "scales": level + 1}  # finer levels miss the step
        for side, direction in (("after", 1), ("before", -1)):
            for name, distance in (("at", radius), ("beyond", radius + 1)):
                line = make_claim_line(distance, direction, Parameters(**parameters))
                rows = (
                    [line] if (level % 2 == 0) == (direction > 0) else [[value] for value in line]
                )
                yield make_recipe(
                    f"claim-{side}-{name}-the-radius-of-level-{level}",
                    "EDGE-11",
                    "a radius that is wrong on one side, or at a coarse level only",
                    make_image(*rows),
                    lambda output, name=name: (
                        any(p["scale"] > 9 for p in output["edges"]) == (name == "beyond")
                    ),
                    **parameters,
                )
