from random import Random

from tests.conformance.vectors import figures
from tests.conformance.vectors.builders import (
    SIZE,
    list_photograph_inputs,
    make_box,
    make_chooser,
    make_recipe,
    make_ring,
    make_segment,
    reverse_segment,
    rotate_tangents,
)

T1 = make_segment(0, 0, 20, 0)


def make_scene(*tangents):
    return SIZE | {"tangents": list(tangents)}


def expect_first_targets(*targets):
    return lambda output: [link["target"] for link in output["graph"][0]["links"]] == [*targets]


def make_scatter(count, span, seed, lengths=(2, 5, 12), greys=True):
    random, tangents = Random(seed), []
    for _ in range(count):
        x, y, dx, dy, length, bright, dark = (random.random() for _ in range(7))
        length = lengths[int(length * len(lengths))]
        ends = x * span, y * span, x * span + length * (dx + 0.2), y * span + length * (2 * dy - 1)
        sides = (round(130 + 125 * bright), round(125 * dark)) if greys else (None, None)
        tangents.append(make_segment(*(round(end, 2) for end in ends), *sides))
    return make_scene(*tangents)


def make_collinear_scatter(seed):
    """Return a scene and parameters, with nearly collinear tangents and tight odds bounds."""
    choose = make_chooser(seed)
    span, slope = choose([20, 40, 100, 400]), choose([0.02, 0.2, 1])
    lengths = choose([(2, 5, 12), (0.25, 1, 3), (8, 9, 26, 28, 80), (1, 10, 100)])
    greys = choose([[(200, 60)], [(200, 60), (190.5, 71)], [(255, 255), (0, 0)], [(None, None)]])
    tangents = []
    for _ in range(8):
        x, y, rise = (choose(range(1000)) / 1000 for _ in range(3))
        x, y, length = x * span, y * span * slope, choose(lengths)
        ends = x, y, x + length, y + length * slope * (2 * rise - 1)
        tangents.append(make_segment(*(round(end, 3) for end in ends), *choose(greys)))
    changes = {"m": choose([1, 2, 3])}
    for name in ("curvature", "interruption", "corner"):
        changes |= choose([{}, {}, {f"sigma_r_{name}": choose([0.1, 8, 30])}])
        changes |= choose([{}, {}, {f"sigma_theta_{name}": choose([2, 45, 400])}])
    changes |= choose([{}, {"sigma_intensity": choose([0.05, 2, 2000])}])
    changes |= choose([{}, {"prior_ratio": choose([1e-6, 1, 1e6])}])
    changes |= choose([{}, {}, {"min_gap": choose([0.05, 15])}])
    return make_scene(*tangents), changes


def iterate_recipes():
    yield from iterate_small()
    yield from iterate_ties()
    yield from iterate_long_range()
    yield make_recipe(
        "fig-1a-best-link-leads-away",
        "GRAPH-4",
        "keeping only the best link",
        make_scene(*figures.FIG_1A),
        expect_first_targets(8, 2),
        m=2,
    )
    for name, stage_input in list_photograph_inputs("tangents"):
        yield make_recipe(
            name, "GRAPH-4 GRAPH-6", "any bug, on the tangents of a photograph", stage_input
        )


