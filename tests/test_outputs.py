"""Each format of the contours, read back by the tools that people open it with.

The shapes are circles off the pixel grid, since axis-aligned boxes hide a shift of half a pixel.
"""

import io
import json
import math
import os
import stat
from dataclasses import replace
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest
import shapely
import tifffile
from hypothesis import example, given
from hypothesis import strategies as st
from numpy.lib.stride_tricks import sliding_window_view
from PIL import Image
from pycocotools.coco import COCO
from shapely.geometry import shape

from reference import SPEC_VERSION, Contour, Grey, InputError, Parameters, Result, find_contours
from reference.geometry.polygons import compute_signed_area, is_self_intersecting
from reference.nodes import get_tangent_index
from reference.output import FORMATS, View, figure, gather, get_format, render, style, table
from tests.commands import ROOT, draw_squares, parse_rows

pytestmark = pytest.mark.filterwarnings("ignore::DeprecationWarning:pycocotools")

WIDTH, HEIGHT = 100, 60
X, Y, RADIUS = 30.3, 25.8, 15.2
ROWS, COLUMNS = np.mgrid[:HEIGHT, :WIDTH]
SVG = "{http://www.w3.org/2000/svg}"


def make_contour(points, **changes):
    plain = Contour(
        points=tuple(points),
        bridged=(False,) * len(points),
        nodes=(),
        log_likelihood=-1.5,
        area=abs(compute_signed_area(points)),
        perimeter=shapely.LinearRing(points).length,
        seen=1.0,
        self_crossing=is_self_intersecting(points),
        salience=1.0,
    )
    return replace(plain, **changes)


def make_circle(x=X, y=Y, radius=RADIUS, **changes):
    angles = [math.tau * k / 180 for k in range(180)]
    return make_contour(
        [(x + radius * math.cos(a), y + radius * math.sin(a)) for a in angles], **changes
    )


def make_disc_mask(x=X, y=Y, radius=RADIUS):
    return np.hypot(COLUMNS - x, ROWS - y) < radius


def make_result(*contours):
    image = Grey(WIDTH, HEIGHT, bytes(WIDTH * HEIGHT))
    return Result(image=image, parameters=Parameters(), tangents=(), contours=contours)


def render_contours(result, suffix, **view):
    return render(result, suffix, View(all_contours="top" not in view, **view))


def render_array(result, suffix=".png", **view):
    return np.asarray(Image.open(io.BytesIO(render_contours(result, suffix, **view))))


def compute_centroid(weights):
    rows, columns = np.indices(weights.shape)
    return np.average(columns, weights=weights), np.average(rows, weights=weights)


BOW_TIE = make_contour([(60, 10), (90, 40), (90, 10), (60, 50)])
FLAT = make_contour([(1, 1), (5, 5), (3, 3)])


@pytest.fixture(scope="module")
def photograph():
    with Image.open(ROOT / "docs/images/coins.pgm") as coins:
        return find_contours(coins.crop((180, 160, 384, 303)))


def test_json_gives_back_the_result_exactly(photograph):
    document = json.loads(render(photograph, ".json"))
    assert (document["spec"], document["width"], document["height"]) == (SPEC_VERSION, 204, 143)
    assert Parameters(**document["parameters"]) == photograph.parameters
    assert document["count"] == len(document["contours"]) > 6
    for written, found in zip(document["contours"], photograph.contours, strict=True):
        assert tuple(map(tuple, written.pop("points"))) == found.points
        for key, value in written.items():
            assert (tuple(value) if isinstance(value, list) else value) == getattr(found, key)
    assert document["tangents"] == [list(tangent[:6]) for tangent in photograph.tangents]


def test_geojson_puts_pixel_corners_at_integers():
    (feature,) = json.loads(render_contours(make_result(make_circle()), ".geojson"))["features"]
    polygon = shape(feature["geometry"])
    assert polygon.centroid.coords[0] == pytest.approx((X + 0.5, Y + 0.5), abs=0.005)
    assert polygon.area == pytest.approx(math.pi * RADIUS**2, rel=1e-3)
    assert polygon.equals(shape(make_circle()))
    (ring,) = feature["geometry"]["coordinates"]
    assert ring[0] == ring[-1]
    assert feature["properties"]["objectType"] == "annotation"
    assert {type(value) for value in feature["properties"]["measurements"].values()} == {int, float}


