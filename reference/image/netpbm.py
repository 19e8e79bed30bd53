"""PBM, PGM and PPM files: the images concatenated in one file, and their unscaled samples."""

import io
import re
from collections.abc import Callable, Iterator
from functools import partial
from typing import IO, cast

from PIL import Image, ImageFile
from PIL.PpmImagePlugin import PpmImageFile

from reference.grey import WHITE
from reference.image.samples import Samples

MAX_16BIT = 2**16 - 1
MAGIC = re.compile(rb"\s*(P[1-6f]\s)")
COMMENT_OR_MAGIC = re.compile(rb"#[^\r\n]*|(P[1-6f]\s)")


def iterate_frames(image: ImageFile.ImageFile) -> Iterator[Callable[[], ImageFile.ImageFile]]:
    """Yield a function that opens each image of the file in which `image` is the first."""
    file = cast(IO[bytes], image.fp)
    start: int | None = 0
    while start is not None:
        yield partial(_open_at, file, start)
        start = _find_next_header(_open_at(file, start), file)


def decode_samples(image: ImageFile.ImageFile) -> Samples:
    """Decode an unloaded PGM or PPM in its own units.

    Pillow rescales the samples to the header's maximum, and reduces colour to 8 bits. Behind the
    header of a full-range grey image with one column for each sample, it does neither.
    """
    file, tile = cast(IO[bytes], image.fp), image.tile[0]
    max_value, band_count = _get_max_value(image), len(image.getbands())
    is_plain, is_deep = tile.codec_name == "ppm_plain", max_value > WHITE
    header = b"%b %%d %%d %d\n" % (b"P2" if is_plain else b"P5", MAX_16BIT if is_deep else WHITE)
    file.seek(tile.offset)
    raster = file.read(-1 if is_plain else _get_raster_size(image))
    size = image.width * band_count, image.height
    with PpmImageFile(io.BytesIO(header % size + raster)) as interleaved:
        mode = "F" if is_deep else "L"
        values = memoryview(interleaved.convert(mode).tobytes()).cast("f" if is_deep else "B")
    bands = [values[index::band_count].tobytes() for index in range(band_count)]
    return Samples([Image.frombytes(mode, image.size, band) for band in bands], None, max_value)


def _open_at(file: IO[bytes], start: int) -> ImageFile.ImageFile:
    file.seek(start)
    return PpmImageFile(file)


def _find_next_header(image: ImageFile.ImageFile, file: IO[bytes]) -> int | None:
    """Return the offset of the image that follows `image` in `file`, if one does."""
    tile = image.tile[0]
    if tile.codec_name == "ppm_plain":
        file.seek(end := tile.offset)
        match = next((match for match in COMMENT_OR_MAGIC.finditer(file.read()) if match[1]), None)
    else:
        file.seek(end := tile.offset + _get_raster_size(image))
        match = MAGIC.match(file.read(io.DEFAULT_BUFFER_SIZE))
    return end + match.start(1) if match else None


def _get_raster_size(image: ImageFile.ImageFile) -> int:
    """Return the number of bytes that follow the header of a binary image."""
    if image.mode == "1":
        return (image.width + 7) // 8 * image.height
    sample_size = 4 if image.mode == "F" else 1 if _get_max_value(image) <= WHITE else 2
    return image.width * image.height * len(image.getbands()) * sample_size


def _get_max_value(image: ImageFile.ImageFile) -> int:
    arguments = image.tile[0].args
    if isinstance(arguments, tuple):
        return int(arguments[1])
    return MAX_16BIT if image.mode == "I" else WHITE
