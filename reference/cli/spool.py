"""Temporary storage for the parts of a gathered file, so that a batch's memory stays flat."""

import os
from collections.abc import Iterator
from tempfile import TemporaryFile, gettempdir
from typing import Self


class Spool:
    """Byte strings that arrive in any order, and are iterated in the order of their indices."""

    def __init__(self) -> None:
        self._file = TemporaryFile(buffering=0)  # noqa: SIM115
        self._ranges: dict[int, range] = {}

    def add(self, index: int, content: bytes) -> None:
        """Store `content`. Raises OSError if the temporary directory is full."""
        try:
            start, remaining = self._file.seek(0, os.SEEK_END), memoryview(content)
            while remaining:
                remaining = remaining[self._file.write(remaining) :]
        except OSError as error:
            raise OSError(error.errno, error.strerror, gettempdir()) from None
        self._ranges[index] = range(start, start + len(content))

    def __len__(self) -> int:
        return len(self._ranges)

    def __iter__(self) -> Iterator[bytes]:
        for _, byte_range in sorted(self._ranges.items()):
            self._file.seek(byte_range.start)
            yield self._file.read(len(byte_range))

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._file.close()
