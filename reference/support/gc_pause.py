"""A pause of Python's cyclic garbage collector."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def pause_garbage_collection() -> Iterator[None]:
    """Disable the cyclic collector for the duration of the block, then restore its state.

    The stages allocate millions of tuples and few reference cycles, so collection only costs time.
    Only a thread that finds the collector enabled toggles it, so calls may overlap.
    """
    if not gc.isenabled():
        yield
        return
    gc.disable()
    try:
        yield
    finally:
        gc.enable()
