"""From sRGB to linear light, and from linear light to the X, Y and B planes, a vector at a time.

The order of operations is libjxl's. Its blur turns a difference in the last bit of the samples into
hundredths of a point, so nothing here may be rearranged. Only the exact metric's cube root is free.

A cube root comes in two halves, an estimate of the inverse root and a finish: the whole is a chain
of steps too long for the processor to overlap with its neighbours.
"""

import numpy as np

from noticeable.metrics.compiled import inlined
from noticeable.metrics.vector import Vector, fma, from_bits, from_exponent, negated, read_bits, where_greater

Three = tuple[Vector, Vector, Vector]

_BIAS = 0.0037930732552754493
_BIAS_ROOT = float(np.float32(_BIAS)) ** (1 / 3)
# Stands in for zero, whose inverse root is infinite. Its own root is lost in rounding beside the bias's.
_FLOOR = 1e-27


def _remainder(first: float, second: float) -> float:
    return float(np.float32(1) - np.float32(first) - np.float32(second))


_LONG = (0.3, _remainder(0.078, 0.3), 0.078)
_MEDIUM = (0.23, _remainder(0.078, 0.23), 0.078)
_SHORT = (0.2434226892454782, 0.2047674442449682, _remainder(0.2434226892454782, 0.2047674442449682))


@inlined
def srgb_to_linear(encoded: Vector) -> Vector:
    """The sRGB curve as a ratio of quartics."""
    above = fma(fma(encoded, 0.8210152774, 0.7961564959), encoded, 0.1624820318)
    above = fma(fma(above, encoded, 0.01043637593), encoded, 0.0002200248328)
    below = fma(fma(encoded, 0.006521209011, -0.05512498495), encoded, 0.498752835)
    below = fma(fma(below, encoded, 1.076976492), encoded, 0.263184697)
    return where_greater(encoded, 0.04045, above / below, encoded * (1 / 12.92))


@inlined
def cone_responses(rgb: Three) -> Three:
    return _mix(rgb, _LONG), _mix(rgb, _MEDIUM), _mix(rgb, _SHORT)


@inlined
def _mix(rgb: Three, weights: tuple[float, float, float]) -> Vector:
    mixed = fma(weights[0], rgb[0], fma(weights[1], rgb[1], fma(weights[2], rgb[2], _BIAS)))
    return where_greater(_FLOOR, mixed, _FLOOR, mixed)


@inlined
def estimate_root(x: Vector) -> Vector:
    """x^(−⅓): a guess within 4% from the float's bits, corrected by the series of (1 − miss)^(−⅓)."""
    root = from_bits(fma(read_bits(x), -1 / 3, 0x54A2FA8C))
    miss = fma(negated(x) * root, root * root, 1.0)
    return fma(root * miss, fma(fma(miss, 14 / 81, 2 / 9), miss, 1 / 3), root)


@inlined
def finish_root(x: Vector, root: Vector) -> Vector:
    """∛x − ∛bias."""
    result = x * (root * root)
    return fma(fma(negated(result), root, 1.0), result * (2 / 3), result - _BIAS_ROOT)


@inlined
def estimate_root_as_libjxl(x: Vector) -> Vector:
    return _newton_step(x, _newton_step(x, from_exponent(x, 0x54800000, 0x2AAAAA)))


@inlined
def finish_root_as_libjxl(x: Vector, root: Vector) -> Vector:
    root = _newton_step(x, root)
    square = root * root
    root = fma(1 / 3, fma(negated(x), square * square, root), root)
    return fma(root * root, x, -_BIAS_ROOT)


@inlined
def _newton_step(x: Vector, root: Vector) -> Vector:
    square = root * root
    return fma(x * (-1 / 3), square * square, root * (4 / 3))


@inlined
def opponent_planes(long: Vector, medium: Vector, short: Vector) -> Three:
    """X, Y and B from the cube roots of the cone responses."""
    luma = (long + medium) * 0.5
    # Halving is exact, so 7·d rounds as 14·(d/2) does.
    return (long - medium) * 7.0 + 0.42, luma + 0.01, (short - luma) + 0.55
