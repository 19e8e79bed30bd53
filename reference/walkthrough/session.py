"""Live mode without the HTTP: the images, and the runs that the page requests."""

import io
import secrets
import threading
from collections.abc import Callable, Mapping, Sequence
from dataclasses import asdict, replace
from pathlib import PurePath
from typing import Any, NamedTuple

from reference.arguments import USED_PARAMETERS, InputKind, validate_arguments
from reference.errors import InputError
from reference.image import read_image
from reference.parameters import Parameters
from reference.result import ResultData
from reference.support.gc_pause import pause_garbage_collection
from reference.support.progress import Progress
from reference.support.text import escape_unprintable
from reference.walkthrough.columns import JsonObject
from reference.walkthrough.incremental import update_result
from reference.walkthrough.page import build_payload, render, render_html

MAX_UPLOAD_BYTES = 2**29
MAX_UPLOAD_COUNT = 3
"""The number of uploaded images that are kept, besides the initial image."""

type RunStages = Callable[..., ResultData]
"""A function with the signature of `find_contours`."""


class _Image(NamedTuple):
    name: str
    content: bytes
    options: Mapping[str, object]
    """The keyword arguments of `find_contours` that describe this file, such as `frame`."""


class _Run(NamedTuple):
    image: _Image
    parameters: Parameters
    options: Mapping[str, object]


class _CacheEntry(NamedTuple):
    run: _Run
    result: ResultData


class Session:
    """The state of one live walkthrough. Its methods may be called from several threads.

    A request has `overrides`: the parameters, `method`, `edge_map` and uploaded `image` that
    replace those of the initial run.
    """

    def __init__(
        self,
        run_stages: RunStages,
        content: bytes,
        name: str,
        parameters: Parameters,
        options: Mapping[str, object],
        *,
        searches: Sequence[int] = (),
        top: int | None = None,
        progress: Progress | None = None,
    ) -> None:
        """Run the stages on the image file `content`, with the keyword arguments `options`.

        `name`, `searches` and `top` are those of `render`. Raises InputError for invalid input.
        """
        self._run_stages, self._parameters, self._top = run_stages, parameters, top
        self._options = {
            "method": options.get("method", "paper"),
            "edge_map": bool(options.get("edge_map")),
        }
        self._initial_image = _Image(name, content, options)
        self._uploads: dict[str, _Image] = {}
        self._upload_lock = threading.Lock()
        self._latest: _CacheEntry | None = None
        _, result = self._compute_result({}, progress)
        initial_values: dict[str, Any] = asdict(parameters) | self._options
        live: JsonObject = {"maxUploadBytes": MAX_UPLOAD_BYTES, "initialValues": initial_values}
        self.page = render_html(name, {**build_payload(result, name, searches, top), "live": live})
        """The live page of the initial run."""

    def add_image(self, name: str, content: bytes) -> str:
        """Store an image file and return its identifier. Raises InputError if it is unreadable."""
        try:
            read_image(io.BytesIO(content))
        except InputError as error:
            raise InputError(f"{escape_unprintable(name)}: {error}") from None
        identifier = f"upload-{secrets.token_hex(4)}"
        with self._upload_lock:
            self._uploads[identifier] = _Image(name, content, {})
            if len(self._uploads) > MAX_UPLOAD_COUNT:
                del self._uploads[next(iter(self._uploads))]
        return identifier

    @pause_garbage_collection()
    def build_payload(
        self, overrides: Mapping[str, Any], searches: Sequence[int], progress: Progress
    ) -> JsonObject:
        """Return the data of the page for `overrides`. Raises InputError if one is invalid."""
        name, result = self._compute_result(overrides, progress)
        return build_payload(result, name, searches, self._top)

    def render_offline_page(
        self, overrides: Mapping[str, Any], searches: Sequence[int], progress: Progress
    ) -> JsonObject:
        """Return the offline `page` for `overrides`, and a `fileName` for it."""
        name, result = self._compute_result(overrides, progress)
        file_name = f"{escape_unprintable(PurePath(name).stem)}.html"
        return {"page": render(result, name, searches, self._top), "fileName": file_name}

    def _compute_result(
        self, overrides: Mapping[str, Any], progress: Progress | None
    ) -> tuple[str, ResultData]:
        """Return the name of the image and its result, reusing the stages of the latest run."""
        run, latest = self._parse_overrides(overrides), self._latest
        result = None
        if latest and latest.run == run:
            result = latest.result
        elif latest and _can_reuse_stages(latest.run, run):
            result = update_result(latest.result, run.parameters, progress)
        if result is None:
            source = io.BytesIO(run.image.content)
            result = self._run_stages(source, run.parameters, **run.options, progress=progress)
        self._latest = _CacheEntry(run, result)
        return run.image.name, result

    def _parse_overrides(self, overrides: Mapping[str, Any]) -> _Run:
        changes = dict(overrides)
        identifier = changes.pop("image", None)
        image = self._initial_image if identifier is None else self._uploads.get(str(identifier))
        if image is None:
            raise InputError("the uploaded image is no longer in memory; open it again, or reset")
        options = {key: changes.pop(key, value) for key, value in self._options.items()}
        if not isinstance(options["edge_map"], bool):
            raise InputError(f"edge_map must be true or false, not {options['edge_map']!r}")
        if unknown_names := changes.keys() - asdict(self._parameters).keys():
            raise InputError(f"there is no parameter {min(unknown_names)!r}")
        # `working_size` and `plain` are each valid with only one method.
        inherited = {
            key: value
            for key, value in image.options.items()
            if options == self._options or key not in ("working_size", "plain")
        }
        parameters = replace(self._parameters, **changes)
        # The initial run passes its parameters unchanged, so that unused ones are refused.
        if overrides:
            parameters = _drop_unused(parameters, options["method"], options["edge_map"])
        return _Run(image, parameters, inherited | options)


def _can_reuse_stages(previous: _Run, run: _Run) -> bool:
    """Return whether only the parameters differ. `update_result` has no plain implementation."""
    return previous._replace(parameters=run.parameters) == run and not run.options.get("plain")


def _drop_unused(parameters: Parameters, method: str, edge_map: bool) -> Parameters:
    """Reset the parameters that `method` would refuse, so that the page can switch to it."""
    input_kind: InputKind = "edge map" if edge_map else "image"
    validate_arguments(method, input_kind, None)
    return Parameters(**{
        name: getattr(parameters, name) for name in USED_PARAMETERS[method, input_kind]
    })  # fmt: skip
