"""Box and point prompts, through the public API."""

import math

import pytest
import shapely
from PIL import Image, ImageDraw, ImageFilter

from reference import InputError, find_contours
from reference.prompts import BoxPrompt, PointPrompt, compute_prompt_match, parse_prompts
from tests import objects_scenes as scenes

CENTRES = (30, 40), (80, 45), (125, 80)
methods = pytest.mark.parametrize("method", ["paper", "objects"])


def draw_discs():
    discs = [(scenes.make_ring(x, y, 16), 120 + 50 * k) for k, (x, y) in enumerate(CENTRES)]
    return scenes.add_noise(scenes.draw_filled(scenes.SIZE, 40, *discs), 2)


def make_box_around(x, y):
    return x - 16, y - 16, x + 16, y + 16


def compute_iou(region, expected):
    a, b = shapely.Polygon(region.exterior), shapely.Polygon(expected)
    return a.intersection(b).area / a.union(b).area


@methods
def test_only_the_prompted_objects_are_regions_in_prompt_order(method):
    boxes, points = [make_box_around(*CENTRES[2])], [CENTRES[0]]
    regions = find_contours(draw_discs(), method=method, boxes=boxes, points=points).regions
    assert [r.centroid for r in regions] == [pytest.approx(CENTRES[k], abs=0.5) for k in (2, 0)]
    assert [r.area for r in regions] == pytest.approx([math.pi * 16**2] * 2, rel=0.04)


@methods
def test_two_prompts_on_one_object_give_one_region(method):
    boxes = [make_box_around(*CENTRES[1])]
    assert (
        len(find_contours(draw_discs(), method=method, boxes=boxes, points=[CENTRES[1]]).regions)
        == 1
    )


@methods
@pytest.mark.parametrize("prompt", [{"boxes": [(5, 5, 30, 30)]}, {"points": [(9, 9)]}])
def test_a_prompt_on_a_blank_image_gives_no_region(method, prompt):
    assert find_contours(Image.new("L", (40, 40), 90), method=method, **prompt).regions == ()


def test_a_box_gives_the_whole_of_a_patched_object():
    image, (expected,) = scenes.draw_painted()
    left, top, right, bottom = shapely.Polygon(expected).bounds
    boxes = [(left - 3, top - 3, right + 3, bottom + 3)]
    (region,) = find_contours(image, method="objects", boxes=boxes).regions
    assert compute_iou(region, expected) > 0.95


def test_a_box_excludes_a_cast_shadow():
    shadow = [(x + 16, y + 12) for x, y in scenes.BLOB]
    image = Image.new("RGB", scenes.SIZE, (120, 170, 90))
    penumbra = scenes.compute_coverage(scenes.SIZE, shadow).filter(ImageFilter.GaussianBlur(1.5))
    image.paste((66, 94, 50), mask=penumbra)
    image.paste((130, 65, 45), mask=scenes.compute_coverage(scenes.SIZE, scenes.BLOB))
    boxes = [shapely.Polygon(scenes.BLOB).buffer(3).bounds]
    (region,) = find_contours(image, method="objects", boxes=boxes).regions
    assert compute_iou(region, scenes.BLOB) > 0.95


def test_a_box_finds_an_object_too_small_for_the_working_size():
    image = Image.new("RGB", (3000, 2000), (40, 90, 40))
    ImageDraw.Draw(image).ellipse((2000, 700, 2011, 711), (200, 60, 60))
    (region,) = find_contours(image, method="objects", boxes=[(1999, 699, 2012, 712)]).regions
    assert region.centroid == pytest.approx((2005.5, 705.5), abs=0.3)
    assert region.area == pytest.approx(math.pi * 6**2, rel=0.1)


@pytest.mark.parametrize("box", [(0, 0, 159, 119), (-20, -20, 400, 400)])
def test_a_box_may_cover_the_whole_image(box):
    image = scenes.draw_filled(scenes.SIZE, 40, (scenes.BLOB, 200))
    (region,) = find_contours(image, method="objects", boxes=[box]).regions
    assert compute_iou(region, scenes.BLOB) > 0.97


@pytest.mark.parametrize("box", [(80, 45, 80, 45), (0, 0, 159, 0), (159, 119, 159, 119)])
def test_a_degenerate_box_gives_at_most_one_region(box):
    assert len(find_contours(draw_discs(), method="objects", boxes=[box]).regions) <= 1


@pytest.mark.parametrize(
    ("prompt", "message"),
    [
        ({"boxes": [(9, 2, 3, 8)]}, "box 9,2,3,8 is empty"),
        ({"boxes": [(20, 2, 30, 8)]}, "box 20,2,30,8 is outside the 20x10 image"),
        ({"points": [(3, 10)]}, "point 3,10 is outside the 20x10 image"),
        ({"boxes": (1, 2, 3, 4)}, r"boxes must be a list of \(left, top, right, bottom\)"),
        ({"points": [(1, 2, 3)]}, r"points must be a list of \(x, y\)"),
        ({"points": [(1, math.nan)]}, "finite number"),
        ({"points": ["12"]}, "finite number"),
    ],
)
def test_an_invalid_prompt_is_refused(prompt, message):
    with pytest.raises(InputError, match=message):
        find_contours(Image.new("L", (20, 10)), **prompt)


def test_a_box_is_rounded_and_clipped():
    assert parse_prompts([(-3, 1.4, 7.6, 50)], [], 20, 10) == (BoxPrompt(0, 1, 8, 9),)


def test_the_match_of_a_prompt_with_a_ring():
    ring = scenes.make_box(-0.5, -0.5, 9.5, 9.5)
    prompts = BoxPrompt(0, 0, 9, 9), BoxPrompt(0, 0, 4, 9), PointPrompt(3, 3), PointPrompt(10, 3)
    assert [compute_prompt_match(prompt, ring) for prompt in prompts] == [1, 0.5, 1, 0]
