"""Burt and Adelson's Laplacian pyramid. As in Simoncelli's toolbox, values double at each level."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from noticeable.metrics.buffers import Floats
from noticeable.metrics.compiled import kernel

Taps = tuple[NDArray[np.uint32], NDArray[np.float64]]
"""For each sample of a resized line, its places in the source and their weights."""

# The toolbox's taps are √2 times these. The gain is applied apart from them, where it rounds nothing.
_BINOMIAL = np.array([1, 4, 6, 4, 1]) / 16


def laplacian_pyramid(plane: NDArray[Any], levels: int) -> list[Floats]:
    """The bands from fine to coarse, and last what remains. They are made in the precision of `plane`."""
    bands = []
    for _ in range(levels - 1):
        smaller = _resized(plane, *map(_reduction, plane.shape))
        band = _resized(smaller, *map(_expansion, plane.shape))
        bands.append(np.subtract(plane, band, out=band))
        plane = np.multiply(smaller, 2, out=smaller)
    return [band.astype(np.float32, copy=False) for band in (*bands, plane)]


def parents(coarser: Floats, shape: tuple[int, ...]) -> Floats:
    """The next band at each place of a band of `shape`, interpolated as IW-SSIM's authors do."""
    return _resized(coarser, *map(_interpolation, shape, coarser.shape))


def _reduction(length: int) -> Taps:
    """The filter at every other sample, mirrored at the ends."""
    places = np.arange(0, length, 2)[:, None] + np.arange(_BINOMIAL.size)
    return np.pad(np.arange(length, dtype=np.uint32), 2, "reflect")[places], np.tile(
        _BINOMIAL, (len(places), 1)
    )


def _expansion(length: int) -> Taps:
    """Zeros between the samples, then the filter, mirrored at the ends of the longer line."""
    odd = np.arange(length)[:, None] % 2
    places = np.arange(length)[:, None] + odd + [-2, 0, 2]
    mirrored = np.pad(np.arange(length), 3, "reflect")[places + 3]
    weights = np.where(odd, [*_BINOMIAL[1::2], 0], _BINOMIAL[::2]) * 2
    return (mirrored // 2).astype(np.uint32), weights


def _interpolation(length: int, source: int) -> Taps:
    """The odd samples of a linear enlargement to 4·source − 3. The first and last are never used."""
    positions = ((2 * np.arange(length) - 0.5) * source / (4 * source - 3) - 0.5).clip(0, source - 1)
    places = positions.astype(int)[:, None] + [0, 1, 2]
    weights = np.maximum(1 - np.abs(places - positions[:, None]), 0)
    return np.minimum(places, source - 1).astype(np.uint32), weights


def _resized(plane: NDArray[Any], rows: Taps, columns: Taps) -> NDArray[Any]:
    result = np.empty((len(rows[0]), len(columns[0])), plane.dtype)
    _resize(plane, *rows, *columns, np.empty(plane.shape[1]), result)
    return result


@kernel
def _resize(
    plane: NDArray[Any],
    rows: NDArray[np.uint32],
    down: NDArray[np.float64],
    columns: NDArray[np.uint32],
    along: NDArray[np.float64],
    line: NDArray[np.float64],
    result: NDArray[Any],
) -> None:
    """It adds in float64, so that a flat area stays exactly flat."""
    for y in range(len(result)):
        for k in range(rows.shape[1]):
            source, weight = plane[rows[y, k]], down[y, k]
            for x in range(line.size):
                line[x] = weight * source[x] + (line[x] if k else 0.0)
        for x in range(result.shape[1]):
            total = 0.0
            for k in range(columns.shape[1]):
                total += along[x, k] * line[columns[x, k]]
            result[y, x] = total
