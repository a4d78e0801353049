"""New planes in the memory of those that are no longer in use.

Faulting in two fresh 1080p planes takes nearly as long as their SSIM. A `BufferPool` cannot serve,
because these planes outlive the call that makes them.
"""

import weakref
from collections import deque
from contextlib import suppress

import numpy as np

from noticeable.metrics.buffers import Floats, aligned

# The allocator keeps smaller blocks itself. The most that lies idle is two 4K planes and their halves.
_SMALLEST_BYTES, _IDLE_BYTES = 1 << 18, 96 << 20

# Without a lock, since a plane may come back on any thread at any moment. Each step on a deque is atomic.
_idle: deque[Floats] = deque()


def new_plane(height: int, width: int) -> Floats:
    """Aligned, with arbitrary contents. Its memory is lent again once it and all its views are gone."""
    size = height * width
    if not _SMALLEST_BYTES <= 4 * size <= _IDLE_BYTES:
        return aligned(height, width)
    block = _take(size)
    # Through a buffer, so that views hold this array and not the block behind it.
    lent = np.frombuffer(block.data, np.float32)
    weakref.finalize(lent, _give_back, block)
    return lent.reshape(height, width)


def _take(size: int) -> Floats:
    with suppress(IndexError):
        for _ in range(len(_idle)):
            block = _idle.pop()
            if block.size == size:
                return block
            _idle.appendleft(block)
    return aligned(size)


def _give_back(block: Floats) -> None:
    _idle.append(block)
    with suppress(IndexError):
        while sum(kept.nbytes for kept in _idle.copy()) > _IDLE_BYTES:
            _idle.popleft()
