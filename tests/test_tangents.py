"""Stage 2."""

import math

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from reference import InputError, Parameters, detect_edges, extend_tangents
from reference.pipeline import PLAIN
from reference.tangents import FreePoints
from tests.pictures import paint_image
from tests.strategies import generate_scenes


@settings(max_examples=40)
@given(generate_scenes(), st.sampled_from([0.3, 1, 3]), st.sampled_from([4, 200]))
def test_optimized_tangents_equal_plain_tangents(image, epsilon, long_enough):
    parameters = Parameters(epsilon=epsilon, long_enough=long_enough)
    points = detect_edges(image)
    assert extend_tangents(points, parameters) == PLAIN.extend_tangents(points, parameters)


@pytest.mark.parametrize("degrees", [0, 7, 30, 45, 100, 200, 300])
def test_a_straight_edge_is_one_tangent_with_the_bright_side_on_its_right(degrees):
    cos, sin = math.cos(math.radians(degrees)), math.sin(math.radians(degrees))

    def compute_signed_distance(x, y):
        return (y - 30.2) * cos - (x - 29.7) * sin

    image = paint_image(
        60, 60, lambda x, y: 130 + 70 * math.tanh(1.5 * compute_signed_distance(x, y))
    )
    (t,) = extend_tangents(detect_edges(image))
    assert (t.x1 - t.x0) * cos + (t.y1 - t.y0) * sin > 57
    assert abs(compute_signed_distance(t.x0, t.y0)) < 0.05
    assert abs(compute_signed_distance(t.x1, t.y1)) < 0.05
    assert (t.bright, t.dark) == pytest.approx((200, 60), abs=28)  # read 2 px into the blur


def test_a_long_edge_is_not_grown_from_every_point(monkeypatch):
    seeds, grow = [], FreePoints.grow_candidate
    monkeypatch.setattr(FreePoints, "grow_candidate", lambda *args: seeds.append(1) or grow(*args))
    (t,) = extend_tangents(detect_edges(paint_image(4000, 8, lambda _, y: 200 * (y > 3))))
    assert (t.length, len(seeds)) == (3999, 1)


def test_two_points_in_one_pixel_are_refused():
    points = detect_edges(paint_image(12, 8, lambda _, y: 200 * (y > 3)))
    with pytest.raises(InputError, match="same row and column"):
        extend_tangents([*points, points[0]])
