"""The cells of line drawings and segments: which faces are regions, and which gaps are bridged."""

import math
import random
from itertools import combinations, pairwise

import pytest
import shapely
from hypothesis import given, settings
from hypothesis import strategies as st
from shapely.ops import substring

from reference import Tangent
from reference.regions.cells import find_cells
from reference.strokes import trace_strokes
from reference.strokes.segments import read_segments
from tests.drawings import draw_strokes, make_arc

SIZE = 200, 160


def make_box(left, top, right, bottom):
    return [(left, top), (right, top), (right, bottom), (left, bottom), (left, top)]


def to_polygons(cells):
    return [shapely.Polygon(cell.exterior, cell.holes) for cell in cells]


def find_polygons(*polylines, has_border=True):
    tangents = [Tangent(*a, *b) for polyline in polylines for a, b in pairwise(polyline)]
    return to_polygons(find_cells(tangents, *SIZE, has_border))


def find_areas(*polylines, has_border=True):
    return [polygon.area for polygon in find_polygons(*polylines, has_border=has_border)]


def trace_polygons(*polylines, width):
    drawing = draw_strokes(*polylines, width=width, size=SIZE, supersampling=4)
    return to_polygons(find_cells(trace_strokes(drawing), *SIZE))


def assert_match(actual, expected, min_iou):
    assert len(actual) == len(expected)
    for polygon in expected:
        assert max((polygon & p).area / (polygon | p).area for p in actual) > min_iou


def test_nested_cells_are_holes_of_their_parents():
    boxes = make_box(10, 10, 190, 150), make_box(30, 30, 130, 130), make_box(50, 50, 70, 70)
    wall = [(100, 30), (100, 130)]
    polygons = find_polygons(*boxes, wall)
    assert [p.area for p in polygons] == pytest.approx([25_200 - 10_000, 7000 - 400, 3000, 400])
    assert [len(p.interiors) for p in polygons] == [1, 1, 0, 0]


def test_cell_tied_to_its_parent_by_a_line_is_a_hole():
    polygons = find_polygons(
        make_box(10, 10, 110, 110), make_box(40, 40, 60, 60), [(10, 50), (40, 50)]
    )
    assert [(p.area, p.is_valid) for p in polygons] == [(9600, True), (400, True)]


@pytest.mark.parametrize("width", [1, 3, 6])
@pytest.mark.parametrize("seed", range(3))
def test_every_cell_of_a_net_with_gaps_that_the_border_cuts(seed, width):
    rng = random.Random(seed)
    sites = [
        (x + rng.uniform(-9, 9), y + rng.uniform(-9, 9))
        for x in (35, 100, 165)
        for y in (25, 80, 135)
    ]
    image = shapely.box(-0.5, -0.5, SIZE[0] - 0.5, SIZE[1] - 0.5)
    polygons = shapely.voronoi_polygons(shapely.MultiPoint(sites), extend_to=image.buffer(20)).geoms
    walls = shapely.line_merge(shapely.union_all([p.boundary for p in polygons])).geoms
    pieces = []
    for wall in walls:
        gap = 4 + width if wall.length > 40 else 0
        pieces += (
            substring(wall, 0, (wall.length - gap) / 2),
            substring(wall, (wall.length + gap) / 2, wall.length),
        )
    actual = trace_polygons(*[piece.coords for piece in pieces], width=width)
    assert_match(actual, [polygon & image for polygon in polygons], 0.93)


@pytest.mark.parametrize("width", [2, 26])
def test_cell_that_the_border_cuts_is_a_region_and_the_background_is_not(width):
    expected = shapely.Point(0, 80).buffer(55) & shapely.box(-0.5, 0, 200, 160)
    assert_match(trace_polygons(make_arc((0, 80), 55), width=width), [expected], 0.96)


def test_corners_around_an_inscribed_circle_are_background():
    circle = shapely.Point(99.5, 79.5).buffer(101) & shapely.box(-0.5, -0.5, 199.5, 159.5)
    assert_match(trace_polygons(make_arc((99.5, 79.5), 101), width=2), [circle], 0.98)


def test_background_on_both_sides_of_a_band_of_cells():
    walls = [[(x, 70), (x, 90)] for x in range(20, 200, 20)]
    areas = find_areas([(0, 70), (199, 70)], [(0, 90), (199, 90)], *walls)
    assert areas == pytest.approx([400] * 10, rel=0.03)


def test_without_a_border_only_enclosed_cells_count():
    lines = (
        [(0, 40), (199, 40)],
        [(0, 120), (199, 120)],
        [(50, 0), (50, 159)],
        [(150, 0), (150, 159)],
    )
    assert len(find_areas(*lines)) == 9
    assert find_areas(*lines, has_border=False) == pytest.approx([8000])


