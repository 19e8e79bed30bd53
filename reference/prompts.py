"""Prompts: a box around an object, or a point on it, by which a user asks for that object."""

import math
from collections.abc import Iterable
from numbers import Real
from typing import NamedTuple

from reference.errors import InputError
from reference.geometry.polygons import Ring, compute_bounding_box, contains_point


class BoxPrompt(NamedTuple):
    """A box around an object, as inclusive pixel indices."""

    left: int
    top: int
    right: int
    bottom: int


class PointPrompt(NamedTuple):
    """A point on an object. Pixel centres are at integers."""

    x: float
    y: float


type Prompt = BoxPrompt | PointPrompt


def parse_prompts(
    boxes: Iterable[Iterable[float]], points: Iterable[Iterable[float]], width: int, height: int
) -> tuple[Prompt, ...]:
    """Return `boxes` and then `points` as prompts for an image of `width` × `height` pixels.

    Box sides are rounded, and a box that is partly outside the image is clipped to it. Raises
    InputError for a malformed prompt, an empty box, or a prompt that is outside the image.
    """
    prompts: list[Prompt] = []
    for values in _parse_rows(boxes, "boxes", BoxPrompt._fields):
        left, top, right, bottom = map(round, values)
        name = f"box {left},{top},{right},{bottom}"
        if right < left or bottom < top:
            raise InputError(f"{name} is empty: it needs left <= right and top <= bottom")
        if right < 0 or bottom < 0 or left >= width or top >= height:
            raise InputError(f"{name} is outside the {width}x{height} image")
        prompts.append(
            BoxPrompt(max(left, 0), max(top, 0), min(right, width - 1), min(bottom, height - 1))
        )
    for x, y in _parse_rows(points, "points", PointPrompt._fields):
        if not (-0.5 <= x < width - 0.5 and -0.5 <= y < height - 0.5):
            raise InputError(f"point {x:g},{y:g} is outside the {width}x{height} image")
        prompts.append(PointPrompt(x, y))
    return tuple(prompts)


def compute_prompt_match(prompt: Prompt, ring: Ring) -> float:
    """Return how well `ring` answers `prompt`, from 0 to 1.

    For a point it is 1 if `ring` contains it. For a box it is the intersection over union with the
    bounding box of `ring`.
    """
    if isinstance(prompt, PointPrompt):
        return float(contains_point(ring, prompt))
    box = compute_bounding_box(ring)
    width = min(box.right, prompt.right + 0.5) - max(box.left, prompt.left - 0.5)
    height = min(box.bottom, prompt.bottom + 0.5) - max(box.top, prompt.top - 0.5)
    overlap = max(0, width) * max(0, height)
    prompt_area = (prompt.right - prompt.left + 1) * (prompt.bottom - prompt.top + 1)
    return overlap / (prompt_area + (box.right - box.left) * (box.bottom - box.top) - overlap)


def _parse_rows(
    rows: Iterable[Iterable[float]], name: str, fields: tuple[str, ...]
) -> list[list[float]]:
    """Return `rows` as floats. Raises InputError unless each has a finite number for each field."""
    message = f"{name} must be a list of ({', '.join(fields)}), each a finite number"
    try:
        parsed = [list(row) for row in rows]
    except TypeError:
        raise InputError(message) from None
    for row in parsed:
        if len(row) != len(fields) or not all(
            isinstance(v, Real) and math.isfinite(v) for v in row
        ):
            raise InputError(f"{message}, not {tuple(row)}")
    return [list(map(float, row)) for row in parsed]
