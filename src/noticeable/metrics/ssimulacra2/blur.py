"""The Gaussian blur of one tile: by its nine taps, or by the recursion that libjxl rounds.

The recursion (Charalampidis, 2016) is a sum of three resonators, each fed in[n−6] + in[n+4]. Their
rounding errors never fade, so matching libjxl takes its very operations, from the image's edge on.

Along rows, a vector holds one column of `LANES` rows, and the input is a ring of `RING` such
vectors. Along columns, a vector is one row of the tile.
"""

from noticeable.metrics.compiled import inlined
from noticeable.metrics.ssimulacra2.tiles import STRIP, TILE
from noticeable.metrics.vector import (
    LANES,
    Pointer,
    Quad,
    Vector,
    fma,
    load,
    negated,
    store,
    store_columns,
)

RING = 2 * STRIP
# What a group of rows carries to the next tile: the ring, then two outputs of each resonator.
ROW_STATE = (RING + 6) * LANES
# What a tile carries to the next band: its last ten rows, then two outputs of each resonator.
HISTORY = 10 * STRIP
COLUMN_STATE = HISTORY + 6 * STRIP

_TAPS = (
    0.26462110548819856,
    0.2129285920104222,
    0.10933537277746032,
    0.036011114658364374,
    0.0094143678096537,
)
_GAINS = (0.05529523572608661, -0.05883668702694998, 0.012955819110517063)
_FEEDBACKS = (1.902113032590307, 1.1755705045849463, 1.2246467991473532e-16)

Four = tuple[float, float, float, float]


def _four_steps(gain: float, feedback: float) -> tuple[Four, Four]:
    """A resonator's response, over four steps, to its input and to its last output."""
    echo = (feedback, feedback**2 - 1, feedback**3 - 2 * feedback, feedback**4 - 3 * feedback**2 + 1)
    return (gain, gain * echo[0], gain * echo[1], gain * echo[2]), echo


_FIRST, _SECOND, _THIRD = map(_four_steps, _GAINS, _FEEDBACKS)


@inlined
def ring_slot(ring: Pointer, column: int) -> Pointer:
    """Where a column is kept. Four columns from a multiple of four are contiguous."""
    return ring + (column & (RING - 1)) * LANES


@inlined
def load_quad(source: Pointer) -> Quad:
    return (
        load(source, LANES),
        load(source + LANES, LANES),
        load(source + 2 * LANES, LANES),
        load(source + 3 * LANES, LANES),
    )


@inlined
def convolve_rows(ring: Pointer, left: int, target: Pointer) -> None:
    """Blur `LANES` rows of the tile that starts at column `left`."""
    a, b, c, d = load_quad(ring_slot(ring, left - 4))
    e, f, g, h = load_quad(ring_slot(ring, left))
    for x in range(0, STRIP, 4):
        i, j, k, m = load_quad(ring_slot(ring, left + x + 4))
        blurred = (
            _weigh(e, d + f, c + g, b + h, a + i),
            _weigh(f, e + g, d + h, c + i, b + j),
            _weigh(g, f + h, e + i, d + j, c + k),
            _weigh(h, g + i, f + j, e + k, d + m),
        )
        store_columns(target + x, STRIP, blurred)
        a, b, c, d, e, f, g, h = e, f, g, h, i, j, k, m


@inlined
def convolve_columns(rows: Pointer) -> None:
    """Blur a tile that follows `HISTORY` in `rows`, leaving the result at their start."""
    for x in range(0, STRIP, LANES):
        line = rows + (x + 2 * STRIP)
        a, b = load(line, LANES), load(line + STRIP, LANES)
        c, d = load(line + 2 * STRIP, LANES), load(line + 3 * STRIP, LANES)
        e, f = load(line + 4 * STRIP, LANES), load(line + 5 * STRIP, LANES)
        g, h = load(line + 6 * STRIP, LANES), load(line + 7 * STRIP, LANES)
        for row in range(x, TILE, STRIP):
            i = load(rows + (HISTORY + row), LANES)
            store(rows + row, _weigh(e, d + f, c + g, b + h, a + i))
            a, b, c, d, e, f, g, h = b, c, d, e, f, g, h, i


@inlined
def _weigh(centre: Vector, one: Vector, two: Vector, three: Vector, four: Vector) -> Vector:
    outer = fma(_TAPS[2], two, fma(_TAPS[3], three, four * _TAPS[4]))
    return fma(_TAPS[0], centre, fma(_TAPS[1], one, outer))


