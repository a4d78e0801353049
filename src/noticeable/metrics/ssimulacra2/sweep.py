"""The kernel that takes a band of planes from left to right, through the blurs and into the maps."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from noticeable.metrics.buffers import Floats
from noticeable.metrics.compiled import inlined, kernel
from noticeable.metrics.ssimulacra2 import maps, recursion, taps
from noticeable.metrics.ssimulacra2.tiles import (
    LAG,
    LEAD,
    ROWS,
    STORED_TILE,
    STRIP,
    TILE,
    Tile,
    prefetch_span,
    to_the_right,
)
from noticeable.metrics.vector import LANES, Pointer, address, load, splat, store

# Scratch: three blurred tiles and a spare, then what the blurs keep from tile to tile.
_BLUR_SCRATCH = 4 * TILE
# What a strip carries from band to band: its sums, its last rows, and then the state of each blur.
_BLUR_STATES = maps.SUMS + LEAD


class Plane(NamedTuple):
    """How X, Y or B is treated at one scale, and where its strips lie in the records and the state."""

    channel: int
    structure: int
    by_taps: int
    record_start: int
    record_length: int
    state_start: int
    state_length: int


def scratch_length(strips: int) -> int:
    return _BLUR_SCRATCH + 3 * max(taps.SCRATCH, recursion.SCRATCH) + (strips + 1) * STRIP


def state_length(structure: bool, by_taps: bool) -> int:
    return _BLUR_STATES + (3 if structure else 1) * (taps.COLUMN_STATE if by_taps else recursion.COLUMN_STATE)


@kernel
def sweep_band(
    layout: NDArray[np.int64],
    planes: Floats,
    records: Floats,
    state: Floats,
    scratch: Floats,
    responses: Floats,
    top: int,
    height: int,
    width: int,
    comparing: bool,
) -> None:
    """For each `Plane` in `layout`, write the band's records or, if `comparing`, sum its errors."""
    strips = planes.shape[1]
    blurred, kept = address(scratch), address(scratch) + _BLUR_SCRATCH
    first, last = max(0, LAG - top), min(ROWS, height + LAG - top)
    for row in layout:
        plane = Plane(row[0], row[1], row[2], row[3], row[4], row[5], row[6])
        structure, by_taps = plane.structure > 0, plane.by_taps > 0
        blurs = 1 if not structure else 3 if comparing else 1 if by_taps else 2
        for i in range(0, blurs * (taps.SCRATCH if by_taps else recursion.SCRATCH), LANES):
            store(kept + i, splat(0.0, LANES))
        # Strip −1 only primes the blur along rows.
        tile = Tile(
            address(planes) + (plane.channel * strips - 1) * STORED_TILE,
            address(records) + (plane.record_start - plane.record_length),
            address(state) + (plane.state_start + _BLUR_STATES - plane.state_length),
            plane.record_length,
            plane.state_length,
            -1,
            strips,
        )
        while tile.strip < strips:
            sums = tile.state + -_BLUR_STATES
            prefetch_span(sums + tile.state_length, _BLUR_STATES)
            if by_taps:
                taps.blur_tile(tile, blurs, kept, blurred)
            else:
                recursion.blur_tile(tile, blurs, width, address(responses), kept, blurred)
            if tile.strip >= 0:
                _lead_with_rows_above(tile.plane, sums + maps.SUMS)
                if comparing:
                    maps.add_errors(tile, blurred, sums, first, last, structure, by_taps)
                else:
                    maps.write_record(tile, blurred, structure, by_taps)
            tile = to_the_right(tile)


@inlined
def _lead_with_rows_above(tile: Pointer, saved: Pointer) -> None:
    """Put the band above's last rows in front of a tile, and save the tile's own for the band below."""
    for i in range(0, LEAD, STRIP):
        store(tile + i, load(saved + i, STRIP))
        store(saved + i, load(tile + (TILE + i), STRIP))
