"""The steerable pyramid (Simoncelli and Freeman 1995), with edges reflected about their last sample."""

from collections.abc import Iterator, Sequence

import numpy as np
from numpy.typing import NDArray

from noticeable.metrics.buffers import Floats
from noticeable.metrics.compiled import kernel
from noticeable.metrics.hdr_vdp.planes import gather
from noticeable.metrics.hdr_vdp.taps import Filters, Taps
from noticeable.metrics.threads import map_strips
from noticeable.metrics.vector import LANES, address, fma, load, splat, store

Level = list[Floats]
"""The bands of one scale, by orientation."""

_BLOCK = 8 * LANES


def most_halvings(shape: tuple[int, ...], filters: Filters) -> int:
    return (min(shape) // len(filters.halving)).bit_length()


def decompose(plane: Floats, filters: Filters, halvings: int, threads: int) -> Iterator[Level]:
    """The finest band, a level for each halving, and the base. Level n is divided by 2ⁿ."""
    finest, plane = _filter(plane, [filters.finest, filters.rest / 2], threads)
    yield [finest]
    for _ in range(halvings):
        yield _filter(plane, filters.bands, threads)
        [plane] = _filter(plane, [filters.halving / 2], threads, step=2)
    yield [plane]


def _filter(plane: Floats, filters: Sequence[Taps], threads: int, step: int = 1) -> list[Floats]:
    """Correlate with each filter, and keep every `step`th row and column."""
    reach = max(map(len, filters)) // 2
    height, width = (-(-side // step) for side in plane.shape)
    results = [np.empty((height, width), np.float32) for _ in filters]
    padded_rows = np.pad(np.arange(plane.shape[0]), reach, "reflect")
    padded_columns = np.pad(np.arange(plane.shape[1]), reach, "reflect")
    # A padded row is stored as `step` runs, each of every `step`th sample, so that all loads are contiguous.
    run = width + 2 * reach + _BLOCK
    columns = padded_columns.take(np.arange(run * step).reshape(run, step).T.ravel(), mode="clip")

    def placed(taps: Taps) -> tuple[NDArray[np.intp], Floats]:
        down, across = np.add(np.nonzero(taps), reach - len(taps) // 2)
        return down * columns.size + across % step * run + across // step, taps[taps != 0].astype(np.float32)

    placed_filters = [placed(taps) for taps in filters]

    def fill(rows: slice) -> None:
        source = gather(plane, padded_rows[rows.start * step : rows.stop * step + 2 * reach], columns)
        for (offsets, weights), result in zip(placed_filters, results, strict=True):
            _correlate(source, step, offsets, weights, np.empty(run, np.float32), result[rows])

    map_strips(fill, results[0], threads)
    return results


@kernel
def _correlate(
    source: Floats, step: int, offsets: NDArray[np.intp], weights: Floats, line: Floats, result: Floats
) -> None:
    for y in range(result.shape[0]):
        target = result[y]
        for x in range(0, target.size, _BLOCK):
            corner, total = address(source) + (y * step * source.shape[1] + x), splat(0.0, _BLOCK)
            for k in range(weights.size):
                total = fma(weights[k], load(corner + offsets[k], _BLOCK), total)
            store(address(line) + x, total)
        for x in range(target.size):
            target[x] = line[x]
