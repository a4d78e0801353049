"""Functions of vectors. Each passes on a NaN in `x`, so that an overflow cannot end as a score."""

import math

from noticeable.metrics.compiled import inlined
from noticeable.metrics.vector import LANES, Vector, fma, from_exponent, read_bits, where_greater

PAIR = 2 * LANES
"""Two registers at a time give the processor something to do while it waits for either."""

_EXPONENT_STEP = 1 << 23
_LOG_OF_TWO = math.log(2)


@inlined
def at_least(x: Vector, floor: Vector) -> Vector:
    return where_greater(floor, x, floor, x)


@inlined
def at_most(x: Vector, ceiling: Vector) -> Vector:
    return where_greater(x, ceiling, ceiling, x)


@inlined
def within(x: Vector, limit: float) -> Vector:
    return at_most(at_least(x, -limit), limit)


@inlined
def logarithm(x: Vector) -> Vector:
    """ln x for x > 0: a power of two brings x between ⅔ and 1⅓, where the series of artanh is short."""
    shrink = from_exponent(x * 1.5, 254 * _EXPONENT_STEP, _EXPONENT_STEP)
    halvings = fma(read_bits(shrink), -1 / _EXPONENT_STEP, 127.0)
    ratio = fma(x, shrink, -1.0) / fma(x, shrink, 1.0)
    square = ratio * ratio
    series = fma(fma(fma(square, 2 / 7, 2 / 5), square, 2 / 3), square, 2.0)
    return fma(halvings, _LOG_OF_TWO, ratio * series)
