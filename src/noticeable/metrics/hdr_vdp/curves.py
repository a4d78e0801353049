"""Functions of luminance, tabulated evenly in its logarithm over the range that the model covers."""

import math

import numpy as np
from numpy.typing import NDArray

from noticeable.metrics.buffers import Floats
from noticeable.metrics.compiled import kernel

DARKEST, BRIGHTEST = 1e-5, 1e5
"""In cd/m²."""
LUMINANCES = np.geomspace(DARKEST, BRIGHTEST, 2048)
LOG_STEP = math.log(BRIGHTEST / DARKEST) / (LUMINANCES.size - 1)


def log_luminance(luminance: Floats) -> Floats:
    return np.log(np.clip(luminance, DARKEST, BRIGHTEST))


def look_up(curve: NDArray[np.float64], logarithms: Floats) -> Floats:
    """Interpolate a curve that is given at `LUMINANCES`, and is level beyond them."""
    values = np.empty(logarithms.shape, np.float32)
    _look_up(curve, logarithms.ravel(), values.ravel())
    return values


@kernel
def _look_up(curve: NDArray[np.float64], logarithms: Floats, values: Floats) -> None:
    last = curve.size - 1.000001
    for i in range(values.size):
        position = (logarithms[i] - math.log(DARKEST)) * (1 / LOG_STEP)
        # In this order, so that NaN too lands inside the curve.
        position = position if position > 0 else 0.0
        position = position if position < last else last
        below = int(position)
        low, high = curve[np.uintp(below)], curve[np.uintp(below + 1)]
        values[i] = low + (position - below) * (high - low)
