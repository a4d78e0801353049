"""HDR-VDP 3.0.7 (Mantiuk, Hammou and Hanji 2023), for an observer of 24 years.

The constants are the authors' calibration.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy import fft
from numpy.typing import ArrayLike, NDArray

from noticeable.metrics.buffers import Floats
from noticeable.metrics.filters.separable import correlate, gaussian_taps
from noticeable.metrics.hdr_vdp.curves import LUMINANCES
from noticeable.metrics.hdr_vdp.masking import Masking
from noticeable.metrics.hdr_vdp.model import Base, Pooled
from noticeable.metrics.hdr_vdp.optics import filter_mirrored, transmission
from noticeable.metrics.hdr_vdp.planes import by_strips, gather, mix
from noticeable.metrics.hdr_vdp.powers import power
from noticeable.metrics.hdr_vdp.retina import Retina
from noticeable.metrics.hdr_vdp.sensitivity import Fits, contrast_sensitivity
from noticeable.metrics.hdr_vdp.taps import FOUR_ORIENTATIONS, ONE_ORIENTATION, Filters

# Both matrices come from the spectra of the authors' LED-lit sRGB LCD: this with the CIE's 1931 observer,
# and the next with Smith and Pokorny's cones (1975) and the CIE's scotopic curve (1951), seen through a
# lens of the observer's age (Pokorny et al. 1987).
_TO_DISPLAY = np.array(
    [
        [1.11061630, 0.00304895, 0.00103843],
        [-0.00664494, 0.97723337, -0.00213034],
        [0.00332000, 0.01440337, 0.99032473],
    ]
)
_RETINA = Retina(
    absorption=np.array(
        [
            [0.15825370, 0.44757062, 0.04186961],
            [0.03216842, 0.28144254, 0.03869511],
            [0.03795392, 0.62573462, 0.36617348],
        ]
    ),
    peak=315.98,
    decline=(6.7977, 1.6008, 0.25534),
    rod_peak=10**1.8,
    rod_decline_below=(1.32, 1.095),
    gain=1,
)
_SENSITIVITY: Fits = {
    0.0002: (1.26181, 4.27832, 0.361902, 3.11914),
    0.002: (0.893585, 4.27832, 0.361902, 2.18938),
    0.02: (0.84864, 3.57253, 0.530355, 3.12486),
    0.2: (0.699243, 3.94545, 0.68608, 4.41846),
    2: (0.530826, 4.25337, 0.866916, 4.65117),
    20: (0.459297, 3.78765, 0.981028, 4.33546),
    150: (0.312626, 4.15264, 0.952367, 3.22389),
}
_AGE, _CALIBRATED_AGE = 24, 28
_ADAPTATION_DEGREES = 10**-0.781367
_DISPLAY_FLOOR = 1e-6
_POOLING = 0.8


@dataclass(frozen=True)
class Task:
    """The calibration for one kind of experiment."""

    filters: Filters
    retina: Retina
    masking: Masking


QUALITY = Task(
    ONE_ORIENTATION,
    replace(_RETINA, gain=10**0.203943775672),
    Masking(
        p=10**0.3424,
        q=10**0.108934275615,
        own_band=10**1.41846291721,
        other_orientations=0,
        other_scales=10**0.136877512403,
        pooling=_POOLING,
    ),
)
DETECTION = Task(
    FOUR_ORIENTATIONS,
    replace(_RETINA, gain=0.1),
    Masking(
        p=2.2,
        q=10**0.290256,
        own_band=10**1.73128,
        other_orientations=10**0.816109,
        other_scales=0,
        pooling=_POOLING,
    ),
)


class Version3:
    def __init__(self, task: Task, pixels_per_degree: float) -> None:
        self.filters, self.masking = task.filters, task.masking
        self.halvings = math.ceil(math.log2(pixels_per_degree)) - 2
        self._retina = task.retina
        self._pixels_per_degree = pixels_per_degree

    def display(self, light: Floats) -> Floats:
        shown = mix(_TO_DISPLAY, light)
        return np.maximum(shown, _DISPLAY_FLOOR, out=shown)

    def scatter(self, plane: Floats, gains: Floats, threads: int) -> None:
        filter_mirrored(plane, gains, threads)

    def respond(self, light: Floats, threads: int) -> tuple[Floats, Floats]:
        sigma = _ADAPTATION_DEGREES * self._pixels_per_degree
        luminance = self._retina.luminance(light, threads)
        log_adaptation = _local_mean(np.log(luminance, out=luminance), sigma, threads)
        square_degrees = log_adaptation.size / self._pixels_per_degree**2
        flux = math.exp(log_adaptation.mean(dtype=np.float64)) * square_degrees
        pupil_gain = (_pupil(flux, _AGE) / _pupil(flux, _CALIBRATED_AGE)) ** 2
        return self._retina.respond(light, threads, pupil_gain), np.exp(log_adaptation, out=log_adaptation)

    def sensitivity(self, frequency: float) -> NDArray[np.float64]:
        return _sensitivity(frequency, LUMINANCES)

    def weigh_bases(
        self, original: Base, encoded: Base, frequency: float, log_adaptation: Floats
    ) -> tuple[Floats, Floats, float]:
        """The means do not count, and the sensitivity is that at the difference's strongest frequency."""
        before, after = (base.band - base.band.mean() for base in (original, encoded))
        amplitudes = np.abs(fft.fft2(after - before))
        amplitudes[0, 0] = 0
        strongest = np.unravel_index(amplitudes.argmax(), amplitudes.shape)
        per_sample = (fft.fftfreq(side)[index] for side, index in zip(before.shape, strongest, strict=True))
        cycles = 4 * frequency * math.hypot(*per_sample)
        return before, after, float(_sensitivity(cycles, math.exp(log_adaptation.mean())))

    def gains(self, sensitivity: Floats, level: int) -> tuple[Floats, Floats]:
        gain = power(sensitivity, self.masking.p)
        return gain, gain

    def score(self, levels: Sequence[Sequence[Pooled]]) -> float:
        """In just-objectionable differences (JOD)."""
        _, size, total = np.concatenate(levels).T
        error = math.fsum((total / size) ** (1 / _POOLING)) / len(levels)
        return 10 - 0.52 * math.pow(math.log1p(error * math.exp(4)), 1.2812)


