"""Transfer functions: from encoded values to linear light, and back."""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from noticeable.imaging.image import Transfer

Floats = NDArray[np.floating]
Curve = Callable[[Floats], Floats]

PQ_PEAK_NITS = 10_000.0
HLG_PEAK_NITS = 1_000.0
# Where BT.2408 puts the white of paper and graphics in an HDR picture.
HDR_WHITE_NITS = 203.0

_M1, _M2 = 2610 / 16384, 2523 / 32
_C1, _C2, _C3 = 3424 / 4096, 2413 / 128, 2392 / 128
_HLG_A, _HLG_B, _HLG_C = 0.17883277, 0.28466892, 0.55991073
_HLG_GAMMA = 1.2
_PU21 = (0.353487901, 0.3734658629, 8.277049286e-05, 0.9062562627, 0.09150303166, 0.9099517204, 596.3148142)
_PU21_DARKEST_NITS = 0.005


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
    root = np.clip(encoded, 0, 1).astype(np.float64) ** (1 / _M2)
    return PQ_PEAK_NITS * (np.maximum(root - _C1, 0) / (_C2 - _C3 * root)) ** (1 / _M1)


def nits_to_pq(nits: Floats | float) -> Floats:
    power = np.clip(np.asarray(nits, np.float64) / PQ_PEAK_NITS, 0, 1) ** _M1
    return np.asarray(((_C1 + _C2 * power) / (1 + _C3 * power)) ** _M2)


def hlg_to_scene(encoded: Floats) -> Floats:
    """The inverse of BT.2100's HLG camera curve: scene light from 0 to 1."""
    signal = np.clip(encoded, 0, 1)
    return np.where(signal <= 0.5, signal**2 / 3, (np.exp((signal - _HLG_C) / _HLG_A) + _HLG_B) / 12)


def hlg_scene_to_nits(scene: Floats, luminance_weights: Floats) -> Floats:
    """BT.2100's HLG OOTF on its reference display: 1,000 cd/m², system gamma 1.2, zero black."""
    nits: Floats = scene * (
        HLG_PEAK_NITS * luminance(scene, luminance_weights)[..., None] ** (_HLG_GAMMA - 1)
    )
    return nits


def nits_to_hlg(nits: Floats, luminance_weights: Floats) -> Floats:
    """The signal that gives this light on HLG's reference display, clipped to what that can show."""
    shown = np.clip(nits / HLG_PEAK_NITS, 0, 1)
    gain = np.maximum(luminance(shown, luminance_weights), 1e-12) ** (1 / _HLG_GAMMA - 1)
    scene = np.minimum(shown * gain[..., None], 1)
    upper = _HLG_A * np.log(12 * np.maximum(scene, 1 / 12) - _HLG_B) + _HLG_C
    return np.asarray(np.where(scene <= 1 / 12, np.sqrt(3 * scene), upper))


def nits_to_pu21(nits: Floats | float) -> Floats:
    """Mantiuk and Azimi's PU21 ("banding with glare"), in which 100 cd/m² is about 256."""
    offset, slope, knee, inner, outer, zero, scale = _PU21
    power = np.clip(nits, _PU21_DARKEST_NITS, PQ_PEAK_NITS) ** inner
    return np.asarray(
        np.maximum(scale * (((offset + slope * power) / (1 + knee * power)) ** outer - zero), 0)
    )


def luminance(light: Floats, weights: Floats) -> Floats:
    return np.asarray(np.einsum("...c,c->...", light, weights.astype(light.dtype)))


SDR_CURVES: dict[Transfer, Curve] = {Transfer.SRGB: srgb_to_linear, Transfer.LINEAR: lambda encoded: encoded}
