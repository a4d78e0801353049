"""HDR-VDP 2.2.1: the model of Mantiuk, Kim, Rempel and Heidrich (2011), pooled as by Narwaria et al. (2015).

The constants are the authors' calibration.
"""

import math
from collections.abc import Sequence
from functools import partial

import numpy as np
from numpy.typing import NDArray

from noticeable.metrics.buffers import Floats
from noticeable.metrics.hdr_vdp.curves import LUMINANCES
from noticeable.metrics.hdr_vdp.masking import Masking
from noticeable.metrics.hdr_vdp.model import Base, Pooled
from noticeable.metrics.hdr_vdp.optics import filter_alone, gains_by_frequency
from noticeable.metrics.hdr_vdp.powers import power
from noticeable.metrics.hdr_vdp.retina import Retina
from noticeable.metrics.hdr_vdp.sensitivity import Fits, contrast_sensitivity
from noticeable.metrics.hdr_vdp.taps import FOUR_ORIENTATIONS

_RETINA = Retina(
    # The spectra of the authors' CCFL-lit LCD, integrated against Smith and Pokorny's cones (1975)
    # and the CIE's scotopic curve (1951).
    absorption=np.array(
        [
            [0.19899612, 0.40476261, 0.05439062],
            [0.04100586, 0.25492331, 0.05001225],
            [0.01437737, 0.48092084, 0.45427590],
        ]
    ),
    peak=30.162,
    decline=(4.0627, 1.6596, 0.2712),
    rod_peak=10**1.1414,
    rod_decline_below=(1.1478, 1.2167),
    gain=0.006894596 * 10**2.4,
)
_SENSITIVITY: Fits = {
    0.002: (0.991265, 3.74038, 0.50722, 4.46044),
    0.02: (0.800889, 3.54104, 0.682505, 4.94958),
    0.2: (0.476505, 4.37453, 0.750315, 5.28678),
    2: (0.405782, 4.40602, 0.935314, 5.61425),
    20: (0.334278, 3.79542, 1.07327, 6.4635),
    150: (0.394533, 2.7755, 1.16577, 7.45665),
}
_WEIGHT_AT_FREQUENCY = {
    0.2344: 0,
    0.4688: 0.0003,
    0.9375: 0.0003,
    1.875: 0.0398,
    3.75: 0.2690,
    7.5: 0.2142,
    15: 0.2832,
    30: 0.2832,
    60: 0,
}
_SMALLEST_ERROR = 1e-12


class Version2:
    filters = FOUR_ORIENTATIONS
    halvings = 64
    masking = Masking(
        p=10**0.544068,
        q=10**0.49576,
        own_band=10**0.189065,
        other_orientations=10**0.449199,
        other_scales=10**1.52512,
        pooling=2,
    )

    def display(self, light: Floats) -> Floats:
        return light

    def scatter(self, plane: Floats, gains: Floats, threads: int) -> None:
        filter_alone(plane, gains, threads)

    def respond(self, light: Floats, threads: int) -> tuple[Floats, Floats]:
        response = _RETINA.respond(light, threads)
        response -= _mean(response)
        return response, _RETINA.luminance(light, threads)

    def sensitivity(self, frequency: float) -> NDArray[np.float64]:
        return contrast_sensitivity(_SENSITIVITY, frequency, LUMINANCES)

    def weigh_bases(
        self, original: Base, encoded: Base, frequency: float, log_adaptation: Floats
    ) -> tuple[Floats, Floats, float]:
        """The base spans many frequencies, so it is filtered with the sensitivity at each."""
        surround = _mean(original.band)

        def weigh(base: Base) -> Floats:
            band = base.band - surround
            curve = partial(contrast_sensitivity, _SENSITIVITY, luminance=_mean(base.adaptation))
            filter_alone(band, gains_by_frequency(curve, band.shape, math.sqrt(8) * frequency, 1), 1)
            return band

        return weigh(original), weigh(encoded), 1

    def gains(self, sensitivity: Floats, level: int) -> tuple[Floats, Floats]:
        excitation = power(sensitivity, self.masking.p) * 2**level
        return excitation, excitation * power(sensitivity, self.masking.q)

    def score(self, levels: Sequence[Sequence[Pooled]]) -> float:
        frequency, size, total = np.concatenate(levels).T
        weights = np.interp(frequency, list(_WEIGHT_AT_FREQUENCY), list(_WEIGHT_AT_FREQUENCY.values()))
        return 100 - math.fsum(weights * np.log1p(np.sqrt(total) / size / _SMALLEST_ERROR))


def _mean(plane: Floats) -> float:
    return float(plane.mean(dtype=np.float64))
