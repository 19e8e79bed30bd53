"""Read line segments, in the forms that other libraries return, as tangents."""

import math
import reprlib
from collections.abc import Iterable, Mapping, Sequence, Set
from itertools import islice

from PIL import Image, ImageDraw

from reference.errors import InputError
from reference.grey import WHITE, Grey
from reference.image import MAX_PIXELS
from reference.support.pillow import to_grey
from reference.tangents import Tangent

MAX_COORDINATE = 100_000
MIN_LENGTH = 0.01
"""A shorter segment is a point, and has no direction."""
MARGIN = 10
"""The margin, in pixels, right of and below the segments in an image of default size."""

_FORMS = "(x0, y0, x1, y1) or ((x0, y0), (x1, y1))"


def read_segments(segments: object) -> tuple[Tangent, ...]:
    """Return `segments` as tangents, in order, without zero-length and repeated ones.

    A `Tangent` keeps its grey levels. None, which OpenCV returns for no segments, gives no
    tangents. Raises InputError, with the index of the segment, if one is malformed.
    """
    if segments is None:
        return ()
    rows = _get_items(segments)
    if rows is None:
        raise InputError(
            f"segments must be a list or array of {_FORMS}, not {_format_value(segments)}"
        )
    tangents: dict[frozenset[tuple[float, float]], Tangent] = {}
    for index, row in enumerate(rows):
        try:
            x0, y0, x1, y1 = map(_parse_coordinate, _unpack_coordinates(row))
            levels = (row.bright, row.dark) if isinstance(row, Tangent) else (None, None)
            bright, dark = map(_parse_level, levels)
        except InputError as error:
            raise InputError(f"segment {index}: {error}") from None
        if (tangent := Tangent(x0, y0, x1, y1, bright, dark)).length >= MIN_LENGTH:
            tangents.setdefault(frozenset([(x0, y0), (x1, y1)]), tangent)
    return tuple(tangents.values())


def _get_items(value: object) -> Iterable[object] | None:
    """Return the items of a sequence or an array; None for text, mappings and scalars."""
    if hasattr(value, "__array__"):
        value = value.__array__().tolist()
    if isinstance(value, str | bytes | bytearray | Mapping) or not isinstance(value, Iterable):
        return None
    return value


def _unpack_coordinates(row: object) -> list[object]:
    """Return the four coordinates of `row`, which OpenCV wraps in a list of one."""

    def get_first_items(value: object) -> list[object]:
        return [] if isinstance(value, Set) else list(islice(_get_items(value) or (), 5))

    values = get_first_items(row[:4] if isinstance(row, Tangent) else row)
    if len(values) == 1:
        values = get_first_items(values[0])
    if len(values) == 2:
        start, end = map(get_first_items, values)
        values = start + end if len(start) == 2 else []
    if len(values) != 4:
        raise InputError(f"must be {_FORMS}, not {_format_value(row)}")
    return values


def _parse_coordinate(value: object) -> float:
    number = _to_float(value)
    if not abs(number) <= MAX_COORDINATE:
        limits = f"from {-MAX_COORDINATE:,} to {MAX_COORDINATE:,}"
        raise InputError(f"a coordinate must be a number {limits}, not {_format_value(value)}")
    return number


def _parse_level(value: object) -> float | None:
    if value is not None and not 0 <= _to_float(value) <= WHITE:
        raise InputError(f"a grey level must be from 0 to {WHITE}, not {_format_value(value)}")
    return None if value is None else _to_float(value)


def _to_float(value: object) -> float:
    """Return `value` as a float, or NaN if it is not a real number."""
    if isinstance(value, bool | str | bytes | complex) or not hasattr(value, "__float__"):
        return math.nan
    try:
        return float(value)
    except TypeError, ValueError, OverflowError:
        return math.nan


def _format_value(value: object) -> str:
    """Return a short, one-line representation of `value`."""
    try:
        return " ".join(reprlib.repr(value).split())
    except ValueError:  # Python refuses to print a number of thousands of digits
        return "an integer too large to print"


def draw_segments(tangents: Sequence[Tangent], size: object = None) -> Grey:
    """Return an image of `tangents` as black lines on white, with its origin at (0, 0).

    `size` is (width, height); by default it contains the tangents with a margin. Raises InputError
    if `size` is invalid, or the tangents and the image span more than MAX_PIXELS pixels.
    """
    xs = [0.0, *(x for t in tangents for x in (t.x0, t.x1))]
    ys = [0.0, *(y for t in tangents for y in (t.y0, t.y1))]
    if size is None:
        size = math.ceil(max(xs)) + MARGIN, math.ceil(max(ys)) + MARGIN
    sides = [_to_float(side) for side in islice(_get_items(size) or (), 3)]
    if len(sides) != 2 or not all(1 <= s <= MAX_PIXELS and s.is_integer() for s in sides):
        raise InputError(
            f"size must be (width, height) as positive integers, not {_format_value(size)}"
        )
    width, height = map(int, sides)
    span_width, span_height = max(width, *xs) - min(xs), max(height, *ys) - min(ys)
    if span_width * span_height > MAX_PIXELS:
        raise InputError(
            f"the segments and their image span {span_width:.0f}x{span_height:.0f} pixels, "
            f"and the limit is {MAX_PIXELS:,}; move them to the origin or scale them down"
        )
    image = Image.new("L", (width, height), WHITE)
    draw = ImageDraw.Draw(image)
    for tangent in tangents:
        draw.line([round(value) for value in tangent[:4]], 0)
    return to_grey(image)
