"""The geometry package, against shapely and brute force."""

import pytest
import shapely
from hypothesis import given, settings
from hypothesis import strategies as st

from reference.geometry.polygons import Box
from reference.geometry.repair import repair_ring
from reference.geometry.spatial_index import StripIndex
from reference.geometry.union_find import UnionFind

# A coarse grid makes rings touch and overlap themselves; a fine one makes rounding matter.
RINGS = st.sampled_from([1, 0.37, 0.01, 0.004, 1000.1]).flatmap(
    lambda unit: st.lists(st.tuples(*[st.integers(-1, 7).map(lambda n: n * unit)] * 2), max_size=14)
)


@settings(max_examples=600)
@given(RINGS, st.sampled_from([0, 0.5]))
def test_every_ring_becomes_valid_or_empty(points, shift):
    if ring := repair_ring(points, shift):
        assert shapely.Polygon(ring).is_valid
        assert shapely.LinearRing(ring).is_ccw
        assert len(set(ring)) == len(ring)


def test_a_simple_ring_is_only_shifted_and_rounded():
    ring = [(0, 0), (2, 0), (4.004, 0), (4, 3)]
    assert repair_ring(ring, 0.5) == [(0.5, 0.5), (2.5, 0.5), (4.5, 0.5), (4.5, 3.5)]


@pytest.mark.parametrize("points", [[], [(1, 1)], [(0, 0), (5, 5), (2, 2)], [(1, 1)] * 4])
def test_a_ring_that_encloses_nothing_is_empty(points):
    assert repair_ring(points) == []


TANGLED = {
    "bow tie": [(0, 0), (40, 30), (40, 0), (0, 30)],
    "sides that cross twice": [(0, 0), (20, 18), (40, 0), (40, 30), (20, 12), (0, 30)],
    "sides that touch": [(0, 0), (20, 15), (40, 0), (40, 30), (20, 15), (0, 30)],
    "corner on a side": [(0, 0), (40, 0), (40, 30), (20, 0), (0, 30)],
    "neck of no width": [(0, 0), (9, 9), (30, 9), (40, 0), (40, 30), (30, 9), (9, 9), (0, 30)],
    "inner loop": [(0, 0), (25, 15), (20, 20), (15, 15), (40, 0), (40, 30), (0, 30)],
    "overshot corner": [(0, 0), (44, 0), (40, -4), (40, 30), (0, 30)],
    "spike": [(0, 0), (50, 0), (40, 0), (40, 30), (0, 30)],
}


@pytest.mark.parametrize("name", TANGLED)
def test_a_repair_keeps_all_that_the_ring_surrounds(name):
    points = TANGLED[name]
    surrounded = shapely.union_all(
        shapely.polygonize(shapely.node(shapely.LinearRing(points)).geoms).geoms
    )
    for k in range(len(points)):
        for ring in (points[k:] + points[:k], (points[k:] + points[:k])[::-1]):
            repaired = shapely.Polygon(repair_ring(ring))
            assert repaired.is_valid
            assert repaired.symmetric_difference(surrounded).area < 0.01 * surrounded.area


COORDINATES = st.integers(-320, 320).map(lambda eighths: eighths / 8)
BOXES = st.builds(
    lambda x, y, width, height: Box(x, y, x + width, y + height),
    *[COORDINATES] * 2,
    *[st.integers(0, 30)] * 2,
)


@given(st.lists(BOXES, max_size=12), BOXES, st.sampled_from([1, 4.5, 64]))
def test_box_query_returns_every_overlapping_box_once(boxes, query, strip_height):
    index = StripIndex(strip_height)
    for item, box in enumerate(boxes):
        index.insert_box(box, item)
    actual = index.query_box(query)
    assert len(set(actual)) == len(actual)
    for item, box in enumerate(boxes):
        dx = max(box.left - query.right, query.left - box.right)
        gap = max(dx, box.top - query.bottom, query.top - box.bottom)
        assert item in actual if gap <= 0 else item not in actual or gap <= strip_height


@given(st.lists(st.tuples(COORDINATES, COORDINATES), max_size=20), st.integers(0, 30))
def test_range_query_returns_every_point_in_range(points, radius):
    index = StripIndex(4, [(x, y, item) for item, (x, y) in enumerate(points)])
    actual = index.query_range(0, 0, radius)
    for item, (x, y) in enumerate(points):
        distance = max(abs(x), abs(y))
        assert item in actual if distance <= radius else item not in actual or distance < radius + 4


@given(st.lists(st.tuples(st.integers(0, 9), st.integers(0, 9)), max_size=12))
def test_union_find_equals_relabelling(pairs):
    sets, expected = UnionFind(10), list(range(10))
    for source, target in pairs:
        sets.merge(source, target)
        expected = [expected[target] if root == expected[source] else root for root in expected]
    assert [sets.find_root(element) for element in range(10)] == expected
