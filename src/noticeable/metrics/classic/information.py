"""How much information each place of a band carries: the weights of IW-SSIM and IW-PSNR.

A 3×3 neighbourhood of the original's band, with its parent in the next band, is modelled as a Gaussian
vector times a local strength. The encode is the original times a local gain, plus noise.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from noticeable.metrics.buffers import Floats
from noticeable.metrics.classic.laplacian import parents
from noticeable.metrics.classic.rows import over_rows, rounded_up
from noticeable.metrics.classic.windows import RADIUS, blank_weights
from noticeable.metrics.compiled import inlined, kernel
from noticeable.metrics.vector import LANES, address, fma, load, splat, store

_VISUAL_NOISE = 0.4
_BLOCK = 8 * LANES
# A direction with less than this share of the largest one's variance holds only rounding.
_NEGLIGIBLE = 1e-7
# Where the original varies less than this, the gain counts as zero.
_FLAT = 1e-15
_EDGE = RADIUS - 1
_NO_PARENTS = np.empty((0, 0), np.float32)


class BandModel:
    """What the original's `band` alone decides."""

    def __init__(self, band: Floats, coarser: Floats | None, threads: int) -> None:
        self.band, self._threads = band, threads
        height, width = band.shape
        self._has_parent = coarser is not None
        size = 9 + self._has_parent
        planes = band, _NO_PARENTS if coarser is None else parents(coarser, band.shape)
        products = np.zeros((height - 2, size, size))
        over_rows(_sum_products, (*planes, products), height - 2, band.size, threads)
        variances, directions = np.linalg.eigh(products.sum(axis=0) / ((height - 2) * (width - 2)))
        # The authors invert the covariance, which stripes or a flat image make singular.
        kept = variances > _NEGLIGIBLE * variances[-1]
        whitening = (directions[:, kept] / np.sqrt(variances[kept] * size)).T
        self._variances = tuple(np.pad(variances[kept], (0, 10 - kept.sum())).tolist())
        rows = height - 2 * RADIUS
        self._strengths = np.empty((rows, rounded_up(width - 2 * RADIUS, _BLOCK)), np.float32)
        # A triangle gives every vector the same length for half the work.
        triangle = np.ascontiguousarray(np.linalg.qr(whitening, "r"), np.float32)
        over_rows(_measure_strengths, (*planes, triangle, self._strengths), rows, band.size, threads)

    def weights(self, error: Floats) -> Floats:
        """For each SSIM window, up to a factor. `error` is the encode's band less the original's."""
        rows, columns = (length - 2 * RADIUS for length in error.shape)
        weights = blank_weights(rows, columns)
        arguments = self.band, error, self._strengths, self._variances, self._has_parent, weights
        over_rows(_multiply_capacities, arguments, rows, error.size, self._threads)
        inside = weights[:, :columns]
        np.log(inside, out=inside)
        if inside.max() == 0:
            # Both bands are empty, so no place counts for more than another.
            inside.fill(1)
        return weights


