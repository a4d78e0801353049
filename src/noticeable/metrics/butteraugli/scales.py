"""Takes two images through their tiles at full and at half size, and joins the two maps."""

from collections.abc import Callable, Sequence
from functools import partial

import numpy as np

from noticeable.metrics.buffers import Allocate, BufferPool, Floats
from noticeable.metrics.butteraugli.bands import PLANES, analyse
from noticeable.metrics.butteraugli.compare import Record, differences, kept_record, passing_record
from noticeable.metrics.butteraugli.cones import HalvedCones, PixelCones
from noticeable.metrics.butteraugli.tiles import PITCH, ROWS, SMALLEST_SIDE, Tile, cut
from noticeable.metrics.compiled import kernel
from noticeable.support.parallel import map_tasks

# Each thread holds the planes of a tile.
_MOST_THREADS = 8
_FULL_WEIGHT, _HALF_WEIGHT = np.float32(0.85), np.float32(0.5)

_IMAGE_BUFFERS, _TILE_BUFFERS = BufferPool(), BufferPool()

Step = tuple[PixelCones | HalvedCones, HalvedCones | None]
"""An image at one scale, and where it leaves the next."""


class Scales:
    """Compares encodes with one original, whose bands are either kept or made anew tile by tile."""

    def __init__(self, original: PixelCones, height: int, width: int, *, threads: int, keep: bool) -> None:
        self._threads = min(threads, _MOST_THREADS)
        half = (-(-height // 2), -(-width // 2))
        self._sizes = [(height, width), half] if min(half) >= SMALLEST_SIDE else [(height, width)]
        self._original = None if keep else original
        self._kept: dict[Tile, Record] = {}
        if keep:
            with _IMAGE_BUFFERS.borrow() as allocate:
                for size, step in zip(self._sizes, self._steps(original, allocate), strict=True):
                    self._each(partial(self._keep, step), cut(*size))

    def compare(self, encoded: PixelCones, result: Floats) -> None:
        """Fill `result` with the difference map."""
        with _IMAGE_BUFFERS.borrow() as allocate:
            maps = [result, *(allocate(*size) for size in self._sizes[1:])]
            originals = self._steps(self._original, allocate) if self._original else [None] * len(maps)
            for target, a, b in zip(maps, originals, self._steps(encoded, allocate), strict=True):
                self._each(partial(self._compare, a, b, target), cut(*target.shape))
            if len(maps) == 2:
                _join(*maps)

    def _steps(self, image: PixelCones, allocate: Allocate) -> list[Step]:
        if len(self._sizes) == 1:
            return [(image, None)]
        halved = HalvedCones(allocate(3, *self._sizes[1]))
        return [(image, halved), (halved, None)]

    def _keep(self, original: Step, tile: Tile, bands: Floats, work: Floats) -> None:
        analyse(*original, tile, bands[0], work)
        self._kept[tile] = kept_record(bands[0], tile)

    def _compare(
        self, original: Step | None, encoded: Step, target: Floats, tile: Tile, bands: Floats, work: Floats
    ) -> None:
        if original:
            analyse(*original, tile, bands[1], work)
        analyse(*encoded, tile, bands[0], work)
        record = passing_record(bands[1]) if original else self._kept[tile]
        target[tile.place] = differences(record, bands[0], tile, work)

    def _each(self, task: Callable[[Tile, Floats, Floats], None], tiles: Sequence[Tile]) -> None:
        def run(tile: Tile) -> None:
            with _TILE_BUFFERS.borrow() as allocate:
                task(tile, allocate(2, PLANES, ROWS, PITCH), allocate(4, ROWS, PITCH))

        map_tasks(run, tiles, self._threads)


@kernel
def _join(full: Floats, half: Floats) -> None:
    for y in range(full.shape[0]):
        for x in range(full.shape[1]):
            full[y, x] = _FULL_WEIGHT * full[y, x] + _HALF_WEIGHT * half[y >> 1, np.uintp(x >> 1)]
