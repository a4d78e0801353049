"""Linear light of no stated brightness, as EXR and Radiance files hold it, and its way to Rec. 2100 PQ."""

import math
from dataclasses import dataclass

import numpy as np

from noticeable.imaging.gamut import GAMUTS, Matrix, apply_matrix
from noticeable.imaging.image import REC2100_PQ, Image, Primaries
from noticeable.imaging.light import Light, encode_light
from noticeable.imaging.samples import strips
from noticeable.imaging.transfer import HDR_WHITE_NITS
from noticeable.support.errors import InputError

# A fitted scale keeps this share of the pixels within the peak of a usual HDR display.
_FITTED_SHARE, _FITTED_PEAK_NITS = 0.99, 1000.0


@dataclass(frozen=True, eq=False)
class RelativeLight:
    rgb: Light
    to_icc_xyz: Matrix
    alpha: Light | None = None
    stated_scale: float | None = None

    def to_image(self, luminance_scale: float | None, like: Image | None) -> Image:
        if luminance_scale is not None and not 0 < luminance_scale < math.inf:
            raise InputError(f"the luminance scale is in cd/m² and must be above 0, not {luminance_scale}.")
        if not np.isfinite(self.rgb).all():
            raise InputError("some of its samples are NaN or infinite. Export it again with finite values.")
        matrix = np.linalg.solve(GAMUTS[Primaries.BT2020].to_icc_xyz(), self.to_icc_xyz)
        pixels = apply_matrix(matrix, self.rgb)
        given = luminance_scale or self.stated_scale
        scale = given or (like and like.luminance_scale) or _fitted_scale(pixels)
        for rows in strips(pixels):
            pixels[rows] = encode_light(pixels[rows] * np.float32(scale), REC2100_PQ)
        inherits_given = like is not None and like.luminance_scale is not None and not like.scale_is_fitted
        return Image(pixels, REC2100_PQ, self.alpha, scale, scale_is_fitted=not (given or inherits_given))


def _fitted_scale(light: Light) -> float:
    """1 is HDR's white, unless that would push much of the picture past the peak. Rounded, to be quoted."""
    brightest = np.maximum(np.maximum(light[..., 0], light[..., 1]), light[..., 2])
    highlights = float(np.quantile(brightest, _FITTED_SHARE))
    if highlights * HDR_WHITE_NITS <= _FITTED_PEAK_NITS:
        return HDR_WHITE_NITS
    return float(f"{_FITTED_PEAK_NITS / highlights:.3g}")
