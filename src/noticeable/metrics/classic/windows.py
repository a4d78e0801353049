"""SSIM in every 11×11 Gaussian window that lies wholly inside a pair of planes.

The textbook variances cancel badly in float32. Here the moments are those of the planes' sum s and
difference d, and what is added up is the loss, 1 − SSIM:

    contrast and structure = 1 − 2·var d / (var s + var d + 2·C₂)
    luminance              = 1 − 2·(mean d)² / ((mean s)² + (mean d)² + 2·C₁)

Rounding is then a small fraction of the loss, equal planes give exactly 1, and there are four blurs.
"""

from collections.abc import Callable

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from noticeable.metrics.buffers import Floats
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
# Room on either side of a line for a vector that overhangs it.
_MARGIN = 16
_LINE = _COLUMNS + 2 * _MARGIN
_MOMENT = _ROWS * _LINE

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
    if rows < _ROWS or a.shape[1] < LANES:
        a, b = (np.pad(plane, ((0, _ROWS), (0, LANES))) for plane in (a, b))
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
    scratch = np.zeros(4 * _MOMENT + _MARGIN, np.float32)
    for y in range(top, bottom, _ROWS):
        # Taken inside the loop, because Numba frees an array after its last mention.
        moments = address(scratch) + _MARGIN
        # A tile that would overhang the planes is moved back inside.
        first = min(y, height - _SPAN - _ROWS)
        for left in range(0, columns, _COLUMNS):
            count = min(_COLUMNS, columns - left)
            for column in range(0, count + _SPAN, LANES):
                x = min(left + column, width - LANES)
                at, target = first * width + x, moments + (x - left)
                _sum_down(address(a) + at, address(b) + at, width, offsets[0], target)
                _difference_down(address(a) + at, address(b) + at, width, offsets[1], target + 2 * _MOMENT)
            for row in range(y, min(y + _ROWS, bottom)):
                line, sums = moments + (row - first) * _LINE, address(losses) + row * LANES
                weight = address(weights) + (min(row, len(weights) - 1) * weights.shape[1] + left)
                for moment in range(4):
                    _blur_along(line + moment * _MOMENT, count)
                loss = splat(0.0, LANES)
                for x in range(0, count, LANES):
                    loss = fma(_loss(line + x, offsets, luminance), load(weight + x, LANES), loss)
                store(sums, load(sums, LANES) + loss)


def _column_pass(term: Callable[[Vector, Vector, np.float32], Vector]) -> Callable[..., None]:
    """Compile the blur of a term and of its square, down one vector of columns of a tile."""
    term = inlined(term)

    @inlined
    def add_row(sums: _Tile, row: int, a: Pointer, b: Pointer, stride: int, offset: np.float32) -> _Tile:
        value = term(load(a + row * stride, LANES), load(b + row * stride, LANES), offset)
        powers = value, value * value
        return (
            _add_tap(sums[0], row, powers),
            _add_tap(sums[1], row - 1, powers),
            _add_tap(sums[2], row - 2, powers),
            _add_tap(sums[3], row - 3, powers),
        )

    @inlined
    def blur_down(a: Pointer, b: Pointer, stride: int, offset: np.float32, target: Pointer) -> None:
        zeros = splat(0.0, LANES), splat(0.0, LANES)
        sums = zeros, zeros, zeros, zeros
        # In three loops, so that no test for a row outside a window is left in the compiled code.
        for row in range(_ROWS - 1):
            sums = add_row(sums, row, a, b, stride, offset)
        for row in range(_ROWS - 1, _SPAN + 1):
            sums = add_row(sums, row, a, b, stride, offset)
        for row in range(_SPAN + 1, _SPAN + _ROWS):
            sums = add_row(sums, row, a, b, stride, offset)
        for row in range(_ROWS):
            store(target + row * _LINE, sums[row][0])
            store(target + (row * _LINE + _MOMENT), sums[row][1])

    return blur_down


_sum_down = _column_pass(lambda a, b, offset: (a - offset) + b)
_difference_down = _column_pass(lambda a, b, offset: (a - b) - offset)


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
