"""From light on the retina to the summed response of cones and rods (Mantiuk et al. 2011, section 3)."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from noticeable.metrics.buffers import Floats
from noticeable.metrics.hdr_vdp.curves import DARKEST, LOG_STEP, LUMINANCES, log_luminance, look_up
from noticeable.metrics.hdr_vdp.planes import by_strips, mix

Curve = NDArray[np.float64]

_BEST_FOR_RODS = 1.1732
"""In cd/m²."""
_ROD_DECLINE_ABOVE = (0.5547, 2.9899)


@dataclass(frozen=True)
class Retina:
    absorption: NDArray[np.float64]
    """From the display's red, green and blue to L cones, M cones and rods."""
    peak: float
    """The sensitivity of cones and rods together, in bright light."""
    decline: tuple[float, float, float]
    """The luminance below which that declines, the knee's sharpness, and the slope."""
    rod_peak: float
    rod_decline_below: tuple[float, float]
    """The width and the exponent of the dark side of the rods' bell curve."""
    gain: float

    def luminance(self, light: Floats, threads: int) -> Floats:
        weights = self.absorption[:2].sum(axis=0, keepdims=True)
        return by_strips(lambda rows: mix(weights, np.maximum(light[:, rows], DARKEST))[0], light[0], threads)

    def respond(self, light: Floats, threads: int, pupil_gain: float = 1) -> Floats:
        """In units of the smallest visible step."""
        cone, rod = self._responses

        def respond(rows: slice) -> Floats:
            caught = mix(self.absorption * pupil_gain, np.maximum(light[:, rows], DARKEST))
            long, medium, rods = log_luminance(caught)
            return look_up(cone, long) + look_up(cone, medium) + look_up(rod, rods)

        return by_strips(respond, light[0], threads)

    @cached_property
    def _responses(self) -> tuple[Curve, Curve]:
        knee, sharpness, slope = self.decline
        both = self.peak / (1 + (knee / LUMINANCES) ** sharpness) ** slope
        decades = np.log10(LUMINANCES / _BEST_FOR_RODS)
        width, exponent = np.where(decades[:, None] > 0, _ROD_DECLINE_ABOVE, self.rod_decline_below).T
        rods = self.rod_peak * np.exp(-(np.abs(decades) ** exponent) / width)
        # Each of the two kinds of cone sees half of the luminance, and gives half of the sensitivity.
        cones = np.interp(2 * LUMINANCES, LUMINANCES, np.maximum(both - rods, 0.001)) / 2
        return self._integrate(cones), self._integrate(rods)

    def _integrate(self, sensitivity: Curve) -> Curve:
        trapezoids = (sensitivity[:-1] + sensitivity[1:]) * (LOG_STEP / 2)
        return np.cumulative_sum(self.gain * trapezoids, include_initial=True)
