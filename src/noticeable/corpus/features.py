"""A few numbers that say how hard an image is to compress, from a sample of its blocks. No encoder runs."""

from typing import Any

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from noticeable.imaging.image import Image
from noticeable.imaging.samples import to_unit

_SIDE = 8
_MOST_BLOCKS = 4096
_STEPS = (4, 16, 64)
# Errors hide in a block whose variance is well above this, in 8-bit steps squared.
_MASKING, _CHROMA_MASKING = 200, 30
_TO_YCBCR = np.array([[0.299, 0.587, 0.114], [-0.169, -0.331, 0.5], [0.5, -0.419, -0.081]])
_DCT = np.cos(np.outer(np.arange(_SIDE), np.arange(_SIDE) + 0.5) * np.pi / _SIDE)
_DCT /= np.linalg.norm(_DCT, axis=1, keepdims=True)

Values = NDArray[np.float64]


def features_of(image: Image) -> Values:
    blocks = 255 * to_unit(_sample(image.pixels)).astype(np.float64)
    if image.alpha is not None:
        opacity = to_unit(_sample(image.alpha[..., None]))
        blocks = opacity * blocks + (1 - opacity) * 128
    planes = np.einsum("pc,bcyx->pbyx", _TO_YCBCR, blocks)
    spectra = _DCT @ planes @ _DCT.T
    spectra[..., 0, 0] = 0
    power, brightness = spectra**2, planes[0].mean(axis=(1, 2))
    variance = power.mean(axis=(2, 3))
    found = [
        float(image.colour.is_hdr),
        np.log(np.clip(image.width * image.height, 50_000, 1_000_000)),
        np.mean(variance.sum(axis=0) < 0.01),
        np.mean(variance[0] > 400),
        brightness.mean() / 255,
        np.mean(brightness < 48),
    ]
    for step in _STEPS:
        # What rounding the coefficients to this step would lose, and how many it would leave.
        lost = np.minimum(power, step**2 / 4).mean(axis=(2, 3)) / (variance + _MASKING)
        kept = np.log2(1 + np.abs(spectra) / step).mean(axis=(1, 2, 3))
        found += [
            *_pooled(lost[0]),
            *_pooled(lost[1] + lost[2]),
            *np.log(np.array([kept[0], kept[1:].sum()]) + 1e-3),
        ]
    for step in _STEPS[1:]:
        # The same loss among the coarsest frequencies, which stay visible in the metric's smaller scales.
        lost = np.minimum(power[..., :3, :3], step**2 / 4).mean(axis=(2, 3))
        found += [*_pooled(lost[0] / (variance[0] + _MASKING)), *_pooled((lost[1] + lost[2]) / _MASKING)]
    # What halving the chroma's resolution would lose.
    fine = variance[1:] - power[1:, :, : _SIDE // 2, : _SIDE // 2].sum(axis=(2, 3)) / _SIDE**2
    return np.array([*found, *_pooled(np.abs(fine).sum(axis=0) / _CHROMA_MASKING)])


def _sample(samples: NDArray[Any]) -> NDArray[Any]:
    """Blocks on the codecs' grid, of shape (block, channel, row, column), spread over the image."""
    if min(samples.shape[:2]) < _SIDE:
        samples = np.pad(samples, ((0, _SIDE), (0, _SIDE), (0, 0)), mode="edge")
    grid = sliding_window_view(samples, (_SIDE, _SIDE), axis=(0, 1))[::_SIDE, ::_SIDE]
    count = grid.shape[0] * grid.shape[1]
    chosen = np.random.default_rng(0).choice(count, min(count, _MOST_BLOCKS), replace=False)
    return np.asarray(grid[np.divmod(chosen, grid.shape[1])])


def _pooled(errors: Values) -> Values:
    """Overall, and with the worst blocks counting most, as SSIMULACRA 2 pools its errors."""
    return np.asarray(np.log(np.array([errors.mean(), np.mean(errors**4) ** 0.25]) + 1e-3))