def test_exported_polygons_are_valid(photograph):
    result = replace(photograph, contours=(FLAT, BOW_TIE, *photograph.contours))
    features = json.loads(render_contours(result, ".geojson", top=len(result.contours)))["features"]
    annotations = json.loads(render_contours(result, ".coco.json", top=len(result.contours)))[
        "annotations"
    ]
    assert [a["rank"] for a in annotations] == list(range(2, len(result.contours) + 1))
    for feature, annotation in zip(features, annotations, strict=True):
        polygon = shape(feature["geometry"])
        assert polygon.is_valid
        assert polygon.exterior.is_ccw
        assert polygon.equals(shapely.Polygon(np.reshape(annotation["segmentation"], (-1, 2))))
    assert shape(BOW_TIE).is_valid
    assert shape(FLAT).is_empty


def test_pycocotools_finds_the_disc_where_it_is(tmp_path):
    parts = [
        render_contours(
            make_result(make_circle(x), make_circle(80, 40, 5)), ".coco.json", name=name
        )
        for name, x in [("a.png", 50), ("b.png", X)]
    ]
    (tmp_path / "all.json").write_bytes(b"".join(gather(".coco.json", parts)))
    coco = COCO(tmp_path / "all.json")
    assert len(coco.anns) == 4
    assert [image["file_name"] for image in coco.loadImgs([1, 2])] == ["a.png", "b.png"]
    annotation = coco.imgToAnns[2][0]
    mask = coco.annToMask(annotation)
    assert compute_centroid(mask) == pytest.approx((X, Y), abs=0.1)
    assert (mask != make_disc_mask()).sum() < 0.02 * make_disc_mask().sum()
    box = X + 0.5 - RADIUS, Y + 0.5 - RADIUS, 2 * RADIUS, 2 * RADIUS
    assert annotation["bbox"] == pytest.approx(box, abs=0.01)
    assert annotation["area"] == pytest.approx(math.pi * RADIUS**2, rel=1e-3)


def test_a_disc_in_an_image_comes_back_as_the_same_pixels():
    blurred = np.clip(RADIUS + 0.5 - np.hypot(COLUMNS - X, ROWS - Y), 0, 1)
    mask = np.asarray(find_contours(blurred).contours[0].mask(WIDTH, HEIGHT))
    assert compute_centroid(mask) == pytest.approx((X, Y), abs=0.25)
    assert (mask != make_disc_mask()).sum() < 0.08 * make_disc_mask().sum()


@pytest.mark.parametrize("centre", [(X, Y), (2.3, 3.8), (97.3, 57.8), (-40, 200)])
def test_a_mask_is_the_pixel_centres_inside_clipped_to_the_image(centre):
    mask = np.asarray(make_circle(*centre).mask(WIDTH, HEIGHT))
    assert mask.dtype == bool
    assert (mask[make_disc_mask(*centre, RADIUS - 0.01)]).all()
    assert not (mask[~make_disc_mask(*centre)]).any()


def test_labels_are_ranks_in_16_bits_with_the_best_on_top():
    others = [make_circle(-50, -50, 1)] * 298
    result = make_result(make_circle(), *others, make_circle(45.3), make_circle(80, near_copy=True))
    first, last = (np.asarray(make_circle(x).mask(WIDTH, HEIGHT)) for x in (X, 45.3))
    expected = np.where(first, 1, 300 * last)
    assert (render_array(result, ".labels.png") == expected).all()
    assert render_contours(result, ".labels.png")[24] == 16
    labels = tifffile.imread(io.BytesIO(render_contours(result, ".tif")))
    assert labels.dtype == "u2"
    assert (labels == expected).all()


def test_too_many_labels_are_refused():
    with pytest.raises(InputError, match="--top 65535"):
        render_contours(make_result(*[FLAT] * 65536), ".labels.png")


