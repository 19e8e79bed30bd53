"""A child process with line-based, non-blocking communication."""

import os
import signal
import subprocess
import time
from collections.abc import Sequence
from contextlib import suppress
from queue import Empty, SimpleQueue
from threading import Thread
from typing import IO

from reference.conformance.messages import MAX_BYTES

EXIT_TIMEOUT_SECONDS = 1.0
_STDERR_DELAY_SECONDS = 0.002
"""Standard error is read by its own thread, which may lag behind the replies."""
_STDERR_TAIL_BYTES = 2000


class PortProcess:
    """One execution of a command, in its own process group so that its children end with it."""

    def __init__(self, command: Sequence[str]) -> None:
        pipe = subprocess.PIPE
        self._process = subprocess.Popen(
            command, stdin=pipe, stdout=pipe, stderr=pipe, start_new_session=True
        )
        assert self._process.stdin and self._process.stdout  # noqa: PT018
        self._stdin: IO[bytes] = self._process.stdin
        self._stdout: IO[bytes] = self._process.stdout
        self.stderr = self._recent_stderr = b""
        self._stderr_thread = self._request_thread = Thread(target=self._read_stderr, daemon=True)
        self._stderr_thread.start()

    def _read_stderr(self) -> None:
        assert self._process.stderr
        with self._process.stderr as stream:
            while chunk := os.read(stream.fileno(), 1 << 16):
                self.stderr = (self.stderr + chunk)[-_STDERR_TAIL_BYTES:]
                self._recent_stderr = (self._recent_stderr + chunk)[-_STDERR_TAIL_BYTES:]

    def read_recent_stderr(self) -> str:
        """Return the tail of standard error since the last call of `send_line`."""
        time.sleep(_STDERR_DELAY_SECONDS)
        return self._recent_stderr.decode(errors="replace")

    def send_line(self, request: bytes, timeout: float) -> bytes | None:
        """Write `request` and return the next output line, or None after `timeout` seconds."""
        lines: SimpleQueue[bytes] = SimpleQueue()
        self._recent_stderr = b""

        def write_and_read() -> None:  # writing can block too
            with suppress(OSError):  # the port closed its input; its output may say why
                self._stdin.write(request)
                self._stdin.flush()
            lines.put(self._stdout.readline(MAX_BYTES + 1))

        self._request_thread = Thread(target=write_and_read, daemon=True)
        self._request_thread.start()
        try:
            line = lines.get(timeout=timeout)
        except Empty:
            return None
        self._request_thread.join()
        return line

    def describe_exit(self) -> str:
        """Return the reason why the output ended."""
        try:
            status = self._process.wait(EXIT_TIMEOUT_SECONDS)
        except subprocess.TimeoutExpired:
            return "closed its output"
        return f"exited with status {status}" if status >= 0 else f"died of signal {-status}"

    def stop(self, timeout: float) -> None:
        """Wait up to `timeout` seconds for a normal exit, then kill the process group."""
        # Closing a pipe blocks while another thread is waiting on it.
        try:
            if timeout and not self._request_thread.is_alive():
                with suppress(OSError, subprocess.TimeoutExpired):
                    self._stdin.close()
                    self._process.wait(timeout)
        finally:
            if hasattr(os, "killpg"):
                with suppress(OSError):
                    os.killpg(self._process.pid, signal.SIGKILL)
            self._process.kill()
            self._process.wait()
        self._stderr_thread.join(EXIT_TIMEOUT_SECONDS)
        self._request_thread.join(EXIT_TIMEOUT_SECONDS)
        if not self._request_thread.is_alive():
            self._stdout.close()
            with suppress(OSError):
                self._stdin.close()
