"""Aligned working memory, kept from one call to the next.

The allocator often hands large freed blocks back to the system. Faulting them in again on every call
would add a fifth to a metric's time.
"""

import math
from collections.abc import Callable, Iterator
from contextlib import contextmanager

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float32]
Allocate = Callable[..., Floats]
"""`allocate(*shape)` gives an aligned array with arbitrary contents."""

CACHE_LINE = 16
"""In floats."""
_LARGEST_KEPT_BYTES = 64 << 20


def aligned(*shape: int) -> Floats:
    """An uninitialised array that starts on a cache line, so that no vector straddles two."""
    size = math.prod(shape)
    raw = np.empty(size + CACHE_LINE, np.float32)
    start = -(raw.ctypes.data // raw.itemsize) % CACHE_LINE
    return raw[start : start + size].reshape(shape)


class BufferPool:
    """Lends each block of memory to one user at a time. A block grows to what its last user needed."""

    def __init__(self) -> None:
        self._idle: list[Floats] = []

    @contextmanager
    def borrow(self) -> Iterator[Allocate]:
        """The arrays are valid until the `with` ends."""
        try:
            block = self._idle.pop()
        except IndexError:
            block = aligned(0)
        used = 0

        def allocate(*shape: int) -> Floats:
            nonlocal used
            start, size = used, math.prod(shape)
            used += size + -size % CACHE_LINE
            return block[start : start + size].reshape(shape) if used <= block.size else aligned(*shape)

        yield allocate
        # Not reached after an error, when a thread may still be writing to the block.
        grow = block.size < used <= _LARGEST_KEPT_BYTES // block.itemsize
        self._idle.append(aligned(used) if grow else block)