def test_csv_has_a_row_of_measurements_for_each_contour():
    result = make_result(make_circle(seen=0.75, proven=False), BOW_TIE, FLAT)
    name = 'été, "1"\n.png'
    first, second, _ = parse_rows(render_contours(result, ".csv", name=name))
    assert first.pop("image") == name
    assert {key: float(value) for key, value in first.items()} == pytest.approx(
        {"rank": 1, "x": X, "y": Y, "left": X - RADIUS, "top": Y - RADIUS, "right": X + RADIUS}
        | {"bottom": Y + RADIUS, "area": math.pi * RADIUS**2, "perimeter": math.tau * RADIUS}
        | {"tangents": 0, "seen": 0.75, "log_likelihood": -1.5, "salience": 1}
        | {"self_crossing": 0, "proven": 0, "near_copy": 0},
        rel=1e-3,
    )
    centre = shape(BOW_TIE).centroid
    assert (float(second["x"]) + 0.5, float(second["y"]) + 0.5) == pytest.approx(centre.coords[0])


@pytest.mark.parametrize("suffix", [".csv", ".coco.json", ".html"])
def test_a_name_may_be_a_path(suffix):
    result = find_contours(draw_squares())
    by_path, by_text = (render_contours(result, suffix, name=n) for n in (Path("a.png"), "a.png"))
    assert by_path == by_text


def test_a_name_is_never_a_formula():
    (row,) = parse_rows(render_contours(make_result(make_circle()), ".csv", name="=1+1.png"))
    assert row["image"] == "'=1+1.png"


def test_the_png_outline_is_centred_on_the_contour():
    overlay = render_array(make_result(make_circle())).astype(int)
    zoom = overlay.shape[1] // WIDTH
    assert overlay.shape == (HEIGHT * zoom, WIDTH * zoom, 3)
    tinted = overlay[..., 0] - overlay[..., 2] > 10
    tinted[: round((Y + 0.5 - RADIUS) * zoom) - 2] = False  # the number
    x, y = compute_centroid(tinted)
    assert ((x + 0.5) / zoom - 0.5, (y + 0.5) / zoom - 0.5) == pytest.approx((X, Y), abs=0.06)


GAPPED = make_contour([(10, 10), (50, 10), (50, 40), (10, 40)], bridged=(False, False, True, False))


def test_the_png_draws_tangents_solid_and_gaps_as_white_dots():
    overlay = render_array(make_result(GAPPED))
    seen, bridged = overlay[105, 150:450], overlay[405, 150:450]
    assert (seen == style.get_colour(1)).all()
    assert 0.2 < (bridged.min(axis=1) > 180).mean() < 0.7


def test_the_svg_is_in_pixels_from_the_corner_and_distinguishes_gaps():
    svg = ElementTree.fromstring(render_contours(make_result(GAPPED), ".svg"))
    assert svg.get("viewBox") == f"0 0 {WIDTH} {HEIGHT}"
    paths = {path.get("class"): path for path in svg.iter(f"{SVG}path")}
    assert paths["bridged"].get("d") == "M50.50,40.50 10.50,40.50"
    assert paths["bridged"].get("stroke-dasharray")
    assert paths["seen"].get("d") == "M10.50,10.50 50.50,10.50 50.50,40.50M10.50,40.50 10.50,10.50"


def test_an_overlay_keeps_runners_up_as_hairlines_unless_top_is_given():
    result = make_result(*[make_circle(salience=s) for s in [9] * 30 + [8, 5, 4]])
    (panel,) = figure.build_figure(result, View(all_contours=True)).panels
    assert [not outline.is_hairline for outline in panel.outlines] == [True] * 30 + [False] * 2
    (panel,) = figure.build_figure(result, View(top=31)).panels
    assert [not outline.is_hairline for outline in panel.outlines] == [True] * 31


def test_an_overlay_omits_degenerate_contours_unless_top_is_given():
    result = make_result(
        make_circle(), make_contour([(5, 5), (25, 5), (15, 5.05)]), make_circle(radius=2)
    )
    for view, ranks in (View(all_contours=True), [1, 3]), (View(top=3), [1, 2, 3]):
        (panel,) = figure.build_figure(result, view).panels
        assert [outline.number for outline in panel.outlines] == ranks


