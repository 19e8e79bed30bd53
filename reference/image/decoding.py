"""Pillow image -> samples in the file's own units, at the full depth where Pillow allows it."""

import struct
import sys
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import batched, pairwise
from typing import IO, Any, cast

from PIL import Image, ImageChops, ImageFile, ImageOps

from reference.errors import InputError
from reference.grey import WHITE
from reference.image.arrays import choose_offset
from reference.image.calibration import read_pixel_size
from reference.image.samples import MAX_PIXELS, Samples, check_size
lazy from reference.image import netpbm, tiff

MAX_LOOKUP_STEP = 16
"""A palette is a display lookup table if no channel changes by more from one entry to the next."""


@contextmanager
def translate_errors() -> Iterator[None]:
    """Turn whatever a decoder raises into an InputError, and suppress its warnings."""
    try:
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", module="PIL")
            yield
    except InputError, MemoryError:
        raise
    except Image.DecompressionBombError as error:
        raise InputError(f"the image is over the limit of {MAX_PIXELS:,} pixels") from error
    except Exception as error:
        cause = getattr(error, "strerror", None) or f"the image is damaged or truncated ({error})"
        raise InputError(cause) from error


def decode_image(image: Image.Image) -> Samples:
    """Decode the current frame of `image`. Raises InputError if that fails or would be wrong."""
    with translate_errors():
        check_size(*image.size)
        pixel_size = read_pixel_size(getattr(image, "tag_v2", {}))
        profile = image.info.get("icc_profile") if image.mode in ("P", "RGB", "RGBA") else None
        if isinstance(image, ImageFile.ImageFile) and image.tile:
            samples = _decode_unloaded(image)
        else:
            samples = _extract_samples(image)
        return samples._replace(pixel_size=pixel_size, profile=profile)


def _decode_unloaded(image: ImageFile.ImageFile) -> Samples:
    """Decode an image whose file is still open, undoing Pillow's rescaling of the samples."""
    if image.format == "PPM" and image.mode in ("L", "I", "RGB"):
        return netpbm.decode_samples(image)
    if image.format == "JPEG2000":
        bits = _read_jpeg2000_depth(cast(IO[bytes], image.fp))
        samples = _extract_samples(image)
        if image.mode == "I;16":  # shifted to fill 16 bits
            return _rescale_samples(samples, 2.0 ** (bits - 16), bits)
        return _rescale_samples(samples, (2**bits - 1) / WHITE, bits) if bits > 8 else samples
    layout, separator, byte_order = _get_raw_mode(image).partition(";16")
    if not separator or image.mode.startswith("I"):
        return _extract_samples(image)
    if layout in ("RGB", "RGBX", "RGBA", "LA"):
        return _decode_16bit_colour(image, layout, byte_order)
    return _rescale_samples(_extract_samples(image), 257, 16)  # CMYK or premultiplied alpha


def _extract_samples(image: Any) -> Samples:
    """Load the pixels and split them into upright bands."""
    is_inverted = image.format == "TIFF" and tiff.is_white_zero(image)
    image = _orient_upright(_load_pixels(image))
    if image.mode == "F" or image.mode.startswith("I"):
        alpha, offset = _make_key_alpha(image), 0.0
        if image.mode == "I":
            offset = choose_offset(memoryview(image.tobytes()).cast("i"))
            image = image.point(lambda value: value - offset)
        return Samples([image.convert("F")], alpha, offset=offset, is_inverted=is_inverted)
    if is_inverted:  # Pillow has inverted 8-bit samples already
        return Samples([ImageChops.invert(image)], is_inverted=True)
    if image.has_transparency_data:
        *bands, alpha = image.convert("LA" if image.mode == "La" else "RGBA").split()
        return Samples(bands, alpha)
    if image.mode == "P" and _is_lookup_table(
        palette := list(batched(image.getpalette() or (), 3, strict=True))
    ):
        indices = Image.frombytes("L", image.size, image.tobytes())
        return Samples([indices], is_inverted=sum(palette[0]) > sum(palette[-1]))
    return Samples(image.convert("L" if image.mode in ("1", "L") else "RGB").split())


