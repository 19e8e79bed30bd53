"""The `Software` tag that marks this program's PNG and TIFF files."""

import os
from pathlib import Path

from PIL import ExifTags, Image

from reference.errors import InputError
from reference.image.decoding import translate_errors
from reference.image.files import UnknownFormatError, count_frames
from reference.version import __version__

PROGRAM = "contour-closure"
SOFTWARE = f"{PROGRAM} {__version__}"


def is_own_output(path: str | os.PathLike[str]) -> bool:
    """Return whether `path` is a PNG or TIFF file that any release of this program marked."""
    if not Path(path).is_file():  # reading a pipe would consume it
        return False
    try:
        with translate_errors(), Image.open(path, formats=["PNG", "TIFF"]) as image:
            tags = getattr(image, "tag_v2", {})
            software = tags.get(ExifTags.Base.Software, image.info.get("Software"))
    except InputError:
        return False
    return str(software).startswith(f"{PROGRAM} ")


def is_foreign_image(path: str | os.PathLike[str]) -> bool:
    """Return whether `path` is, or may be, an image file that this program did not mark."""
    if not Path(path).is_file() or is_own_output(path):
        return False
    try:
        count_frames(path)
    except UnknownFormatError:
        return False
    except InputError:  # damaged, unsupported or unreadable, which is no reason to lose it
        pass
    return True
