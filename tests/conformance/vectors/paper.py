"""Inputs that the paper determines without our readings, for the paper profile (CHECK-10)."""

from tests.conformance.vectors import cycles, graph, links
from tests.conformance.vectors.builders import make_recipe, make_segment

SQUARE_IMAGE = {"width": 256, "height": 256}
UNIT_TANGENT = make_segment(19, 0, 20, 0)
"""With a shorter length of 1, the gap r equals the normalized gap r′."""


def iterate_links():
    for title, rules, catches, first, seconds in [
        ("curvature", "LINK-8 LINK-9", "a wrong density or scale", UNIT_TANGENT, [links.CURVE]),
        (
            "corner",
            "LINK-9 LINK-11",
            "no corner, or P inverted",
            links.T1,
            [make_segment(20, 4, 9, 14)],
        ),
        ("interruption", "LINK-9", "no interruption", UNIT_TANGENT, [make_segment(22, 0, 40, 0)]),
        (
            "grey-levels",
            "LINK-5 LINK-10",
            "the sides compared wrongly, or a wrong no-link density",
            UNIT_TANGENT,
            [make_segment(23, 1, 40, 3, *levels) for levels in ((240, 60), (200, 5), (110, 100))],
        ),
        (
            "angles",
            "LINK-1 LINK-2",
            "the gap or an angle measured between the wrong ends",
            UNIT_TANGENT,
            [make_segment(23, y, 30, end) for y, end in ((-2, 9), (2, 9), (0, -4))],
        ),
    ]:
        stage_input = links.make_pairs(*seconds, first=first, size=SQUARE_IMAGE)
        yield make_recipe(f"paper-{title}", f"{rules} CHECK-10", catches, stage_input)


def iterate_graph():
    directions = ((1, 0), (0, 1), (-1, 0), (0.6, 0.8), (0, -1), (0.8, -0.6), (1, 0))
    starts = ((0, 0), (5.2, 1.1), (6.3, 6.5), (11.1, 3.4), (0.7, 9.2), (10.4, 11.3), (15.5, 7.8))
    segments = [
        make_segment(x, y, x + dx, y + dy, 200 - 7 * i, 60 + 3 * i)
        for i, ((x, y), (dx, dy)) in enumerate(zip(starts, directions, strict=True))
    ]
    for m in (2, 6):
        catches = "the m nearest links, or no contrast reversal"
        stage_input = graph.make_scene(*segments) | SQUARE_IMAGE
        yield make_recipe(f"paper-{m}-best-links", "GRAPH-4 CHECK-10", catches, stage_input, m=m)


def make_symmetric_graph(degrees, *walks):
    """Return a graph that has the reverse of each link too, at the same cost."""
    reverses = [[item ^ (i + 1) % 2 for i, item in enumerate(walk[::-1])] for walk in walks]
    return cycles.make_graph(degrees, *walks, *reverses)


def iterate_cycles():
    loop = cycles.make_loop
    for title, rule, catches, degrees, walks, tangents in [
        (
            "shortest-of-three",
            "CYCLE-6",
            "following the best link, or the fewest links",
            [0, 120, 240, 60, 150, 100],
            [[0, 1, 2, 7, 4, 1, 0], [0, 2, 6, 1, 8, 1, 4], [6, 3, 10, 2, 4]],
            {0, 2, 3, 4},
        ),
        (
            "figure-eight-is-cheaper",
            "CYCLE-3",
            "no rotation rule, or one applied after the search",
            [0, 120, 240, 30, 280],
            [loop([0, 2, 4], 5), [2, 1, 6, 1, 8, 1, 0]],
            {0, 1, 2},
        ),
        (
            "repeat-is-cheaper",
            "CYCLE-2",
            "a tangent used twice",
            [0, 60, 150, 100, 250, 300],
            [[0, 1, 2, 1, 4, 1, 3, 1, 10, 1, 0], loop([0, 6, 8], 4)],
            {0, 3, 4},
        ),
    ]:
        yield make_recipe(
            f"paper-{title}",
            f"{rule} CHECK-10",
            catches,
            make_symmetric_graph(degrees, *walks),
            lambda output, tangents=tangents: (
                {n // 2 for n in output["closures"][0]["nodes"]} == tangents
            ),
        )


SOURCES = {"links": iterate_links, "graph": iterate_graph, "cycles": iterate_cycles}
