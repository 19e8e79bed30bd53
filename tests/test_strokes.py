"""Edge maps of known geometry: tangents follow the centre lines of the strokes, and close."""

import json
import math
import random
from collections import Counter

import pytest
import shapely
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image, ImageChops, ImageDraw, ImageFilter, ImageOps

from reference import InputError, Parameters, find_contours, read_image
from reference.api import METHODS
from reference.strokes import trace_strokes
from reference.strokes.resolution import reduce_drawing
from reference.strokes.thinning import thin_mask
from reference.support.pillow import to_pillow
from tests.commands import start_command, wait_for_exit
from tests.drawings import (
    CENTRE,
    RADIUS,
    SQUARE,
    TRIANGLE,
    draw_strokes,
    make_arc,
    make_bilevel,
    simulate_scan,
)

both_methods = pytest.mark.parametrize("method", METHODS)


def trace(image, **parameters):
    return trace_strokes(to_pillow(read_image(image).grey), Parameters(**parameters))


def count_endpoints(tangents):
    """Return the number of tangents that end at each point."""
    return Counter(end for t in tangents for end in (t[:2], t[2:4]))


def measure_circle_errors(tangents):
    """Return the signed distance from the true circle at ten points along each tangent."""
    return [
        math.dist(CENTRE, (t.x0 + (t.x1 - t.x0) * k / 10, t.y0 + (t.y1 - t.y0) * k / 10)) - RADIUS
        for t in tangents
        for k in range(10)
    ]


def assert_is_the_circle(tangents, max_error=1.0):
    errors = measure_circle_errors(tangents)
    assert set(count_endpoints(tangents).values()) == {2}  # no gap and no spur
    assert sum(t.length for t in tangents) == pytest.approx(math.tau * RADIUS, rel=0.02)
    assert max(map(abs, errors)) < max_error
    assert abs(sum(errors) / len(errors)) < 0.2


def assert_has_vertices(tangents, expected, tolerance):
    found = count_endpoints(tangents)
    assert len(found) == len(expected)
    for point in expected:
        assert min(math.dist(point, end) for end in found) < tolerance


def find_areas(image, method="paper"):
    contours = find_contours(image, edge_map=True, method=method).contours
    return [contour.area for contour in contours if not contour.near_copy]


@pytest.mark.parametrize("width", [1, 1.5, 2, 3, 4, 6, 9, 14, 20, 30])
def test_centre_line_of_a_circle_in_either_polarity(width):
    drawing = draw_strokes(make_arc(), width=width)
    tangents = trace(drawing)
    assert_is_the_circle(tangents)
    assert trace(ImageChops.invert(drawing)) == tangents
    assert {t[4:] for t in tangents} == {(None, None, ())}


def test_a_smaller_epsilon_follows_closer():
    assert_is_the_circle(trace(draw_strokes(make_arc(), width=4), epsilon=0.25), max_error=0.35)


@pytest.mark.parametrize("steps", ["sides", "sides and corners"])
def test_one_pixel_lines_however_they_are_connected(steps):
    pixels = set()
    for first in range(0, 360, 30):
        pixels |= {(round(x), round(y)) for x, y in make_arc(first=first, last=first + 30)}
    if steps == "sides and corners":
        for x, y in sorted(pixels):
            if {(x - 1, y), (x + 1, y)} & pixels and {(x, y - 1), (x, y + 1)} & pixels:
                pixels.remove((x, y))
    assert_is_the_circle(trace(make_bilevel((160, 140), lambda *p: p in pixels)), max_error=1.2)


def test_a_mask_of_zeros_and_ones():
    assert_is_the_circle(trace(draw_strokes(make_arc(), width=3).point(lambda value: value < 128)))


@pytest.mark.parametrize("width", [2, 12])
def test_a_scan(width):
    assert_is_the_circle(trace(simulate_scan(draw_strokes(make_arc(), width=width))))


