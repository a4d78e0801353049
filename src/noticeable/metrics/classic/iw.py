"""IW-SSIM and IW-PSNR: each band of a Laplacian pyramid is pooled by its information content.

Wang and Li, "Information content weighting for perceptual image quality assessment", IEEE Transactions on
Image Processing 20(5), 2011.
"""

import numpy as np

from noticeable.metrics.buffers import Floats
from noticeable.metrics.classic.information import BandModel
from noticeable.metrics.classic.laplacian import laplacian_pyramid
from noticeable.metrics.classic.ms_ssim import EXPONENTS, across_scales
from noticeable.metrics.classic.psnr import decibels
from noticeable.metrics.classic.rows import total
from noticeable.metrics.classic.windows import RADIUS, mean_similarity, precise_similarity

_SHARES = [exponent / sum(EXPONENTS) for exponent in EXPONENTS]
_INSIDE = (slice(RADIUS, -RADIUS),) * 2


class _Weighted:
    def __init__(self, original: Floats, *, threads: int, reuse: bool) -> None:
        self._original, self._threads = original, threads
        # The weights divide by local variances, which beside a flat area are below float32's rounding.
        *bands, self._coarsest = laplacian_pyramid(original.astype(np.float64), len(_SHARES))
        self._models = [
            BandModel(band, coarser, threads) for band, coarser in zip(bands, [*bands[1:], None], strict=True)
        ]

    def _errors(self, encoded: Floats) -> list[Floats]:
        """The pyramid is linear, and that of the difference rounds far less than a difference of two."""
        return laplacian_pyramid(encoded - self._original, len(_SHARES))


class IwSsim(_Weighted):
    def __call__(self, encoded: Floats) -> float:
        *errors, coarsest = self._errors(encoded)
        means = []
        for model, error in zip(self._models, errors, strict=True):
            weights = model.weights(error)
            bands = model.band, np.add(model.band, error, out=error)
            means.append(mean_similarity(*bands, self._threads, luminance=False, weights=weights))
        means.append(precise_similarity(self._coarsest, self._coarsest + coarsest))
        return across_scales(means, _SHARES)


class IwPsnr(_Weighted):
    def __call__(self, encoded: Floats) -> float:
        *errors, coarsest = self._errors(encoded)
        means = []
        for model, error in zip(self._models, errors, strict=True):
            weights, inside = model.weights(error), error[_INSIDE]
            squares = np.einsum("yx,yx,yx->y", weights[:, : inside.shape[1]], inside, inside)
            means.append(total(squares) / total(weights))
        means.append(float(np.mean(coarsest[_INSIDE] ** 2, dtype=np.float64)))
        return decibels(across_scales(means, _SHARES))
