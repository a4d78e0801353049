"""Neural contrast sensitivity, by spatial frequency and adapting luminance (Mantiuk et al. 2011)."""

from collections.abc import Mapping

import numpy as np
from numpy.typing import ArrayLike, NDArray

Fits = Mapping[float, tuple[float, float, float, float]]
"""At each luminance in cd/m²: the scale and slope of the fall at high frequencies, the slope at low
frequencies, and the gain."""


def contrast_sensitivity(fits: Fits, frequency: ArrayLike, luminance: ArrayLike) -> NDArray[np.float64]:
    cycles = np.asarray(frequency, np.float64)
    scale, high_slope, low_slope, gain = (
        np.interp(np.log(luminance), np.log(list(fits)), parameter)
        for parameter in zip(*fits.values(), strict=True)
    )
    rise = (-np.expm1(-((cycles / 7) ** 2))) ** low_slope
    return np.asarray(gain * np.sqrt(rise / (1 + (scale * cycles) ** high_slope)))
