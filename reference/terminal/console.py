"""Standard output, one-line messages, and a progress line that never mixes with either."""

import errno
import sys
import time
lazy import traceback

from reference.errors import InputError
from reference.support.text import escape_unprintable
from reference.terminal.process import discard_output

PROGRAM = "contour-closure"

# Exit statuses. A closed pipe has that of a program killed by SIGPIPE.
FAILED, BAD_INPUT, CLOSED_PIPE = 1, 2, 141

PROGRESS_DELAY_SECONDS = 0.5
PROGRESS_INTERVAL_SECONDS = 0.1
BAR_WIDTH = 24


class Terminal:
    """The single writer of standard output and standard error."""

    def __init__(self) -> None:
        self._is_terminal = sys.stderr is not None and sys.stderr.isatty()
        self._next_refresh = time.monotonic() + PROGRESS_DELAY_SECONDS
        self._line_length = 0

    def write(self, text: str) -> None:
        """Write and flush `text` to standard output. Raises OSError if that fails."""
        self.clear()
        if sys.stdout is None:
            raise OSError(errno.EBADF, "it is closed", "standard output")
        try:
            content = memoryview(text.encode(sys.stdout.encoding, "backslashreplace"))
            while content:  # an unbuffered stream may take only a part
                content = content[sys.stdout.buffer.write(content) :]
            sys.stdout.flush()
        except OSError as error:
            # Python flushes again as it exits, and would report the error twice.
            discard_output(sys.stdout.fileno())
            raise OSError(error.errno, error.strerror, "standard output") from None
        except KeyboardInterrupt:
            # That flush would block on a full pipe, and more text would follow a truncated line.
            discard_output(sys.stdout.fileno())
            raise

    def print_error(self, message: str) -> None:
        """Print one line on standard error."""
        self.clear()
        self._write_stderr(f"{PROGRAM}: {escape_unprintable(message)}\n")

    def report(self, error: Exception, subject: str = "", detail: str = "") -> int:
        """Print `error`, after its `subject` and a `detail` of that. Return the exit status."""
        if isinstance(error, OSError) and error.filename:
            self.print_error(f"cannot write to {error.filename}: {error.strerror}")
            return CLOSED_PIPE if isinstance(error, BrokenPipeError) else FAILED
        cause = "out of memory" if isinstance(error, MemoryError) else str(error)
        if not isinstance(error, InputError | OSError | MemoryError):
            self.clear()
            self._write_stderr("".join(traceback.format_exception(error)))
            cause = f"failed on a bug in {PROGRAM}, shown above"
        prefix = f"{subject}: " if subject else ""
        self.print_error(prefix + f"{detail}: " * bool(detail) + cause.removeprefix(prefix))
        return BAD_INPUT if isinstance(error, InputError) else FAILED

    def progress(self, stage: str, done: int, total: int) -> None:
        """Draw the progress line, if standard error is a terminal and the run is slow."""
        now = time.monotonic()
        if self._is_terminal and (
            now >= self._next_refresh or (stage == "images" and not self._line_length)
        ):
            self._next_refresh = now + PROGRESS_INTERVAL_SECONDS
            bar = "#" * (BAR_WIDTH * done // max(total, 1))
            line = f"{stage:>10} [{bar:.<{BAR_WIDTH}}] {done:,}/{total:,}".ljust(self._line_length)
            self._line_length = len(line)
            self._write_stderr(f"\r{line}")

    def clear(self) -> None:
        """Erase the progress line."""
        if self._line_length:
            self._write_stderr(f"\r{' ' * self._line_length}\r")
            self._line_length = 0

    def _write_stderr(self, text: str) -> None:
        if sys.stderr is not None:
            try:
                sys.stderr.write(text)
                sys.stderr.flush()
            except OSError:  # there is no stream left to report it on
                discard_output(sys.stderr.fileno())