def test_panels_hold_the_cycles_of_long_tangents_and_share_no_tangent(photograph):
    expected = {
        frozenset(get_tangent_index(node) for node in closure.cycle.nodes)
        for tangent, closure in zip(photograph.tangents, photograph.cycles.closures, strict=True)
        if closure.cycle and tangent.length > 10
    }
    groups = figure.group_disjoint_cycles(figure.select_long_cycles(photograph, View()))
    assert len(groups) > 1
    assert {frozenset(c.tangents) for group in groups for _, c in group} == expected
    for group in groups:
        tangents = [t for _, c in group for t in c.tangents]
        assert len(tangents) == len(set(tangents))
    svg = ElementTree.fromstring(render(photograph, ".svg", View(panels=True)))
    assert len(list(svg.iter(f"{SVG}use"))) == min(len(groups), figure.MAX_PANELS)


def test_the_table_reports_the_contours_and_the_assumptions():
    result = make_result(
        BOW_TIE, make_circle(proven=False, near_copy=True), make_circle(near_copy=True)
    )
    result = replace(result, white=4095, working_size=(50, 30))
    assert table.render(result, View(top=2, name="a\n")).splitlines() == [
        r"a\n (100x60, white = 4095, working size 50x30): 3 closed contours, 1 without near-copies",
        "",
        "rank   x   y   size  area  perimeter  seen  tangents   log L",
        "   1  75  30  30x40   150      162.4  100%         0  -1.500  crosses itself",
        "   2  30  26  30x30   726       95.5  100%         0  -1.500  not proven best, near-copy",
        "and 1 more: see --top, --json and -o",
    ]


@pytest.mark.parametrize("suffix", FORMATS)
@pytest.mark.parametrize("size", [(1, 1), (1, 3000), (3000, 1)])
def test_every_format_accepts_a_thin_image_without_contours(suffix, size):
    result = find_contours(Image.new("L", size))
    assert render(result, suffix)
    assert render(result, suffix, View(panels=True))


@pytest.mark.parametrize(
    ("name", "suffix"),
    [
        ("a.PNG", ".png"),
        ("labels.png", ".labels.png"),
        ("a.mask.png", ".mask.png"),
        ("a.cutout.png", ".cutout.png"),
        ("a.coco.json", ".coco.json"),
        ("coco.json/a.json", ".json"),
        ("rococo.json", ".json"),
    ],
)
def test_the_suffix_names_the_format(name, suffix):
    assert get_format(name) == suffix


def test_a_notebook_shows_what_is_saved(tmp_path):
    result = find_contours(draw_squares())
    result.save(tmp_path / "a.png")
    assert (tmp_path / "a.png").read_bytes() == result._repr_png_()


@pytest.mark.skipif(os.name != "posix", reason="needs links, pipes and permissions")
def test_saving_keeps_links_pipes_and_permissions(tmp_path):
    real, link, pipe = (tmp_path / f"{name}.csv" for name in ("real", "link", "pipe"))
    real.touch(0o600)
    link.symlink_to(real)
    os.mkfifo(pipe)
    reader = os.open(pipe, os.O_RDONLY | os.O_NONBLOCK)
    for path in (link, pipe):
        make_result(make_circle()).save(path, all_contours=True)
    assert (
        os.read(reader, 9999)
        == real.read_bytes()
        == render_contours(make_result(make_circle()), ".csv")
    )
    os.close(reader)
    assert link.is_symlink()
    assert stat.S_IMODE(real.stat().st_mode) == 0o600
    assert len(list(tmp_path.iterdir())) == 3


def test_a_self_intersecting_contour_has_one_area_in_every_format():
    result = make_result(BOW_TIE)
    (feature,) = json.loads(render_contours(result, ".geojson"))["features"]
    (row,) = parse_rows(render_contours(result, ".csv"))
    (annotation,) = json.loads(render_contours(result, ".coco.json"))["annotations"]
    (contour,) = json.loads(render_contours(result, ".json"))["contours"]
    areas = [each["area"] for each in (feature["properties"]["measurements"], annotation, contour)]
    assert [*areas, float(row["area"])] == [BOW_TIE.area] * 4
    assert shape(feature["geometry"]).area > 2 * BOW_TIE.area