def iterate_small():
    yield make_recipe("no-tangents", "GEN-5", "failing on an empty list", make_scene())
    yield make_recipe(
        "one-tangent",
        "GRAPH-1 GRAPH-3",
        "a link to its own opposite",
        make_scene(T1),
        expect_first_targets(),
    )
    for title, other in (("identical", T1), ("reversed", reverse_segment(T1))):
        yield make_recipe(
            f"{title}-tangent-is-a-candidate",
            "GRAPH-3",
            "the node's own tangent excluded by its geometry, not by its index",
            make_scene(T1, other),
            lambda output: all(len(node["links"]) == 2 for node in output["graph"]),
        )
    yield make_recipe(
        "fewer-candidates-than-m",
        "GRAPH-4",
        "padding the list to m",
        make_scene(T1, make_segment(23, 1, 41, 5)),
        expect_first_targets(2, 3),
    )
    yield make_recipe(
        "headings-all-round",
        "GRAPH-2 GEN-2",
        "headings from 0 to 2π, or with y up",
        make_scene(*make_ring([(9, 0), (31, 0), (40, 9), (40, 33), (0, 33)])),
        m=1,
    )
    yield make_recipe(
        "contrast-reversal",
        "GRAPH-1 GRAPH-3 LINK-5",
        "no links onto a tangent walked backwards, or its sides exchanged",
        make_scene(T1, make_segment(43, 1, 23, 0), make_segment(24, 3, 40, 9)),
        expect_first_targets(3),
        m=1,
    )
    yield make_recipe(
        "not-symmetric",
        "GRAPH-4",
        "adding the reverse of each link",
        make_scene(T1, make_segment(23, 0, 43, 1), make_segment(2, 8, 20, 2)),
        m=1,
    )
    yield make_recipe(
        "turn-beyond-pi",
        "GRAPH-6 LINK-2",
        "a turn wrapped to ±π",
        make_scene(T1, make_segment(17, 4, 12, -9)),
        lambda output: max(link["turn"] for link in output["graph"][0]["links"]) > 4,
    )
    yield make_recipe(
        "grey-level-beats-distance",
        "GRAPH-4",
        "the m nearest for the m most likely",
        make_scene(T1, make_segment(21, 0, 40, 1, 90, 10), make_segment(29, 0.5, 50, 1)),
        expect_first_targets(4),
        m=1,
    )
    yield make_recipe(
        "six-of-many",
        "GRAPH-4 GRAPH-5",
        "m shared between a tangent's two nodes",
        make_scatter(7, 14, seed=1),
    )
    yield make_recipe(
        "parameter-m", "GRAPH-4 GEN-4", "m fixed at 6", make_scatter(6, 14, seed=2), m=9
    )
    yield make_recipe(
        "no-grey-levels",
        "GRAPH-4 LINK-6",
        "a bound that counts on grey levels",
        make_scatter(8, 60, seed=3, greys=False),
        m=2,
    )
    some = [t | {"bright": None, "dark": None} for t in make_scatter(5, 40, seed=4)["tangents"]]
    yield make_recipe(
        "some-grey-levels",
        "GRAPH-4 LINK-6",
        "a bound that counts on all tangents being alike",
        make_scene(*some, *make_scatter(5, 40, seed=5)["tangents"]),
        m=2,
    )
    yield make_recipe(
        "touching-square",
        "GRAPH-6 LINK-3 LINK-4",
        "gaps of nothing and exact U-turns",
        make_scene(*make_ring(make_box(0, 0, 16, 12), trim=0)),
        m=3,
    )


def iterate_ties():
    twin = make_segment(23, 1, 41, 5)
    yield make_recipe(
        "twins-in-order",
        "GRAPH-5 CHECK-3",
        "an unstable sort",
        make_scene(T1, twin, reverse_segment(twin), twin),
        expect_first_targets(2, 5, 6),
        m=3,
    )
    yield make_recipe(
        "twins-at-the-mth-place",
        "GRAPH-5 CHECK-3",
        "the later of two equal links kept",
        make_scene(T1, twin | {"bright": 210}, make_segment(22, 0, 40, 0), twin | {"bright": 190}),
        expect_first_targets(4, 2),
        m=2,
    )
    fork = [T1, make_segment(23, 1, 41, 5), make_segment(23, -1, 41, -5)]
    yield make_recipe(
        "mirror-images-at-the-mth-place",
        "GRAPH-4 CHECK-2",
        "keeping both of two that tie, and so more than m",
        make_scene(*rotate_tangents(fork)),
        m=1,
    )
    yield make_recipe(
        "cheaper-by-a-millionth",
        "GRAPH-4 GRAPH-5",
        "a tolerance in the order of links",
        make_scene(*fork[:2], make_segment(23, -1, 41, -5, 200.0003)),
        expect_first_targets(4),
        m=1,
    )
    yield make_recipe(
        "certain-links-keep-their-order",
        "GRAPH-5 LINK-12",
        "sorting by p, which rounds to 1",
        make_scene(T1, make_segment(24, 1, 41, 5), make_segment(22, 0, 40, 0))
        | {"width": 10**6, "height": 10**6},
        expect_first_targets(4),
        m=1,
        prior_ratio=1e-9,
    )
    yield make_recipe(
        "hopeless-links-keep-their-order",
        "GRAPH-5 LINK-12",
        "sorting by p, which rounds to 0",
        make_scene(
            make_segment(0, 0, 3, 0), make_segment(300, 9, 303, 9), make_segment(250, 40, 253, 40)
        ),
        expect_first_targets(4),
        m=1,
    )
    yield make_recipe(
        "symmetric-fan",
        "GRAPH-5 CHECK-2",
        "a wrong link among many near ties",
        make_scene(
            *rotate_tangents([*fork, make_segment(25, 4, 30, 9), make_segment(25, -4, 30, -9)])
        ),
        m=3,
    )
    yield make_recipe(
        "gaps-within-rounding-of-short-gap",
        "GRAPH-4 LINK-3 CHECK-2",
        "a link ranked for one side of the switch and reported for the other",
        make_scene(
            *rotate_tangents(
                [
                    make_segment(3, 7, 23, 7),
                    make_segment(23, 9, 43, 9),
                    make_segment(26, 7.5, 40, 12),
                ]
            )
        ),
        m=1,
    )


