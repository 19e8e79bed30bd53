"""Images held as numbers in memory. Arrays are used through their methods, without NumPy."""

import math
from array import array
from collections.abc import Sequence
from itertools import chain
from numbers import Integral
from typing import Any, cast

from PIL import Image

from reference.errors import InputError
from reference.grey import WHITE, Grey
from reference.image.conversion import check_finite, scale_band
from reference.image.levels import Levels, get_full_scale
from reference.image.samples import Samples, check_size
from reference.support.pillow import to_pillow

OFFSET_SAMPLE_COUNT = 1000
MIN_RANGE, MAX_RANGE = 1e-35, 3.4028235e38
"""The differences that 32-bit floats hold with enough precision."""


def read_grey(grey: Grey) -> Samples:
    """Wrap grey levels. Raises InputError if their number does not match the size."""
    check_size(grey.width, grey.height)
    if len(grey.pixels) != grey.width * grey.height:
        raise InputError(f"{len(grey.pixels)} grey levels do not fill {grey.width}x{grey.height}")
    return Samples([to_pillow(grey)])


def read_array(values: Any) -> Samples:
    """Read a NumPy array of shape (height, width) or (height, width, channels)."""
    if values.dtype.kind not in "buif":
        raise InputError(f"pixels must be real numbers, not {values.dtype}")
    if values.ndim == 2:
        values = values[:, :, None]
    size = _validate_shape(values.shape)
    channels = [values[:, :, index] for index in range(values.shape[2])]
    # NumPy's default integer type, like Python's, says nothing about the depth of the data.
    is_default_integer = values.dtype.kind == "i" and values.dtype.itemsize == 8
    if values.dtype == "u1" or (is_default_integer and 0 <= values.min() <= values.max() <= WHITE):
        return _split_alpha(
            [Image.frombytes("L", size, c.astype("u1").tobytes()) for c in channels]
        )
    if values.dtype.itemsize <= (4 if values.dtype.kind == "f" else 2):  # exact as 32-bit floats
        offset = 0.0
    else:
        offset = choose_offset(channels[0].flat)
        _check_range(float(values.max()) - float(values.min()))
    shifted = ((channel.astype("f8") - offset).astype("f4") for channel in channels)
    return _split_alpha([Image.frombytes("F", size, c.tobytes()) for c in shifted], offset)


def read_lists(rows: Sequence[Any]) -> Samples:
    """Read rows of pixels, where each pixel is a number or a sequence of channels."""
    try:
        width = _get_common_length(rows, "rows")
        check_size(width, len(rows))
        values, channel_count = list(chain.from_iterable(rows)), 1
        if hasattr(values[0], "__len__"):
            channel_count = _get_common_length(values, "pixels")
            values = list(chain.from_iterable(values))
        numbers = array("d", values)
    except (TypeError, OverflowError) as error:
        raise InputError(f"an image must be a list of rows of numbers ({error})") from error
    size = _validate_shape((len(rows), width, channel_count))
    are_integers = all(t is not bool and issubclass(t, Integral) for t in set(map(type, values)))
    packed: array[Any]
    if are_integers and 0 <= min(numbers) <= max(numbers) <= WHITE:
        mode, offset, packed = "L", 0.0, array("B", values)
    else:
        mode, offset = "F", choose_offset(numbers[::channel_count])
        _check_range(max(numbers) - min(numbers))
        packed = array("f", [number - offset for number in numbers])
    channels = [packed[index::channel_count].tobytes() for index in range(channel_count)]
    return _split_alpha([Image.frombytes(mode, size, channel) for channel in channels], offset)


def choose_offset(values: Sequence[float]) -> float:
    """Return a central value to subtract, so that 32-bit floats keep the variation around it."""
    # Each value counts once, since a no-data value may fill most of the image.
    sample = sorted(set(values[:: len(values) // OFFSET_SAMPLE_COUNT + 1]))
    median = float(sample[len(sample) // 2])
    return median if math.isfinite(median) else 0


def _check_range(value_range: float) -> None:
    if 0 < value_range < MIN_RANGE or MAX_RANGE < value_range < math.inf:
        raise InputError(
            f"the values span {value_range:g}, which 32-bit floats cannot; rescale them"
        )


def _get_common_length(items: Sequence[Any], item_name: str) -> int:
    lengths = set(map(len, items))
    if len(lengths) > 1:
        raise InputError(f"the {item_name} differ in length, from {min(lengths)} to {max(lengths)}")
    return max(lengths, default=0)


def _validate_shape(shape: tuple[int, ...]) -> tuple[int, int]:
    """Return the width and height of an array. Raises InputError if it is not an image."""
    if len(shape) != 3 or not 1 <= shape[2] <= 4:
        raise InputError(
            f"an image has shape (height, width) or (height, width, 1 to 4 channels), not {shape}"
        )
    check_size(shape[1], shape[0])
    return shape[1], shape[0]


def _split_alpha(channels: list[Image.Image], offset: float = 0) -> Samples:
    """Interpret the channels as grey, grey and alpha, RGB or RGBA. Alpha has its own scale."""
    if len(channels) % 2:
        return Samples(channels, offset=offset)
    *bands, alpha = channels
    check_finite(alpha)
    # Subtracting the offset may have rounded the greatest value up.
    opaque = get_full_scale(round(cast(float, alpha.getextrema()[1]) + offset, 2))
    return Samples(bands, scale_band(alpha, Levels(0, opaque), offset), offset=offset)
