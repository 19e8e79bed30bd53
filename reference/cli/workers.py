"""Worker processes for --jobs.

`ProcessPoolExecutor` does not fit: the death of one worker fails every pending task, and if the
parent is killed, the workers stay alive and the resource tracker prints warnings. Here a death
fails only that worker's task, and the workers exit with the parent.
"""

import os
import pickle
import subprocess
import sys
import threading
import traceback
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from contextlib import suppress
from itertools import islice
from queue import SimpleQueue
from typing import Any

from reference.terminal.process import prepare_process

_START = f"import sys; sys.path[:] = sys.argv[1:]; from {__name__} import serve; serve()"


class WorkerPool(ThreadPoolExecutor):
    """An executor in which each thread sends its calls, pickled, to its own process."""

    def __init__(self, count: int) -> None:
        super().__init__(count)
        self._processes: dict[int, subprocess.Popen[bytes]] = {}
        self._lock = threading.Lock()
        self._stopped = False
        self._buffer_size = 2 * count

    def submit(self, function: Callable[..., Any], /, *args: Any, **kwargs: Any) -> Future[Any]:
        """Schedule a call. Its future raises ChildProcessError if the process dies."""
        return super().submit(self._call, (function, args, kwargs))

    def iterate_completed[Item, Value](
        self, function: Callable[[Item], Value], items: Sequence[Item]
    ) -> Iterator[tuple[int, Callable[[], Value]]]:
        """Yield each item's index with a getter for its value, in order of completion.

        Two calls for each worker are pending at most, so results never accumulate.
        """
        unsubmitted = enumerate(items)
        pending: dict[Future[Value], int] = {}
        while True:
            for index, item in islice(unsubmitted, self._buffer_size - len(pending)):
                pending[self.submit(function, item)] = index
            if not pending:
                return
            for future in wait(pending, return_when=FIRST_COMPLETED).done:
                yield pending.pop(future), future.result

    def shutdown(self, wait: bool = True, *, cancel_futures: bool = True) -> None:
        """Cancel the pending calls and kill the processes."""
        super().shutdown(wait=False, cancel_futures=True)
        with self._lock:
            self._stopped = True
            for process in self._processes.values():
                process.kill()
        super().shutdown()
        while self._processes:
            _reap_process(self._processes.popitem()[1])

    def _call(self, call: object) -> Any:
        process = self._get_process()
        assert process.stdin
        assert process.stdout
        try:
            pickle.dump(call, process.stdin)
            process.stdin.flush()
            value, error = pickle.load(process.stdout)
        except OSError, EOFError, pickle.UnpicklingError:
            with self._lock:
                status = _reap_process(self._processes.pop(threading.get_ident()))
            how = f"killed by signal {-status}" if status < 0 else f"exit status {status}"
            raise ChildProcessError(f"its worker died ({how})") from None
        if error:
            raise error
        return value

    def _get_process(self) -> subprocess.Popen[bytes]:
        """Return this thread's process. Its own session keeps Ctrl-C from reaching it."""
        with self._lock:
            if self._stopped:
                raise ChildProcessError("the workers have been stopped")
            if threading.get_ident() not in self._processes:
                self._processes[threading.get_ident()] = subprocess.Popen(
                    [sys.executable, "-c", _START, *sys.path],
                    stdin=subprocess.PIPE,
                    stdout=subprocess.PIPE,
                    stderr=sys.stderr,
                    start_new_session=True,
                )
            return self._processes[threading.get_ident()]


def _reap_process(process: subprocess.Popen[bytes]) -> int:
    with suppress(OSError), process:
        process.kill()
    return process.wait()


def serve() -> None:
    """Execute calls until standard input closes, as it does if the parent is killed."""
    calls: SimpleQueue[Any] = SimpleQueue()
    reply: tuple[Any, Exception | None]

    def read_calls() -> None:
        try:
            while True:
                calls.put(pickle.load(sys.stdin.buffer))
        finally:
            os._exit(0)

    prepare_process()
    threading.Thread(target=read_calls, daemon=True).start()
    while True:
        function, args, kwargs = calls.get()
        try:
            reply = function(*args, **kwargs), None
        except Exception as error:
            error.add_note("".join(traceback.format_tb(error.__traceback__)))
            reply = None, error.with_traceback(None)
        pickle.dump(reply, sys.stdout.buffer)
        sys.stdout.flush()
