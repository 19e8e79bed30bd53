from math import isclose, pi

from reference.conformance.cases import list_linked_pairs
from tests.conformance.vectors.builders import (
    CROPS,
    SIZE,
    load_named_crop,
    make_recipe,
    make_segment,
    rotate_tangents,
    run_stages,
)

T1 = make_segment(0, 0, 20, 0)
CURVE = make_segment(23, 1, 41, 5, 190, 66)
CORNER = make_segment(22, 2, 22, 22, 180, 70)
FAR = make_segment(34, 1.5, 48, 2.5, 204, 55)


def make_pairs(*seconds, first=T1, size=SIZE):
    return size | {"pairs": [{"t1": first, "t2": second} for second in seconds]}


def make_rotated_pairs(*seconds):
    first, *seconds = rotate_tangents([make_segment(3, 7, 23, 7), *seconds])
    return make_pairs(*seconds, first=first)


def expect_terms(**terms):
    return lambda output: all(
        isclose(output["links"][0][name], value, rel_tol=1e-10) for name, value in terms.items()
    )


def iterate_recipes():
    yield from iterate_ordinary()
    yield from iterate_gaps_and_angles()
    yield from iterate_grey_levels()
    yield from iterate_parameters()
    for name, noise in zip(list(CROPS)[1:4], (31.68, 32.22, 32.97), strict=True):
        document = run_stages(load_named_crop(name), "edges", "tangents", "graph", noise=noise)
        stage_input = document | {"pairs": list_linked_pairs(document)[:12]}
        yield make_recipe(
            name, "LINK-9 LINK-12", "any bug, on the links of a photograph", stage_input
        )


def iterate_ordinary():
    yield make_recipe("no-pairs", "GEN-5", "failing on an empty list", make_pairs())
    yield make_recipe(
        "smooth-continuation",
        "LINK-8 LINK-9 GEN-2",
        "σθ left in degrees, or a full Gaussian for a half one",
        make_pairs(make_segment(23, 0, 43, 2, 195, 64)),
        expect_terms(cost=1.46060788945e-5),
    )
    yield make_recipe(
        "interruption",
        "LINK-9",
        "a density in r′ compared with one in r",
        make_pairs(make_segment(32, 1, 52, 1)),
        expect_terms(cost=0.00382876753676),
    )
    yield make_recipe(
        "right-angle-corner",
        "LINK-2 LINK-9 LINK-11",
        "P inverted, or no corner hypothesis",
        make_pairs(CORNER),
        expect_terms(cost=0.0320137890698, theta_a=pi / 4, theta_b=pi / 4),
    )
    yield make_recipe(
        "hopeless-pair",
        "LINK-12 GEN-3",
        "densities that underflow outside the log domain",
        make_pairs(make_segment(120, 40, 120, 44, 90, 30)),
        expect_terms(cost=1464.33755526),
    )
    yield make_recipe(
        "nearly-certain",
        "LINK-12 GEN-3",
        "log(1 + x) for log1p(x), which loses a small cost",
        make_pairs(make_segment(21, 0, 41, 0), size={"width": 40000, "height": 30000}),
    )
    yield make_recipe(
        "even-odds",
        "LINK-11 LINK-12",
        "the log odds taken for the cost",
        make_pairs(
            make_segment(24, 4, 24, 24), make_segment(24, 4.5, 24, 24), make_segment(24, 5, 22, 24)
        ),
    )
    yield make_recipe(
        "fig-4-rectilinear-interpolation",
        "LINK-1 LINK-2",
        "the gap measured between midpoints, or θb measured from t1",
        make_pairs(make_segment(28, -6, 52, -13)),
        expect_terms(l1=20, l2=25, r=10),
    )
    yield make_recipe(
        "shorter-tangent-sets-the-gap-scale",
        "LINK-9",
        "l1, l2 or their maximum for their minimum",
        make_pairs(make_segment(30, 0, 34, 0), make_segment(30, 0, 130, 0)),
    )
    yield make_recipe(
        "hypotheses-add-up",
        "LINK-9",
        "the greatest hypothesis taken for the sum",
        make_pairs(make_segment(25, 1.25, 33, 5)),
    )
    yield make_recipe(
        "long-narrow-image",
        "LINK-10",
        "L² from one side of the image",
        make_pairs(CURVE, size={"width": 1000, "height": 7}),
    )
    yield make_recipe(
        "one-pixel-image",
        "LINK-10",
        "a no-link density cut off at 1, or tangents clipped to the image",
        make_pairs(CURVE, size={"width": 1, "height": 1}),
    )
    yield make_recipe(
        "far-from-the-origin",
        "GEN-3",
        "single precision",
        make_pairs(
            make_segment(90023.1, -70000.2, 90041.7, -69995.3),
            first=make_segment(90000.1, -70001.3, 90020.2, -70001.1),
        ),
    )
    yield make_recipe(
        "tiny-tangents",
        "LINK-9 LINK-12",
        "overflow where σ is tiny",
        make_pairs(make_segment(5, 3, 5.002, 3.001), first=make_segment(0, 0, 0.002, 0)),
    )


