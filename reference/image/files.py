"""Image files: opening one by its content, and choosing a frame."""

import io
import os
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from functools import partial
from itertools import islice
from pathlib import Path
from typing import IO, cast

from PIL import Image, ImageFile, UnidentifiedImageError

from reference.errors import InputError
from reference.image.calibration import read_pixel_size
from reference.image.decoding import decode_image, translate_errors
from reference.image.samples import Samples, check_size
lazy from reference.image import netpbm, tiff

MAX_STREAM_BYTES = 2**30
TIFF_SIGNATURES = (b"II*\0", b"MM\0*", b"II+\0", b"MM\0+")

type FrameOpener = Callable[[], ImageFile.ImageFile]
"""Returns one frame as an image whose pixels are not yet decoded."""


class UnknownFormatError(InputError):
    """A file is not an image at all."""


def read_frame(source: str | os.PathLike[str] | IO[bytes], frame: int | None) -> Samples:
    """Decode the frame with index `frame`, or the only frame if that is None.

    Raises InputError if the file cannot be decoded or has no such frame.
    """
    with _open_image(source) as image:
        pixel_size = read_pixel_size(getattr(image, "tag_v2", {}))
        if frame is None and (count := _count_frames(image)) > 1:
            raise InputError(f"the file holds {count} frames; {_describe_choice(count)}")
        open_frame = next(islice(_iterate_frames(image), min(frame or 0, 2**31), None), None)
        if open_frame is None:
            raise InputError(f"there is no frame {frame}; {_describe_choice(_count_frames(image))}")
        return decode_image(open_frame())._replace(pixel_size=pixel_size)


def count_frames(source: str | os.PathLike[str] | IO[bytes]) -> int:
    """Count the frames of a file. Raises InputError if it cannot be opened."""
    with _open_image(source) as image:
        return _count_frames(image)


def _count_frames(image: ImageFile.ImageFile) -> int:
    if image.format == "MPO":  # the further frames are a camera's previews and depth maps
        return 1
    return sum(1 for _ in _iterate_frames(image))


def _describe_choice(frame_count: int) -> str:
    return f"choose with --frame, from 0 to {frame_count - 1}, or all"


def _iterate_frames(image: ImageFile.ImageFile) -> Iterator[FrameOpener]:
    """Yield an opener for each frame. Layers, masks and thumbnails are not frames."""
    if image.format == "TIFF":
        return tiff.iterate_frames(image)
    if image.format == "PPM":
        return netpbm.iterate_frames(image)
    indices = [image.tell()] if image.format == "PSD" else range(getattr(image, "n_frames", 1))
    return (partial(_seek_frame, image, index) for index in indices)


def _seek_frame(image: ImageFile.ImageFile, index: int) -> ImageFile.ImageFile:
    if image.tell() != index:
        image.seek(index)
    return image


@contextmanager
def _open_image(source: str | os.PathLike[str] | IO[bytes]) -> Iterator[ImageFile.ImageFile]:
    """Read the header of a file. Errors inside the block become InputError too."""
    with translate_errors(), ExitStack() as stack:
        path = Path(source) if isinstance(source, str | os.PathLike) else None
        file = cast(IO[bytes], stack.enter_context(path.open("rb")) if path else source)
        if isinstance(file, io.TextIOBase):
            raise InputError("the file must be opened in binary mode")
        if not file.seekable():
            file, path = read_stream(file), None
        try:
            # Given a path, Pillow starts sooner: it first tries the plug-in for the suffix.
            image = stack.enter_context(Image.open(path or file))
        except UnidentifiedImageError as error:
            file.seek(0)
            raise _explain_unknown_format(file.read(4)) from error
        if image.format == "EPS":  # Pillow would execute it through Ghostscript
            raise InputError("PostScript is not read; export the image as PNG")
        check_size(*image.size)
        yield image


def read_stream(stream: IO[bytes]) -> io.BytesIO:
    """Read a pipe to its end, as decoders seek. Raises InputError past MAX_STREAM_BYTES."""
    buffer = io.BytesIO()
    while chunk := stream.read(2**20):
        buffer.write(chunk)
        if buffer.tell() > MAX_STREAM_BYTES:
            raise InputError(f"the stream is over the limit of {MAX_STREAM_BYTES:,} bytes")
    return buffer


def _explain_unknown_format(magic: bytes) -> InputError:
    if magic in TIFF_SIGNATURES:
        return InputError(
            "the TIFF is damaged, or has unsupported samples, "
            "such as 64-bit floats or channels that are not colours"
        )
    if not magic:
        return UnknownFormatError("the file is empty")
    return UnknownFormatError("not an image in a known format, such as PGM, PNG, JPEG or TIFF")
