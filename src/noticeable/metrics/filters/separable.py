"""Separable filtering and halving of float32 planes."""

from typing import Literal

import numpy as np
from numpy.typing import ArrayLike, NDArray

from noticeable.metrics.buffers import Floats, aligned
from noticeable.metrics.compiled import kernel
from noticeable.metrics.filters.luma import read_only
from noticeable.metrics.filters.planes import new_plane
from noticeable.metrics.vector import LANES, address, fma, load, splat, store

Edge = Literal["valid", "constant", "edge", "reflect", "symmetric", "wrap"]
"""What lies outside a plane, as `numpy.pad` names it. With "valid" nothing does, and the result shrinks."""

_BLOCK = 8 * LANES


def gaussian_taps(sigma: float, radius: int) -> NDArray[np.float64]:
    taps = np.exp(-0.5 * (np.arange(-radius, radius + 1) / sigma) ** 2)
    return np.asarray(taps / taps.sum())


def correlate(plane: Floats, taps: ArrayLike, edge: Edge) -> Floats:
    """Filter with the same `taps` down columns and along rows.

    The tap at index (length − 1) // 2 lies over the output's own sample.
    """
    weights = np.array(taps, np.float32)
    rows, columns = (_sources(length, weights.size, edge) for length in plane.shape)
    result = aligned(*(sources.size - weights.size + 1 for sources in (rows, columns)))
    if plane.shape[1] < _BLOCK:
        plane = np.pad(plane, ((0, 0), (0, _BLOCK - plane.shape[1])))
    lines = aligned(2, columns.size + plane.shape[1] + 2 * _BLOCK)
    lines.fill(0)
    margins = (0, 0) if edge == "valid" else ((weights.size - 1) // 2, weights.size // 2)
    _correlate(read_only(plane), weights, rows, columns, margins, lines, result)
    return result


def halve(plane: Floats) -> Floats:
    """The means of blocks of 2×2. An odd last row or column is repeated."""
    result = new_plane(*(-(-length // 2) for length in plane.shape))
    _halve(read_only(plane), result)
    return result


def _sources(length: int, taps: int, edge: Edge) -> NDArray[np.intp]:
    """The index of each sample of a padded line, or −1 for a zero."""
    inside, margins = np.arange(length), ((taps - 1) // 2, taps // 2)
    if edge == "valid":
        return inside
    return (
        np.pad(inside, margins, constant_values=-1) if edge == "constant" else np.pad(inside, margins, edge)
    )


@kernel
def _correlate(
    plane: Floats,
    taps: Floats,
    rows: NDArray[np.intp],
    columns: NDArray[np.intp],
    margins: tuple[int, int],
    lines: Floats,
    result: Floats,
) -> None:
    width, padded, filtered = plane.shape[1], lines[0], lines[1]
    margin, right = margins[0], columns.size - margins[1]
    for y in range(result.shape[0]):
        for start in range(0, width, _BLOCK):
            x, total = min(start, width - _BLOCK), splat(0.0, _BLOCK)
            for k in range(taps.size):
                row = rows[y + k]
                if row >= 0:
                    total = fma(taps[k], load(address(plane) + (row * width + x), _BLOCK), total)
            store(address(padded) + (margin + x), total)
        for first, last in ((0, margin), (right, columns.size)):
            for x in range(first, last):
                padded[x] = padded[margin + columns[x]] if columns[x] >= 0 else 0
        for x in range(0, columns.size - taps.size + 1, _BLOCK):
            total = splat(0.0, _BLOCK)
            for k in range(taps.size):
                total = fma(taps[k], load(address(padded) + (x + k), _BLOCK), total)
            store(address(filtered) + x, total)
        target = result[y]
        for x in range(target.size):
            target[x] = filtered[x]


@kernel
def _halve(plane: Floats, result: Floats) -> None:
    height, width = plane.shape
    for y in range(result.shape[0]):
        upper, lower, target = plane[2 * y], plane[min(2 * y + 1, height - 1)], result[y]
        for x in range(width // 2):
            target[x] = ((upper[2 * x] + lower[2 * x]) + (upper[2 * x + 1] + lower[2 * x + 1])) * np.float32(
                0.25
            )
        if width % 2:
            target[-1] = (upper[-1] + lower[-1]) * np.float32(0.5)