@inlined
def resonate_rows(ring: Pointer, left: int, width: int, target: Pointer) -> None:
    """Blur `LANES` rows of the tile that starts at column `left`. The tile before the first primes them."""
    state = ring + RING * LANES
    q1, p1, q2, p2 = load_quad(state)
    q3, p3 = load(state + 4 * LANES, LANES), load(state + 5 * LANES, LANES)
    for x in range(0, STRIP, 4):
        n = left + x
        ahead, far, near = load_quad(ring_slot(ring, n + 4)), ring_slot(ring, n - 6), ring_slot(ring, n - 4)
        u = (
            load(far, LANES) + ahead[0],
            load(far + LANES, LANES) + ahead[1],
            load(near, LANES) + ahead[2],
            load(near + LANES, LANES) + ahead[3],
        )
        # libjxl takes four steps at once wherever that needs no bounds check, and they round differently.
        if 8 <= n < width - 7:
            y3, y2, y1 = _leap_third(u, q3, p3), _leap(u, q2, p2, _SECOND), _leap(u, q1, p1, _FIRST)
        else:
            y3, y2, y1 = _walk(u, q3, p3, _THIRD), _walk(u, q2, p2, _SECOND), _walk(u, q1, p1, _FIRST)
        blurred = (
            y1[0] + (y2[0] + y3[0]),
            y1[1] + (y2[1] + y3[1]),
            y1[2] + (y2[2] + y3[2]),
            y1[3] + (y2[3] + y3[3]),
        )
        store_columns(target + x, STRIP, blurred)
        q1, p1, q2, p2, q3, p3 = y1[2], y1[3], y2[2], y2[3], y3[2], y3[3]
    _store_six(state, LANES, (q1, p1, q2, p2, q3, p3))


@inlined
def _walk(u: Quad, q: Vector, p: Vector, resonator: tuple[Four, Four]) -> Quad:
    """Four single steps from the outputs q and then p."""
    gain, feedback = resonator[0][0], resonator[1][0]
    first = fma(feedback, p, u[0] * gain - q)
    second = fma(feedback, first, u[1] * gain - p)
    third = fma(feedback, second, u[2] * gain - first)
    return first, second, third, fma(feedback, third, u[3] * gain - second)


@inlined
def _leap(u: Quad, q: Vector, p: Vector, resonator: tuple[Four, Four]) -> Quad:
    """Four steps at once, each straight from the outputs q and then p."""
    (g0, g1, g2, g3), (e0, e1, e2, e3) = resonator
    minus_q = negated(q)
    return (
        fma(e0, p, u[0] * g0 - q),
        fma(e1, p, fma(e0, minus_q, fma(g0, u[1], u[0] * g1))),
        fma(e2, p, fma(e1, minus_q, fma(g0, u[2], fma(g1, u[1], u[0] * g2)))),
        fma(e3, p, fma(e2, minus_q, fma(g0, u[3], fma(g1, u[2], fma(g2, u[1], u[0] * g3))))),
    )


@inlined
def _leap_third(u: Quad, q: Vector, p: Vector) -> Quad:
    """`_leap` for the third resonator, whose feedback of 1e-16 can only break a tie in a product."""
    gain, tie_break = _THIRD[0][:2]
    even, odd = u[0] * gain, fma(gain, u[1], u[0] * tie_break)
    return even - q, odd - p, fma(gain, u[2], negated(even)) + q, fma(gain, u[3], negated(odd)) + p


@inlined
def resonate_columns(rows: Pointer, state: Pointer) -> None:
    """Blur a tile that follows `HISTORY` in `rows`, leaving the result at their start."""
    q1, p1 = load(state, STRIP), load(state + STRIP, STRIP)
    q2, p2 = load(state + 2 * STRIP, STRIP), load(state + 3 * STRIP, STRIP)
    q3, p3 = load(state + 4 * STRIP, STRIP), load(state + 5 * STRIP, STRIP)
    for row in range(0, TILE, STRIP):
        u = load(rows + row, STRIP) + load(rows + (HISTORY + row), STRIP)
        q1, p1 = p1, fma(_GAINS[0], u, fma(_FEEDBACKS[0], p1, negated(q1)))
        q2, p2 = p2, fma(_GAINS[1], u, fma(_FEEDBACKS[1], p2, negated(q2)))
        # The third feedback, 1e-16, is lost in rounding.
        q3, p3 = p3, fma(_GAINS[2], u, negated(q3))
        store(rows + row, p1 + (p2 + p3))
    _store_six(state, STRIP, (q1, p1, q2, p2, q3, p3))


@inlined
def _store_six(target: Pointer, stride: int, six: tuple[Vector, ...]) -> None:
    for i in range(6):
        store(target + i * stride, six[i])
