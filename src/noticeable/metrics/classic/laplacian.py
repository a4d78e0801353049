"""Burt and Adelson's Laplacian pyramid. As in Simoncelli's toolbox, values double at each level."""

import numpy as np
from numpy.typing import NDArray

from noticeable.metrics.buffers import Floats
from noticeable.metrics.compiled import inlined, kernel
from noticeable.metrics.filters.separable import correlate

Taps = tuple[NDArray[np.uint32], Floats]
"""For each sample of a resized line, three places in the source and their weights."""

# The toolbox's taps are √2 times these. The gain is applied apart from them, where it rounds nothing.
_BINOMIAL = np.array([1, 4, 6, 4, 1]) / 16


def laplacian_pyramid(plane: Floats, levels: int) -> list[Floats]:
    """The bands from fine to coarse, and last what remains."""
    bands = []
    for _ in range(levels - 1):
        smaller = correlate(plane, _BINOMIAL, "reflect", step=2)
        band = _resized(smaller, *map(_expansion, plane.shape))
        bands.append(np.subtract(plane, band, out=band))
        plane = np.multiply(smaller, 2, out=smaller)
    return [*bands, plane]


def parents(coarser: Floats, shape: tuple[int, ...]) -> Floats:
    """The next band at each place of a band of `shape`, interpolated as IW-SSIM's authors do."""
    return _resized(coarser, *map(_interpolation, shape, coarser.shape))


def _expansion(length: int) -> Taps:
    """Zeros between the samples, then the filter, mirrored at the ends of the longer line."""
    odd = np.arange(length)[:, None] % 2
    places = np.arange(length)[:, None] + odd + [-2, 0, 2]
    mirrored = np.pad(np.arange(length), 3, "reflect")[places + 3]
    weights = np.where(odd, [*_BINOMIAL[1::2], 0], _BINOMIAL[::2]) * 2
    return (mirrored // 2).astype(np.uint32), weights.astype(np.float32)


def _interpolation(length: int, source: int) -> Taps:
    """The odd samples of a linear enlargement to 4·source − 3. The first and last are never used."""
    positions = ((2 * np.arange(length) - 0.5) * source / (4 * source - 3) - 0.5).clip(0, source - 1)
    places = positions.astype(int)[:, None] + [0, 1, 2]
    weights = np.maximum(1 - np.abs(places - positions[:, None]), 0)
    return np.minimum(places, source - 1).astype(np.uint32), weights.astype(np.float32)


def _resized(plane: Floats, rows: Taps, columns: Taps) -> Floats:
    result = np.empty((len(rows[0]), len(columns[0])), np.float32)
    _resize(plane, *rows, *columns, np.empty((len(plane), result.shape[1]), np.float32), result)
    return result


@kernel
def _resize(
    plane: Floats,
    rows: NDArray[np.uint32],
    down: Floats,
    columns: NDArray[np.uint32],
    along: Floats,
    widened: Floats,
    result: Floats,
) -> None:
    for y in range(len(plane)):
        source, target = plane[y], widened[y]
        for x in range(target.size):
            before, middle, after = source[columns[x, 0]], source[columns[x, 1]], source[columns[x, 2]]
            target[x] = _mix(before, middle, after, along[x, 0], along[x, 2])
    for y in range(len(result)):
        above, level, below = widened[rows[y, 0]], widened[rows[y, 1]], widened[rows[y, 2]]
        target, upper, lower = result[y], down[y, 0], down[y, 2]
        for x in range(target.size):
            target[x] = _mix(above[x], level[x], below[x], upper, lower)


@inlined
def _mix(first: float, middle: float, last: float, first_weight: float, last_weight: float) -> float:
    """As differences from the middle, so that a flat area stays exactly flat."""
    return middle + (first_weight * (first - middle) + last_weight * (last - middle))