def _sensitivity(frequency: float, luminance: ArrayLike) -> NDArray[np.float64]:
    """The fits include the optics, which have been applied already."""
    optics = transmission(np.array(frequency, np.float32))
    return contrast_sensitivity(_SENSITIVITY, frequency, luminance) / optics


def _pupil(flux: float, age: float) -> float:
    """Its diameter in mm, from luminance times square degrees (Watson and Yellott 2012)."""
    closing = math.pow(flux / 846, 0.41)
    diameter = 7.75 - 5.75 * closing / (closing + 2)
    return diameter + (age - 28.58) * (0.02132 - 0.009562 * diameter)


def _local_mean(plane: Floats, sigma: float, threads: int) -> Floats:
    """A Gaussian blur, with the edges that the authors' code has on either side of σ = 4.3 pixels."""
    if sigma < 4.3:
        return correlate(plane, gaussian_taps(sigma, round(6 * sigma) // 2), "edge")
    # They repeat the last row and column up to twice the size, and an FFT wraps those round to the first.
    radius = math.ceil(4 * sigma)
    rows, columns = (np.arange(-radius, side + radius) % (2 * side) for side in plane.shape)
    padded = gather(plane, rows.clip(max=len(plane) - 1), columns.clip(max=plane.shape[1] - 1))
    taps = gaussian_taps(sigma, radius)
    return by_strips(
        lambda some: correlate(padded[some.start : some.stop + 2 * radius], taps, "valid"), plane, threads
    )
