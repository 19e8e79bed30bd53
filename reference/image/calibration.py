"""The physical size of a pixel: from text such as "0.325um", or from ImageJ or OME metadata.

A TIFF's resolution alone, like a PNG's or JPEG's, describes a print and is never used.
"""

import re
from collections.abc import Mapping
from typing import Any, NamedTuple
lazy from html import unescape

from PIL import ExifTags

from reference.errors import InputError

UNITS = ("angstrom", "pm", "nm", "um", "mm", "cm", "m", "km", "in")
SYNONYMS = {
    **dict.fromkeys(
        ["µm", "μm", r"\u00b5m", "micron", "microns", "micrometer", "micrometre"], "um"
    ),
    **dict.fromkeys(["å", r"\u00c5", r"\u212b"], "angstrom"),
    **dict.fromkeys(["meter", "metre"], "m"),
    "inch": "in",
}
MIN_LENGTH, MAX_LENGTH = 1e-12, 1e12


class PixelSize(NamedTuple):
    """The width `x` and height `y` of a pixel, in a `unit` that is one of UNITS."""

    x: float
    y: float
    unit: str

    def __str__(self) -> str:
        return f"{self.x:.6g}{f'x{self.y:.6g}' * (self.x != self.y)}{self.unit}"


def parse_pixel_size(text: str) -> PixelSize:
    """Parse "0.325um", or "0.3x0.5 mm" for non-square pixels. Raises InputError otherwise."""
    number = r"\s*(\d*\.?\d+(?:[eE][-+]?\d+)?)\s*"
    match = re.fullmatch(rf"{number}(?:x{number})?(\D+)", str(text))
    if match and (size := _make_pixel_size(match[1], match[2] or match[1], match[3], match[3])):
        return size
    raise InputError(
        f"a pixel size is a positive length in {', '.join(UNITS)}, such as 0.325um, not {text!r}"
    )


def read_pixel_size(tags: Mapping[int, Any]) -> PixelSize | None:
    """Return the calibration in the tags of a TIFF's first directory, if there is a valid one."""
    description = str(tags.get(ExifTags.Base.ImageDescription, ""))
    # Pillow decodes the text as Latin-1, but OME-XML is UTF-8.
    xml = description.encode("latin-1", "replace").decode(errors="replace")
    elements = re.findall(r"<(?:\w+:)?Pixels\s[^<>]*", xml)
    if elements:  # one for each image in the file
        sizes = set(map(_read_ome_pixel_size, elements))
        size = sizes.pop() if len(sizes) == 1 else None
    elif description.startswith("ImageJ="):
        size = _read_imagej_pixel_size(description, tags)
    else:
        return None
    # ImageJ turns a print resolution into a calibration in inches when it opens a file.
    if size is None or size.unit == "in":
        return None
    is_transposed = tags.get(ExifTags.Base.Orientation) in (5, 6, 7, 8)
    return size._replace(x=size.y, y=size.x) if is_transposed else size


def _read_ome_pixel_size(element: str) -> PixelSize | None:
    pairs = re.findall(r"""\sPhysicalSize(\w+)\s*=\s*["']([^"']*)""", element)
    values = {name: unescape(value) for name, value in pairs}
    x, x_unit = values.get("X", ""), values.get("XUnit", "um")
    return _make_pixel_size(x, values.get("Y", x), x_unit, values.get("YUnit", x_unit))


def _read_imagej_pixel_size(description: str, tags: Mapping[int, Any]) -> PixelSize | None:
    """Combine the unit in the description with the resolution, which is in pixels per unit."""
    values = dict(re.findall(r"^(\w+)=(.*)", description, re.MULTILINE))
    try:
        x_resolution = float(tags[ExifTags.Base.XResolution])
        x, y = 1 / x_resolution, 1 / float(tags.get(ExifTags.Base.YResolution, x_resolution))
        # The resolution is a ratio of 32-bit integers, so further digits are rounding error.
        unit = values["unit"]
        return _make_pixel_size(f"{x:.7g}", f"{y:.7g}", unit, values.get("yunit", unit))
    except KeyError, TypeError, ValueError, ZeroDivisionError:
        return None


def _make_pixel_size(x: str, y: str, x_unit: str, y_unit: str) -> PixelSize | None:
    """Return a size if both lengths are in range and have the same known unit."""
    unit, other_unit = (SYNONYMS.get(u.strip().lower(), u.strip()) for u in (x_unit, y_unit))
    try:
        size = PixelSize(float(x), float(y), unit)
    except ValueError:
        return None
    is_in_range = all(MIN_LENGTH <= length <= MAX_LENGTH for length in (size.x, size.y))
    return size if is_in_range and unit == other_unit and unit in UNITS else None
