"""Builders for the inputs of the recipes."""

import math
from collections.abc import Callable
from functools import cache
from pathlib import Path
from random import Random
from typing import Any, NamedTuple

from reference import Parameters, read_image
from reference.conformance.stages import solve_stage

PHOTOGRAPHS = Path(__file__).parents[3] / "docs" / "images"
SIZE = {"width": 400, "height": 300}


class Recipe(NamedTuple):
    title: str
    requirements: tuple[str, ...]
    catches: str
    stage_input: Any
    parameters: Parameters
    check_output: Callable[[Any], bool] | None
    """A predicate on the output that follows from the input's geometry alone."""
    timeout: float | None = None


def make_recipe(title, requirements, catches, stage_input, check_output=None, **parameters):
    rules = tuple(requirements.split())
    return Recipe(title, rules, catches, stage_input, Parameters(**parameters), check_output)


def make_chooser(seed):
    """Return a Random.choice that uses only `random()`, which is stable across Python versions."""
    random = Random(seed)
    return lambda choices: choices[int(random.random() * len(choices))]


def make_segment(x0, y0, x1, y1, bright=200, dark=60):
    return {"x0": x0, "y0": y0, "x1": x1, "y1": y1, "bright": bright, "dark": dark}


def make_ring(corners, trim=1, bright=200, dark=60):
    """Return the sides of a polygon, each stopping `trim` pixels short of both of its corners."""
    tangents = []
    for a, b in zip(corners, [*corners[1:], corners[0]], strict=True):
        dx, dy = (trim * (q - p) / math.dist(a, b) for p, q in zip(a, b, strict=True))
        ends = a[0] + dx, a[1] + dy, b[0] - dx, b[1] - dy
        tangents.append(make_segment(*(round(end, 4) for end in ends), bright, dark))
    return tangents


def make_box(left, top, right, bottom):
    return [(left, top), (right, top), (right, bottom), (left, bottom)]


def make_regular_polygon(count, radius, x=50, y=50, step=1, start=0.1):
    """Return the corners of a regular polygon, or with `step` 2 of a star."""
    angles = (start + math.tau * step * i / count for i in range(count))
    return [
        (round(x + radius * math.cos(a), 3), round(y + radius * math.sin(a), 3)) for a in angles
    ]


def rotate_point(x, y):
    """Rotate by about 53°, with a rounding error that is the same on every machine."""
    return 0.6 * x - 0.8 * y, 0.8 * x + 0.6 * y


def rotate_tangents(tangents):
    """Rotate the tangents, which turns exact ties into near ties."""
    return [
        make_segment(
            *rotate_point(t["x0"], t["y0"]), *rotate_point(t["x1"], t["y1"]), t["bright"], t["dark"]
        )
        for t in tangents
    ]


def reverse_segment(t):
    return make_segment(t["x1"], t["y1"], t["x0"], t["y0"], t["bright"], t["dark"])


def draw_image(width, height, get_level, noise=0, samples=1):
    """Return an image of get_level(x, y), averaged over samples² positions in each pixel."""
    random, offsets = Random(7), [(i + 0.5) / samples - 0.5 for i in range(samples)]

    def compute_pixel(x, y):
        mean = math.fsum(get_level(x + u, y + v) for u in offsets for v in offsets) / samples**2
        gaussian = math.fsum(random.random() - 0.5 for _ in range(12))  # nearly normal, σ = 1
        return max(0, min(math.floor(mean + noise * gaussian + 0.5001), 255))

    rows = [[compute_pixel(x, y) for x in range(width)] for y in range(height)]
    return {"image": {"width": width, "height": height, "pixels": rows}}


def compute_blurred_step(distance, blur, dark=60, bright=200):
    """Return the grey level at a signed distance from a step that a Gaussian has blurred."""
    return dark + (bright - dark) * (1 + math.erf(distance / blur / math.sqrt(2))) / 2


def is_inside(corners, x, y):
    pairs = zip(corners, [*corners[1:], corners[0]], strict=True)
    crossed = (
        (y0 > y) != (y1 > y) and x < x0 + (y - y0) * (x1 - x0) / (y1 - y0)
        for (x0, y0), (x1, y1) in pairs
    )
    return sum(crossed) % 2 == 1


CROPS = {
    "coins-one-coin": ("coins", 78, 102, 46, 46),
    "coins-rim": ("coins", 310, 20, 26, 24),
    "camera-face": ("camera", 205, 125, 32, 28),
    "camera-tripod": ("camera", 275, 290, 28, 26),
    "chelsea-eye": ("chelsea", 150, 92, 40, 36),
    "coffee-spoon": ("coffee", 330, 235, 32, 28),
}


def load_named_crop(name):
    return load_crop(*CROPS[name])


@cache
def load_crop(photograph, left, top, width, height):
    grey = read_image(PHOTOGRAPHS / f"{photograph}.pgm").grey
    rows = [list(grey.get_row(y)[left : left + width]) for y in range(top, top + height)]
    return {"image": {"width": width, "height": height, "pixels": rows}}


def list_photograph_inputs(*stages):
    """Return three crops after `stages`, with a fixed noise, as the estimate leaves few edges."""
    return [
        (name, run_stages(load_named_crop(name), "edges", *stages, noise=10))
        for name in list(CROPS)[1:4]
    ]


def run_stages(stage_input, *stages, **parameters):
    """Return the document after the reference's `stages`, as the input of a later stage."""
    stage_input = stage_input.get("image", SIZE) | stage_input
    for stage in stages:
        stage_input |= solve_stage(stage, stage_input, Parameters(**parameters))
    return stage_input
