"""Each format of the regions, read back by the tools that people open it with."""

import io
import json
import math
from xml.etree import ElementTree

import jsonschema
import numpy as np
import pytest
import referencing
import tifffile
from PIL import Image, ImageCms
from pycocotools import mask as coco_mask
from pycocotools.coco import COCO
from pycocotools.cocoeval import COCOeval
from shapely.geometry import shape

from reference import InputError, find_contours
from reference.image.provenance import is_own_output
from reference.output import IMAGE_FORMATS, View, gather, render, style, table
from tests.commands import ROOT, parse_rows

pytestmark = pytest.mark.filterwarnings("ignore::DeprecationWarning:pycocotools")

WIDTH, HEIGHT = 170, 70
ROWS, COLUMNS = np.mgrid[:HEIGHT, :WIDTH]
BACKGROUND, FOREGROUND = (20, 40, 90), (240, 200, 120)
SVG = "{http://www.w3.org/2000/svg}"


def draw_disc(x, y, radius):
    return np.clip(radius + 0.5 - np.hypot(COLUMNS - x, ROWS - y), 0, 1)


# A washer, a small disc, and a disc that touches the bottom border.
OBJECTS = [
    draw_disc(35.3, 33.8, 24) - draw_disc(35.3, 33.8, 10),
    draw_disc(85.6, 30.1, 9),
    draw_disc(135.2, 53.4, 17),
]
SCENE = np.round(BACKGROUND + sum(OBJECTS)[..., None] * np.subtract(FOREGROUND, BACKGROUND))
SCENE = SCENE.astype("u1")


@pytest.fixture(scope="module")
def result():
    result = find_contours(SCENE)
    assert sorted(region.hole_count for region in result.regions) == [0, 0, 1]
    return result


def render_array(result, suffix, **view):
    return np.asarray(Image.open(io.BytesIO(render(result, suffix, View(**view)))))


def render_json(result, suffix, **view):
    return json.loads(render(result, suffix, View(**view)))


def find_label(result, x):
    return min(result.regions, key=lambda region: abs(region.centroid[0] - x)).label


@pytest.mark.parametrize(
    ("view", "expected_xs"),
    [
        ({}, [35, 86, 135]),
        ({"min_area": 400}, [35, 135]),
        ({"max_area": 400}, [86]),
        ({"exclude_border": True, "min_score": 0}, [35, 86]),
        ({"min_area": 1e6}, []),
    ],
)
def test_every_format_shows_the_same_regions_with_the_same_labels(result, view, expected_xs):
    rows = parse_rows(render(result, ".csv", View(**view)))
    assert sorted(float(row["x"]) for row in rows) == pytest.approx(expected_xs, abs=0.7)
    labels = list(range(1, len(rows) + 1))
    svg = ElementTree.fromstring(render(result, ".svg", View(**view)))
    features = render_json(result, ".geojson", **view)["features"]
    annotations = render_json(result, ".coco.json", **view)["annotations"]
    regions = render_json(result, ".json", **view)["regions"]
    printed = [line.split() for line in table.render(result, View(**view)).splitlines()[3:]]
    image = render_array(result, ".labels.png", **view)

    assert [int(row["label"]) for row in rows] == [int(cells[0]) for cells in printed] == labels
    assert [each["label"] for each in regions] == [each["label"] for each in annotations] == labels
    assert [int(feature["properties"]["name"]) for feature in features] == labels
    assert sorted(int(g.get("data-label")) for g in svg.iterfind(".//*[@data-label]")) == labels
    assert sorted(int(text.text) for text in svg.iter(f"{SVG}text")) == labels
    assert set(image.flat) == {0, *labels}
    for index, row in enumerate(rows):
        areas = (
            regions[index]["area"],
            annotations[index]["area"],
            shape(features[index]["geometry"]).area,
            float(printed[index][4]),
            (image == index + 1).sum(),
        )
        assert areas == pytest.approx([float(row["area"])] * 5, rel=0.03)
    assert (tifffile.imread(io.BytesIO(render(result, ".tif", View(**view)))) == image).all()
    assert (render_array(result, ".mask.png", **view) == 255 * (image > 0)).all()


