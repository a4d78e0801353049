"""What a file's colour tags mean: a colour that `Colour` can name, or a way to convert the samples."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from noticeable.imaging.gamut import GAMUTS, Gamut, apply_matrix, name_primaries, to_srgb_matrix
from noticeable.imaging.image import Colour, Primaries, Samples, Transfer
from noticeable.imaging.samples import curve_for
from noticeable.imaging.transfer import SDR_CURVES, Curve, bt709_to_linear, gamma_to_linear
from noticeable.support.errors import InputError

Conversion = Callable[[Samples], NDArray[np.float32]]
"""From stored samples of shape (height, width, channels) to linear sRGB, unclipped."""

Meaning = Colour | Conversion


@dataclass(frozen=True)
class Power:
    gamma: float

    def __call__(self, encoded: NDArray[Any]) -> NDArray[Any]:
        return gamma_to_linear(encoded, gamma=self.gamma)

    @property
    def is_near_srgb(self) -> bool:
        """Within the 5% that libpng and Chromium allow."""
        return abs(2.2 / self.gamma - 1) <= 0.05


@dataclass(frozen=True)
class Gamma22:
    """The conversion for sRGB's primaries with the power curve that many programs write to mean sRGB."""

    convert: Conversion

    def __call__(self, samples: Samples) -> NDArray[np.float32]:
        return self.convert(samples)


# The code points of ITU-T H.273 ("CICP"). Viewers show what is unspecified as sRGB.
CICP_UNSPECIFIED = 2
_ILLUMINANT_C = (0.310, 0.316)
_SMPTE_C = Gamut((0.630, 0.340), (0.310, 0.595), (0.155, 0.070))
_CICP_GAMUTS = {
    1: GAMUTS[Primaries.SRGB],
    CICP_UNSPECIFIED: GAMUTS[Primaries.SRGB],
    4: Gamut((0.67, 0.33), (0.21, 0.71), (0.14, 0.08), _ILLUMINANT_C),
    5: Gamut((0.64, 0.33), (0.29, 0.60), (0.15, 0.06)),
    6: _SMPTE_C,
    7: _SMPTE_C,
    8: Gamut((0.681, 0.319), (0.243, 0.692), (0.145, 0.049), _ILLUMINANT_C),
    9: GAMUTS[Primaries.BT2020],
    11: GAMUTS[Primaries.DISPLAY_P3]._replace(white=(0.314, 0.351)),
    12: GAMUTS[Primaries.DISPLAY_P3],
    22: Gamut((0.630, 0.340), (0.295, 0.605), (0.155, 0.077)),
}
_CICP_TRANSFERS: dict[int, Transfer | Curve] = {
    **dict.fromkeys((1, 6, 14, 15), bt709_to_linear),
    CICP_UNSPECIFIED: Transfer.SRGB,
    4: Power(2.2),
    5: Power(2.8),
    8: Transfer.LINEAR,
    13: Transfer.SRGB,
    16: Transfer.PQ,
    18: Transfer.HLG,
}
HDR_CICP_TRANSFERS = (16, 18)
_PRIMARIES_CODES = {Primaries.SRGB: 1, Primaries.BT2020: 9, Primaries.DISPLAY_P3: 12}
_TRANSFER_CODES = {Transfer.LINEAR: 8, Transfer.SRGB: 13, Transfer.PQ: 16, Transfer.HLG: 18}
_CONVERT = "Convert the image to sRGB, or to Rec. 2100 if it is HDR."


def to_cicp(colour: Colour) -> tuple[int, int]:
    """The codes of the primaries and of the transfer."""
    return _PRIMARIES_CODES[colour.primaries], _TRANSFER_CODES[colour.transfer]


def from_cicp(primaries: int, transfer: int) -> Meaning:
    if primaries not in _CICP_GAMUTS:
        raise InputError(f"its colour primaries (CICP code {primaries}) are not supported. {_CONVERT}")
    if primaries == CICP_UNSPECIFIED and transfer in HDR_CICP_TRANSFERS:
        raise InputError("it is tagged as HDR but names no primaries. Tag it with those it was made in.")
    return from_gamut(_CICP_GAMUTS[primaries], cicp_transfer(transfer))


def cicp_transfer(code: int) -> Transfer | Curve:
    if code not in _CICP_TRANSFERS:
        raise InputError(f"its transfer function (CICP code {code}) is not supported. {_CONVERT}")
    return _CICP_TRANSFERS[code]


def power_transfer(gamma: float) -> Transfer | Curve:
    """The transfer where light is the sample to the power of `gamma`."""
    # Formats round it differently: PNG's 0.45455 is 2.19998.
    gamma = round(gamma, 1) if abs(gamma - round(gamma, 1)) < 1e-4 else gamma
    return Transfer.LINEAR if gamma == 1 else Power(gamma)


@lru_cache
def from_gamut(gamut: Gamut, transfer: Transfer | Curve) -> Meaning:
    to_xyz = gamut.to_icc_xyz()
    primaries = name_primaries(to_xyz)
    if isinstance(transfer, Transfer):
        if primaries is not None:
            return Colour(primaries, transfer)
        if transfer not in SDR_CURVES:
            raise InputError(f"it is HDR with primaries other than sRGB, P3 or BT.2020. {_CONVERT}")
    curve = SDR_CURVES[transfer] if isinstance(transfer, Transfer) else transfer

    def convert(samples: Samples) -> NDArray[np.float32]:
        linear = curve_for(samples, curve)(samples)
        if samples.shape[2] == 1 or primaries is Primaries.SRGB:
            return linear
        return apply_matrix(to_srgb_matrix(to_xyz), linear)

    is_near_srgb = primaries is Primaries.SRGB and isinstance(curve, Power) and curve.is_near_srgb
    return Gamma22(convert) if is_near_srgb else convert
