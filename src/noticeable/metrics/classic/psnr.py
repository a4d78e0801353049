"""The peak signal-to-noise ratio of the luma plane."""

import math
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from noticeable.imaging.image import Image, Primaries
from noticeable.metrics.buffers import Floats
from noticeable.metrics.classic.rows import total
from noticeable.metrics.compiled import inlined, kernel
from noticeable.metrics.filters.luma import WHITE, luma, luma_weights, read_only
from noticeable.metrics.vector import LANES, Pointer, Vector, address, fma, load, load_thirds, splat, store

# In pixels. Each lane adds up few enough squares for float32.
_RUN = 128 * LANES
_RED, _BLUE = luma_weights(Primaries.SRGB)
_GREEN = 1 - _RED - _BLUE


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
    # Two pixels are kept back, because the loads read past their own.
    sums = np.empty((max(len(a) - 2, 0) // _RUN, LANES), np.float32)
    _sum_squares_of_bytes(a, b, sums)
    rest = slice(len(sums) * _RUN, None)
    red, green, blue = np.subtract(a[rest], b[rest], dtype=np.float32).T
    return (total(sums) + total((_RED * red + _GREEN * green + _BLUE * blue) ** 2)) / len(a)


@kernel
def _sum_squares(a: Floats, b: Floats, sums: Floats) -> None:
    for run in range(len(sums)):
        squares = splat(0.0, LANES)
        for i in range(run * _RUN, (run + 1) * _RUN, LANES):
            error = load(address(a) + i, LANES) - load(address(b) + i, LANES)
            squares = error * error + squares
        store(address(sums) + run * LANES, squares)


@kernel
def _sum_squares_of_bytes(a: NDArray[np.uint8], b: NDArray[np.uint8], sums: Floats) -> None:
    for run in range(len(sums)):
        squares = splat(0.0, LANES)
        for i in range(3 * run * _RUN, 3 * (run + 1) * _RUN, 3 * LANES):
            error = _luma_error(address(a) + i, address(b) + i)
            squares = fma(error, error, squares)
        store(address(sums) + run * LANES, squares)


@inlined
def _luma_error(a: Pointer, b: Pointer) -> Vector:
    red, blue = load_thirds(a, 0) - load_thirds(b, 0), load_thirds(a, 2) - load_thirds(b, 2)
    return fma(red, _RED, fma(blue, _BLUE, (load_thirds(a, 1) - load_thirds(b, 1)) * _GREEN))