def _load_pixels(image: Any) -> Image.Image:
    # Given a file name, Pillow maps the file into memory, and scrambles a transposed TIFF.
    filename, image.filename = getattr(image, "filename", ""), ""
    try:
        if image.format == "TIFF":
            return tiff.load_pixels(image)
        image.load()
        return cast(Image.Image, image)
    finally:
        image.filename = filename


def _orient_upright(image: Image.Image) -> Image.Image:
    try:
        return ImageOps.exif_transpose(image)
    except SyntaxError, ValueError, struct.error:  # viewers, too, show an image with bad EXIF
        return image


def _is_lookup_table(palette: Sequence[tuple[int, ...]]) -> bool:
    """Return whether a palette is a continuous ramp of false colours, which encode the indices."""
    steps = [
        max(abs(a - b) for a, b in zip(first, second, strict=True))
        for first, second in pairwise(palette)
    ]
    is_grey = all(len(set(entry)) == 1 for entry in palette)
    is_ramp = len(palette) == WHITE + 1 and max(steps) <= MAX_LOOKUP_STEP and sum(steps) > WHITE / 2
    return is_ramp and not is_grey


def _make_key_alpha(image: Image.Image) -> Image.Image | None:
    """Return the opacity of a 16-bit grey PNG that declares one level transparent."""
    key = image.info.get("transparency")
    if key is None:
        return None
    return image.convert("I").point([WHITE * (level != key) for level in range(2**16)], "L")


def _rescale_samples(samples: Samples, factor: float, bits: int) -> Samples:
    """Multiply the samples by `factor`, to restore the units of a file with `bits` per sample."""
    bands = [band.convert("F").point(lambda value: value * factor) for band in samples.bands]
    return samples._replace(bands=bands, max_value=2**bits - 1)


def _read_jpeg2000_depth(file: IO[bytes]) -> int:
    """Return the bits per sample of the first component, from the SIZ marker segment."""
    file.seek(0)
    data = file.read()
    return (data[data.index(b"\xff\x4f\xff\x51") + 42] & 0x7F) + 1


def _get_raw_mode(image: ImageFile.ImageFile) -> str:
    """Return Pillow's name for the sample layout of an unloaded PNG or TIFF, such as RGB;16B."""
    if image.format not in ("PNG", "TIFF"):
        return ""
    arguments = image.tile[0].args
    return str(arguments[0] if isinstance(arguments, tuple) else arguments)


def _decode_16bit_colour(image: ImageFile.ImageFile, layout: str, byte_order: str) -> Samples:
    """Decode all 16 bits. Pillow keeps the high byte, in which 12-bit data are nearly black.

    Decoding a second time, with the opposite byte order declared, gives the low byte.
    """
    is_little_endian = byte_order == "L" or (byte_order == "N" and sys.byteorder == "little")
    # Grey with alpha has no opposite order, but read as RGBA its low byte is the green.
    swapped = "RGBA" if layout == "LA" else f"{layout};16{'B' if is_little_endian else 'L'}"
    high, low = _decode_copy(image, _get_raw_mode(image)), _decode_copy(image, swapped).bands
    pairs = [(high.bands[0], low[1])] if layout == "LA" else zip(high.bands, low, strict=True)
    words = [Image.merge("LA", pair).tobytes() for pair in pairs]
    bands = [Image.frombytes("F", low[0].size, data, "raw", "F;16B") for data in words]
    return Samples(bands, high.alpha)


def _decode_copy(image: ImageFile.ImageFile, raw_mode: str) -> Samples:
    """Decode the current frame with another `raw_mode`, and leave `image` unloaded."""
    with Image.open(cast(IO[bytes], image.fp), formats=[str(image.format)]) as copy:
        copy.seek(image.tell())
        copy.tile = [
            tile._replace(
                args=(raw_mode, *tile.args[1:]) if isinstance(tile.args, tuple) else raw_mode
            )
            for tile in image.tile
        ]
        return _extract_samples(copy)
