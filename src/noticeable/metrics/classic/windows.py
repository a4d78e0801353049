"""SSIM in every 11×11 Gaussian window that lies wholly inside a pair of planes.

The textbook variances cancel badly in float32. Here the moments are those of the planes' sum s and
difference d, and what is added up is the loss, 1 − SSIM:

    contrast and structure = 1 − 2·var d / (var s + var d + 2·C₂)
    luminance              = 1 − 2·(mean d)² / ((mean s)² + (mean d)² + 2·C₁)

Rounding is then a small fraction of the loss, equal planes give exactly 1, and there are four blurs.
"""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from noticeable.metrics.buffers import CACHE_LINE, Floats
from noticeable.metrics.classic.rows import over_rows, rounded_up, total
from noticeable.metrics.compiled import inlined, kernel
from noticeable.metrics.filters.luma import WHITE, read_only
from noticeable.metrics.filters.separable import gaussian_taps
from noticeable.metrics.vector import (
    LANES,
    Pointer,
    Vector,
    address,
    between,
    fma,
    load,
    negated,
    splat,
    store,
    where_greater,
)

RADIUS = 5
_SPAN = 2 * RADIUS
_TWICE_C1, _TWICE_C2 = 2 * (0.01 * WHITE) ** 2, 2 * (0.03 * WHITE) ** 2

_TAPS = gaussian_taps(1.5, RADIUS)
# Rounded so that they add up to exactly 1 in float32, or a flat area would have a variance.
_WINDOW = (np.rint(_TAPS * 2**25) / 2**25).astype(np.float32)
_WINDOW[RADIUS] += 1 - _WINDOW.sum(dtype=np.float64)

# A tile of windows, whose four moments stay in the first-level cache between the two passes.
_ROWS, _COLUMNS = 4, 256
_LINE = _COLUMNS + CACHE_LINE
_MOMENT = _ROWS * _LINE
# The latest rows of s and d lie in a ring.
_KEPT_ROWS = 16

_Offsets = tuple[np.float32, np.float32]
_Powers = tuple[Vector, Vector]
_Tile = tuple[_Powers, _Powers, _Powers, _Powers]


def blank_weights(rows: int, columns: int) -> Floats:
    """Zeros, with the columns to spare that `mean_similarity` reads."""
    return np.zeros((rows, rounded_up(columns, LANES)), np.float32)


