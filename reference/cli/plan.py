"""The images to read and the files to write, validated before any work starts."""

import os
import sys
from argparse import Namespace
from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import takewhile
from pathlib import Path
from typing import NamedTuple

from reference.batch import list_frames, list_images
from reference.errors import InputError
from reference.image.provenance import is_foreign_image
from reference.output import GATHERING, IMAGE_FORMATS, get_format
lazy from reference.support.atomic_write import check_writable

STDIN = "-"
NAME = "{name}"


class OutputFile(NamedTuple):
    """A file to write."""

    path: str
    suffix: str
    """The key of its format in `output.FORMATS`."""


class Task(NamedTuple):
    """One image, or one frame of it."""

    source: str
    frame: int | None
    name: str
    """Its path from the directory that holds all the images, as outputs record it."""
    outputs: list[OutputFile]
    """The files that hold this image alone."""

    @property
    def path_name(self) -> str:
        """The name of the image in printed text."""
        return "standard input" if self.source == STDIN else self.source


class Plan(NamedTuple):
    """The work of one command."""

    tasks: list[Task]
    is_batch: bool
    """Whether the arguments can name several images, however many they do name."""
    gathered: list[OutputFile]
    """The files that hold all the images."""


def make_plan(options: Namespace) -> Plan:
    """Expand directories, frames and {name}.

    Raises InputError if an output cannot be written, or would replace an input or another image.
    """
    directories = {name for name in options.images if name != STDIN and Path(name).is_dir()}
    is_batch = len(options.images) > 1 or bool(directories) or options.frame == "all"
    if is_batch and STDIN in options.images:
        raise InputError("- reads one frame from standard input, so it must stand alone")
    if is_batch and options.serve:
        raise InputError("--serve shows one image, so name one file and at most one frame")
    if options.recursive and not directories:
        raise InputError("--recursive needs a directory")
    spellings: dict[Path, str] = {}  # a.png and ./a.png are one image
    for name in options.images:
        for path in list_images(name, options.recursive) if name in directories else [name]:
            spellings.setdefault(Path(path).absolute(), str(path))
    sources = list(spellings.values())

    patterns = [OutputFile(path, get_format(path)) for path in dict.fromkeys(options.output)]
    gathered = [file for file in patterns if is_batch and NAME not in file.path]
    for path, suffix in gathered:
        if suffix not in GATHERING:
            raise InputError(
                f"-o {path}: each image needs its own file, as in -o 'out/{NAME}{suffix}'"
            )
    individual = [file for file in patterns if file not in gathered]

    tasks, longest_stem = [], ""
    names = ["stdin"] if sources == [STDIN] else _get_relative_names(sources)
    for source, name, stem in zip(sources, names, make_unique_stems(names), strict=True):
        frames = list_frames(source, options.frame)
        for frame in frames:
            index = f"-{frame or 0:0{len(str(len(frames) - 1))}}" * (options.frame == "all")
            files = [f._replace(path=f.path.replace(NAME, stem + index)) for f in individual]
            tasks.append(Task(source, frame, name, files))
            longest_stem = max(longest_stem, stem + index, key=len)
    if patterns:
        outputs = [*gathered, *(file for task in tasks for file in task.outputs)]
        _check_collisions([file.path for file in outputs], sources)
        if not options.force:
            _check_replacements(outputs)
        _check_directories([file.path for file in patterns], longest_stem)
    return Plan(tasks, is_batch, gathered)


def _get_relative_names(sources: Sequence[str]) -> list[str]:
    paths = [Path(os.path.normpath(Path(source).absolute())) for source in sources]
    ancestors = zip(*(path.parent.parts for path in paths), strict=False)
    depth = sum(1 for _ in takewhile(lambda parts: len(set(parts)) == 1, ancestors))
    return ["/".join(path.parts[depth:]) for path in paths]


def make_unique_stems(names: Sequence[str]) -> list[str]:
    """Return the value of {name} for each file: its stem, extended only where stems collide.

    a/x.png and b/x.png become a-x and b-x; x.png and x.jpg become x-png and x-jpg. Case does not
    tell names apart, as it does not on many disks.
    """
    paths = [Path(name) for name in names]
    stems = [path.stem for path in paths]
    with_directories = ["-".join((*path.parent.parts, path.stem)) for path in paths]
    with_suffixes = [
        f"{stem}-{p.suffix[1:]}" for stem, p in zip(with_directories, paths, strict=True)
    ]
    for longer in (with_directories, with_suffixes):
        counts = Counter(map(str.casefold, stems))
        stems = [
            stem if counts[stem.casefold()] == 1 else other
            for stem, other in zip(stems, longer, strict=True)
        ]
    taken: set[str] = set()
    for k, stem in enumerate(stems):
        copy = 1
        while stems[k].casefold() in taken:
            copy += 1
            stems[k] = f"{stem}-{copy}"
        taken.add(stems[k].casefold())
    return stems


def _check_collisions(outputs: Iterable[str], sources: Sequence[str]) -> None:
    """Raise InputError if an output is an input or another output, by any path or link."""
    inputs = {
        _get_file_identity(sys.stdin.fileno() if s == STDIN and sys.stdin else s) for s in sources
    }
    taken = set()
    for path in outputs:
        identity = _get_file_identity(path)
        if identity in inputs:
            raise InputError(f"-o {path}: that is an input, and would be overwritten")
        if identity in taken:
            raise InputError(f"-o {path}: two outputs would be written there")
        taken.add(identity)


def _check_replacements(outputs: Iterable[OutputFile]) -> None:
    """Raise InputError if an output would replace an image that this program did not mark.

    The shell expands `-o *.tif` so that the first source image becomes an output.
    """
    for path, suffix in outputs:
        if suffix in IMAGE_FORMATS and is_foreign_image(path):
            raise InputError(
                f"-o {path}: that image is not marked as an output of this program; "
                "add --force to replace it"
            )


def _get_file_identity(file: str | int) -> object:
    try:
        status = os.stat(file)  # noqa: PTH116
    except OSError:
        return os.path.realpath(str(file))
    return status.st_dev, status.st_ino


def _check_directories(patterns: Sequence[str], longest_stem: str) -> None:
    """Check that each output is writable. Create directories only for patterns with {name}."""
    for pattern in patterns:
        try:
            if NAME in pattern:
                directory = Path(pattern[: pattern.index(NAME)] + "_").parent
                directory.mkdir(parents=True, exist_ok=True)
                first_part = Path(pattern.replace(NAME, longest_stem)).parts[len(directory.parts)]
                if not (directory / first_part).is_dir():
                    check_writable(directory / first_part)
            else:
                check_writable(pattern)
        except OSError as error:
            cause = "no such directory" if isinstance(error, FileNotFoundError) else error.strerror
            raise InputError(f"-o {pattern}: cannot write there: {cause}") from None
