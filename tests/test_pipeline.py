"""The paper's method, from an image to ranked contours."""

import gc
import json
import math
from dataclasses import fields

import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st
from PIL import Image, ImageOps

from reference import Grey, InputError, Parameters, detect_edges, find_contours
from reference.arguments import USED_PARAMETERS
from reference.edges import compute_gradient
from reference.output import render
from reference.scale_space import build_scale_space
from reference.support.pillow import to_grey, to_pillow
from tests.commands import start_command, wait_for_exit
from tests.pictures import AWKWARD, IMAGES
from tests.strategies import generate_extreme_parameters, generate_scenes

# Model-labelled: rows of six coins, each with its centre and radius in pixels.
COINS = [
    *[(44, 54, 21), (100, 56, 19), (155, 51, 23), (215, 51, 23), (276, 52, 20), (335, 44, 29)],
    *[(45, 124, 21), (102, 126, 19), (153, 127, 19), (206, 124, 20), (271, 119, 25)],
    *[(336, 125, 19), (44, 197, 19), (102, 196, 22), (154, 198, 19), (212, 193, 23)],
    *[(274, 193, 22), (347, 186, 31), (46, 260, 28), (114, 266, 21), (172, 261, 26)],
    *[(244, 263, 24), (301, 262, 25), (358, 268, 22)],
]


def test_all_24_coins_are_among_the_first_30_contours():
    leading = find_contours(IMAGES / "coins.pgm").contours[:30]
    for x, y, radius in COINS:
        assert any(
            all(abs(math.dist(point, (x, y)) - radius) < 0.25 * radius for point in c.points)
            and c.area > 0.8 * math.pi * radius**2
            for c in leading
        ), (x, y)


@pytest.mark.parametrize(("width", "height"), [(20, 20), (60, 40), (23, 21), (10, 10)])
def test_a_clean_rectangle_has_its_four_corners(width, height):
    image = Image.new("L", (80, 60), 30)
    image.paste(220, (10, 10, 10 + width, 10 + height))
    (contour,) = find_contours(image).contours
    corners = [(x - 0.5, y - 0.5) for x in (10, 10 + width) for y in (10, 10 + height)]
    assert len(contour.points) == 4
    assert all(min(math.dist(c, p) for p in contour.points) < 0.3 for c in corners)
    assert (contour.seen, contour.self_crossing) == (1, False)


def has_tied_peak(image):
    """EDGE-7 gives a tie between neighbouring gradients to the first, which a symmetry changes."""
    levels = {level.scale.sigma: level for level in build_scale_space(image, 4)}
    for point in detect_edges(image):
        axis, level = int(abs(point.nx) < abs(point.ny)), levels[point.scale]
        here = compute_gradient(level, point.column, point.row)
        after = compute_gradient(level, point.column + 1 - axis, point.row + axis)
        if abs(here[axis]) == abs(after[axis]):
            return True
    return False


SYMMETRIES = {
    "mirror": (ImageOps.mirror, lambda x, y, size: (size[0] - 1 - x, y)),
    "flip": (ImageOps.flip, lambda x, y, size: (x, size[1] - 1 - y)),
    "transpose": (lambda image: image.transpose(Image.Transpose.TRANSPOSE), lambda x, y, _: (y, x)),
    "invert": (ImageOps.invert, lambda x, y, _: (x, y)),
}


@pytest.mark.parametrize("name", SYMMETRIES)
@settings(max_examples=25)
@given(generate_scenes())
def test_a_symmetry_of_the_image_does_the_same_to_its_contours(name, scene):
    change, move = SYMMETRIES[name]
    image = to_pillow(scene)
    assume(not has_tied_peak(scene) and not has_tied_peak(to_grey(change(image))))
    before, after = find_contours(image).contours, find_contours(change(image)).contours
    assert len(before) == len(after)
    for one, other in zip(before, after, strict=True):
        assert one.log_likelihood == pytest.approx(other.log_likelihood, rel=1e-6)
        assert len(one.points) == len(other.points)
        for point in one.points:
            assert min(math.dist(move(*point, image.size), p) for p in other.points) < 1e-6


