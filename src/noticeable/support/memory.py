"""Keeping memory, and running out of it as a `MemoryError`, which LLVM, OpenBLAS and imports do not raise."""

from collections.abc import Iterator
from contextlib import contextmanager

_LARGEST_LIBRARY_MEGABYTES = 256


def require_room(megabytes: int = 64) -> None:
    """Call this before code that ends the process if an allocation fails. No memory is touched."""
    import numpy as np

    np.empty(megabytes << 20, np.uint8)


def keep_freed_memory() -> None:
    """Or glibc gives each picture's memory back to the system, and faults it in again for the next.

    Once it has freed a block this large, the most that it adapts to, it keeps twice as much at hand.
    """
    require_room(31)


@contextmanager
def blaming_memory() -> Iterator[None]:
    """Where a library did not load or a thread did not start, say so if memory is short."""
    try:
        yield
    except (ImportError, OSError, RuntimeError, SystemError) as error:
        if getattr(error, "errno", None) is None:
            require_room(_LARGEST_LIBRARY_MEGABYTES)
        raise
