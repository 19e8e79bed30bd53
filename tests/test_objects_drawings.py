"""The objects method on line drawings and plain segments whose outlines are known."""

import math
import random
from itertools import pairwise

import pytest
import shapely

from reference import close_segments, find_contours
from tests.objects_scenes import close_path, draw_lines, make_box, make_ring


def make_sides(*corners):
    """Return the sides of a box, clockwise from the top."""
    return list(pairwise(close_path(make_box(*corners))))


def make_gapped_box(left, top, right, bottom, gap):
    """Return the sides of a box with a gap in the middle of its top."""
    start, end = (left + right - gap) / 2, (left + right + gap) / 2
    stubs = [((left, top), (start, top)), ((end, top), (right, top))]
    return stubs + make_sides(left, top, right, bottom)[1:]


def find_object_contours(segments, size=None):
    return close_segments(segments, size, method="objects").contours


def find_areas(segments, size=None):
    return [contour.area for contour in find_object_contours(segments, size)]


def expect_approximately(*expected):
    return pytest.approx(expected, rel=0.005)


# Dashes


@pytest.mark.parametrize("radius", [20, 50, 90])
@pytest.mark.parametrize("dash", [2, 4, 6, 10])
def test_an_evenly_dashed_circle(radius, dash):
    count = round(math.pi * radius / dash)
    circle = make_ring(110, 110, radius, count=6 * count)
    image = draw_lines((220, 220), *[circle[6 * k : 6 * k + 4] for k in range(count)])
    (contour,) = find_contours(image, method="objects", edge_map=True).contours
    assert contour.area == pytest.approx(math.pi * radius**2, rel=0.07)


def test_a_square_that_is_half_dashes():
    edge = shapely.LinearRing(make_box(20, 20, 120, 120))
    dashes = [[edge.interpolate(at).coords[0] for at in (k, k + 5)] for k in range(0, 400, 10)]
    assert find_areas(dashes, (140, 140)) == expect_approximately(10_000)


# Long shapes with a gap


@pytest.mark.parametrize(("height", "gap"), [(6, 10), (15, 10), (15, 25), (30, 20)])
def test_a_long_box_with_a_gap_comes_out_whole_and_alone(height, gap):
    assert find_areas(
        make_gapped_box(10, 10, 110, 10 + height, gap), (130, 100)
    ) == expect_approximately(100 * height)


def test_a_long_box_with_a_gap_inside_another_box():
    assert find_areas(
        make_gapped_box(30, 50, 130, 65, 10) + make_sides(10, 10, 150, 110)
    ) == expect_approximately(14_000, 1500)


def test_a_corridor_with_a_door_between_two_rooms():
    above, below = make_sides(10, 10, 110, 50), make_sides(10, 65, 110, 110)
    segments = make_gapped_box(10, 50, 110, 65, 10) + above[:2] + above[3:] + below[1:]
    assert find_areas(segments, (130, 120))[:3] == expect_approximately(4500, 4000, 1500)


# The image border


@pytest.mark.parametrize("margin", [4, 10, 20])
def test_a_gap_near_the_border_is_bridged_straight(margin):
    (contour,) = find_object_contours(
        make_gapped_box(margin, margin, margin + 60, margin + 60, 30), (100, 100)
    )
    assert contour.area == pytest.approx(3600, rel=0.001)
    assert sum(contour.bridged) == 1


@pytest.mark.parametrize("missing", range(4))
def test_a_box_of_three_sides(missing):
    segments = make_sides(10, 10, 60, 60)
    del segments[missing]
    assert find_areas(segments, (100, 100)) == expect_approximately(2500)


def test_lines_that_reach_the_border_are_closed_along_it():
    assert find_areas(make_sides(20, 0, 80, 70)[1:], (120, 120)) == pytest.approx([4200], rel=0.01)


@pytest.mark.parametrize("seed", range(20))
def test_a_straightened_outline_is_simple(seed):
    rng = random.Random(seed)
    strays = [(rng.uniform(5, 70), rng.uniform(4, 9)) for _ in range(seed % 3)]
    segments = make_gapped_box(10, rng.uniform(10, 14), 70, 70, rng.uniform(25, 55))
    segments += [((x, y), (x + 2, y + rng.uniform(0, 9))) for x, y in strays]
    contours = find_object_contours(segments, (100, 100))
    assert contours
    assert all(shapely.Polygon(contour.points).is_valid for contour in contours)


def test_a_corner_is_not_closed_by_the_border():
    assert find_areas(make_sides(20, 20, 80, 80)[:2], (140, 100)) == []


# Closed lines


@pytest.mark.parametrize(("length", "width"), [(100, 4), (300, 3)])
def test_a_thin_box(length, width):
    assert find_areas(make_sides(10, 10, 10 + length, 10 + width)) == expect_approximately(
        length * width
    )


def test_every_one_of_many_thin_boxes():
    segments = [wall for y in range(10, 190, 12) for wall in make_sides(10, y, 110, y + 4)]
    assert find_areas(segments, (120, 200)) == expect_approximately(*[400] * 15)


@pytest.mark.parametrize("inner", [96, 90, 60])
def test_both_of_two_nested_boxes(inner):
    near, far = 60 - inner / 2, 60 + inner / 2
    assert find_areas(
        make_sides(10, 10, 110, 110) + make_sides(near, near, far, far)
    ) == expect_approximately(10_000, inner**2)


# Neighbours


@pytest.mark.parametrize("left", [81, 82, 83])
def test_neighbours_with_staggered_gaps_keep_their_own_walls(left):
    boxes = make_box(20, 20, 78, 80), make_box(left, 20, 140, 80)
    image = draw_lines(
        (160, 100), *map(close_path, boxes), holes=[(76, 35, 80, 42), (80, 55, 85, 62)]
    )
    contours = find_contours(image, method="objects", edge_map=True).contours
    found = sorted(shapely.Polygon(contour.points).bounds for contour in contours)
    assert found == [pytest.approx((x, 20, end, 80), abs=0.5) for x, end in [(20, 78), (left, 140)]]


@pytest.mark.parametrize(
    ("gap", "expected"), [(0, (6000, 4000, 10_000)), (30, (10_000, 6000, 4000))]
)
def test_group_ranks_above_its_cells_only_if_their_wall_is_open(gap, expected):
    wall = [((70, 10), (70, 60 - gap / 2)), ((70, 60 + gap / 2), (70, 110))]
    assert find_areas(make_sides(10, 10, 110, 110) + wall) == expect_approximately(*expected)


def test_cells_with_open_walls_are_grouped_apart_from_a_neighbour_behind_a_closed_wall():
    open_wall = [((70, 10), (70, 45)), ((70, 75), (70, 110))]
    closed_wall = [((110, 10), (110, 110))]
    areas = find_areas(make_sides(10, 10, 190, 110) + open_wall + closed_wall)
    assert areas[0] == pytest.approx(10_000, rel=0.005)


def test_short_ends_that_converge_on_a_distant_line_are_bridged_to_each_other():
    top = [(50, 52), (59, 49.3), (55, 30), (130, 30), (130, 10), (30, 10)]
    bottom = [(x, 116 - y) for x, y in reversed(top)]
    assert len(close_segments(pairwise(top + bottom), (150, 120), cut=False).regions) == 1