def test_min_score_keeps_a_region_of_exactly_that_score(result):
    best = max(region.score for region in result.regions)
    assert {region.score for region in View(min_score=best).select_regions(result)} == {best}


def test_the_summary_counts_regions_and_contours(result):
    found = f"from {len(result.contours)} closed contours"
    assert table.format_summary(result, View()) == f"image (170x70): 3 regions {found}\n"
    assert f"1 region {found}; the filters dropped 2" in table.render(result, View(max_area=400))


def test_a_csv_row_has_the_geometry_of_the_region_and_the_rest_of_its_contour(result):
    content = render(result, ".csv")
    assert content.startswith(render(result, ".csv", View(top=1)).splitlines()[0] + b",label,")
    region = result.regions[find_label(result, 35) - 1]
    contour, row = result.contours[region.contour_index], parse_rows(content)[region.label - 1]
    expected = {
        **dict(zip(["left", "top", "right", "bottom"], region.bbox, strict=True)),
        **{name: getattr(region, name) for name in ["area", "solidity", "intensity_mean", "score"]},
        "rank": region.contour_index + 1,
        "seen": contour.seen,
        "hole_count": 1,
    }
    assert {name: float(row[name]) for name in expected} == pytest.approx(expected)
    assert float(row["area"]) == pytest.approx(math.pi * (24**2 - 10**2), rel=0.02)


def test_holes_survive_in_geojson(result):
    feature = render_json(result, ".geojson")["features"][find_label(result, 35) - 1]
    polygon = shape(feature["geometry"])
    (hole,) = polygon.interiors
    assert (polygon.is_valid, polygon.exterior.is_ccw, hole.is_ccw) == (True, True, False)
    assert hole.centroid.coords[0] == pytest.approx((35.8, 34.3), abs=0.1)
    assert {type(value) for value in feature["properties"]["measurements"].values()} == {int, float}


def test_cocoeval_scores_the_annotations_against_the_true_masks(result):
    document = render_json(result, ".coco.json")
    truth = COCO()
    truth.dataset = document | {"annotations": []}
    for index, coverage in enumerate(OBJECTS, 1):
        encoded = coco_mask.encode(np.asfortranarray(coverage > 0.5, "u1"))
        identifiers = {"id": index, "image_id": 1, "category_id": 1, "iscrowd": 0}
        truth.dataset["annotations"].append(
            identifiers | {"segmentation": encoded, "area": coverage.sum()}
        )
    truth.createIndex()
    detections = truth.loadRes(document["annotations"])
    washer = result.regions[find_label(result, 35) - 1]
    assert (detections.annToMask(detections.anns[washer.label]) == np.asarray(washer.mask())).all()
    evaluation = COCOeval(truth, detections, "segm")
    evaluation.evaluate()
    evaluation.accumulate()
    evaluation.summarize()
    assert evaluation.stats[0] >= 0.9


def test_the_cutout_has_the_original_colours_and_nothing_of_the_background(result):
    cutout, mask = render_array(result, ".cutout.png"), render_array(result, ".mask.png") > 0
    assert not cutout[~mask].any()
    assert (cutout[mask, :3] == SCENE[mask]).all()
    assert cutout[mask, 3].min() >= 128
    assert cutout[30, 85, 3] == 255 > cutout[mask, 3].min()


@pytest.mark.parametrize("view", [{}, {"top": 3}])
def test_an_overlay_keeps_the_original_colours(result, view):
    overlay = render_array(result, ".png", **view)
    zoom = overlay.shape[1] // WIDTH
    assert tuple(overlay[5 * zoom, 110 * zoom]) == BACKGROUND
    assert tuple(overlay[62 * zoom, 135 * zoom]) == FOREGROUND


def test_an_overlay_draws_the_holes(result):
    overlay = render_array(result, ".png")
    zoom = overlay.shape[1] // WIDTH
    across_hole = overlay[round(34.3 * zoom), 44 * zoom : 48 * zoom]
    assert style.get_colour(find_label(result, 35)) in map(tuple, across_hole)


