"""Assembly of the self-contained HTML page."""

import gzip
import hashlib
import html
import io
import json
from base64 import b64encode
from collections.abc import Sequence
from importlib.resources import files
from string import Template

from PIL import Image

from reference.image import Colour
from reference.result import ResultData
from reference.support.pillow import to_pillow
from reference.support.text import escape_unprintable
from reference.walkthrough.columns import JsonObject
from reference.walkthrough.tables import build_tables

STEPS = ("image", "edges", "tangents", "links", "graph", "cycles", "contours", "regions")
SCRIPTS = (
    *("geometry", "model", "format", "dom", "viewport", "hit-test", "painter", "overlays"),
    *("state", "history", "index-inputs", "parameters", "comparison", "live"),
    *(f"steps/{step}" for step in STEPS),
    "main",
)
"""The files in scripts/, which are concatenated in this order into one module."""

MAX_COLOUR_SIDE = 8192
"""In pixels. A larger colour image is reduced."""


def render(
    result: ResultData, name: str, searches: Sequence[int] = (), top: int | None = None
) -> str:
    """Return the offline page of `result`, titled `name`.

    The page also replays the search from each tangent index in `searches`. It holds every contour,
    and initially draws the first `top`. Raises InputError if `searches` is invalid.
    """
    return render_html(name, build_payload(result, name, searches, top))


def build_payload(
    result: ResultData, name: str, searches: Sequence[int] = (), top: int | None = None
) -> JsonObject:
    """Return what scripts/model.js decodes: the gzipped tables and the images, in base64."""
    tables = build_tables(result, escape_unprintable(name), searches, top)
    text = json.dumps(tables, separators=(",", ":"), allow_nan=False)
    return {
        "tables": _encode_base64(gzip.compress(text.encode(), compresslevel=6, mtime=0)),
        "image": _encode_image(to_pillow(result.image), "PNG", compress_level=3),
        "colorImage": _encode_colour(result.colour) if result.colour else None,
    }


def render_html(name: str, payload: JsonObject) -> str:
    """Return the page for `payload`. Only a payload with the key "live" permits requests."""
    script = "\n".join(_read_resource(f"scripts/{script}.js") for script in SCRIPTS)
    return Template(_read_resource("page.html")).substitute(
        name=html.escape(escape_unprintable(name)),
        style=_read_resource("page.css"),
        script=script,
        script_hash=_encode_base64(hashlib.sha256(script.encode()).digest()),
        connect_source="'self'" if "live" in payload else "'none'",
        payload=json.dumps(payload).replace("<", "\\u003c"),
    )


def _read_resource(path: str) -> str:
    return (files() / path).read_text(encoding="utf-8")


def _encode_colour(colour: Colour) -> str:
    """Return the colour image as a JPEG. The page only displays it, and reads no value from it."""
    image = colour.to_pillow()
    image.thumbnail((MAX_COLOUR_SIDE, MAX_COLOUR_SIDE))
    return _encode_image(image, "JPEG", quality=90, subsampling=0)


def _encode_image(image: Image.Image, image_format: str, **options: int) -> str:
    file = io.BytesIO()
    image.save(file, image_format, **options)
    return _encode_base64(file.getvalue())


def _encode_base64(content: bytes) -> str:
    return b64encode(content).decode()
