"""The Gaussian blur of one tile by the recursion that libjxl uses, rounded as libjxl rounds it.

The recursion is a sum of three resonators, each fed in[n−6] + in[n+4]. Their rounding errors never
fade, so matching libjxl takes its very operations, from the image's edge on.

Along rows, a vector holds one column of `LANES` rows: the input is a ring of such vectors, and the
output is a transposed tile. Down columns, a vector is part of one row again.
"""

import numpy as np

from noticeable.metrics.buffers import aligned
from noticeable.metrics.compiled import inlined
from noticeable.metrics.ssimulacra2.tiles import (
    LAG,
    LEAD,
    ROWS,
    STRIP,
    TILE,
    Tile,
    prefetch_span,
    to_the_right,
)
from noticeable.metrics.vector import (
    LANES,
    Pointer,
    Quad,
    Vector,
    fma,
    load,
    load_columns,
    load_quad,
    negated,
    splat,
    store,
    store_quad,
)

Six = tuple[Vector, ...]
"""The last output but one, q, and the last, p, of each resonator."""

_RING = 2 * STRIP
# What a group of rows carries to the next tile: the ring, then the resonators.
_ROW_STATE = (_RING + 6) * LANES
# What a tile carries to the next band, for each blur: a ring of its last rows, then the resonators.
# The ring holds the ten rows that the recursion spans and the four being entered, and divides ROWS.
_HISTORY = 16 * STRIP
COLUMN_STATE = _HISTORY + 6 * STRIP
# The scratch that each blur starts with, which must be zero.
SCRATCH = ROWS // LANES * _ROW_STATE

_GAINS = (0.05529523572608661, -0.05883668702694998, 0.012955819110517063)
_FEEDBACKS = (1.902113032590307, 1.1755705045849463, 1.2246467991473532e-16)


def _four_steps(gain: float, feedback: float) -> tuple[float, ...]:
    """A resonator's response, over four steps, to its input and then to its last output."""
    echo = (feedback, feedback**2 - 1, feedback**3 - 2 * feedback, feedback**4 - 3 * feedback**2 + 1)
    return gain, gain * echo[0], gain * echo[1], gain * echo[2], *echo


# These outnumber the registers. As whole vectors in memory they cost no instruction of their own.
RESPONSES = aligned(3, 8, LANES)
RESPONSES[:] = np.array(list(map(_four_steps, _GAINS, _FEEDBACKS)))[..., None]
_FEEDBACK, _RESPONSE = 4 * LANES, 8 * LANES