def iterate_gaps_and_angles():
    yield make_recipe(
        "turns-keep-their-sign",
        "LINK-2 GEN-2",
        "y taken to run up, or absolute angles",
        make_pairs(make_segment(24, -4, 24, -20), make_segment(24, 4, 24, 20)),
        expect_terms(theta_a=-pi / 4, theta_b=-pi / 4),
    )
    yield make_recipe(
        "side-step",
        "LINK-2",
        "the turn between the tangents used for both angles",
        make_pairs(make_segment(20, 5, 40, 5)),
        expect_terms(theta_a=pi / 2, theta_b=-pi / 2),
    )
    yield make_recipe(
        "headings-either-side-of-pi",
        "LINK-2",
        "a difference of headings that is not wrapped",
        make_pairs(make_segment(-24, 0.5, -44, -2), first=make_segment(0, 0, -20, 1)),
    )
    yield make_recipe(
        "touching",
        "LINK-3 LINK-7",
        "log 0, or the direction of a gap of nothing",
        make_pairs(make_segment(20, 0, 20, 20)),
        expect_terms(cost=0.00289426582676, theta_a=pi / 4),
    )
    yield make_recipe(
        "gap-below-the-floor",
        "LINK-7",
        "the floor applied to only some densities, or to the output r",
        make_pairs(make_segment(20.25, 0, 40, 3)),
        expect_terms(r=0.25),
    )
    yield make_recipe(
        "overlap-at-a-short-gap",
        "LINK-3",
        "a false full turn where tangents overlap",
        make_pairs(make_segment(19, 0.25, 39, 0.25)),
        expect_terms(theta_a=0, theta_b=0),
    )
    yield make_recipe(
        "gap-of-exactly-short-gap",
        "LINK-3 CHECK-3",
        "≤ for < at the switch",
        make_pairs(make_segment(20, 2, 40, 2)),
        expect_terms(theta_a=pi / 2),
    )
    yield make_recipe(
        "gap-just-under-short-gap",
        "LINK-3",
        "a tolerance at the switch",
        make_pairs(make_segment(20, 1.9999999, 40, 1.9999999)),
        expect_terms(theta_a=0),
    )
    yield make_recipe(
        "gap-within-rounding-of-short-gap",
        "LINK-3 CHECK-2",
        "terms from both sides of the switch in one link",
        make_rotated_pairs(
            make_segment(23, 9, 43, 9), make_segment(21, 7, 21, 20), make_segment(23, 5, 40, 2)
        ),
    )
    yield make_recipe(
        "gap-straight-back",
        "LINK-4 CHECK-3",
        "the sign of π left to the sign of a zero",
        make_pairs(
            make_segment(10, 0, 30, 0), make_segment(10, 0, -10, 0), make_segment(30, 0, 24, 0)
        ),
        expect_terms(theta_a=pi, theta_b=-pi),
    )
    yield make_recipe(
        "gap-straight-back-upwards",
        "LINK-4 CHECK-3",
        "the sign of π depending on the heading",
        make_pairs(
            make_segment(0, -10, 0, -30),
            make_segment(0, -30, 0, -24),
            first=make_segment(0, 0, 0, -20),
        ),
        expect_terms(theta_a=pi, theta_b=-pi),
    )
    yield make_recipe(
        "u-turn-at-a-short-gap",
        "LINK-4 CHECK-3",
        "a U-turn that always goes the same way",
        make_pairs(
            make_segment(20, -1, 0, -1), make_segment(20, 1, 0, 1), make_segment(21, 0, 5, 0)
        ),
        expect_terms(theta_a=-pi / 2),
    )
    yield make_recipe(
        "slanting-u-turn-at-a-short-gap",
        "LINK-4 CHECK-3",
        "the side of a U-turn decided by one coordinate",
        make_pairs(
            *(
                make_segment(12 + x, 9 + y, x, y)
                for x, y in [(1, 0.5), (-1, -0.5), (0.5, 1), (1, 0.75)]
            ),
            first=make_segment(0, 0, 12, 9),
        ),
        expect_terms(theta_a=-pi / 2),
    )
    yield make_recipe(
        "turns-within-rounding-of-pi",
        "LINK-4 CHECK-2",
        "a wrong size for a turn of nearly π",
        make_rotated_pairs(
            make_segment(13, 7, 33, 7), make_segment(23, 8, 3, 8), make_segment(33, 7, 27, 7)
        ),
    )
    yield make_recipe(
        "short-collinear-tangents",
        "LINK-2 LINK-4 CHECK-3",
        "a threshold other than 0 on the dot product of collinear vectors",
        make_pairs(
            *(
                make_segment(x, y, x + dx, y)
                for x, y, dx in [(1, 0, 0.25), (1, -1, -0.25), (3, 0, -0.25)]
            ),
            first=make_segment(0, 0, 0.25, 0),
        ),
        expect_terms(theta_a=0, theta_b=0),
    )
    yield make_recipe(
        "turn-just-short-of-pi",
        "LINK-4",
        "a tolerance on the sign of π",
        make_pairs(make_segment(10, -1e-6, 30, -1e-6)),
    )
    yield make_recipe(
        "same-tangent-twice",
        "LINK-4",
        "refusing a pair that the graph would not ask for",
        make_pairs(T1),
    )


