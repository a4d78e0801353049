"""A plane's local mean and variance, by the recursive blur that libjxl uses for both SSIMULACRAs.

Its rounding errors add as much as a sixth to the score of near-lossless line art, so no other blur agrees.
"""

import numpy as np

from noticeable.metrics.buffers import Floats, aligned
from noticeable.metrics.ssimulacra2 import maps, sweep
from noticeable.metrics.ssimulacra2.recursion import RESPONSES
from noticeable.metrics.ssimulacra2.tiles import LAG, LEAD, ROWS, STORED_TILE, STRIP


def local_moments(plane: Floats) -> tuple[Floats, Floats]:
    """Under a Gaussian of σ = 1.5, with zeros outside the plane."""
    height, width = plane.shape
    strips, bands = -(-width // STRIP), -(-(height + LAG) // ROWS)
    record_length, state_length = maps.record_length(True, False), sweep.state_length(True, False)
    layout = np.array([sweep.Plane(0, True, False, 0, record_length, 0, state_length)], np.int64)
    tiles, records = aligned(1, strips, STORED_TILE), aligned(strips * record_length)
    state, scratch = _zeros(strips * state_length), _zeros(sweep.scratch_length(strips))
    band, moments = _zeros(ROWS, strips * STRIP), aligned(2, bands, ROWS, strips, STRIP)
    # An original's record of a tile is the tile itself, then its means, then its variances.
    recorded = records.reshape(strips, -1)[:, STORED_TILE:].reshape(strips, 2, ROWS, STRIP)
    for index, top in enumerate(range(0, bands * ROWS, ROWS)):
        rows = plane[top : top + ROWS]
        band[: len(rows), :width], band[len(rows) :] = rows, 0
        tiles[0, :, LEAD:] = band.reshape(ROWS, strips, STRIP).swapaxes(0, 1).reshape(strips, -1)
        sweep.sweep_band(layout, tiles, records, state, scratch, RESPONSES, top, height, width, False)
        moments[:, index] = recorded.transpose(1, 2, 0, 3)
    mean, variance = moments.reshape(2, bands * ROWS, -1)[:, LAG : LAG + height, :width]
    return mean, variance


def _zeros(*shape: int) -> Floats:
    array = aligned(*shape)
    array.fill(0)
    return array