def mean_similarity(
    a: Floats, b: Floats, threads: int, *, luminance: bool, weights: Floats | None = None
) -> float:
    """The windows' mean, with or without the `luminance` term.

    `weights` come from `blank_weights`, with one for each window.
    """
    rows, columns = (length - _SPAN for length in a.shape)
    if weights is None:
        weights = blank_weights(1, columns)
        weights[:, :columns] = 1
    # Moments about a typical value cancel less. Any value near it will do.
    some_a, some_b = a[::32, ::32], b[::32, ::32]
    offsets = np.mean(some_a + some_b), np.mean(some_a - some_b)
    losses = np.zeros((rows, LANES), np.float32)
    planes = read_only(a), read_only(b), offsets
    over_rows(_add_losses, (*planes, luminance, weights, columns, losses), rows, a.size, threads)
    return float(1 - total(losses) / (total(weights) * (rows // len(weights))))


def precise_similarity(a: Floats, b: Floats) -> float:
    """Mean SSIM in float64, for small planes whose values far exceed white."""

    def blur(plane: NDArray[np.float64]) -> NDArray[np.float64]:
        for axis in (0, 1):
            plane = np.einsum("yxk,k->yx", sliding_window_view(plane, _TAPS.size, axis), _TAPS)
        return plane

    s, d = np.add(a, b, dtype=np.float64), np.subtract(a, b, dtype=np.float64)
    level_s, level_d = blur(s) ** 2, blur(d) ** 2
    spread_s, spread_d = blur(s * s) - level_s, blur(d * d) - level_d
    structure = 1 - 2 * spread_d / (spread_s + spread_d + _TWICE_C2)
    return float(np.mean(structure * (1 - 2 * level_d / (level_s + level_d + _TWICE_C1))))


@kernel
def _add_losses(
    a: Floats,
    b: Floats,
    offsets: _Offsets,
    luminance: bool,
    weights: Floats,
    columns: int,
    losses: Floats,
    top: int,
    bottom: int,
) -> None:
    height, width = a.shape
    # An odd number of cache lines, so that the rows do not compete for the same places in the cache.
    pitch = ((width // CACHE_LINE + 2) | 1) * CACHE_LINE
    terms, scratch = np.zeros((2, _KEPT_ROWS, pitch), np.float32), np.zeros(4 * _MOMENT, np.float32)
    for y in range(top, bottom, _ROWS):
        for row in range(y if y == top else y + _SPAN, min(y + _SPAN + _ROWS, height)):
            _write_terms(a[row], b[row], offsets, terms[0, row % _KEPT_ROWS], terms[1, row % _KEPT_ROWS])
        # Taken inside the loop, because Numba frees an array after its last mention.
        moments = address(scratch)
        for left in range(0, columns, _COLUMNS):
            count = min(_COLUMNS, columns - left)
            for term in range(2):
                source, target = (
                    address(terms) + (term * _KEPT_ROWS * pitch + left),
                    moments + 2 * term * _MOMENT,
                )
                for x in range(0, count + _SPAN, LANES):
                    _blur_down(source + x, y, pitch, target + x)
            for row in range(y, min(y + _ROWS, bottom)):
                line, sums = moments + (row - y) * _LINE, address(losses) + row * LANES
                weight = address(weights) + (min(row, len(weights) - 1) * weights.shape[1] + left)
                for moment in range(4):
                    _blur_along(line + moment * _MOMENT, count)
                loss = splat(0.0, LANES)
                for x in range(0, count, LANES):
                    loss = fma(_loss(line + x, offsets, luminance), load(weight + x, LANES), loss)
                store(sums, load(sums, LANES) + loss)


@inlined
def _write_terms(a: Floats, b: Floats, offsets: _Offsets, sums: Floats, differences: Floats) -> None:
    for x in range(a.size):
        sums[x] = (a[x] - offsets[0]) + b[x]
        differences[x] = (a[x] - b[x]) - offsets[1]


@inlined
def _blur_down(ring: Pointer, top: int, pitch: int, target: Pointer) -> None:
    """Blur a term and its square down one vector of columns of a tile."""
    zeros = splat(0.0, LANES), splat(0.0, LANES)
    sums = zeros, zeros, zeros, zeros
    # In three loops, so that no test for a row outside a window is left in the compiled code.
    for row in range(_ROWS - 1):
        sums = _add_row(sums, row, ring + (top + row) % _KEPT_ROWS * pitch)
    for row in range(_ROWS - 1, _SPAN + 1):
        sums = _add_row(sums, row, ring + (top + row) % _KEPT_ROWS * pitch)
    for row in range(_SPAN + 1, _SPAN + _ROWS):
        sums = _add_row(sums, row, ring + (top + row) % _KEPT_ROWS * pitch)
    for row in range(_ROWS):
        store(target + row * _LINE, sums[row][0])
        store(target + (row * _LINE + _MOMENT), sums[row][1])


@inlined
def _add_row(sums: _Tile, row: int, source: Pointer) -> _Tile:
    value = load(source, LANES)
    powers = value, value * value
    return (
        _add_tap(sums[0], row, powers),
        _add_tap(sums[1], row - 1, powers),
        _add_tap(sums[2], row - 2, powers),
        _add_tap(sums[3], row - 3, powers),
    )


@inlined
def _add_tap(sums: _Powers, tap: int, powers: _Powers) -> _Powers:
    if 0 <= tap <= _SPAN:
        return fma(powers[0], _WINDOW[tap], sums[0]), fma(powers[1], _WINDOW[tap], sums[1])
    return sums


@inlined
def _blur_along(line: Pointer, count: int) -> None:
    """In place. Apart from the loss, because one loop for both runs out of registers."""
    for x in range(0, count, LANES):
        a, b, c = load(line + x, LANES), load(line + (x + 2), LANES), load(line + (x + 4), LANES)
        d, e, f = load(line + (x + 6), LANES), load(line + (x + 8), LANES), load(line + (x + 10), LANES)
        outer = fma(b + e, _WINDOW[2], fma(between(a, b) + between(e, f), _WINDOW[1], (a + f) * _WINDOW[0]))
        inner = fma(c + d, _WINDOW[4], fma(between(b, c) + between(d, e), _WINDOW[3], outer))
        store(line + x, fma(between(c, d), _WINDOW[5], inner))


@inlined
def _loss(line: Pointer, offsets: _Offsets, luminance: bool) -> Vector:
    mean_s, mean_d = load(line, LANES), load(line + 2 * _MOMENT, LANES)
    spread_s = fma(negated(mean_s), mean_s, load(line + _MOMENT, LANES))
    spread_d = fma(negated(mean_d), mean_d, load(line + 3 * _MOMENT, LANES))
    spread_d = where_greater(0.0, spread_d, 0.0, spread_d)
    loss = (spread_d + spread_d) / ((spread_s + _TWICE_C2) + spread_d)
    if not luminance:
        return loss
    mean_s, mean_d = mean_s + offsets[0], mean_d + offsets[1]
    level_d = mean_d * mean_d
    dimming = (level_d + level_d) / fma(mean_s, mean_s, level_d + _TWICE_C1)
    return fma(negated(loss), dimming, loss + dimming)