def iterate_grey_levels():
    yield make_recipe(
        "contrast-reversal",
        "LINK-5",
        "left side compared with left side",
        make_pairs(make_segment(23, 0, 43, 1), first=make_segment(40, 0, 20, 0, 210, 50)),
        expect_terms(delta_bright=10, delta_dark=10),
    )
    yield make_recipe(
        "bright-side-alone-differs",
        "LINK-5",
        "the two differences exchanged or averaged",
        make_pairs(make_segment(23, 0, 43, 1, 240, 60)),
        expect_terms(delta_bright=40, delta_dark=0),
    )
    yield make_recipe(
        "black-to-white",
        "LINK-10",
        "a no-link density of 0, which makes the link certain",
        make_pairs(
            *(make_segment(23, 0, 43, 0, 255, dark) for dark in (255, 254.5, 254, 253.5)),
            first=make_segment(0, 0, 20, 0, 0, 0),
        ),
    )
    yield make_recipe(
        "bright-below-dark",
        "LINK-5",
        "sorting the two sides",
        make_pairs(make_segment(23, 0, 43, 1, 60, 200)),
        expect_terms(delta_bright=140),
    )
    bare = make_segment(23, 1, 41, 5, None, None)
    yield make_recipe(
        "no-grey-levels",
        "LINK-6",
        "a missing difference taken as 0",
        make_pairs(bare, first=make_segment(0, 0, 20, 0, None, None)),
    )
    yield make_recipe(
        "no-grey-levels-on-t2", "LINK-6", "only t1 checked for null", make_pairs(bare)
    )
    yield make_recipe(
        "no-grey-levels-on-t1", "LINK-6", "only t2 checked for null", make_pairs(FAR, first=bare)
    )


def iterate_parameters():
    mixed = make_pairs(CURVE, CORNER, FAR)
    for name, value, rule in [
        ("prior_ratio", 3, "LINK-11"),
        ("sigma_r_curvature", 5, "LINK-9"),
        ("sigma_r_interruption", 0.2, "LINK-9"),
        ("sigma_r_corner", 3.5, "LINK-9"),
        ("sigma_theta_curvature", 25, "LINK-9"),
        ("sigma_theta_interruption", 4, "LINK-9"),
        ("sigma_theta_corner", 400, "LINK-8"),
        ("sigma_intensity", 7, "LINK-9"),
        ("min_gap", 3, "LINK-7"),
        ("short_gap", 3, "LINK-3"),
    ]:
        catches = f"`{name}` fixed at its default, or taken from another parameter"
        title = f"parameter-{name.replace('_', '-')}"
        yield make_recipe(title, f"{rule} GEN-4", catches, mixed, **{name: value})
    yield make_recipe(
        "parameter-priors",
        "LINK-9 GEN-4",
        "the priors of interruption and corner exchanged",
        mixed,
        p_curvature=0.5,
        p_interruption=0.125,
        p_corner=0.375,
    )
    yield make_recipe(
        "priors-of-zero",
        "LINK-9 PROTO-4",
        "log 0 printed as -Infinity or NaN",
        mixed,
        p_curvature=0,
        p_interruption=0,
        p_corner=1,
    )
    yield make_recipe(
        "floor-above-short-gap",
        "LINK-3 LINK-7",
        "the floored gap compared with `short_gap`",
        make_pairs(make_segment(20, 1, 40, 1)),
        expect_terms(theta_a=0),
        min_gap=5,
    )
