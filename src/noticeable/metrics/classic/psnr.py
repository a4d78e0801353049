"""The peak signal-to-noise ratio of the luma plane."""

import math

import numpy as np

from noticeable.metrics.buffers import Floats
from noticeable.metrics.classic.rows import total
from noticeable.metrics.compiled import kernel
from noticeable.metrics.filters.luma import WHITE, read_only
from noticeable.metrics.vector import LANES, address, fma, load, splat, store

_BLOCK = 4 * LANES
# So many squares add up in float32 with an error of a millionth.
_RUN = 64 * _BLOCK


class Psnr:
    """One thread reads the planes as fast as memory gives them."""

    def __init__(self, original: Floats, *, threads: int, reuse: bool) -> None:
        self._original = read_only(original).reshape(-1)

    def __call__(self, encoded: Floats) -> float:
        a, b = self._original, read_only(encoded).reshape(-1)
        sums = np.empty((a.size // _RUN, _BLOCK), np.float32)
        _sum_squares(a, b, sums)
        rest = slice(len(sums) * _RUN, None)
        return decibels((total(sums) + total((a[rest] - b[rest]) ** 2)) / a.size)


def decibels(mean_square: float) -> float:
    return math.inf if mean_square == 0 else 10 * (2 * math.log10(WHITE) - math.log10(mean_square))


@kernel
def _sum_squares(a: Floats, b: Floats, sums: Floats) -> None:
    for run in range(len(sums)):
        squares = splat(0.0, _BLOCK)
        for i in range(run * _RUN, (run + 1) * _RUN, _BLOCK):
            error = load(address(a) + i, _BLOCK) - load(address(b) + i, _BLOCK)
            squares = fma(error, error, squares)
        store(address(sums) + run * _BLOCK, squares)
