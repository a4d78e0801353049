"""Gaussian blurs of a tile's planes. Near the image's edge, the taps that lie inside share all the weight."""

from functools import lru_cache

import numpy as np

from noticeable.metrics.buffers import Floats
from noticeable.metrics.butteraugli.tiles import BLOCK, MARGIN, PITCH, PLANE, Tile, Window
from noticeable.metrics.compiled import inlined, kernel
from noticeable.metrics.filters.separable import gaussian_taps
from noticeable.metrics.vector import LANES, Pointer, Vector, address, fma, load, store

# Rows are blurred in groups, so that the samples under one are still in the nearest cache for the next.
_GROUP = 8
_NO_GAINS = np.ones(2 * PITCH, np.float32)


class Gaussian:
    def __init__(self, sigma: float) -> None:
        self.radius = int(2.25 * sigma)
        self._sigma = sigma
        self._taps = gaussian_taps(sigma, self.radius)[self.radius :].astype(np.float32)

    def blur(self, source: Floats, target: Floats, scratch: Floats, tile: Tile, reach: int) -> None:
        """Fill `target` up to `reach` around the tile, from a `source` that is valid `radius` further."""
        tile.fill_outside(source, reach + self.radius, self.radius, 0)
        row_gains = _gains(self._sigma, self.radius, tile.image_height)[tile.top :]
        column_gains = _gains(self._sigma, self.radius, tile.image_width)[tile.left :]
        _blur(source, target, scratch, self._taps, row_gains, column_gains, tile.window(reach))

    def blur_mirrored(self, source: Floats, target: Floats, scratch: Floats, tile: Tile, reach: int) -> None:
        """The same, but `source` is first continued beyond the image by its mirror image."""
        top, bottom, left, right = tile.window(reach + self.radius)
        for planes, first, last in ((source, top, bottom), (source.swapaxes(1, 2), left, right)):
            planes[:, first - self.radius : first] = planes[:, first : first + self.radius][:, ::-1]
            planes[:, last : last + self.radius] = planes[:, last - self.radius : last][:, ::-1]
        _blur(source, target, scratch, self._taps, _NO_GAINS, _NO_GAINS, tile.window(reach))


@lru_cache(maxsize=64)
def _gains(sigma: float, radius: int, length: int) -> Floats:
    """What makes up for the taps outside a line, from `MARGIN` before its start."""
    inside = np.convolve(np.ones(length), gaussian_taps(sigma, radius))[radius:-radius]
    gains = np.ones(length + 2 * MARGIN + BLOCK, np.float32)
    gains[MARGIN:][:length] = 1 / inside
    return gains


@kernel
def _blur(
    source: Floats,
    target: Floats,
    scratch: Floats,
    taps: Floats,
    row_gains: Floats,
    column_gains: Floats,
    window: Window,
) -> None:
    top, bottom, left, right = window
    radius, lines = taps.size - 1, address(scratch) + PITCH
    for plane in range(len(source)):
        for first in range(top, bottom, _GROUP):
            start, rows = plane * PLANE + first * PITCH, min(_GROUP, bottom - first)
            for x in range((left - radius) & -LANES, right + radius, BLOCK):
                for y in range(rows):
                    total = _weigh(address(source) + (start + y * PITCH + x), PITCH, taps)
                    store(lines + (y * PITCH + x), total * row_gains[first + y])
            for y in range(rows):
                for x in range(left & -LANES, right, BLOCK):
                    total = _weigh(lines + (y * PITCH + x), 1, taps)
                    gains = load(address(column_gains) + x, BLOCK)
                    store(address(target) + (start + y * PITCH + x), total * gains)


@inlined
def _weigh(centre: Pointer, step: int, taps: Floats) -> Vector:
    total = load(centre, BLOCK) * taps[0]
    for k in range(1, taps.size):
        total = fma(taps[k], load(centre + -k * step, BLOCK) + load(centre + k * step, BLOCK), total)
    return total
