"""Batches of images, processed in sequence or on any `concurrent.futures.Executor`."""

import io
import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence, Sized
from functools import partial
from itertools import chain, islice
from numbers import Real
from pathlib import Path
from typing import Any, Literal, NamedTuple, cast
lazy from concurrent.futures import Executor, Future

from PIL import Image, ImageSequence

from reference.api import Result, find_contours
from reference.errors import InputError
from reference.grey import Grey
from reference.image import Colour, File, Picture, Source, count_frames, read_image
from reference.image.provenance import is_own_output
from reference.parameters import Parameters
from reference.support.progress import Progress

# Some of these need a Pillow plug-in. They are listed so that they are reported, not skipped.
IMAGE_SUFFIXES = (
    *(".pbm", ".pgm", ".ppm", ".pnm", ".pfm", ".png", ".gif", ".bmp", ".tif", ".tiff", ".tga"),
    *(".jpg", ".jpeg", ".jpe", ".jfif", ".mpo", ".jp2", ".jxl", ".webp", ".avif", ".heic", ".heif"),
)
BUFFER_SIZE_PER_CPU, MIN_BUFFER_SIZE = 2, 32

type FrameChoice = int | Literal["all"] | None


class Outcome(NamedTuple):
    """The result for one image, or the error that prevented it."""

    image: Source
    result: Result | None
    error: Exception | None


def find_many(
    images: Source | Iterable[Source],
    parameters: Parameters | None = None,
    *,
    executor: Executor | None = None,
    buffer_size: int | None = None,
    recursive: bool = False,
    frame: FrameChoice = None,
    stages: bool = False,
    progress: Progress | None = None,
    **options: Any,
) -> Iterator[Outcome]:
    """Yield the outcome of `find_contours` for each image, in order. One failure stops no other.

    `images` is a directory, which is searched at every depth if `recursive`, one image, or an
    iterable, which is consumed as the work proceeds. With `frame="all"`, each frame of a file gets
    an outcome. `options` go to `find_contours`. At most `buffer_size` images are submitted to
    `executor` ahead of the consumer. Results omit their edges, graph and cycles, which are large,
    unless `stages` is true. Raises InputError if the directory cannot be listed or has no images.
    """
    if buffer_size is None:
        buffer_size = max(MIN_BUFFER_SIZE, BUFFER_SIZE_PER_CPU * (os.process_cpu_count() or 1))
    elif not (isinstance(buffer_size, int) and buffer_size >= 1):
        raise InputError(f"buffer_size must be an integer of at least 1, not {buffer_size!r}")
    if frame == "all" and isinstance(images, Image.Image):
        images = ImageSequence.Iterator(images)
    jobs, total = _list_jobs(_list_sources(images, recursive), frame)
    # Every image needs the prompts, and an iterator would give them only to the first.
    options = {k: list(v) if isinstance(v, Iterator) else v for k, v in options.items()}
    find = partial(_find_result, parameters=parameters, stages=stages, **options)
    if progress:
        progress("images", 0, total)
    for done, (job, get_result) in enumerate(_schedule(find, jobs, executor, buffer_size), 1):
        try:
            outcome = Outcome(job.image, get_result(), None)
        except Exception as error:
            outcome = Outcome(job.image, None, error)
        yield outcome
        if progress:
            progress("images", done, max(done, total))


def list_images(directory: str | os.PathLike[str], recursive: bool = False) -> list[Path]:
    """List the image files in `directory`, and below it if `recursive`, sorted by path.

    Hidden files and directories, links to directories and this program's own outputs are skipped.
    Raises InputError if a directory cannot be listed, or if there is no image.
    """

    def raise_input_error(error: OSError) -> None:
        raise InputError(f"{error.filename}: {error.strerror}") from error

    paths: list[Path] = []
    for parent, subdirectories, names in Path(directory).walk(on_error=raise_input_error):
        subdirectories[:] = [name for name in subdirectories if recursive and name[0] != "."]
        visible = (parent / name for name in names if name[0] != ".")
        paths += [p for p in visible if p.suffix.lower() in IMAGE_SUFFIXES and not p.is_dir()]
    if inputs := sorted(path for path in paths if not is_own_output(path)):
        return inputs
    detail = " other than this program's outputs" if paths else ""
    raise InputError(f"{os.fspath(directory)}: the directory holds no images{detail}")


