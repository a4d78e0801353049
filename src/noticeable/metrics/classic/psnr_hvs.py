"""PSNR-HVS: the error in each 8×8 block's DCT, weighed by the eye's sensitivity to its frequency.

Egiazarian, Astola, Ponomarenko, Lukin, Battisti and Carli, "New full-reference quality metrics based on
HVS", VPQM 2006. Blocks do not overlap, and those cut by the right or bottom edge are left out.
"""

import numpy as np

from noticeable.metrics.buffers import Floats
from noticeable.metrics.classic.psnr import decibels
from noticeable.metrics.classic.rows import over_rows, total
from noticeable.metrics.compiled import inlined, kernel
from noticeable.metrics.filters.luma import read_only
from noticeable.metrics.vector import (
    LANES,
    Pointer,
    Quad,
    Vector,
    address,
    fma,
    load,
    load_columns,
    splat,
    store,
)

# JPEG's luminance quantisation table (ITU-T T.81, K.1). Sensitivity is in inverse proportion to it.
_STEPS = np.array(
    [
        [16, 11, 10, 16, 24, 40, 51, 61],
        [12, 12, 14, 19, 26, 58, 60, 55],
        [14, 13, 16, 24, 40, 57, 69, 56],
        [14, 17, 22, 29, 51, 87, 80, 62],
        [18, 22, 37, 56, 68, 109, 103, 77],
        [24, 35, 55, 64, 81, 104, 113, 92],
        [49, 64, 78, 87, 103, 121, 120, 101],
        [72, 92, 95, 98, 112, 100, 103, 99],
    ]
)
# With the factors that make `_dct` orthonormal.
_NORMS = np.sqrt([1 / 8, 1 / 4, 1 / 4, 1 / 4, 1 / 8, 1 / 4, 1 / 4, 1 / 4])
_WEIGHTS = (25.735089 / _STEPS * np.outer(_NORMS, _NORMS)).astype(np.float32)
_C1, _C2, _C3, _C5, _C6, _C7 = np.cos(np.pi / 16 * np.array([1, 2, 3, 5, 6, 7])).tolist()

# The width of as many blocks as a vector has lanes.
_GROUP = 8 * LANES


class PsnrHvs:
    def __init__(self, original: Floats, *, threads: int, reuse: bool) -> None:
        self._original, self._threads = read_only(original), threads

    def __call__(self, encoded: Floats) -> float:
        down, across = (length // 8 for length in encoded.shape)
        sums = np.empty((down, LANES), np.float32)
        over_rows(_sum_errors, (self._original, read_only(encoded), sums), down, encoded.size, self._threads)
        return decibels(total(sums) / (64 * down * across))


@kernel
def _sum_errors(a: Floats, b: Floats, sums: Floats, top: int, bottom: int) -> None:
    """`top` and `bottom` count rows of blocks."""
    stride, width = a.shape[1], a.shape[1] // 8 * 8
    errors = np.empty((8, _GROUP), np.float32)
    for row in range(top, bottom):
        squares, group = splat(0.0, LANES), address(errors)
        for left in range(0, width, _GROUP):
            for y in range(8):
                start = (8 * row + y) * stride + left
                if left + _GROUP <= width:
                    error = load(address(a) + start, _GROUP) - load(address(b) + start, _GROUP)
                    store(group + y * _GROUP, error)
                else:
                    for x in range(_GROUP):
                        at = 8 * row + y, left + x
                        errors[y, x] = a[at] - b[at] if left + x < width else 0
            for x in range(0, _GROUP, LANES):
                column = _dct(_four_rows(group + x), _four_rows(group + (4 * _GROUP + x)))
                for y in range(8):
                    store(group + (y * _GROUP + x), column[y])
            for y in range(8):
                line = group + y * _GROUP
                # Transposed, so that each lane holds one block.
                coefficients = _dct(load_columns(line, 8), load_columns(line + 4, 8))
                energy = splat(0.0, LANES)
                for x in range(8):
                    weighed = coefficients[x] * _WEIGHTS[y, x]
                    energy = fma(weighed, weighed, energy)
                squares = squares + energy
        store(address(sums) + row * LANES, squares)


@inlined
def _four_rows(first: Pointer) -> Quad:
    return (
        load(first, LANES),
        load(first + _GROUP, LANES),
        load(first + 2 * _GROUP, LANES),
        load(first + 3 * _GROUP, LANES),
    )


@inlined
def _dct(head: Quad, tail: Quad) -> tuple[Vector, ...]:
    """The DCT-II of eight samples, unscaled. Even frequencies see mirrored sums, and odd ones differences."""
    outer, inner = head[0] + tail[3], head[3] + tail[0]
    second, third = head[1] + tail[2], head[2] + tail[1]
    p, q, r, s = head[0] - tail[3], head[1] - tail[2], head[2] - tail[1], head[3] - tail[0]
    return (
        (outer + inner) + (second + third),
        fma(p, _C1, fma(q, _C3, fma(r, _C5, s * _C7))),
        fma(outer - inner, _C2, (second - third) * _C6),
        fma(p, _C3, fma(q, -_C7, fma(r, -_C1, s * -_C5))),
        (outer + inner) - (second + third),
        fma(p, _C5, fma(q, -_C1, fma(r, _C7, s * _C3))),
        fma(outer - inner, _C6, (second - third) * -_C2),
        fma(p, _C7, fma(q, -_C5, fma(r, _C3, s * -_C1))),
    )
