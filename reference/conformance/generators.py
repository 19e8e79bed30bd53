"""Random cases for each stage, drawn from a `random.Random` or from Hypothesis's shrinkable one.

Uniform random numbers almost never tie. So values are drawn on coarse grids, where they tie
exactly, and are then often rotated, which leaves the ties a rounding error apart. The first option
of each choice is the simplest, because shrinking moves towards it.
"""

import math
from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import chain, pairwise
from random import Random

from reference.conformance.cases import Case, make_case
from reference.conformance.messages import Json
from reference.conformance.schema import load_schema
from reference.conformance.stages import solve_stage
from reference.geometry.polygons import Point
from reference.nodes import get_tangent_index
from reference.parameters import Parameters

_DOMAINS = (
    {"width": 64, "height": 48},
    {"width": 400, "height": 300},
    {"width": 10**6, "height": 10**6},
)
"""The last makes likely links so cheap that their costs need `log1p`."""
_GREY_PAIRS = ((200, 60), (200, 60), (190, 70), (255, 0), (130.5, 129.25), (90, 30))
_PRIORS = ((1, 0, 0), (0, 1, 0), (0, 0, 1), (0.25, 0.25, 0.5), (0.5, 0, 0.5))


def generate_case(rng: Random, stage: str, size: int = 1) -> Case:
    """Return a case of `stage` with a valid random input and random parameters.

    `size` multiplies the limits on each dimension of the input.
    """
    parameters = _generate_parameters(rng, stage)
    if stage in ("edges", "pipeline"):
        stage_input = {"image": _generate_image(rng, size)}
    elif stage == "tangents":
        stage_input = {"edges": _generate_edges(rng, size)}
    elif stage == "links":
        segments = _generate_tangents(rng, chain(range(2), _iterate_randomly(rng, 10 * size)))
        pairs = [{"t1": t1, "t2": t2} for t1, t2 in pairwise(segments)]
        stage_input = rng.choice(_DOMAINS) | {"pairs": pairs}
    elif stage == "cycles" and rng.choice((False, True)):
        stage_input = {"graph": _generate_graph(rng, size)}
    else:
        max_count = 8 * size * (size if stage == "graph" else 1)
        stage_input = rng.choice(_DOMAINS) | {
            "tangents": _generate_tangents(rng, _iterate_randomly(rng, max_count))
        }
        for earlier in {"cycles": ["graph"], "contours": ["graph", "cycles"]}.get(stage, []):
            stage_input |= solve_stage(earlier, stage_input, parameters)
    return make_case(stage, "fuzz", stage_input, parameters)


def generate_seeded_cases(stage: str, count: int, seed: int) -> Iterator[Case]:
    """Yield `count` cases whose expected output is not empty, so that a stub passes none."""
    rng, member = Random(f"{stage} {seed}"), "contours" if stage == "pipeline" else stage
    for index in range(count):
        while not (case := generate_case(rng, stage)).expected[member]:
            pass
        yield replace(case, title=f"seed-{seed}-{index}")


def _iterate_randomly(rng: Random, max_count: int) -> Iterator[int]:
    """Yield up to `max_count` indices. Each has its own draw, so shrinking can delete any item."""
    for index in range(max_count):
        if not rng.randint(0, max_count):
            return
        yield index


def _generate_parameters(rng: Random, stage: str) -> Parameters:
    """Return the defaults with up to three of the stage's own parameters changed."""
    schemas = load_schema("parameters")["properties"]
    names = [name for name, s in schemas.items() if stage in ("pipeline", *s["x-stages"])]
    changes: dict[str, Json] = {}
    for _ in range(rng.choice((0, 0, 1, 2, 3))):
        name = rng.choice(names)
        schema, default = schemas[name], schemas[name]["default"]
        if name.startswith("p_"):
            priors = ("p_curvature", "p_interruption", "p_corner")
            changes |= zip(priors, rng.choice(_PRIORS), strict=True)
        elif schema["type"] == "boolean":
            changes[name] = not default
        elif schema["type"] == "integer":
            changes[name] = rng.randint(schema["minimum"], min(schema["maximum"], 2 * default))
        else:
            factor = rng.choice((0.5, 2, 0.25, 0.75, 1.25, 1.5, 5, 0.02, 0, 1e9))
            changes[name] = max(schema["minimum"], min(factor * (default or 4), schema["maximum"]))
    return Parameters(**changes)