@pytest.mark.parametrize("suffix", [".png", ".cutout.png"])
def test_the_colour_profile_is_kept(suffix):
    profile, file = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes(), io.BytesIO()
    Image.fromarray(SCENE[:9, :20]).save(file, "PNG", icc_profile=profile)
    with Image.open(io.BytesIO(render(find_contours(file), suffix))) as image:
        assert image.info["icc_profile"] == profile


@pytest.mark.parametrize("suffix", IMAGE_FORMATS)
def test_image_outputs_are_marked(result, tmp_path, suffix):
    result.save(tmp_path / f"a{suffix}")
    assert is_own_output(tmp_path / f"a{suffix}")


def test_a_pixel_size_adds_physical_measurements(result):
    index = find_label(result, 86) - 1
    square, oblong = (
        {name: float(value) for name, value in row.items() if name.endswith(("_um", "_um2"))}
        for size in ("0.5um", "0.5x1um")
        for row in [parse_rows(render(result, ".csv", View(pixel_size=size)))[index]]
    )
    lengths = ["equivalent_diameter_area", "axis_major_length", "axis_minor_length"]
    assert square == pytest.approx(
        {"area_um2": math.pi * 4.5**2, "perimeter_um": math.pi * 9, "x_um": 42.8, "y_um": 15.05}
        | {f"{name}_um": 9 for name in [*lengths, "feret_diameter_max"]},
        rel=0.03,
    )
    assert oblong["area_um2"] == pytest.approx(2 * square["area_um2"])
    axes = oblong["axis_major_length_um"], oblong["axis_minor_length_um"]
    assert axes == pytest.approx((18, 9), rel=0.03)


def test_a_calibration_applies_by_itself_and_gathered_tables_keep_every_column(result):
    file = io.BytesIO()
    tifffile.imwrite(file, SCENE, imagej=True, resolution=(4, 4), metadata={"unit": "nm"})
    calibrated = find_contours(file)
    assert render_json(calibrated, ".json")["pixel_size"] == {"x": 0.25, "y": 0.25, "unit": "nm"}
    assert "area_mm2" in render_json(calibrated, ".json", pixel_size="1mm")["regions"][0]
    parts = [render(each, ".csv", View(name='a,"\r\n')) for each in (result, calibrated)]
    rows = parse_rows(b"".join(gather(".csv", parts)))
    assert rows[3:] == parse_rows(parts[1])
    assert [row["area_nm2"] for row in rows[:3]] == [""] * 3
    assert float(rows[3]["area_nm2"]) == pytest.approx(float(rows[3]["area"]) / 16)


@pytest.mark.parametrize(
    ("view", "message"),
    [
        ({"min_area": -1}, "min_area must be a number of at least 0"),
        ({"max_area": "9"}, "max_area must be"),
        ({"min_score": math.nan}, "min_score must be a number from 0 to 1"),
        ({"min_area": 2, "max_area": 1}, "max_area must not be less than min_area"),
        ({"min_area": 0, "top": 1}, "min_area filters regions, but top shows contours"),
        ({"pixel_size": 0.3}, "pixel_size: a pixel size is"),
    ],
)
def test_invalid_options_are_refused(result, tmp_path, view, message):
    with pytest.raises(InputError, match=message):
        result.save(tmp_path / "a.csv", **view)


@pytest.fixture(scope="module")
def validator():
    schema = json.loads((ROOT / "spec/schemas/result.json").read_text())
    registry = referencing.Registry().with_contents([("result.json", schema)])
    return jsonschema.Draft202012Validator(schema, registry=registry)


@pytest.mark.parametrize("method", ["paper", "objects"])
def test_the_schema_accepts_result_files_of_this_release_and_of_format_1_0(validator, method):
    stored = json.loads((ROOT / f"tests/data/result-1.0-{method}.json").read_text())
    current = render_json(find_contours(SCENE, method=method), ".json", pixel_size="2um")
    validator.validate(stored)
    validator.validate(current)
    assert set(stored) < set(current) <= set(validator.schema["properties"])
    assert set(stored["contours"][0]) <= set(current["contours"][0])
    del current["regions"][0]["exterior"]
    assert not validator.is_valid(current)