@pytest.mark.parametrize("sigma", [0.8, 2, 5])
def test_a_soft_map_whose_strength_varies(sigma):
    def compute_strength(x, y):
        off = math.dist((x, y), CENTRE) - RADIUS
        return round((40 + 1.3 * x) * math.exp(-0.5 * (off / sigma) ** 2))

    assert_is_the_circle(trace([[compute_strength(x, y) for x in range(160)] for y in range(140)]))


def test_a_stroke_that_changes_width():
    halves = (
        draw_strokes(make_arc(last=180), width=1.5),
        draw_strokes(make_arc(first=180), width=20),
    )
    assert_is_the_circle(trace(ImageChops.darker(*halves)), max_error=1.6)


def test_a_thin_grey_line_beside_a_thick_black_one():
    pencil = draw_strokes(make_arc(radius=20), width=1).point(
        lambda value: 140 + value * 115 // 255
    )
    found = find_areas(ImageChops.darker(pencil, draw_strokes(make_arc(), width=24)))
    assert found == pytest.approx([math.pi * RADIUS**2, math.pi * 20**2], rel=0.02)


@pytest.mark.parametrize("position", [(5, 5), (80, 70), (80, 30)])
@pytest.mark.parametrize("grey", [190, 230])
def test_black_pixel_does_not_erase_a_pale_circle(grey, position):
    drawing = draw_strokes(make_arc(), width=3).point(lambda v: grey + v * (255 - grey) // 255)
    drawing.putpixel(position, 0)
    assert find_areas(drawing) == pytest.approx([math.pi * RADIUS**2], rel=0.02)


@pytest.mark.parametrize("fill", ["#f0f0f0", "#a0a0a0", "yellow", "#ff4040"])
def test_outline_of_a_filled_cell(fill):
    image = Image.new("RGB", (640, 480), "white")
    ImageDraw.Draw(image).polygon(make_arc(), fill)
    image.paste("black", (0, 0), ImageChops.invert(draw_strokes(make_arc(), width=3)))
    assert find_areas(image) == pytest.approx([math.pi * RADIUS**2], rel=0.03)


@both_methods
@pytest.mark.parametrize(
    ("background", "pens"),
    [
        ("white", ["black", "yellow", "cyan", "#fffac8"]),
        ("black", ["white", "blue", "red", "#202020"]),
        ("#ffe060", ["black", "blue", "red", "#e0c040"]),
    ],
)
def test_pens_of_any_colour(background, pens, method):
    image = Image.new("RGB", (160 * len(pens), 140), background)
    coverage = ImageChops.invert(draw_strokes(make_arc(), width=3))
    for k, pen in enumerate(pens):
        image.paste(pen, (160 * k, 0), coverage)
    assert find_areas(image, method) == pytest.approx([math.pi * RADIUS**2] * len(pens), rel=0.02)


def assert_same_tangents(actual, expected, offset=(0, 0)):
    lines = [
        shapely.MultiLineString([[(t.x0 - x, t.y0 - y), (t.x1 - x, t.y1 - y)] for t in tangents])
        for tangents, (x, y) in [(actual, offset), (expected, (0, 0))]
    ]
    assert len(actual) == len(expected)
    assert shapely.hausdorff_distance(*lines) < 0.01


DRAWINGS = st.builds(
    lambda shape, width, grey: draw_strokes(shape, width=width, supersampling=2).point(
        lambda value: grey + value * (255 - grey) // 255
    ),
    st.sampled_from([SQUARE, TRIANGLE, make_arc(first=10, last=340)]),
    st.sampled_from([1, 2, 3, 6]),
    st.integers(0, 215),
)


@settings(max_examples=20, derandomize=True, deadline=None, database=None)
@given(DRAWINGS, st.tuples(*[st.integers(0, 150)] * 4))
def test_padding_leaves_the_tangents(drawing, margins):
    assert_same_tangents(trace(ImageOps.expand(drawing, margins, 255)), trace(drawing), margins[:2])


@settings(max_examples=20, derandomize=True, deadline=None, database=None)
@given(DRAWINGS, st.sampled_from([1, 4, 25]))
def test_distant_object_leaves_the_tangents(drawing, width):
    image = ImageOps.expand(drawing, (0, 0, 200, 0), 255)
    image.paste(draw_strokes(make_arc(), width=width, supersampling=2), (200, 0))
    assert_same_tangents([t for t in trace(image) if t.x0 < 160], trace(drawing))


def test_noise_is_estimated_locally():
    """A noisy patch gives no strokes, and does not hide a faint stroke elsewhere."""
    rng = random.Random(5)
    grain = Image.frombytes("L", (160, 140), bytes(round(rng.gauss(200, 9)) for _ in range(22_400)))
    image = Image.new("L", (640, 400), 200)
    image.paste(grain, (400, 200))
    image.paste(draw_strokes(make_arc(), width=3).point(lambda value: 175 + value * 25 // 255))
    assert_is_the_circle(trace(image))


def test_specks_and_pinholes_are_ignored():
    drawing, rng = draw_strokes(make_arc(), width=16), random.Random(2)
    for _ in range(250):
        at = rng.randrange(160), rng.randrange(140)
        drawing.putpixel(at, 255 - drawing.getpixel(at))
    assert_is_the_circle(trace(drawing))


@pytest.mark.parametrize("width", [1, 3, 8, 20, 30])
@pytest.mark.parametrize("shape", [SQUARE, TRIANGLE], ids=["square", "triangle"])
def test_corners_are_sharp(shape, width):
    assert_has_vertices(trace(draw_strokes(shape, width=width)), shape[1:], tolerance=1)


@pytest.mark.parametrize("width", [1, 2, 7, 30])
def test_mitred_corners_along_the_border(width):
    """The border is all foreground, and at the greatest width so is nearly half of the image."""
    image = Image.new("L", (260, 220), 255)
    ImageDraw.Draw(image).rectangle((0, 0, 259, 219), outline=0, width=width)
    near = (width - 1) / 2
    corners = [(x, y) for x in (near, 259 - near) for y in (near, 219 - near)]
    assert_has_vertices(trace(image), corners, tolerance=0.6)


@pytest.mark.parametrize("margin", [4, 20, 30, 120, 250])
def test_page_on_a_dark_surround(margin):
    found = find_areas(
        ImageOps.expand(simulate_scan(draw_strokes(make_arc(), width=4)), margin, 30)
    )
    assert pytest.approx(math.pi * RADIUS**2, rel=0.02) in found


def test_foreground_larger_than_background():
    drawing = draw_strokes(make_arc((49.5, 49.5), 32), width=30, size=(100, 100))
    assert find_areas(drawing) == pytest.approx([math.pi * 32**2], rel=0.03)


@pytest.mark.parametrize("width", [1, 4, 12, 24])
def test_a_crossing_and_a_tee_are_one_point_each(width):
    strokes = [(20, 30), (140, 110)], [(20, 100), (140, 40)], [(20, 170), (140, 170)]
    tangents = trace(draw_strokes(*strokes, [(70.5, 170), (85, 240)], width=width, size=(160, 260)))
    junctions = {count: end for end, count in count_endpoints(tangents).items() if count > 1}
    assert len(tangents) == 7
    assert math.dist(junctions[4], (80, 70)) < 0.8
    assert math.dist(junctions[3], (70.5, 170)) < 0.8


@both_methods
@pytest.mark.parametrize("width", [1, 5, 16])
def test_a_gapped_circle_closes(method, width):
    drawing = draw_strokes(make_arc(first=14, last=170), make_arc(first=196, last=348), width=width)
    best = find_contours(drawing, edge_map=True, method=method).contours[0]
    assert best.area == pytest.approx(math.pi * RADIUS**2, rel=0.03)
    assert 0.75 < best.seen < 0.95


@both_methods
@pytest.mark.parametrize("missing", [1, 10])
def test_a_one_pixel_circle_with_pixels_missing(method, missing):
    image = Image.new("L", (100, 100))
    ImageDraw.Draw(image).ellipse((15, 15, 85, 85), outline=255)
    image.paste(0, (45, 0, 45 + missing, 30))
    assert find_areas(image, method) == pytest.approx([math.pi * 35**2], rel=0.02)


@both_methods
def test_two_gapped_shapes_three_pixels_apart_stay_two(method):
    image = Image.new("L", (110, 60))
    for left, first in (10, 200), (54, 20):
        ImageDraw.Draw(image).arc((left, 10, left + 40, 50), first, first + 345, 255)
    assert find_areas(image, method)[:2] == pytest.approx([math.pi * 20**2] * 2, rel=0.05)


def draw_net(short):
    walls = [(70.4, 30.2 + short), (70.4, 110.2 - short)], [(70.4 + short, 60), (130.4 - short, 60)]
    return draw_strokes(SQUARE, *walls, width=2)


@pytest.mark.parametrize("short", [0, 4])
def test_each_cell_of_a_net_comes_out(short):
    found = find_areas(draw_net(short), "objects")
    for cell in 40 * 80, 60 * 29.8, 60 * 50.2:
        assert pytest.approx(cell, rel=0.02) in found


@pytest.mark.parametrize("short", [0, 4])
def test_the_paper_turns_at_the_junctions_of_a_net(short):
    """It gives a tangent one cycle only, and that may go round several cells."""
    cells = [pytest.approx(cell, rel=0.02) for cell in (40 * 80, 60 * 29.8, 60 * 50.2)]
    found = find_areas(draw_net(short))
    assert sum(area in cells for area in found) >= 2
    assert all(area in cells for area in found if area != pytest.approx(100 * 80, rel=0.02))


@both_methods
def test_the_output_of_a_canny_detector(method):
    """One pixel wide, white on black, broken where the disc fades, among scraps of texture."""
    rng, image = random.Random(3), Image.new("L", (160, 140))
    draw = ImageDraw.Draw(image)
    for first in range(0, 360, 45):
        draw.point([(round(x), round(y)) for x, y in make_arc(first=first, last=first + 39)], 255)
    for _ in range(60):
        x, y = rng.randrange(160), rng.randrange(140)
        draw.line((x, y, x + rng.randint(-4, 4), y + rng.randint(-4, 4)), 255)
    assert find_areas(image, method)[0] == pytest.approx(math.pi * RADIUS**2, rel=0.04)


@both_methods
def test_a_large_drawing(method):
    drawing = draw_strokes(
        make_arc((1000.3, 750.6), 600, 3, 357), width=50, size=(2000, 1500), supersampling=1
    )
    assert find_areas(drawing, method)[0] == pytest.approx(math.pi * 600**2, rel=0.005)


def test_soft_high_resolution_scan_is_reduced():
    drawing = simulate_scan(draw_strokes(SQUARE, width=3)).resize(
        (1600, 1400), Image.Resampling.BICUBIC
    )
    assert reduce_drawing(drawing)[1] == 2
    (region,) = find_contours(drawing, edge_map=True, method="objects").regions
    assert region.area == pytest.approx(1000 * 800, rel=0.005)
    assert region.centroid == pytest.approx((808.5, 706.5), abs=1)


@pytest.mark.parametrize("grey", [0, 230])
def test_hairline_keeps_a_large_drawing_at_full_size(grey):
    drawing = Image.new("L", (1200, 600), 255)
    ImageDraw.Draw(drawing).ellipse((100, 100, 500, 500), outline=0, width=30)
    ImageDraw.Draw(drawing).ellipse((800, 100, 840, 140), outline=grey)
    expected = [math.pi * 185.5**2, math.pi * 20**2]
    assert find_areas(drawing, "objects") == pytest.approx(expected, rel=0.02)


NOISE = random.Random(4)
EMPTY = {
    "blank": [[255] * 50] * 40,
    "all black": [[0] * 50] * 40,
    "one pixel": [[0]],
    "a dot": draw_strokes([(80, 70), (80, 70)], width=15),
    "a ramp": [list(range(256))] * 100,
    "grain": [[round(NOISE.gauss(128, 20)) for _ in range(200)] for _ in range(150)],
    "uniform noise": [[NOISE.randrange(256) for _ in range(200)] for _ in range(150)],
    "static": make_bilevel((200, 150), lambda x, y: NOISE.random() < 0.5),
    "sparse static": make_bilevel((200, 150), lambda x, y: NOISE.random() < 0.25),
    "a row": make_bilevel((10_000, 1), lambda x, y: 100 < x < 200),
    "a column": make_bilevel((1, 10_000), lambda x, y: 100 < y < 200),
}


@both_methods
@pytest.mark.parametrize("name", EMPTY)
def test_nothing_to_close(name, method):
    assert find_areas(EMPTY[name], method) == []


def count_components(pixels, steps):
    left, count = set(pixels), 0
    while left:
        count, stack = count + 1, [left.pop()]
        for pixel in stack:
            stack += (touching := {pixel + step for step in steps} & left)
            left -= touching
    return count


def compute_topology(foreground, width, height):
    """Return the number of foreground components and of background components."""
    everything = {complex(x, y) for x in range(-1, width + 1) for y in range(-1, height + 1)}
    sides = [1, -1, 1j, -1j]
    return count_components(foreground, sides + [s * (1 + 1j) for s in sides]), count_components(
        everything - foreground, sides
    )


@st.composite
def generate_masks(draw):
    width, height, zoom = (draw(st.integers(1, most)) for most in (14, 14, 4))
    rng, fraction = random.Random(draw(st.integers(0, 10**6))), draw(st.floats(0.1, 0.9))
    pixels = bytes(255 * (rng.random() < fraction) for _ in range(width * height))
    image = Image.frombytes("L", (width, height), pixels)
    return image.resize((width * zoom, height * zoom), Image.Resampling.NEAREST)


@settings(max_examples=150, derandomize=True, deadline=None, database=None)
@given(generate_masks())
def test_thinning_preserves_topology(mask):
    width, height = mask.size
    foreground = {complex(k % width, k // width) for k, value in enumerate(mask.tobytes()) if value}
    skeleton = set(thin_mask(mask))
    assert skeleton <= foreground
    assert compute_topology(skeleton, width, height) == compute_topology(foreground, width, height)


@settings(max_examples=300, derandomize=True, deadline=None, database=None)
@given(generate_masks(), st.sampled_from([0, 0.7, 2]), st.sampled_from([0.01, 1, 100]))
def test_tangents_lie_within_the_image(mask, blur, epsilon):
    for t in trace(mask.filter(ImageFilter.GaussianBlur(blur)), epsilon=epsilon, min_length=0.01):
        assert t.length >= 0.01
        assert all(
            -6 < x < mask.width + 5 and -6 < y < mask.height + 5 for x, y in count_endpoints([t])
        )


def test_progress_and_working_size():
    stages = []
    find_contours(
        draw_strokes(SQUARE, width=3), edge_map=True, progress=lambda s, *_: stages.append(s)
    )
    assert list(dict.fromkeys(stages))[:3] == ["strokes", "tangents", "graph"]
    with pytest.raises(InputError, match="traced at full size"):
        find_contours([[0]], edge_map=True, method="objects", working_size=100)


@both_methods
def test_the_command(method, tmp_path):
    draw_strokes(make_arc(last=340), width=12).save(path := tmp_path / "drawing.png")
    status, out, err = wait_for_exit(
        start_command(path, "--edge-map", "--method", method, "--json")
    )
    assert status == 0, err
    assert json.loads(out)["contours"][0]["area"] == pytest.approx(math.pi * RADIUS**2, rel=0.02)
