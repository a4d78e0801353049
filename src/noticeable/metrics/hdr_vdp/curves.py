"""Functions of luminance, tabulated evenly in its logarithm over the range that the model covers."""

import math

import numpy as np
from numpy.typing import NDArray

from noticeable.metrics.buffers import Floats
from noticeable.metrics.compiled import kernel
from noticeable.metrics.hdr_vdp.powers import log2

DARKEST, BRIGHTEST = 1e-5, 1e5
"""In cd/m²."""
LUMINANCES = np.geomspace(DARKEST, BRIGHTEST, 2048)
LOG_STEP = math.log(BRIGHTEST / DARKEST) / (LUMINANCES.size - 1)


def log_luminance(luminance: Floats) -> Floats:
    logarithms = np.empty(luminance.shape, np.float32)
    _log_luminance(luminance.ravel(), logarithms.ravel())
    return logarithms


def look_up(curve: NDArray[np.float64], logarithms: Floats) -> Floats:
    """Interpolate a curve that is given at `LUMINANCES`, and is level beyond them."""
    values, below = np.empty(logarithms.shape, np.float32), np.empty(logarithms.size, np.int32)
    steps = np.column_stack([curve[:-1], np.diff(curve)]).astype(np.float32)
    _look_up(steps.ravel(), logarithms.ravel(), below, values.ravel())
    return values


@kernel
def _log_luminance(luminance: Floats, logarithms: Floats) -> None:
    for i in range(luminance.size):
        bounded = min(max(luminance[i], np.float32(DARKEST)), np.float32(BRIGHTEST))
        logarithms[i] = log2(bounded) * np.float32(math.log(2))


@kernel
def _look_up(steps: Floats, logarithms: Floats, below: NDArray[np.int32], values: Floats) -> None:
    """`steps` are each interval's start and rise. There are two loops, so that the first is vectorised."""
    last = steps.size // 2 - 0.000001
    for i in range(values.size):
        position = (logarithms[i] - math.log(DARKEST)) * (1 / LOG_STEP)
        # In this order, so that NaN too lands inside the curve.
        position = position if position > 0 else 0.0
        position = position if position < last else last
        below[i], values[i] = np.int32(position), position - np.floor(position)
    for i in range(values.size):
        start = 2 * np.intp(np.uint32(below[i]))
        values[i] = steps[start] + values[i] * steps[start + 1]