def list_frames(image: Source, frame: FrameChoice) -> Sequence[int | None]:
    """List the `frame` arguments with which to read `image`: one for each frame, for "all"."""
    if frame != "all":
        return [frame]
    # Counting would consume a pipe. With None, it is read if it has a single frame.
    is_path = isinstance(image, str | os.PathLike)
    if not (Path(cast(str, image)).is_file() if is_path else _is_seekable(image)):
        return [None]
    try:
        return range(count_frames(cast(File, image)))
    except InputError:  # reading it reports the cause, in order with the other images
        return [None]


def _is_seekable(image: Source) -> bool:
    return isinstance(image, io.IOBase) and not image.closed and image.seekable()


class _Job(NamedTuple):
    image: Source
    frame: int | None


def _list_sources(images: Source | Iterable[Source], recursive: bool) -> Iterable[Source]:
    if isinstance(images, str | os.PathLike):
        return list_images(images, recursive) if Path(images).is_dir() else [images]
    # The lines of a file are not a batch, and nor are the rows of a grey or colour array.
    shape: Sequence[int] = getattr(images, "shape", ())
    is_array = len(shape) == 2 or (len(shape) == 3 and shape[2] <= 4)
    is_image = isinstance(images, Image.Image | Grey | Colour | Picture | bytes)
    if is_array or is_image or hasattr(images, "read") or _is_grey_rows(images):
        return [cast(Source, images)]
    return cast(Iterable[Source], images)


def _is_grey_rows(images: object) -> bool:
    """Return whether `images` is a list of lists of numbers."""
    match images:
        case [[Real(), *_], *_] if not isinstance(images[0], Grey | Colour):
            return True
    return False


def _list_jobs(sources: Iterable[Source], frame: FrameChoice) -> tuple[Iterator[_Job], int]:
    """Return the jobs, and as many of them as can be counted without holding pixels in memory."""
    remaining, paths, first_in_memory = iter(sources), [], []
    for source in remaining:
        if not isinstance(source, str | os.PathLike):
            first_in_memory.append(source)
            break
        paths.append(source)

    def iterate_jobs(images: Iterable[Source]) -> Iterator[_Job]:
        return (_Job(image, index) for image in images for index in list_frames(image, frame))

    counted = list(iterate_jobs(paths))
    rest = len(sources) - len(paths) if isinstance(sources, Sized) else len(first_in_memory)
    return chain(counted, iterate_jobs(chain(first_in_memory, remaining))), len(counted) + rest


def _find_result(image: Source, stages: bool, **options: Any) -> Result:
    result = find_contours(image, **options)
    _ = result.regions  # computed here, in the worker
    return result if stages else result.without_stages()


def _schedule(
    find: partial[Result], jobs: Iterator[_Job], executor: Executor | None, buffer_size: int
) -> Iterator[tuple[_Job, Callable[[], Result]]]:
    """Yield each job, in order, with a getter for its result."""
    if executor is None:
        yield from ((job, partial(find, job.image, frame=job.frame)) for job in jobs)
        return
    pending: deque[tuple[_Job, Future[Result]]] = deque()
    try:
        while True:
            for job in islice(jobs, buffer_size - len(pending)):
                pending.append((job, _submit_job(find, job, executor)))
            if not pending:
                return
            job, future = pending.popleft()
            yield job, future.result
    finally:
        for _, future in pending:
            future.cancel()


def _submit_job(find: partial[Result], job: _Job, executor: Executor) -> Future[Result]:
    """Submit a job, or return a failed future if its image is unreadable or `executor` broken."""
    try:
        if isinstance(job.image, str | os.PathLike):
            return executor.submit(find, job.image, frame=job.frame)
        # An iterator may reuse its object for the next frame, so the pixels are copied now.
        levels = {name: find.keywords.get(name) for name in ("white", "black")}
        picture = read_image(job.image, frame=job.frame, **levels)
        return executor.submit(find, picture, white=None, black=None)
    except Exception as error:
        failed: Future[Result] = Future()
        failed.set_exception(error)
        return failed
