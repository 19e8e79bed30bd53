"""The work for one image. It may run in a worker process, so it writes no file."""

import gc
import sys
from argparse import Namespace
from collections.abc import Sequence
from contextlib import nullcontext
from pathlib import Path
from typing import IO, Any, NamedTuple

from reference import output
from reference.api import Result, find_contours
from reference.cli.plan import STDIN, Task
from reference.errors import InputError
from reference.output import View, table
from reference.support.progress import Progress
lazy from reference.output.document import build_document, to_json_line

FIND_OPTIONS = ("method", "edge_map", "working_size", "white", "black", "plain", "boxes", "points")


class RenderedOutput(NamedTuple):
    """The text and files of one image, which are far smaller than its result."""

    text: str
    files: dict[str, bytes | InputError]
    """For each format: the content, or the error that prevented it."""


def run_task(
    task: Task,
    options: Namespace,
    is_batch: bool,
    gathered_formats: Sequence[str],
    jobs: int,
    progress: Progress | None,
) -> RenderedOutput:
    """Process one image, and render every requested output. Raises InputError for a bad image."""
    if is_batch:  # `prepare_process` makes automatic collection too rare to free earlier results
        gc.collect(1)
    arguments = get_find_arguments(task, options)
    with open_source(task) if task.source == STDIN else nullcontext(task.source) as source:
        result = find_contours(
            source, options.parameters, jobs=jobs, progress=progress, **arguments
        )
    view = options.view._replace(name=task.name)
    files: dict[str, bytes | InputError] = {}
    for suffix in {*gathered_formats, *(file.suffix for file in task.outputs)}:
        try:
            files[suffix] = output.render(result, suffix, view)
        except InputError as error:
            files[suffix] = error
    text = _format_text(result, view._replace(name=task.path_name), options, is_batch)
    return RenderedOutput(text, files)


def get_find_arguments(task: Task, options: Namespace) -> dict[str, Any]:
    """Return the keyword arguments of `find_contours` that determine the result of `task`."""
    return {"frame": task.frame} | {name: getattr(options, name) for name in FIND_OPTIONS}


def open_source(task: Task) -> IO[bytes]:
    """Open the file of `task`, or standard input. Raises InputError if that fails."""
    if task.source != STDIN:
        try:
            return Path(task.source).open("rb")
        except OSError as error:
            raise InputError(error.strerror) from error
    if sys.stdin is None or sys.stdin.isatty():
        raise InputError("expected an image from a pipe or a file")
    return open(sys.stdin.fileno(), "rb", closefd=False)


def _format_text(result: Result, view: View, options: Namespace, is_batch: bool) -> str:
    if options.json:
        name = {"image": view.name} if is_batch else {}
        return to_json_line(name | build_document(result, view))
    if options.quiet:
        return ""
    return table.format_summary(result, view) if is_batch else table.render(result, view)