def iterate_long_range():
    clutter = [make_segment(104 + 3 * i, 8 + i, 104 + 3 * i, 11 + i, 90, 20) for i in range(3)]
    yield make_recipe(
        "long-tangents-link-across-clutter",
        "GRAPH-4",
        "a fixed search radius, or a search that stops at the first m",
        make_scene(make_segment(0, 0, 100, 0), *clutter, make_segment(190, 1, 300, 2)),
        expect_first_targets(8),
        m=1,
    )
    yield make_recipe(
        "far-apart",
        "GRAPH-3 GRAPH-4",
        "a greatest gap or a greatest cost",
        make_scene(make_segment(0, 0, 3, 1), make_segment(9000, 7000, 9002, 7004)),
        expect_first_targets(2, 3),
    )
    yield make_recipe(
        "far-and-alike-beats-near-and-unlike",
        "GRAPH-4",
        "a bound on the gap that leaves out the grey levels",
        make_scene(
            make_segment(0, 0, 3, 0, 255, 250),
            make_segment(4, 0, 7, 0, 5, 0),
            make_segment(28, 3, 28, 6, 255, 250),
        ),
        expect_first_targets(4),
        m=1,
    )
    yield make_recipe(
        "sideways-at-just-under-short-gap",
        "GRAPH-4 LINK-3",
        "a bound that takes angles from a gap that has no direction",
        make_scene(T1, make_segment(20, 1.9999, 40, 1.9999), make_segment(24, 0.5, 44, 3)),
        expect_first_targets(2),
        m=1,
    )
    catches = "a shortcut in the search that misses a link"
    for title, stage_input, changes in [
        ("sparse-scatter", make_scatter(14, 200, seed=6), {}),
        ("dense-scatter", make_scatter(14, 25, seed=7), {}),
        ("scatter-of-all-lengths", make_scatter(16, 150, 8, (1, 4, 15, 60, 200)), {}),
        ("scatter-with-wide-curves", make_scatter(12, 120, seed=9), {"sigma_r_curvature": 60}),
        ("scatter-with-wide-corners", make_scatter(12, 120, seed=10), {"sigma_r_corner": 40}),
        ("scatter-with-long-gaps", make_scatter(12, 120, seed=11), {"sigma_r_interruption": 9}),
        ("scatter-with-long-short-gaps", make_scatter(12, 40, seed=12), {"short_gap": 25}),
        ("scatter-with-a-high-floor", make_scatter(12, 60, seed=13), {"min_gap": 30}),
        ("scatter-with-loose-greys", make_scatter(12, 50, seed=14), {"sigma_intensity": 500}),
        (
            "scatter-of-interruptions-only",
            make_scatter(12, 90, 15, (0.5, 3, 30)),
            {"p_curvature": 0, "p_interruption": 1, "p_corner": 0},
        ),
    ]:
        yield make_recipe(
            title, "GRAPH-4 GEN-4" if changes else "GRAPH-4", catches, stage_input, m=2, **changes
        )
    # These seeds were chosen for the mutants of the search that they catch.
    for seed in (1, 3, 8, 10, 12, 16, 26, 29, 31, 58, 63, 107, 110, 119, 179, 665):
        stage_input, changes = make_collinear_scatter(seed)
        yield make_recipe(f"assorted-{seed}", "GRAPH-4 GEN-4", catches, stage_input, **changes)
