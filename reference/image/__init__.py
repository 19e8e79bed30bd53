"""Image input: a file, Pillow image or array in; upright, opaque 8-bit planes out.

files.py        path or binary file -> one frame, as a Pillow image
tiff.py         the frames of a TIFF, and the layouts that Pillow misreads
netpbm.py       the frames and samples of a PGM or PPM
decoding.py     Pillow image -> samples
arrays.py       array or nested lists -> samples
levels.py       samples -> black and white levels
conversion.py   samples and levels -> picture
calibration.py  the physical size of a pixel
provenance.py   the mark on this program's own image files
"""

import os
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from numbers import Integral, Real
from typing import IO, Any, Protocol, cast

from PIL import Image

from reference.errors import InputError
from reference.grey import Grey
from reference.image import arrays, decoding, files
from reference.image.calibration import PixelSize
from reference.image.conversion import convert_to_picture
from reference.image.picture import Colour, Intensity, Picture
from reference.image.samples import MAX_PIXELS, Samples

__all__ = [
    "MAX_PIXELS",
    "Colour",
    "Intensity",
    "Picture",
    "PixelSize",
    "Source",
    "count_frames",
    "read_image",
]


class ArrayLike(Protocol):
    """A NumPy array, or an object that converts itself to one."""

    def __array__(self) -> Any: ...


type File = str | os.PathLike[str] | IO[bytes]
type Rows = Sequence[Sequence[float | Sequence[float]]]
type Source = File | Image.Image | Grey | Colour | Picture | ArrayLike | Rows


def read_image(
    source: Source,
    *,
    white: float | None = None,
    black: float | None = None,
    frame: int | None = None,
) -> Picture:
    """Read an image as upright, opaque grey levels and colours from 0 to 255.

    `source` is a path, a binary file, a Pillow image, a `Grey`, an earlier `Picture`, or an array
    or nested lists indexed [y][x] or [y][x][channel]. `black` and `white` are the sample values
    that become 0 and 255, in the source's own units. By default both come from the data, and with
    `white` alone `black` is 0. `frame` is the index of the frame to read from a multi-frame file.

    Raises InputError, with the file's name if there is one, if the source cannot be read correctly.
    """
    white, black = _validate_level("white", white), _validate_level("black", black)
    if frame is not None and not (isinstance(frame, Integral) and frame >= 0):
        raise InputError(f"frame must be an integer of at least 0, not {frame!r}")
    if isinstance(source, Picture) and white is black is frame is None:
        return source
    with _prefix_errors(source):
        picture = convert_to_picture(_read_samples(source, frame), black, white)
    return picture if frame is None else picture._replace(frame=int(frame))


def count_frames(source: File) -> int:
    """Count the frames of a file. Raises InputError if it is not a readable image file."""
    with _prefix_errors(source):
        return files.count_frames(source)


def _validate_level(name: str, value: float | None) -> float | None:
    """Return `value` as a built-in number, since NumPy's types do not serialise to JSON."""
    if value is None:
        return None
    if isinstance(value, Real):
        number = int(value) if isinstance(value, Integral) else float(value)
        if abs(number) <= sys.float_info.max:
            return number
    raise InputError(f"{name} must be a finite number, not {value!r}")


@contextmanager
def _prefix_errors(source: Source) -> Iterator[None]:
    """Put the file name of `source`, if it has one, before the message of an InputError."""
    try:
        yield
    except InputError as error:
        name = source if isinstance(source, str | os.PathLike) else getattr(source, "name", None)
        if isinstance(name, str | os.PathLike):
            raise InputError(f"{os.fspath(name)}: {error}") from error.__cause__
        raise


def _read_samples(source: Source, frame: int | None) -> Samples:
    if isinstance(source, str | os.PathLike) or hasattr(source, "read"):
        return files.read_frame(cast(File, source), frame)
    if frame:
        raise InputError("frame applies only to files; pass the frame itself")
    if isinstance(source, Image.Image):
        return decoding.decode_image(source)
    if isinstance(source, Picture):
        source = source.colour or source.grey
    if isinstance(source, Colour):
        return decoding.decode_image(source.to_pillow())
    if isinstance(source, Grey):
        return arrays.read_grey(source)
    if hasattr(source, "__array__"):
        return arrays.read_array(source.__array__())
    if isinstance(source, list | tuple):
        return arrays.read_lists(source)
    raise InputError(
        "an image must be a path, a binary file, a Pillow image, an array or nested lists, "
        f"not {type(source).__name__}"
    )
