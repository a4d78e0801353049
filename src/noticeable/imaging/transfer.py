"""Transfer functions: from encoded values to linear light, and back for sRGB."""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from noticeable.imaging.image import Transfer

Floats = NDArray[np.floating]
Curve = Callable[[Floats], Floats]

PQ_PEAK_NITS = 10_000.0
HLG_PEAK_NITS = 1_000.0


def srgb_to_linear(encoded: Floats) -> Floats:
    """IEC 61966-2-1, mirrored about zero so that out-of-gamut values survive."""
    size = np.abs(encoded)
    return np.copysign(np.where(size <= 0.04045, size / 12.92, ((size + 0.055) / 1.055) ** 2.4), encoded)


def linear_to_srgb(linear: Floats) -> Floats:
    size = np.abs(linear)
    return np.copysign(np.where(size <= 0.0031308, size * 12.92, 1.055 * size ** (1 / 2.4) - 0.055), linear)


def gamma_to_linear(encoded: Floats, gamma: float) -> Floats:
    return np.copysign(np.abs(encoded) ** gamma, encoded)


def bt709_to_linear(encoded: Floats) -> Floats:
    """The inverse of the BT.709 camera curve, as libjxl and libavif read that tag."""
    size = np.abs(encoded)
    return np.copysign(np.where(size < 0.081, size / 4.5, ((size + 0.099) / 1.099) ** (1 / 0.45)), encoded)


def pq_to_nits(encoded: Floats) -> Floats:
    """SMPTE ST 2084. Computed in float64: near the peak the denominator cancels."""
    m1, m2 = 2610 / 16384, 2523 / 32
    c1, c2, c3 = 3424 / 4096, 2413 / 128, 2392 / 128
    root = np.clip(encoded, 0, 1).astype(np.float64) ** (1 / m2)
    return PQ_PEAK_NITS * (np.maximum(root - c1, 0) / (c2 - c3 * root)) ** (1 / m1)


def hlg_to_scene(encoded: Floats) -> Floats:
    """The inverse of BT.2100's HLG camera curve: scene light from 0 to 1."""
    a, b, c = 0.17883277, 0.28466892, 0.55991073
    signal = np.clip(encoded, 0, 1)
    return np.where(signal <= 0.5, signal**2 / 3, (np.exp((signal - c) / a) + b) / 12)


def hlg_scene_to_nits(scene: Floats, luminance_weights: Floats) -> Floats:
    """BT.2100's HLG OOTF on its reference display: 1,000 cd/m², system gamma 1.2, zero black."""
    luminance = np.einsum("...c,c->...", scene, luminance_weights.astype(scene.dtype))
    nits: Floats = scene * (HLG_PEAK_NITS * luminance[..., None] ** 0.2)
    return nits


SDR_CURVES: dict[Transfer, Curve] = {Transfer.SRGB: srgb_to_linear, Transfer.LINEAR: lambda encoded: encoded}
