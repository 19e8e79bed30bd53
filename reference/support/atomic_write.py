"""Atomic replacement of a file."""

import errno
import os
import stat
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path


def write_atomically(path: str | os.PathLike[str], content: bytes | Iterable[bytes]) -> None:
    """Write `content`, or its chunks, to a temporary file, then rename that to `path`.

    Links are followed, an existing file keeps its permissions, and a pipe or device is written
    to, never replaced. Raises OSError, after which an existing file is unchanged.
    """
    with _create_temporary_file(path) as (target, temporary):
        with (temporary or target).open("wb") as file:
            file.writelines([content] if isinstance(content, bytes) else content)
            if temporary:
                file.flush()
                os.fsync(file.fileno())
        if temporary:
            temporary.replace(target)


def check_writable(path: str | os.PathLike[str]) -> None:
    """Raise the OSError that writing to `path` is known to cause, if any. Write nothing."""
    with _create_temporary_file(path):
        pass


@contextmanager
def _create_temporary_file(path: str | os.PathLike[str]) -> Iterator[tuple[Path, Path | None]]:
    """Yield the resolved target and an empty file beside it, or None for a pipe or device.

    An OSError names `path`, not the temporary file.
    """
    try:
        try:
            # Unlike `exists` and `is_dir`, this reports an over-long name or a loop of links.
            mode = Path(path).stat().st_mode
        except FileNotFoundError:
            mode = None
        if mode is not None:
            if stat.S_ISDIR(mode):
                raise OSError(errno.EISDIR, os.strerror(errno.EISDIR))
            if not os.access(path, os.W_OK):
                raise OSError(errno.EACCES, os.strerror(errno.EACCES))
            if not stat.S_ISREG(mode):  # /dev/stdout may link to a pipe, which has no real path
                yield Path(path), None
                return
        target = Path(path).resolve()
        temporary = target.with_name(f".{os.urandom(6).hex()}.part")
        try:
            temporary.touch(exist_ok=False)
            if mode is not None:
                temporary.chmod(mode)
            yield target, temporary
        finally:
            temporary.unlink(missing_ok=True)
    except OSError as error:
        raise OSError(error.errno, error.strerror, os.fspath(path)) from None
