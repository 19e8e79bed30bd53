"""The regions as pixels: a 16-bit label image, a binary mask, or a cut-out."""

from array import array
from collections.abc import Iterable, Iterator
from typing import Literal

from PIL import Image, ImageChops, ImageFilter

from reference.errors import InputError
from reference.geometry.raster import iterate_index_ranges
from reference.grey import WHITE
from reference.output.encoding import encode_image, get_colour_profile, get_source_image
from reference.output.stacking import stack_contours
from reference.output.view import View
from reference.result import ResultData

MAX_LABEL = 2**16 - 1


def render_labels(
    result: ResultData, view: View, file_format: Literal["PNG", "TIFF"] = "PNG"
) -> bytes:
    """Return an image of each pixel's label, or 0. Raises InputError past MAX_LABEL labels."""
    if view.shows_contours:
        count, advice = len(view.select_distinct(result)), f"--top {MAX_LABEL}"
    else:
        count, advice = len(view.select_regions(result)), "--min-area"
    if count > MAX_LABEL:
        raise InputError(f"{count:,} labels do not fit a 16-bit label image; use {advice}")
    pixels = array("H", [0]) * (result.width * result.height)
    for label, index_ranges in _iterate_layers(result, view):
        value = array("H", [label])
        for start, stop in index_ranges:
            pixels[start:stop] = value * (stop - start)
    image = Image.frombytes("I;16", (result.width, result.height), pixels.tobytes(), "raw", "I;16N")
    return encode_image(image, file_format)


def render_label_tiff(result: ResultData, view: View) -> bytes:
    """Return the label image as a TIFF file."""
    return render_labels(result, view, "TIFF")


def render_mask(result: ResultData, view: View) -> bytes:
    """Return an 8-bit PNG that is 255 where the label image is not 0, and 0 elsewhere."""
    return encode_image(_draw_mask(result, view))


def render_cutout(result: ResultData, view: View) -> bytes:
    """Return an RGBA PNG of the image inside the mask, on a transparent background.

    The outermost pixels inside the mask are partly transparent, which smooths its staircase.
    Pixels outside it are erased, so the file does not disclose the background.
    """
    mask = _draw_mask(result, view)
    cutout = Image.new("RGBA", mask.size)
    if box := mask.getbbox():
        left, top, right, bottom = box
        box = (
            max(left - 1, 0),
            max(top - 1, 0),
            min(right + 1, mask.width),
            min(bottom + 1, mask.height),
        )
        mask = mask.crop(box)
        blurred = mask.filter(ImageFilter.BoxBlur(1)).point(lambda level: max(level, 128))
        crop = get_source_image(result).crop(box).convert("RGB")
        crop.putalpha(ImageChops.darker(blurred, mask))
        cutout.paste(crop, box, mask)
    return encode_image(cutout, profile=get_colour_profile(result))


def _draw_mask(result: ResultData, view: View) -> Image.Image:
    pixels = bytearray(result.width * result.height)
    for _, index_ranges in _iterate_layers(result, view):
        for start, stop in index_ranges:
            pixels[start:stop] = bytes([WHITE]) * (stop - start)
    return Image.frombytes("L", (result.width, result.height), pixels)


def _iterate_layers(
    result: ResultData, view: View
) -> Iterator[tuple[int, Iterable[tuple[int, int]]]]:
    """Yield each label with its ranges of row-major pixel indices, from the bottom layer up."""
    width, height = result.width, result.height
    if view.shows_contours:
        for rank, contour in stack_contours(view.select_distinct(result)):
            yield rank, iterate_index_ranges(contour.points, width, height)
    else:
        for region in view.select_regions(result):
            yield region.label, [(y * width + a, y * width + b) for y, a, b in region.spans]