def _generate_image(rng: Random, size: int) -> Json:
    """Return boxes, discs, diamonds and bands, sharp or blurred, with or without noise."""
    width, height = rng.randint(1, 24 * size), rng.randint(1, 24 * size)
    levels = (0, 255, 60, 200, 128, 140)
    norms: tuple[Callable[[float, float], float], ...]
    norms = (max, math.hypot, lambda u, v: u + v, lambda u, v: u)
    rows = [[float(level)] * width for level in [rng.choice(levels)] * height]
    for _ in _iterate_randomly(rng, 4 * size):
        level, norm, blur = rng.choice(levels), rng.choice(norms), rng.choice((0.01, 1, 4, 9))
        cx, cy = rng.randint(0, 2 * width) / 2, rng.randint(0, 2 * height) / 2
        radius = rng.randint(1, 9)
        for y, row in enumerate(rows):
            for x in range(width):
                coverage = 0.5 + (radius - norm(abs(x - cx), abs(y - cy))) / blur
                row[x] += max(0, min(coverage, 1)) * (level - row[x])
    amplitude, noise = rng.choice((0, 0, 3, 20)), Random(rng.randint(0, 999))
    pixels = [
        [max(0, min(round(value + noise.uniform(-amplitude, amplitude)), 255)) for value in row]
        for row in rows
    ]
    return {"width": width, "height": height, "pixels": pixels}


def _rotate_point(x: float, y: float, angle: float) -> Point:
    cos, sin = math.cos(angle), math.sin(angle)
    return x * cos - y * sin, x * sin + y * cos


def _choose_rotation(rng: Random) -> float:
    return rng.choice((0, 0, 0.5, math.pi / 4, math.pi / 2, 2, math.pi))


def _generate_edges(rng: Random, size: int) -> Json:
    """Return runs of points, which may touch and cross, with perturbed positions and normals."""
    angle, points = _choose_rotation(rng), {}
    for _ in _iterate_randomly(rng, 5 * size):
        row, column = rng.randint(0, 6 * size), rng.randint(8 * size, 14 * size)
        dy, dx = rng.choice(((0, 1), (1, 0), (1, 1), (1, -1)))
        polarity, (bright, dark) = rng.choice((1, -1)), rng.choice(_GREY_PAIRS)
        nx, ny = (polarity * component / math.hypot(dy, dx) for component in (-dy, dx))
        for _ in _iterate_randomly(rng, 8 * size):
            offset, degrees = rng.choice((0, 0, 0.5, -0.5, 0.25)), rng.choice((0, 0, 15, -60))
            position = _rotate_point(column + offset * nx, row + offset * ny, angle)
            normal = _rotate_point(*_rotate_point(nx, ny, math.radians(degrees)), angle)
            values = row, column, *position, *normal, 1, bright - row, dark
            points[row, column] = dict(
                zip(load_schema("edges", "point")["required"], values, strict=True)
            )
            row, column = row + dy, column + dx
    return [points[pixel] for pixel in sorted(points)]


def _generate_tangents(rng: Random, indices: Iterator[int]) -> Json:
    """Return a segment for each index. Most start near the end of the previous one, or repeat."""
    angle = _choose_rotation(rng)
    grey_pairs = rng.choice((_GREY_PAIRS, (*_GREY_PAIRS, *[(None, None)] * 6)))
    gaps = (0, 0, 1, -1, 2, -2, 0.5, 1.5, 4, -9, 20)
    directions = ((1, 0), (0, 1), (-1, 0), (0, -1), (1, 1), (-1, 0.5), (0.25, -1))
    x, y = 10.0, 10.0
    tangents: list[Json] = []
    for _ in indices:
        if len(tangents) > 0 and rng.randint(0, 3) == 3:  # its links tie exactly
            tangents.append(rng.choice(tangents))
            continue
        gx, gy, (dx, dy) = rng.choice(gaps), rng.choice(gaps), rng.choice(directions)
        length, (bright, dark) = rng.choice((4, 4, 2, 8, 1, 24)), rng.choice(grey_pairs)
        start, end = (x + gx, y + gy), (x + gx + dx * length, y + gy + dy * length)
        (x0, y0), (x1, y1) = _rotate_point(*start, angle), _rotate_point(*end, angle)
        tangents.append({"x0": x0, "y0": y0, "x1": x1, "y1": y1, "bright": bright, "dark": dark})
        if not (gx and rng.choice((False, True))):
            x, y = end
    return tangents


def _generate_graph(rng: Random, size: int) -> Json:
    """Return arbitrary links between a few tangents, with costs that often tie or nearly tie."""
    count, unit = rng.randint(2, 6 * size), rng.choice((1, 0.1))
    # Headings are in twentieths of a turn, so that running turns can equal the bound of 2.4.
    headings = [rng.randint(-9, 10) for _ in range(count)]
    headings = [h for heading in headings for h in (heading, heading - 10 + 20 * (heading <= 0))]
    nodes = []
    for source, heading in enumerate(headings):
        targets = [t for t in range(2 * count) if get_tangent_index(t) != get_tangent_index(source)]
        links = {}
        for _ in _iterate_randomly(rng, 4):
            target = rng.choice(targets)
            turn = (headings[target] - heading) % 20 - rng.choice((0, 0, 20))
            cost = unit * rng.randint(0, 6)
            links[target] = {"target": target, "cost": cost, "turn": turn * math.tau / 20}
        nodes.append({"heading": heading * math.tau / 20, "links": list(links.values())})
    return nodes