@pytest.mark.parametrize("method", ["paper", "objects"])
def test_output_is_the_same_under_any_hash_seed(method):
    """GEN-5."""
    arguments = IMAGES / "coins.pgm", "--json", "--method", method
    runs = [start_command(*arguments, environment={"PYTHONHASHSEED": seed}) for seed in ("1", "2")]
    first, second = map(wait_for_exit, runs)
    assert first == second
    assert json.loads(first[1])["contours"]


@st.composite
def generate_tiny_images(draw):
    width, height = draw(st.integers(1, 12)), draw(st.integers(1, 12))
    levels = st.lists(st.sampled_from([0, 255, 1, 128]), min_size=1, max_size=30)
    return Grey(width, height, bytes((draw(levels) * 144)[: width * height]))


@settings(max_examples=120)
@given(
    generate_tiny_images() | generate_scenes(),
    generate_extreme_parameters(),
    st.sampled_from(["paper", "objects"]),
)
def test_extreme_parameters_give_a_result_of_finite_numbers(image, parameters, method):
    used = USED_PARAMETERS[method, "image"]
    parameters = Parameters(**{name: getattr(parameters, name) for name in used})
    result = find_contours(to_pillow(image).crop((0, 0, 20, 20)), parameters, method=method)
    document = json.loads(render(result, ".json"), parse_constant=pytest.fail)
    assert len(document["contours"]) == len(result.contours)


@pytest.mark.parametrize("constant", fields(Parameters), ids=lambda constant: constant.name)
def test_every_parameter_is_checked(constant):
    for value in (constant.metadata["low"] - 1, constant.metadata["high"] * 2, math.nan, "1"):
        with pytest.raises(InputError, match=constant.name):
            Parameters(**{constant.name: value})


@pytest.mark.parametrize("size", [(1, 10_000), (10_000, 1), (1, 1)])
def test_an_image_with_no_room_for_a_contour(size):
    assert find_contours(AWKWARD["checkerboard-8"](size)).contours == ()


@pytest.mark.parametrize("name", ["noise", "ramp"])
def test_an_image_of_nothing_has_no_contours(name):
    assert find_contours(AWKWARD[name]((200, 150))).contours == ()


def test_marks_far_apart_stay_apart():
    square, dash = find_contours(AWKWARD["two-marks"]((1200, 900))).contours
    assert square.area == pytest.approx(64, rel=0.1)
    assert dash.perimeter < 40


def test_a_screenshot_with_lines_of_4000_pixels_gives_its_buttons():
    contours = find_contours(AWKWARD["screenshot"]((4000, 62))).contours
    assert len([c for c in contours if not c.near_copy and 2000 < c.area < 2900]) == 30


def test_the_cells_of_a_checkerboard_come_out():
    contours = find_contours(AWKWARD["checkerboard-8"]((160, 120))).contours
    cells = [c for c in contours if 50 < c.area < 75 and not c.near_copy]
    assert len(cells) >= 0.9 * 18 * 13


@pytest.mark.parametrize("was_enabled", [True, False])
def test_garbage_collection_is_paused_and_then_restored(was_enabled):
    def raise_interrupt(*_):
        assert not gc.isenabled()
        raise KeyboardInterrupt

    (gc.enable if was_enabled else gc.disable)()
    try:
        with pytest.raises(KeyboardInterrupt):
            find_contours([[0, 255]], progress=raise_interrupt)
        assert gc.isenabled() == was_enabled
    finally:
        gc.enable()


@settings(max_examples=15)
@given(generate_scenes())
def test_plain_and_optimized_results_are_equal(image):
    assert find_contours(image, plain=True) == find_contours(image)


def test_the_objects_method_has_no_plain_form():
    with pytest.raises(InputError, match="plain is for the paper's method"):
        find_contours([[0, 255]], method="objects", plain=True)
