"""The source image as the outputs show it, and its encoding with this program's mark."""

import io
from typing import Literal

from PIL import Image
from PIL.PngImagePlugin import PngInfo

from reference.image.provenance import SOFTWARE
from reference.result import ResultData
from reference.support.pillow import to_pillow

PNG_COMPRESSION_LEVEL = 3
"""Encoding dominates the time of a large overlay, so this is below zlib's default of 6."""


def get_source_image(result: ResultData) -> Image.Image:
    """Return the image in its original colours: in mode RGB, or L if it is grey."""
    return result.colour.to_pillow() if result.colour else to_pillow(result.image)


def encode_image(
    image: Image.Image, file_format: Literal["PNG", "TIFF"] = "PNG", profile: bytes | None = None
) -> bytes:
    """Return `image` as a file with the `Software` tag, and an ICC `profile` if one is given."""
    file = io.BytesIO()
    if file_format == "TIFF":
        image.save(file, "TIFF", compression="tiff_adobe_deflate", software=SOFTWARE)
    else:
        text = PngInfo()
        text.add_text("Software", SOFTWARE)
        image.save(
            file, "PNG", compress_level=PNG_COMPRESSION_LEVEL, pnginfo=text, icc_profile=profile
        )
    return file.getvalue()


def get_colour_profile(result: ResultData) -> bytes | None:
    """Return the ICC profile of the source's colours, if it has one."""
    return result.colour.profile if result.colour else None
