"""Logarithms and powers of float32, in plain arithmetic that the compiler vectorises.

They are precise to a few roundings, and much faster than NumPy's.
"""

import math

import numpy as np

from noticeable.metrics.buffers import Floats
from noticeable.metrics.compiled import inlined, kernel

_F = np.float32
_EXPONENT_SHIFT, _EXPONENT_BIAS = 23, 127
_ROOT_HALF_BITS = int(_F(math.sqrt(0.5)).view(np.int32))
# Of (x − 1)/(x + 1), and of x, from the highest term down.
_LOG_SERIES = tuple(_F(2 / math.log(2) / n) for n in (9, 7, 5, 3, 1))
_EXP_SERIES = tuple(_F(math.log(2) ** n / math.factorial(n)) for n in range(7, -1, -1))


def power(values: Floats, exponent: float) -> Floats:
    result = np.empty(values.shape, np.float32)
    _raise_all(values.ravel(), _F(exponent), result.ravel())
    return result


@kernel
def _raise_all(values: Floats, exponent: np.float32, result: Floats) -> None:
    for i in range(values.size):
        result[i] = exp2(exponent * log2(values[i]))


@inlined
def log2(x: np.float32) -> np.float32:
    """A power of two brings x between √½ and √2, where the series of artanh is short. Zero gives −∞."""
    bits = _F(x).view(np.int32)
    halvings = np.int32(bits - _ROOT_HALF_BITS) >> _EXPONENT_SHIFT
    near_one = np.int32(bits - (halvings << _EXPONENT_SHIFT)).view(np.float32)
    ratio = (near_one - _F(1)) / (near_one + _F(1))
    result = _F(np.int32(halvings)) + ratio * _polynomial(_LOG_SERIES, ratio * ratio)
    return _F(result if x > 0 else _F(-np.inf))


@inlined
def exp2(x: np.float32) -> np.float32:
    """Zero where float32 would lose precision, and infinite where it ends."""
    bounded = min(max(x, _F(-_EXPONENT_BIAS)), _F(_EXPONENT_BIAS + 1))
    whole = np.floor(bounded + _F(0.5))
    scale = np.int32((np.int32(whole) + _EXPONENT_BIAS) << _EXPONENT_SHIFT).view(np.float32)
    return _F(scale * _polynomial(_EXP_SERIES, bounded - whole))


@inlined
def _polynomial(coefficients: tuple[np.float32, ...], x: np.float32) -> np.float32:
    total = coefficients[0]
    for i in range(1, len(coefficients)):
        total = total * x + coefficients[i]
    return total
