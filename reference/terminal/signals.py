"""Uniform handling of SIGINT, SIGTERM and SIGHUP."""

import signal
import time
from collections.abc import Iterator
from contextlib import contextmanager

TERMINATION_SIGNALS = [
    each for each in signal.Signals if each.name in ("SIGINT", "SIGTERM", "SIGHUP")
]

GRACE_PERIOD_SECONDS = 20
"""How long further signals are ignored, so that completed results can be written."""


@contextmanager
def convert_signals_to_interrupt() -> Iterator[None]:
    """Raise KeyboardInterrupt(signal number) on a signal, unless it is ignored, as by `nohup`."""
    ignore_signals_until = time.monotonic()

    def raise_interrupt(number: int, _: object) -> None:
        nonlocal ignore_signals_until
        if (now := time.monotonic()) >= ignore_signals_until:
            ignore_signals_until = now + GRACE_PERIOD_SECONDS
            raise KeyboardInterrupt(number)

    handled_signals = [
        number for number in TERMINATION_SIGNALS if signal.getsignal(number) != signal.SIG_IGN
    ]
    previous_handlers = {
        number: signal.signal(number, raise_interrupt) for number in handled_signals
    }
    try:
        yield
    finally:
        for number, handler in previous_handlers.items():
            signal.signal(number, handler)


def get_exit_status(interrupt: KeyboardInterrupt) -> int:
    """Return the exit status of a process killed by the signal that caused `interrupt`."""
    return 128 + int(interrupt.args[0] if interrupt.args else signal.SIGINT)
