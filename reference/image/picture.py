"""What `read_image` returns. All of it is immutable and can be pickled."""

from collections.abc import Iterable
from typing import Literal, NamedTuple

from PIL import Image

from reference.grey import Grey
from reference.image.calibration import PixelSize

LUMA_WEIGHTS = (0.299, 0.587, 0.114)
"""Of red, green and blue, from ITU-R BT.601."""


class Colour(NamedTuple):
    """An RGB image with three bytes per pixel, in row-major order."""

    width: int
    height: int
    pixels: bytes
    profile: bytes | None = None
    """The source's ICC profile. It is not applied, but outputs in these colours embed it."""

    def __repr__(self) -> str:
        return f"<Colour {self.width}x{self.height}>"

    @property
    def __array_interface__(self) -> dict[str, object]:
        """The description from which NumPy makes a read-only array indexed [y, x, channel]."""
        shape = self.height, self.width, 3
        return {"version": 3, "shape": shape, "typestr": "|u1", "data": self.pixels}

    def to_pillow(self) -> Image.Image:
        """Return a Pillow image in mode RGB."""
        return Image.frombytes("RGB", (self.width, self.height), self.pixels)


class Intensity(NamedTuple):
    """The sample values of a source, neither scaled nor rounded. Colours count as their luma."""

    width: int
    height: int
    mode: Literal["RGB", "F"]
    """The Pillow mode that describes `pixels`."""
    pixels: bytes
    offset: float = 0
    """What to add to a stored value to get the source's."""

    def __repr__(self) -> str:
        return f"<Intensity {self.width}x{self.height}>"

    def to_pillow(self) -> Image.Image:
        """Return the values minus `offset` as a Pillow image in mode F."""
        return Image.frombytes(self.mode, (self.width, self.height), self.pixels).convert("F")

    def compute_mean(self, spans: Iterable[tuple[int, int, int]]) -> float:
        """Return the mean over (y, start, stop) spans, which hold at least one pixel in all."""
        weights = LUMA_WEIGHTS if self.mode == "RGB" else (1,)
        values = self.pixels if self.mode == "RGB" else memoryview(self.pixels).cast("f")
        stride, total, pixel_count = len(weights), 0.0, 0
        for y, start, stop in spans:
            row = values[(y * self.width + start) * stride : (y * self.width + stop) * stride]
            total += sum(weight * sum(row[band::stride]) for band, weight in enumerate(weights))
            pixel_count += stop - start
        return self.offset + total / pixel_count


class Picture(NamedTuple):
    """An upright, opaque image, and how it relates to its source."""

    grey: Grey
    white: float
    """The source's sample value that became 255."""
    black: float = 0
    """The source's sample value that became 0."""
    colour: Colour | None = None
    """The colours, on the scale of `grey`. None if every pixel is grey."""
    intensity: Intensity | None = None
    """The source's own values. None if `grey` equals them."""
    pixel_size: PixelSize | None = None
    """The ImageJ or OME calibration, if the source has one."""
    frame: int | None = None
    """The index of the frame, if one was chosen."""