@inlined
def blur_tile(
    tile: Tile, blurs: int, width: int, responses: Pointer, scratch: Pointer, target: Pointer
) -> None:
    """Blur the first `blurs` of b, b² and a·b into consecutive tiles of `target`, which needs a spare."""
    # Half of a later record is fetched during each pass.
    ahead = tile.record + 2 * tile.record_length
    for y in range(0, ROWS, LANES):
        rings = scratch + y // LANES * _ROW_STATE
        _fill_rings(rings, tile, y, blurs)
        for blur in range(blurs):
            prefetch_span(ahead + (blur * TILE + y * STRIP // 2), LANES * STRIP // 2)
            transposed = target + ((blur + 1) * TILE + y)
            _blur_along(rings + blur * SCRATCH, tile.strip * STRIP, width, responses, transposed)
    if tile.strip >= 0:
        for blur in range(blurs):
            state = tile.state + blur * COLUMN_STATE
            upcoming = state + tile.state_length, ahead + (blur * TILE + TILE // 2)
            _blur_down(target + (blur + 1) * TILE, state, upcoming, target + blur * TILE)


@inlined
def _fill_rings(ring: Pointer, tile: Tile, y: int, blurs: int) -> None:
    """Transpose the columns that the tile's blurs have yet to see, which reach into the next tile."""
    right = to_the_right(tile)
    if tile.strip >= 0:
        for x in range(LAG, STRIP, 4):
            _enter_columns(_slot(ring, tile.strip * STRIP + x), tile, LEAD + y * STRIP + x, blurs)
    slot, zero = _slot(ring, right.strip * STRIP), splat(0.0, LANES)
    if right.strip < right.strips:
        _enter_columns(slot, right, LEAD + y * STRIP, blurs)
    else:
        for blur in range(blurs):
            store_quad(slot + blur * SCRATCH, (zero, zero, zero, zero))


@inlined
def _enter_columns(slot: Pointer, tile: Tile, offset: int, blurs: int) -> None:
    b = load_columns(tile.plane + offset, STRIP)
    store_quad(slot, b)
    if blurs > 1:
        store_quad(slot + SCRATCH, _products(b, b))
    if blurs > 2:
        store_quad(slot + 2 * SCRATCH, _products(load_columns(tile.record + offset, STRIP), b))


@inlined
def _products(a: Quad, b: Quad) -> Quad:
    return a[0] * b[0], a[1] * b[1], a[2] * b[2], a[3] * b[3]


@inlined
def _slot(ring: Pointer, column: int) -> Pointer:
    """Where a column is kept. Four columns from a multiple of four are contiguous."""
    return ring + (column & (_RING - 1)) * LANES


@inlined
def _blur_along(ring: Pointer, left: int, width: int, responses: Pointer, target: Pointer) -> None:
    """Blur `LANES` rows of the tile that starts at column `left`. The tile before the first primes them."""
    first, second, third = responses, responses + _RESPONSE, responses + 2 * _RESPONSE
    saved = ring + _RING * LANES
    state = _load_six(saved)
    # libjxl takes four steps at once wherever that needs no bounds check, and they round differently.
    first_leap = min(max(8 - left, 0), STRIP)
    last_leap = min(max((width - 4 - left) // 4 * 4, first_leap), STRIP)
    state = _walk_columns(ring, left, 0, first_leap, state, responses, target)
    for x in range(first_leap, last_leap, 4):
        u, (q1, p1, q2, p2, q3, p3) = _drive(ring, left + x), state
        y2, y3, y1 = _leap(u, q2, p2, second), _leap_third(u, q3, p3, third), _leap(u, q1, p1, first)
        state = _emit(y1, y2, y3, target + x * ROWS)
    state = _walk_columns(ring, left, last_leap, STRIP, state, responses, target)
    _store_six(saved, state)


@inlined
def _walk_columns(
    ring: Pointer, left: int, start: int, stop: int, state: Six, responses: Pointer, target: Pointer
) -> Six:
    first, second, third = responses, responses + _RESPONSE, responses + 2 * _RESPONSE
    for x in range(start, stop, 4):
        u, (q1, p1, q2, p2, q3, p3) = _drive(ring, left + x), state
        state = _emit(
            _walk(u, q1, p1, first), _walk(u, q2, p2, second), _walk(u, q3, p3, third), target + x * ROWS
        )
    return state


@inlined
def _drive(ring: Pointer, n: int) -> Quad:
    """What the resonators are fed at columns n to n + 3."""
    ahead, far, near = load_quad(_slot(ring, n + 4)), _slot(ring, n - 6), _slot(ring, n - 4)
    return (
        load(far, LANES) + ahead[0],
        load(far + LANES, LANES) + ahead[1],
        load(near, LANES) + ahead[2],
        load(near + LANES, LANES) + ahead[3],
    )


@inlined
def _emit(y1: Quad, y2: Quad, y3: Quad, target: Pointer) -> Six:
    """Store the sum of the resonators, and return the last two outputs of each."""
    for i in range(4):
        store(target + i * ROWS, y1[i] + (y2[i] + y3[i]))
    return y1[2], y1[3], y2[2], y2[3], y3[2], y3[3]


@inlined
def _walk(u: Quad, q: Vector, p: Vector, response: Pointer) -> Quad:
    """Four single steps from the outputs q and then p."""
    gain, feedback = load(response, LANES), load(response + _FEEDBACK, LANES)
    first = fma(feedback, p, u[0] * gain - q)
    second = fma(feedback, first, u[1] * gain - p)
    third = fma(feedback, second, u[2] * gain - first)
    return first, second, third, fma(feedback, third, u[3] * gain - second)


@inlined
def _leap(u: Quad, q: Vector, p: Vector, response: Pointer) -> Quad:
    """Four steps at once, each straight from the outputs q and then p."""
    # The longest chains of steps come first, since the processor looks only so far ahead.
    g0, g1, g2, g3 = load_quad(response)
    d, c, b, a = u[0] * g3, u[0] * g2, u[0] * g1, u[0] * g0
    d, c, b = fma(g2, u[1], d), fma(g1, u[1], c), fma(g0, u[1], b)
    d, c = fma(g1, u[2], d), fma(g0, u[2], c)
    d = fma(g0, u[3], d)
    (e0, e1, e2, e3), minus_q = load_quad(response + _FEEDBACK), negated(q)
    a, b, c, d = a - q, fma(e0, minus_q, b), fma(e1, minus_q, c), fma(e2, minus_q, d)
    return fma(e0, p, a), fma(e1, p, b), fma(e2, p, c), fma(e3, p, d)


@inlined
def _leap_third(u: Quad, q: Vector, p: Vector, response: Pointer) -> Quad:
    """`_leap` for the third resonator, whose feedback of 1e-16 can only break a tie in a product."""
    gain, tie_break = load(response, LANES), load(response + LANES, LANES)
    even, odd = u[0] * gain, fma(gain, u[1], u[0] * tie_break)
    return even - q, odd - p, fma(gain, u[2], negated(even)) + q, fma(gain, u[3], negated(odd)) + p


@inlined
def _blur_down(
    transposed: Pointer, state: Pointer, upcoming: tuple[Pointer, Pointer], target: Pointer
) -> None:
    """Finish the blur of a tile. The result starts `LAG` rows higher."""
    saved = state + _HISTORY
    q1, p1 = load(saved, STRIP), load(saved + STRIP, STRIP)
    q2, p2 = load(saved + 2 * STRIP, STRIP), load(saved + 3 * STRIP, STRIP)
    q3, p3 = load(saved + 4 * STRIP, STRIP), load(saved + 5 * STRIP, STRIP)
    _enter_rows(transposed, state)
    for y in range(0, ROWS, 4):
        prefetch_span(upcoming[0] + 3 * y * STRIP // 4, 3 * STRIP)
        prefetch_span(upcoming[1] + y * STRIP // 2, 2 * STRIP)
        for i in range(4):
            row = (y + i) * STRIP
            u = load(state + (row - 10 * STRIP) % _HISTORY, STRIP) + load(state + row % _HISTORY, STRIP)
            # The next four rows are transposed while the steps wait, once the rows they replace are read.
            if i == 2 and y + 4 < ROWS:
                _enter_rows(transposed + (y + 4), state + (y + 4) * STRIP % _HISTORY)
            q1, p1 = p1, fma(_GAINS[0], u, fma(_FEEDBACKS[0], p1, negated(q1)))
            q2, p2 = p2, fma(_GAINS[1], u, fma(_FEEDBACKS[1], p2, negated(q2)))
            # The third feedback, 1e-16, is lost in rounding.
            q3, p3 = p3, fma(_GAINS[2], u, negated(q3))
            store(target + row, p1 + (p2 + p3))
    for i, output in enumerate((q1, p1, q2, p2, q3, p3)):
        store(saved + i * STRIP, output)


@inlined
def _enter_rows(transposed: Pointer, history: Pointer) -> None:
    for x in range(0, STRIP, LANES):
        rows = load_columns(transposed + x * ROWS, ROWS)
        for i in range(4):
            store(history + (i * STRIP + x), rows[i])


@inlined
def _load_six(source: Pointer) -> Six:
    return (*load_quad(source), load(source + 4 * LANES, LANES), load(source + 5 * LANES, LANES))


@inlined
def _store_six(target: Pointer, six: Six) -> None:
    for i in range(6):
        store(target + i * LANES, six[i])
