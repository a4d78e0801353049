"""Sharing a kernel's rows among threads, and summing what it leaves."""

from collections.abc import Callable

import numpy as np

from noticeable.metrics.buffers import Floats
from noticeable.support.parallel import map_tasks

# Fewer pixels than this take less time than starting a thread.
_PIXELS_PER_THREAD = 1 << 18


def over_rows(
    kernel: Callable[..., None], arguments: tuple[object, ...], rows: int, pixels: int, threads: int
) -> None:
    """Call `kernel(*arguments, top, bottom)` so as to cover `rows`, which hold `pixels` in all."""
    shares = max(1, min(threads, rows, pixels // _PIXELS_PER_THREAD))
    bounds = [(rows * share // shares, rows * (share + 1) // shares) for share in range(shares)]
    map_tasks(lambda share: kernel(*arguments, *share), bounds, shares)


def total(sums: Floats) -> float:
    return float(sums.sum(dtype=np.float64))


def rounded_up(length: int, multiple: int) -> int:
    return length + -length % multiple
