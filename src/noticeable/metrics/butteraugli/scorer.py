"""Butteraugli for any two images: the backgrounds that show through alpha, and the map's two summaries."""

import math
from collections.abc import Callable
from functools import partial

import numpy as np
from numpy.typing import NDArray

from noticeable.imaging.image import Image
from noticeable.metrics.buffers import BufferPool, Floats
from noticeable.metrics.butteraugli.cones import PixelCones
from noticeable.metrics.butteraugli.scales import Scales
from noticeable.metrics.butteraugli.tiles import SMALLEST_SIDE
from noticeable.metrics.checks import check_encode, check_original
from noticeable.metrics.compiled import kernel
from noticeable.support.errors import InputError

_BLACK, _WHITE = 0.0, 1.0
_MAP_BUFFERS = BufferPool()


class _Mapper:
    """Maps encodes against `original`, which must not change meanwhile."""

    def __init__(self, original: Image, *, threads: int, reuse: bool) -> None:
        def over(background: float) -> Scales:
            cones = PixelCones(original, background)
            return Scales(cones, original.height, original.width, threads=threads, keep=reuse)

        self._over_black = over(_BLACK)
        self._over_white = self._over_black if original.alpha is None else over(_WHITE)

    def fill(self, encoded: Image, result: Floats) -> None:
        self._over_black.compare(PixelCones(encoded, _BLACK), result)
        if encoded.alpha is not None or self._over_white is not self._over_black:
            over_white = np.empty_like(result)
            self._over_white.compare(PixelCones(encoded, _WHITE), over_white)
            np.maximum(result, over_white, out=result)


def _scorer(
    pool: Callable[[Floats], float], original: Image, *, threads: int, reuse: bool
) -> Callable[[Image], float]:
    mapper = _Mapper(original, threads=threads, reuse=reuse)

    def score(encoded: Image) -> float:
        with _MAP_BUFFERS.borrow() as allocate:
            differences = allocate(encoded.height, encoded.width)
            mapper.fill(encoded, differences)
            value = pool(differences)
        return value if math.isfinite(value) else math.nan

    return score


def _largest(differences: Floats) -> float:
    return float(differences.max())


def _three_norm(differences: Floats) -> float:
    """Despite its name, the mean of the 3-, 6- and 12-norms."""
    sums = np.zeros((3, differences.shape[1]))
    _add_powers(differences, sums)
    return float(np.mean((sums.sum(axis=1) / differences.size) ** (1 / np.array([3, 6, 12]))))


@kernel
def _add_powers(differences: Floats, by_column: NDArray[np.float64]) -> None:
    for y in range(differences.shape[0]):
        for x in range(differences.shape[1]):
            value = np.float64(differences[y, x])
            third = value * value * value
            sixth = third * third
            by_column[0, x] += third
            by_column[1, x] += sixth
            by_column[2, x] += sixth * sixth


maximum = partial(_scorer, _largest)
three_norm = partial(_scorer, _three_norm)


def difference_map(original: Image, encoded: Image, *, threads: int) -> NDArray[np.float32]:
    """The difference at each pixel, of shape (height, width). About 1 is where it starts to show."""
    check_original(original, smallest_side=SMALLEST_SIDE, title="Butteraugli")
    check_encode(original, encoded)
    differences = np.empty((original.height, original.width), np.float32)
    _Mapper(original, threads=threads, reuse=False).fill(encoded, differences)
    if not math.isfinite(_largest(differences)):
        raise InputError("the samples overflow Butteraugli. Scale them so that white is 1.")
    return differences
