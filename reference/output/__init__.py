"""Results as files. Each format has a module, which is imported only when it is used."""

import os
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Any
lazy from pkgutil import resolve_name

from reference.errors import InputError
from reference.output.view import View
from reference.result import ResultData
from reference.support.gc_pause import pause_garbage_collection
lazy from reference.support.atomic_write import write_atomically

__all__ = [
    "FORMATS",
    "GATHERING",
    "IMAGE_FORMATS",
    "View",
    "gather",
    "get_format",
    "render",
    "save",
]

FORMATS = {
    ".json": "document:render",
    ".png": "png:render",
    ".svg": "svg:render",
    ".html": "html:render",
    ".geojson": "geojson:render",
    ".coco.json": "coco:render",
    ".csv": "csv_table:render",
    ".labels.png": "masks:render_labels",
    ".tif": "masks:render_label_tiff",
    ".tiff": "masks:render_label_tiff",
    ".mask.png": "masks:render_mask",
    ".cutout.png": "masks:render_cutout",
}
"""The suffix of a file's name, which names its format, and the function that renders it."""

GATHERING = {".coco.json": "coco:gather", ".csv": "csv_table:gather"}
"""The formats in which one file can hold many images, and the function that merges them."""

IMAGE_FORMATS = [suffix for suffix in FORMATS if suffix.endswith((".png", ".tif", ".tiff"))]
"""The formats whose files could also be inputs."""


def get_format(path: str | os.PathLike[str]) -> str:
    """Return the longest suffix in FORMATS that `path` has. `labels.png` has `.labels.png`.

    Raises InputError if it has none.
    """
    name = Path(path).name.lower()
    if "." in name:  # a bare "png" has no suffix
        name = "." + name
    suffixes = [suffix for suffix in FORMATS if name.endswith(suffix)]
    if not suffixes:
        raise InputError(f"{os.fspath(path)}: the name must end in one of {' '.join(FORMATS)}")
    return max(suffixes, key=len)


@pause_garbage_collection()
def render(result: ResultData, suffix: str, view: View | None = None) -> bytes:
    """Return the content of a file in the format that `suffix` names, such as ".png".

    Raises InputError if the format is unknown, `view` is invalid, or the result does not fit.
    """
    view = view or View()
    view.validate()
    render_format: Callable[[ResultData, View], str | bytes]
    render_format = resolve_name(f"{__name__}.{FORMATS[get_format(suffix)]}")
    content = render_format(result, view._replace(name=str(view.name)))  # it may be a Path
    return content.encode(errors="backslashreplace") if isinstance(content, str) else content


def gather(suffix: str, contents: Iterable[bytes]) -> Iterator[bytes]:
    """Merge the files of several images, in a format of GATHERING, and yield it in chunks.

    `contents` must support repeated iteration.
    """
    chunks: Iterator[bytes] = resolve_name(f"{__name__}.{GATHERING[suffix]}")(contents)
    return chunks


def save(result: ResultData, path: str | os.PathLike[str], **options: Any) -> None:
    """Write `result` atomically, in the format that the suffix of `path` names.

    `options` are the fields of `View`. Raises InputError as `render` does, and OSError.
    """
    write_atomically(path, render(result, get_format(path), View(**options)))
