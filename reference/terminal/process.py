"""Settings for a process that does nothing but this command's work."""

import gc
import os
import signal
import sys


def prepare_process() -> None:
    """Change the process-wide settings that a library must leave alone."""
    # Garbage collection is paused during a search, and should be rare while results are written.
    gc.set_threshold(1_000_000)
    # A Ctrl-C outside `main` needs no traceback.
    if signal.getsignal(signal.SIGINT) != signal.SIG_IGN:
        signal.signal(signal.SIGINT, signal.SIG_DFL)
    # libtiff prints its own lines about a damaged file. Only sys.stderr keeps the real stream.
    if sys.stderr is not None:
        sys.stderr = os.fdopen(os.dup(2), "w", 1, sys.stderr.encoding, "backslashreplace")
        discard_output(2)


def discard_output(descriptor: int) -> None:
    """Redirect the file `descriptor` to the null device."""
    with open(os.devnull, "wb") as null_device:  # noqa: PTH123
        os.dup2(null_device.fileno(), descriptor)
