"""Figures 1 and 5 of the paper, drawn anew as tangents."""

from tests.conformance.vectors.builders import make_regular_polygon, make_ring, make_segment

# Fig. 1(a). Tangent 0 is fragment a. Fragment b, tangent 4, is its best continuation, but leads
# away; the cycle turns the corner.
FIG_1A = [
    *make_ring([(10, 10), (50, 10), (50, 50), (10, 50)], trim=1.5),
    make_segment(51, 10.25, 80, 11),
    make_segment(82, 12, 110, 20),
]

# Fig. 1(b). Two overlapping objects, the first so painted that its contrast reverses.
FIG_1B = [
    *(
        t | {"bright": 180 + 7 * i}
        for i, t in enumerate(make_ring(make_regular_polygon(7, 30, 40, 40)))
    ),
    *make_ring(make_regular_polygon(5, 24, 76, 52), bright=150, dark=30),
]
FIG_1B[1:3] = [make_segment(t["x1"], t["y1"], t["x0"], t["y0"], t["bright"]) for t in FIG_1B[1:3]]

# Fig. 1(c). A concave shape in fragments.
FIG_1C = make_ring(
    [(10, 10), (40, 20), (70, 10), (71, 41), (69, 70), (40, 61), (10, 71), (9, 40)], 2.5
)

# Fig. 5(a). Two loops on a stalk, which a walk round both would use twice.
FIG_5A = [
    make_segment(41, 30, 69, 30.5),
    *make_ring([(40, 30), (12, 46), (10, 15)]),
    *make_ring([(70, 30.5), (98, 13), (101, 47)]),
]

# Fig. 5(b). Rotation index 0, and 2.
FIGURE_EIGHT = make_ring([(10, 10), (90, 52), (91, 9), (11, 50)])
DOUBLE_LOOP = make_ring(make_regular_polygon(5, 45, step=2))

# Fig. 5(c). One loop inwards and one outwards: it crosses itself twice, with index 1.
FIG_5C = make_ring(
    [
        *[(0, 40), (90, 41), (91, 80), (50, 81), (49, 10)],
        *[(180, 11), (181, 130), (60, 131), (61, 170), (100, 171), (101, 105), (1, 104)],
    ]
)
