"""TIFF files: which directories are frames, and the layouts that Pillow would misread."""

import io
import math
import os
import re
from collections.abc import Callable, Iterator
from functools import partial
from typing import IO, Any, cast

from PIL import ExifTags, Image, ImageFile
from PIL.TiffImagePlugin import ImageFileDirectory_v2 as Directory
from PIL.TiffImagePlugin import TiffImageFile

from reference.errors import InputError

Tag = ExifTags.Base
METAMORPH_PLANES = 33629
"""MetaMorph's private tag UIC2, which has one entry for each frame."""

# Tag values, from the TIFF 6.0 specification and its Technical Note 3.
REDUCED_IMAGE, TRANSPARENCY_MASK = 1, 4  # bits of NewSubfileType
WHITE_IS_ZERO = 0
UNSIGNED, SIGNED = 1, 2
SEPARATE_PLANES = 2
FLOATING_POINT_PREDICTOR = 3


def iterate_frames(image: ImageFile.ImageFile) -> Iterator[Callable[[], ImageFile.ImageFile]]:
    """Yield a function that opens each full-resolution frame of a TIFF at its first directory."""
    first, file = cast(TiffImageFile, image), cast(IO[bytes], image.fp)
    if (count := _count_contiguous_frames(first, file)) > 1:
        yield from (partial(_open_contiguous_frame, first, index) for index in range(count))
        return
    has_frames = False
    for index, directory in enumerate(_iterate_directories(file, first.tag_v2.offset)):
        if _is_full_image(directory):
            has_frames = True
            yield partial(_open_page, first, index)
            continue
        for offset in _get_tuple(directory, Tag.SubIFDs):  # a thumbnail may point to its image
            if _is_full_image(next(_iterate_directories(file, offset))):
                has_frames = True
                yield partial(_open_subdirectory, file, offset)
    if not has_frames:
        if len(_read_header(file)) > 8:  # Pillow drops the 64-bit offsets of a BigTIFF's SubIFDs
            raise _make_unsupported_error("only a thumbnail in its main directories")
        yield lambda: first  # one level of a pyramid, saved by itself


def load_pixels(image: TiffImageFile) -> Image.Image:
    """Decode the current frame, upright. Raises InputError if Pillow would misread it."""
    tags = image.tag_v2
    bits = _get_tuple(tags, Tag.BitsPerSample) or (1,)
    sample_format = (_get_tuple(tags, Tag.SampleFormat) or (UNSIGNED,))[0]
    if sample_format == SIGNED and bits[0] == 8:
        raise _make_unsupported_error("signed 8-bit samples")
    channel_count = tags.get(Tag.SamplesPerPixel, 1)
    if tags.get(Tag.PlanarConfiguration) == SEPARATE_PLANES and channel_count > 1:
        if len(image.getbands()) == 1:
            raise _make_unsupported_error(f"{channel_count} channels in separate planes")
        if bits[0] > 8:
            raise _make_unsupported_error("16-bit colours in separate planes")
    extents = [tile.extents for tile in image.tile if tile.extents]
    area = sum((right - left) * (bottom - top) for left, top, right, bottom in extents)
    if extents and area < image.width * image.height:  # Pillow would leave the rest black
        raise InputError("the image is damaged: its strips or tiles do not cover it")
    image.load()
    if sample_format == UNSIGNED and image.mode == "I" and cast(int, image.getextrema()[0]) < 0:
        raise _make_unsupported_error("unsigned samples of 2^31 and over")
    if tags.prefix == b"MM" and tags.get(Tag.Predictor) == FLOATING_POINT_PREDICTOR:
        return _repair_byte_order(image)
    return image


def is_white_zero(image: TiffImageFile) -> bool:
    """Return whether the lowest value of an image of 8 or more bits is displayed as white."""
    bits = _get_tuple(image.tag_v2, Tag.BitsPerSample) or (1,)
    return image.tag_v2.get(Tag.PhotometricInterpretation) == WHITE_IS_ZERO and bits[0] >= 8


