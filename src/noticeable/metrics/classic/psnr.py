"""The peak signal-to-noise ratio of the luma plane."""

import math
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from noticeable.imaging.image import Image, Primaries
from noticeable.metrics.buffers import Floats
from noticeable.metrics.classic.rows import total
from noticeable.metrics.compiled import kernel
from noticeable.metrics.filters.luma import WHITE, luma, luma_weights, read_only
from noticeable.metrics.vector import LANES, address, fma, load, splat, store, weigh_differences

# In pixels. Each lane adds up few enough squares for float32.
_RUN = 128 * LANES
# Luma's weights have four decimals, so integers hold them exactly.
_WHOLE = 10_000
_RED, _BLUE = (round(float(weight) * _WHOLE) for weight in luma_weights(Primaries.SRGB))
_GREEN = _WHOLE - _RED - _BLUE


class Psnr:
    """Takes planes or sRGB images. One thread reads them as fast as memory gives them."""

    def __init__(self, original: Floats | Image, *, threads: int, reuse: bool) -> None:
        self._original = original

    def __call__(self, encoded: Floats | Image) -> float:
        first, second = _as_bytes(self._original), _as_bytes(encoded)
        if first is None or second is None:
            return decibels(_mean_square(self._plane, _as_plane(encoded)))
        return decibels(_mean_square_of_bytes(first, second))

    @cached_property
    def _plane(self) -> Floats:
        return _as_plane(self._original)


def decibels(mean_square: float) -> float:
    return math.inf if mean_square == 0 else 10 * (2 * math.log10(WHITE) - math.log10(mean_square))


def _as_bytes(image: Floats | Image) -> NDArray[np.uint8] | None:
    if isinstance(image, Image) and image.pixels.dtype == np.uint8:
        return read_only(image.pixels).reshape(-1, 3)
    return None


def _as_plane(image: Floats | Image) -> Floats:
    return read_only(luma(image) if isinstance(image, Image) else image).reshape(-1)


def _mean_square(a: Floats, b: Floats) -> float:
    sums = np.empty((len(a) // _RUN, LANES), np.float32)
    _sum_squares(a, b, sums)
    rest = slice(len(sums) * _RUN, None)
    return (total(sums) + total((a[rest] - b[rest]) ** 2)) / len(a)


def _mean_square_of_bytes(a: NDArray[np.uint8], b: NDArray[np.uint8]) -> float:
    """Luma is linear, so the error's luma is all that is needed."""
    return _sum_squares_of_bytes(a, b, np.empty(LANES, np.float32)) / len(a)


@kernel
def _sum_squares(a: Floats, b: Floats, sums: Floats) -> None:
    for run in range(len(sums)):
        squares = splat(0.0, LANES)
        for i in range(run * _RUN, (run + 1) * _RUN, LANES):
            error = load(address(a) + i, LANES) - load(address(b) + i, LANES)
            squares = error * error + squares
        store(address(sums) + run * LANES, squares)


@kernel
def _sum_squares_of_bytes(a: NDArray[np.uint8], b: NDArray[np.uint8], lanes: Floats) -> float:
    # Two pixels are kept back, because the loads read past their own.
    runs, result = max(len(a) - 2, 0) // _RUN, 0.0
    for run in range(runs):
        squares = splat(0.0, LANES)
        for i in range(3 * run * _RUN, 3 * (run + 1) * _RUN, 3 * LANES):
            error = weigh_differences(address(a) + i, address(b) + i, _RED, _GREEN, _BLUE) * (1 / _WHOLE)
            squares = fma(error, error, squares)
        store(address(lanes), squares)
        for lane in range(LANES):
            result += lanes[lane]
    for i in range(runs * _RUN, len(a)):
        red, green, blue = float(a[i, 0]) - b[i, 0], float(a[i, 1]) - b[i, 1], float(a[i, 2]) - b[i, 2]
        result += ((_RED * red + _GREEN * green + _BLUE * blue) / _WHOLE) ** 2
    return result
