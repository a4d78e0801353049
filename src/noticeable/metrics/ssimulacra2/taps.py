"""The Gaussian blur of one tile as it is defined: nine taps down columns, then along rows.

The pass down columns runs one register ahead of the tile, into lines that hold a register more on
either side. The lines slide along their buffer from tile to tile, so what they share is never copied.
"""

from collections.abc import Callable

import numpy as np

from noticeable.metrics.compiled import inlined
from noticeable.metrics.ssimulacra2.tiles import LEAD, ROWS, STRIP, TILE, Tile, prefetch_span, to_the_right
from noticeable.metrics.vector import (
    LANES,
    Pointer,
    Vector,
    between,
    fma,
    load,
    load_quad,
    splat,
    store,
    store_quad,
)

# What a tile carries to the next band, for each blur: its last eight rows.
COLUMN_STATE = 8 * STRIP

_PITCH = STRIP + 2 * LANES
# The scratch that each blur starts with, which must be zero. It slides by STRIP with each tile.
SCRATCH = ROWS * _PITCH

_TAPS = np.array(
    [0.26462110548819856, 0.2129285920104222, 0.10933537277746032, 0.036011114658364374, 0.0094143678096537]
)
# Relative to the last tap, which then needs no multiplication until the end.
_CENTRE, _ONE, _TWO, _THREE = (_TAPS[:4] / _TAPS[4]).astype(np.float32).tolist()
_GAIN = (_CENTRE + 2 * (_ONE + _TWO + _THREE + 1)) ** -2


@inlined
def blur_tile(tile: Tile, blurs: int, scratch: Pointer, target: Pointer) -> None:
    """Blur the first `blurs` of b, a² + b² and (a − b)² into consecutive tiles of `target`."""
    for blur in range(blurs):
        lines = scratch + (blur * SCRATCH + tile.strip * STRIP + LANES)
        for x in range(LANES if tile.strip >= 0 else STRIP, STRIP + LANES, LANES):
            source, column = tile if x < STRIP else to_the_right(tile), x % STRIP
            a, b = source.record + (LEAD + column), source.plane + (LEAD + column)
            state = source.state + (blur * COLUMN_STATE + 8 * column)
            if source.strip == tile.strips:
                for y in range(ROWS):
                    store(lines + (y * _PITCH + x), splat(0.0, LANES))
            elif blur == 0:
                _plane_down(a, b, state, lines + x)
            elif blur == 1:
                _squares_down(a, b, state, lines + x)
            else:
                _error_down(a, b, state, lines + x)
        if tile.strip < 0:
            continue
        prefetch_span(tile.state + (2 * tile.state_length + blur * COLUMN_STATE), COLUMN_STATE)
        for y in range(ROWS):
            prefetch_span(tile.record + (2 * tile.record_length + blur * TILE + y * STRIP), STRIP)
            store(target + (blur * TILE + y * STRIP), _along(lines + y * _PITCH))


@inlined
def _weigh(centre: Vector, one: Vector, two: Vector, three: Vector, four: Vector) -> Vector:
    return fma(_ONE, one, fma(_THREE, three, fma(_TWO, two, fma(_CENTRE, centre, four))))


@inlined
def _along(line: Pointer) -> Vector:
    a, e, i = load(line + -4, STRIP), load(line, STRIP), load(line + 4, STRIP)
    c, g = load(line + -2, STRIP), load(line + 2, STRIP)
    return _weigh(e, between(c, e) + between(e, g), c + g, between(a, c) + between(g, i), a + i)


def _column_blur(term: Callable[[Vector, Vector], Vector]) -> Callable[..., None]:
    """Compile the pass down one register of columns of term(a, b)."""
    term = inlined(term)

    @inlined
    def blur_down(first: Pointer, second: Pointer, state: Pointer, target: Pointer) -> None:
        (a, b, c, d), (e, f, g, h) = load_quad(state), load_quad(state + 4 * LANES)
        # Eight rows bring the window back to the same registers, so LLVM need move none.
        for top in range(0, ROWS, 8):
            for y in range(top, top + 8):
                i = term(load(first + y * STRIP, LANES), load(second + y * STRIP, LANES))
                store(target + y * _PITCH, _weigh(e, d + f, c + g, b + h, a + i) * _GAIN)
                a, b, c, d, e, f, g, h = b, c, d, e, f, g, h, i
        store_quad(state, (a, b, c, d))
        store_quad(state + 4 * LANES, (e, f, g, h))

    return blur_down


_plane_down = _column_blur(lambda _, b: b)
_squares_down = _column_blur(lambda a, b: a * a + b * b)
_error_down = _column_blur(lambda a, b: (a - b) * (a - b))
