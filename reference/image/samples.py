"""Decoded pixels in the source's own units, and the limit on their number."""

from collections.abc import Sequence
from typing import NamedTuple

from PIL import Image

from reference.errors import InputError
from reference.image.calibration import PixelSize

MAX_PIXELS = 80_000_000


class Samples(NamedTuple):
    """An upright image whose values are not yet scaled."""

    bands: Sequence[Image.Image]
    """Grey, or red, green and blue: in mode L for 8-bit data, and in mode F for deep data."""
    alpha: Image.Image | None = None
    """The opacity, in mode L."""
    max_value: int | None = None
    """The greatest sample value that the header allows, if it states one."""
    offset: float = 0
    """What was subtracted from the values so that 32-bit floats resolve their differences."""
    is_inverted: bool = False
    """Whether the lowest value is displayed as white."""
    pixel_size: PixelSize | None = None
    profile: bytes | None = None
    """The ICC profile, if it describes the red, green and blue bands."""


def check_size(width: int, height: int) -> None:
    """Raise InputError if an image of this size is empty or exceeds MAX_PIXELS."""
    if width < 1 or height < 1:
        raise InputError(f"the image is {width}x{height}, so it has no pixels")
    if width * height > MAX_PIXELS:
        raise InputError(f"{width}x{height} is over the limit of {MAX_PIXELS:,} pixels")