@inlined
def _gather(band: Floats, parents: Floats, y: int, left: int, count: int, neighbours: Floats) -> None:
    """The neighbourhoods of `count` places from (y, left) on, one to a column, and then zeros."""
    for k in range(len(neighbours)):
        plane, row, x = (band, y + k // 3 - 1, left + k % 3 - 1) if k < 9 else (parents, y, left)
        if count >= _BLOCK:
            store(address(neighbours) + k * _BLOCK, load(address(plane) + (row * plane.shape[1] + x), _BLOCK))
        else:
            for i in range(_BLOCK):
                neighbours[k, i] = plane[row, x + i] if i < count else 0


@kernel
def _sum_products(
    band: Floats, parents: Floats, products: NDArray[np.float64], top: int, bottom: int
) -> None:
    """The lower triangle of each row's sum of outer products."""
    size, width = products.shape[1], band.shape[1]
    blocks = np.empty((-(-(width - 2) // _BLOCK), size, _BLOCK), np.float32)
    lanes = np.empty(_BLOCK, np.float32)
    for y in range(top, bottom):
        for block in range(len(blocks)):
            _gather(band, parents, y + 1, 1 + block * _BLOCK, width - 2 - block * _BLOCK, blocks[block])
        for i in range(size):
            for j in range(i + 1):
                first, second, sums = (
                    address(blocks) + i * _BLOCK,
                    address(blocks) + j * _BLOCK,
                    splat(0.0, _BLOCK),
                )
                for at in range(0, blocks.size, size * _BLOCK):
                    sums = fma(load(first + at, _BLOCK), load(second + at, _BLOCK), sums)
                store(address(lanes), sums)
                folded = splat(0.0, LANES)
                for at in range(0, _BLOCK, LANES):
                    folded = folded + load(address(lanes) + at, LANES)
                store(address(lanes), folded)
                for lane in range(LANES):
                    products[y, i, j] += lanes[lane]


@kernel
def _measure_strengths(
    band: Floats, parents: Floats, triangle: Floats, strengths: Floats, top: int, bottom: int
) -> None:
    """The squared length of each whitened neighbourhood."""
    columns = band.shape[1] - 2 * RADIUS
    neighbours = np.empty((triangle.shape[1], _BLOCK), np.float32)
    for y in range(top, bottom):
        for x in range(0, columns, _BLOCK):
            _gather(band, parents, y + RADIUS, x + RADIUS, columns - x, neighbours)
            target = address(strengths) + (y * strengths.shape[1] + x)
            store(target, splat(0.0, _BLOCK))
            for i in range(len(triangle)):
                whitened = splat(0.0, _BLOCK)
                for j in range(i, triangle.shape[1]):
                    whitened = fma(triangle[i, j], load(address(neighbours) + j * _BLOCK, _BLOCK), whitened)
                store(target, fma(whitened, whitened, load(target, _BLOCK)))


@kernel
def _multiply_capacities(
    band: Floats,
    error: Floats,
    strengths: Floats,
    variances: tuple[float, ...],
    has_parent: bool,
    roots: Floats,
    top: int,
    bottom: int,
) -> None:
    """A weight is a sum of logarithms. This is the eighth root of the product, which fits float32."""
    columns = band.shape[1] - 2 * RADIUS
    for y in range(top, bottom):
        row = y + RADIUS
        a = band[row - 1, _EDGE:], band[row, _EDGE:], band[row + 1, _EDGE:]
        d = error[row - 1, _EDGE:], error[row, _EDGE:], error[row + 1, _EDGE:]
        strength, target = strengths[y], roots[y]
        for x in range(columns):
            spread_a, spread_d, shared = _local_moments(a, d, x)
            slope = shared / spread_a if spread_a > _FLAT else 0.0
            gain = 1 + slope if spread_a > _FLAT else 0.0
            noise = max(spread_d - slope * shared, 0.0) * (1 / _VISUAL_NOISE)
            signal = (noise + 1 + gain * gain) * strength[x] * (1 / _VISUAL_NOISE)
            product = (1 + noise) + signal * variances[9] if has_parent else 1.0
            for k in range(9):
                product *= (1 + noise) + signal * variances[k]
            target[x] = np.sqrt(np.sqrt(np.sqrt(product)))


@inlined
def _local_moments(a: tuple[Floats, ...], d: tuple[Floats, ...], x: int) -> tuple[Any, Any, Any]:
    """The variances and the covariance over 3×3 from column `x` on, about the centre so that none cancels."""
    sum_a = sum_d = sum_aa = sum_dd = sum_ad = np.float32(0)
    for row in range(3):
        for column in range(3):
            p, q = a[row][x + column] - a[1][x + 1], d[row][x + column] - d[1][x + 1]
            sum_a, sum_d = sum_a + p, sum_d + q
            sum_aa, sum_dd, sum_ad = sum_aa + p * p, sum_dd + q * q, sum_ad + p * q
    mean_a, mean_d = sum_a * (1 / 9), sum_d * (1 / 9)
    return (
        sum_aa * (1 / 9) - mean_a * mean_a,
        sum_dd * (1 / 9) - mean_d * mean_d,
        sum_ad * (1 / 9) - mean_a * mean_d,
    )