def test_the_objects_method_reports_a_boundary_cost_and_no_likelihood():
    contour = make_circle(log_likelihood=None, proven=None, boundary_cost=2.5)
    result = replace(make_result(contour), method="objects")
    row = parse_rows(render_contours(result, ".csv"))[0]
    assert (row["log_likelihood"], row["proven"]) == ("", "")
    assert float(row["boundary_cost"]) == 2.5
    feature = json.loads(render_contours(result, ".geojson"))["features"][0]
    assert "log_likelihood" not in feature["properties"]["measurements"]
    text = table.render(result, View(top=1))
    assert "boundary cost" in text
    assert "proven" not in text


@pytest.mark.parametrize("top", ["3", 2.5, 0])
def test_top_is_an_integer(top):
    with pytest.raises(InputError, match="top must be"):
        render(find_contours(draw_squares()), ".json", View(top=top))


def test_a_label_does_not_hide_a_later_one_inside_it():
    inner = make_circle(radius=5)
    labels = render_array(make_result(make_circle(), inner), ".labels.png")
    assert ((labels == 2) == np.asarray(inner.mask(WIDTH, HEIGHT))).all()
    assert (labels == 1).sum() > 600


def test_overlapping_candidates_do_not_erase_the_best_label():
    whole = make_circle()
    halves = make_contour(whole.points[:91]), make_contour([*whole.points[90:], whole.points[0]])
    labels = render_array(make_result(whole, *halves, make_circle(X + 9, radius=9)), ".labels.png")
    assert ((labels == 1) == np.asarray(whole.mask(WIDTH, HEIGHT))).all()
    assert set(labels.flat) == {0, 1, 4}


def test_a_group_that_is_mostly_bridged_does_not_hide_a_member_on_its_outline():
    member = make_circle(X + 9, radius=6.3, seen=0.9)
    labels = render_array(make_result(make_circle(seen=0.5), member), ".labels.png")
    assert ((labels == 2) == np.asarray(member.mask(WIDTH, HEIGHT))).all()


def test_a_clean_tray_does_not_hide_a_coin_at_its_rim():
    coin = make_circle(X + 11, radius=4.3, seen=0.9)
    labels = render_array(make_result(make_circle(), coin), ".labels.png")
    assert ((labels == 2) == np.asarray(coin.mask(WIDTH, HEIGHT))).all()


def test_lying_inside_a_worse_contour_does_not_raise_a_label_above_a_better_one():
    best, tray, coin = make_circle(25, 30, 15), make_circle(55, 30, 25), make_circle(42, 30, 6)
    labels = render_array(make_result(best, tray, coin), ".labels.png")
    assert ((labels == 1) == np.asarray(best.mask(WIDTH, HEIGHT))).all()
    assert labels[30, 45] == 3


@pytest.mark.parametrize("seen", [0.5, 1.0])
@given(st.lists(st.tuples(st.floats(25, 75), st.floats(25, 35), st.floats(0.1, 24)), min_size=1))
@example([(50, 30, 20), (66, 30, 4.3)])  # a coin at the rim
@example([(50, 30, 20), (61, 30, 9.3)])  # too large for one
def test_a_label_is_covered_only_by_better_ones_and_by_those_that_they_contain(seen, circles):
    def contains(k, inner):
        small = 10 * inner.sum() < masks[k].sum()
        within = masks[k][inner].mean() >= 0.9
        return cores[k][inner].all() or (seen == 1 and small and within)

    contours = [make_circle(*each, seen=seen) for each in circles]
    masks = [np.asarray(each.mask(WIDTH, HEIGHT)) for each in contours]
    cores = [sliding_window_view(np.pad(each, 1), (3, 3)).all(axis=(2, 3)) for each in masks]
    labels = render_array(make_result(*contours), ".labels.png")
    assert ((labels > 0) == np.any(masks, axis=0)).all()
    for rank, own in enumerate(masks, 1):
        assert own[labels == rank].all()
        for other in set(labels[own]):
            assert other <= rank or any(contains(k, masks[other - 1]) for k in range(rank))
