"""The CPU time of each method, stage and format, called from Python."""

import random
from functools import cache, partial

import numpy as np
import pytest
from PIL import Image, ImageDraw, ImageFilter
from skimage.feature import canny
from skimage.segmentation import felzenszwalb

import reference
from reference import find_contours
from reference.output import render
from tests.benchmarks.photographs import COLOUR_NAMES, NAMES, SIZE, build_mosaic, load_photograph
from tests.pictures import AWKWARD

METHODS = ["paper", "objects"]
STAGES = {
    "edges": lambda result: reference.detect_edges(result.image),
    "tangents": lambda result: reference.extend_tangents(result.edges),
    "graph": lambda result: reference.build_graph(result.tangents, result.width, result.height),
    "cycles": lambda result: reference.find_cycles(result.graph),
    "contours": lambda result: reference.rank_cycles(result.cycles, result.tangents),
    "regions": lambda result: reference.Result.from_data(result).regions,
}
SUFFIXES = ".json .csv .geojson .coco.json .labels.png .cutout.png .svg .png .html".split()  # noqa: SIM905


def find_regions(image, **options):
    result = find_contours(image, **options)
    assert result.regions is not None  # computes them
    return result


@cache
def get_result(name):
    return find_regions(load_photograph(name))


def make_felzenszwalb_baseline(image):
    return "felzenszwalb", partial(felzenszwalb, np.asarray(image))


def draw_nuclei(side):
    """Return a noisy field with a disc of about 12 px in each cell of 28 px, and their count."""
    rng, image = random.Random(1), Image.new("L", (side, side), 20)
    centres = [(x, y) for x in range(14, side - 13, 28) for y in range(14, side - 13, 28)]
    draw = ImageDraw.Draw(image)
    for x, y in centres:
        centre = x + rng.uniform(-6, 6), y + rng.uniform(-6, 6)
        draw.circle(centre, rng.uniform(5, 7), rng.randint(90, 220))
    noise = np.random.default_rng(1).normal(0, 3, (side, side))
    pixels = np.asarray(image.filter(ImageFilter.GaussianBlur(1))) + noise
    return pixels.round().clip(0, 255).astype("u1"), len(centres)


@pytest.mark.parametrize("name", NAMES)
@pytest.mark.parametrize("method", METHODS)
def test_photograph(compare, report, method, name):
    image = load_photograph(name)
    run = partial(find_regions, image, method=method)
    result = compare(run, *make_felzenszwalb_baseline(image))
    if result.cycles:
        report(f"{result.unproven:8} of {len(result.tangents)} tangents unproven")


@pytest.mark.parametrize("name", COLOUR_NAMES)
@pytest.mark.parametrize("method", METHODS)
def test_colour(compare, method, name):
    images = (load_photograph(name, mode=mode) for mode in ("RGB", "L"))
    colour, grey = (partial(find_regions, image, method=method) for image in images)
    compare(colour, "its grey copy", grey, 1)


@pytest.mark.parametrize("stage", STAGES)
@pytest.mark.parametrize("name", ["astronaut", "gravel"])
def test_stage(compare, name, stage):
    result, baseline = get_result(name), make_felzenszwalb_baseline(load_photograph(name))
    assert compare(partial(STAGES[stage], result), *baseline) == getattr(result, stage)


def test_plain_method(compare):
    optimized = partial(find_contours, load_photograph("coins"))
    plain = compare(partial(optimized, plain=True), "optimized", optimized, 1)
    assert plain.graph == get_result("coins").graph


def test_ten_photographs_tiled(compare):
    """Ten times this ratio is the multiple of the mean time for one."""
    names = NAMES[:10]
    images = list(map(load_photograph, names))
    tiled = partial(find_regions, build_mosaic(names, 5, 2))
    compare(tiled, "the ten in turn", lambda: list(map(find_regions, images)), 1)


@pytest.mark.parametrize("method", METHODS)
def test_field_of_nuclei(compare, report, method):
    (large, expected_count), (small, _) = draw_nuclei(2000), draw_nuclei(500)
    run = partial(find_regions, method=method)
    result = compare(partial(run, large), "a sixteenth of the area", partial(run, small), 1)
    report(f"{len(result.regions):8} regions for {expected_count} nuclei")


@pytest.mark.parametrize("name", AWKWARD)
@pytest.mark.parametrize("method", METHODS)
def test_awkward(compare, report, method, name):
    images = AWKWARD[name](SIZE), load_photograph("astronaut")
    awkward, baseline = (partial(find_regions, image, method=method) for image in images)
    result = compare(awkward, "a photograph", baseline, 1)
    if result.cycles:
        report(
            f"{len(result.tangents) / len(get_result('astronaut').tangents):19.2f} x its tangents"
        )


@pytest.mark.parametrize("size", [(1, 10_000), (10_000, 1)], ids=["column", "row"])
def test_one_pixel_thin(compare, size):
    images = AWKWARD["noise"](size), load_photograph("astronaut", (100, 100))
    thin, baseline = (partial(find_regions, image) for image in images)
    compare(thin, "a photograph", baseline)


@pytest.mark.parametrize("method", METHODS)
def test_edge_map(compare, method):
    image = load_photograph("astronaut")
    lines = Image.fromarray(canny(np.asarray(image), 2))
    run = partial(find_regions, lines, method=method, edge_map=True)
    assert compare(run, *make_felzenszwalb_baseline(image)).contours


@pytest.mark.parametrize("method", METHODS)
def test_box(compare, method):
    run = partial(find_regions, load_photograph("astronaut", mode="RGB"), method=method)
    compare(partial(run, boxes=[(20, 0, 290, 299)]), "no prompt", run, 1)


@pytest.mark.parametrize("suffix", SUFFIXES)
def test_format(compare, suffix):
    run = partial(find_regions, load_photograph("astronaut"))
    assert compare(partial(render, get_result("astronaut"), suffix), "the run", run, 1)
