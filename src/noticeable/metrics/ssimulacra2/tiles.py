"""How a plane is cut up: into bands of `ROWS` rows, and each band into tiles of `STRIP` columns.

A tile is contiguous and small, so that all the work on it stays in the first-level cache.
"""

from typing import NamedTuple

from noticeable.metrics.buffers import CACHE_LINE
from noticeable.metrics.compiled import inlined
from noticeable.metrics.vector import LANES, Pointer, prefetch

ROWS = 32
# At least two registers wide: one recursion down a column alone would leave the processor waiting.
STRIP = max(16, 2 * LANES)
TILE = ROWS * STRIP

# The blur reaches this far ahead, so a band's blurred rows are those that start LAG above it.
LAG = 4
# A stored tile starts with room for those rows of the band above.
LEAD = LAG * STRIP
STORED_TILE = LEAD + TILE


class Tile(NamedTuple):
    """One place in a band: the stored tile of the plane, the original's record, and the blurs' state."""

    plane: Pointer
    record: Pointer
    state: Pointer
    record_length: int
    state_length: int
    strip: int
    strips: int


@inlined
def to_the_right(tile: Tile) -> Tile:
    plane, record, state, record_length, state_length, strip, strips = tile
    return Tile(
        plane + STORED_TILE,
        record + record_length,
        state + state_length,
        record_length,
        state_length,
        strip + 1,
        strips,
    )


@inlined
def prefetch_span(start: Pointer, length: int) -> None:
    """Keep spans short: a burst of requests to main memory stalls the processor."""
    for i in range(0, length, CACHE_LINE):
        prefetch(start + i)