def _make_unsupported_error(layout: str) -> InputError:
    return InputError(f"a TIFF with {layout} is not supported; save it as a 16-bit grey PNG")


def _repair_byte_order(image: Image.Image) -> Image.Image:
    """Return 32-bit floats in the byte order that puts their exponents nearer to zero.

    With the floating-point predictor, some writers of big-endian files reverse the bytes of each
    value, and no tag records it. Reversed, the exponent is read from the noise in the mantissa.
    """
    data = image.tobytes()
    first, last = (sum(abs((byte & 0x7F) - 63.5) for byte in data[k::4]) for k in (0, 3))
    if first == last:
        return image
    return Image.frombytes("F", image.size, data, "raw", "F;32BF" if first < last else "F;32F")


def _get_tuple(directory: Directory, tag: int) -> tuple[Any, ...]:
    """Return the values of a tag. Pillow unwraps some that have a single value."""
    value = directory.get(tag, ())
    return value if isinstance(value, tuple) else (value,)


def _read_header(file: IO[bytes]) -> bytes:
    """Return the file header, whose second half is the offset of the first directory."""
    file.seek(0)
    header = file.read(16)
    is_big_tiff = b"+" in header[2:4]
    return header if is_big_tiff else header[:8]


def _iterate_directories(file: IO[bytes], offset: int) -> Iterator[Directory]:
    """Follow a chain of directories without interpreting their pixel formats."""
    header = _read_header(file)
    visited = {0}
    while offset not in visited:
        visited.add(offset)
        directory = Directory(header)
        file.seek(offset)
        directory.load(file)
        yield directory
        offset = directory.next


def _is_full_image(directory: Directory) -> bool:
    return not directory.get(Tag.NewSubfileType, 0) & (REDUCED_IMAGE | TRANSPARENCY_MASK)


def _open_page(image: TiffImageFile, index: int) -> TiffImageFile:
    image.seek(index)
    return image


def _open_subdirectory(file: IO[bytes], offset: int) -> TiffImageFile:
    """Open a copy of the file whose header points to the directory at `offset`."""
    header = _read_header(file)
    half = len(header) // 2
    pointer = offset.to_bytes(half, "little" if header.startswith(b"II") else "big")
    file.seek(len(header))
    try:
        return TiffImageFile(io.BytesIO(header[:half] + pointer + file.read()))
    except SyntaxError as error:
        raise _make_unsupported_error("a full-size image of raw or unknown samples") from error


def _count_contiguous_frames(image: TiffImageFile, file: IO[bytes]) -> int:
    """Count the frames of a stack whose pixels all follow a single directory, or return 1.

    ImageJ, tifffile and MetaMorph write such stacks. A frame that was saved by itself may inherit
    the description, but no further pixels follow it. Half a frame of them shows a stack, even a
    truncated one.
    """
    tags = image.tag_v2
    has_strips = Tag.StripOffsets in tags and Tag.StripByteCounts in tags
    if image.is_animated or not has_strips or image.info["compression"] != "raw":
        return 1
    description = str(tags.get(Tag.ImageDescription))
    if match := re.match(r"ImageJ=.*\nimages=(\d+)", description):
        count = int(match[1])
    elif match := re.search(r'"shape": *\[([\d, ]+)\]', description):
        sample_count = image.width * image.height * tags.get(Tag.SamplesPerPixel, 1)
        count = math.prod(map(int, re.findall(r"\d+", match[1]))) // sample_count
    else:
        count = len(_get_tuple(tags, METAMORPH_PLANES))
    start, frame_size = tags[Tag.StripOffsets][0], sum(tags[Tag.StripByteCounts])
    end = tags.offset if tags.offset > start else file.seek(0, os.SEEK_END)
    if count < 2 or not frame_size or end - start < 1.5 * frame_size:
        return 1
    return min(count, end - start)  # bounds the work for a nonsensical count


def _open_contiguous_frame(image: TiffImageFile, index: int) -> TiffImageFile:
    shift = index * sum(image.tag_v2[Tag.StripByteCounts])
    image.tile = [tile._replace(offset=tile.offset + shift) for tile in image.tile]
    return image