OPEN_DRAWINGS = {
    "nothing": [],
    "ruled lines": [[(30, y), (170, y)] for y in range(30, 130, 8)],
    "comb": [[(30, 30), (170, 30)], *([(x, 30), (x, 90)] for x in range(40, 170, 10))],
    "semicircle": [make_arc((100, 60), 40, 0, 180)],
    "cross": [[(40, 80), (160, 80)], [(100, 20), (100, 140)]],
    "zigzag": [[(20 + 20 * k, 60 + 20 * (k % 2)) for k in range(9)]],
}


@pytest.mark.parametrize("name", OPEN_DRAWINGS)
def test_open_lines_enclose_nothing(name):
    assert trace_polygons(*OPEN_DRAWINGS[name], width=2) == []


def test_many_shapes_are_closed_like_one():
    """Each lacks a whole side, so the background is bounded by many sideways bridges."""
    corners = [(x, y) for x in range(15, 170, 18) for y in range(15, 130, 36)]
    shapes = [[(x, y), (x, y + 20), (x + 6, y + 20), (x + 6, y)] for x, y in corners]
    assert find_areas(*shapes) == pytest.approx([120] * len(shapes))


def test_markings_do_not_split_a_cell():
    head, mouth = make_arc((100, 80), 70), make_arc((100, 90), 25, 30, 150)
    actual = trace_polygons(head, mouth, [(100, 70), (100, 85)], width=2)
    assert_match(actual, [shapely.Polygon(head)], 0.98)


def test_gap_at_a_corner_is_closed_by_a_corner():
    assert find_areas([(40, 20), (120, 20), (120, 100), (30, 100), (30, 30)]) == pytest.approx(
        [7200]
    )


def test_gap_in_a_curve_is_closed_by_a_curve():
    (polygon,) = trace_polygons(make_arc((100, 80), 50, 0, 310), width=2)
    distances = [math.dist(p, (100, 80)) for p in polygon.exterior.segmentize(1).coords]
    assert min(distances) > 48.5  # the chord passes at 45.3
    assert max(distances) < 51.5


@pytest.mark.parametrize(("width", "step"), [(2.5, 4), (4, 6)])
def test_dotted_outline(width, step):
    circle = make_arc((100, 80), 50)
    dots = [[point, point] for point in circle[:-1:step]]
    assert_match(trace_polygons(*dots, width=width), [shapely.Polygon(circle)], 0.96)


def test_ends_that_pass_each_other_are_joined():
    spiral = [
        (
            100 + (50 + a / 80) * math.cos(math.radians(a)),
            80 + (50 + a / 80) * math.sin(math.radians(a)),
        )
        for a in range(0, 385, 3)
    ]
    largest = trace_polygons(spiral, width=1.5)[0]
    assert largest.area == pytest.approx(math.pi * 52.3**2, rel=0.03)


def test_score_falls_with_the_gap():
    def compute_score(gap):
        outline = [(20 + gap, 20), (80, 20), (80, 80), (10, 80), (10, 20), (20, 20)]
        (cell,) = find_cells([Tangent(*a, *b) for a, b in pairwise(outline)], *SIZE)
        return cell.score

    assert 1 == compute_score(0) > compute_score(10) > compute_score(40) > 0.5


COORDINATE = st.integers(0, 8).map(lambda k: 10 * k) | st.floats(-5, 85)


@settings(max_examples=150, derandomize=True, deadline=None, database=None)
@given(st.lists(st.tuples(*[COORDINATE] * 4), min_size=3, max_size=14))
def test_cells_are_valid_and_disjoint(segments):
    polygons = to_polygons(find_cells(read_segments(segments), 81, 81))
    assert all(polygon.is_valid for polygon in polygons)
    assert all((a & b).area < 0.5 for a, b in combinations(polygons, 2))


@pytest.mark.parametrize("seed", range(10))
def test_cells_without_free_ends_are_those_of_shapely(seed):
    rng = random.Random(seed)
    rings = [[(rng.uniform(5, 195), rng.uniform(5, 155)) for _ in range(4)] for _ in range(4)]
    lines = [[*ring, ring[0]] for ring in rings]
    faces = shapely.polygonize(shapely.union_all(shapely.linestrings(lines)).geoms).geoms
    expected = [f.area for f in faces if f.area >= max(16, 0.75 * f.exterior.length)]
    assert sorted(find_areas(*lines)) == pytest.approx(sorted(expected), abs=0.5)
