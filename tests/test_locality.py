"""Metamorphic tests: with the paper's method, an outline depends on its surroundings only."""

import random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image, ImageDraw, ImageFont, ImageOps

from reference import Parameters, detect_edges, extend_tangents, find_contours
from reference.geometry.raster import BitMask
from reference.optimized import estimate_noise_map
from reference.pipeline import PLAIN
from reference.support.pillow import to_pillow
from tests.pictures import IMAGES, load_photograph, make_disc, paint_image
from tests.strategies import RANDOM_GENERATORS, generate_extreme_parameters

RADIUS = 100
"""No edge of these scenes depends on a pixel farther away: a window, and the coarsest filter."""


def draw_scene(rng, size, centre):
    """A disc on a noisy background."""
    coverage, sigma = make_disc(*centre, rng.uniform(12, 25)), rng.choice([0, 2, 5])
    contrast = rng.choice([-1, 1]) * rng.uniform(50, 90)
    return to_pillow(
        paint_image(*size, lambda x, y: rng.gauss(120, sigma) + contrast * coverage(x, y))
    )


def list_features(image, centre, offset=0):
    """The edge points and tangents near `centre`, in coordinates without the `offset`."""
    points = detect_edges(image)
    positions = [(p.x, p.y, p.bright, p.dark) for p in points]
    positions += [(t.x0, t.y0, t.bright, t.dark) for t in extend_tangents(points)]
    shifted = [(x - offset, y - offset, *greys) for x, y, *greys in positions]
    near = [each for each in shifted if max(abs(each[0] - centre), abs(each[1] - centre)) < 30]
    return sorted(tuple(round(value, 6) for value in each) for each in near)


def compute_best_iou(ring, contours, offset=0):
    expected = BitMask([(x + offset, y + offset) for x, y in ring])
    masks = [BitMask(contour.points) for contour in contours]
    overlaps = [(expected.count_overlap(mask), mask.size) for mask in masks]
    return max(overlap / (expected.size + size - overlap) for overlap, size in overlaps)


@settings(max_examples=6)
@given(RANDOM_GENERATORS, st.integers(1, 90), st.integers(0, 255))
def test_padding_leaves_a_distant_object_as_it_was(rng, margin, fill):
    centre = RADIUS + 30
    image = draw_scene(rng, (2 * centre, 2 * centre), (centre, centre))
    padded = ImageOps.expand(image, margin, fill)
    assert list_features(padded, centre, margin) == list_features(image, centre) != []
    ring = find_contours(image).contours[0].points
    assert compute_best_iou(ring, find_contours(padded).contours, margin) >= 0.98


@settings(max_examples=6)
@given(RANDOM_GENERATORS)
def test_distant_texture_leaves_an_object_as_it_was(rng):
    image = draw_scene(rng, (300, 80), (40, 40))
    changed = image.copy()
    changed.paste(load_photograph("chelsea", (130, 80)), (70 + RADIUS, 0))
    assert list_features(changed, 40) == list_features(image, 40) != []
    ring = find_contours(image).contours[0].points
    assert compute_best_iou(ring, find_contours(changed).contours) >= 0.98


def test_above_the_cap_padding_leaves_the_contours_identical():
    image = ImageOps.expand(load_photograph("coins", (190, 150)), RADIUS + 10, 60)
    padded = ImageOps.expand(image, (0, 0, 333, 71), 60)
    expected = find_contours(image).contours
    assert expected
    assert find_contours(padded).contours == expected
    assert find_contours(padded, Parameters(max_domain_area=10**9)).contours != expected


def test_posterior_of_a_large_result_is_the_one_in_its_graph():
    result = find_contours(load_photograph("coins", (80, 60)), Parameters(max_domain_area=1000))
    link = result.graph.links[0][0]
    assert result.posterior(0, link.target).cost == link.cost


def test_a_margin_adds_few_contours_to_the_coins():
    with Image.open(IMAGES / "coins.pgm") as image:
        expected, padded = find_contours(image), find_contours(ImageOps.expand(image, 150, 40))
    assert len(padded.contours) < 1.3 * len(expected.contours)


@pytest.mark.parametrize("sigma", [0, 2])
def test_faint_discs_are_found_among_bright_ones(sigma):
    rng = random.Random(1)
    faint = set(rng.sample([(i, j) for i in range(8) for j in range(8)], 8))
    coverage = make_disc(13.6, 13.3, 10)

    def get_level(x, y):
        contrast = 30 if (x // 28, y // 28) in faint else 220
        return rng.gauss(20, sigma) + contrast * coverage(x % 28, y % 28)

    contours = find_contours(paint_image(224, 224, get_level)).contours
    found = {(x // 28, y // 28) for c in contours if 290 < c.area < 360 for x, y in c.points[:1]}
    assert len(found) == 64


def test_lines_of_text_do_not_hide_a_pale_button():
    image = Image.new("L", (360, 200), 250)
    draw, font = ImageDraw.Draw(image), ImageFont.load_default(13)
    for y in range(4, 150, 15):
        draw.text((4, y), "the most likely cycle of tangents that turns just once", 0, font)
    draw.rectangle((140, 165, 219, 188), 230)
    ring = [(139.5, 164.5), (219.5, 164.5), (219.5, 188.5), (139.5, 188.5)]
    assert compute_best_iou(ring, find_contours(image).contours) > 0.95


@pytest.mark.parametrize("sigma", [1, 1.8, 3, 20])
def test_white_noise_beside_a_flat_margin_has_no_contours(sigma):
    rng = random.Random(1)
    noise = to_pillow(paint_image(600, 600, lambda *_: rng.gauss(128, sigma)))
    assert find_contours(ImageOps.expand(noise, 80, 128)).contours == ()


@settings(max_examples=25)
@given(RANDOM_GENERATORS, st.just(Parameters()) | generate_extreme_parameters())
def test_optimized_noise_map_equals_the_plain_one(rng, parameters):
    size = [rng.choice([1, 2, 4, 5, 30, 65, 66, 90]) for _ in "xy"]
    image = load_photograph("chelsea", size)
    amplitude = rng.choice([0, 0.1, 3])
    grey = paint_image(*size, lambda x, y: rng.gauss(image.getpixel((x, y)), amplitude * x))
    expected = PLAIN.estimate_noise_map(grey, parameters)
    assert list(map(list, estimate_noise_map(grey, parameters))) == expected
