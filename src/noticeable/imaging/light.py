"""Between an image's samples and absolute light, in cd/m²."""

from collections.abc import Callable
from functools import cache, lru_cache
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from noticeable.imaging import transfer
from noticeable.imaging.gamut import GAMUTS, apply_matrix, between
from noticeable.imaging.image import Colour, Image, Primaries, Samples, Transfer
from noticeable.imaging.samples import curve_for, strips
from noticeable.imaging.viewing import Viewing

Light = NDArray[np.float32]
Sample = TypeVar("Sample", np.float32, np.uint8)

_CURVES: dict[Transfer, transfer.Curve] = {
    **transfer.SDR_CURVES,
    Transfer.PQ: transfer.pq_to_nits,
    Transfer.HLG: transfer.hlg_to_scene,
}


def map_light(
    image: Image, change: Callable[[Light], NDArray[Sample]], *, white: float, unit: float = 1
) -> NDArray[Sample]:
    """Apply `change` to the light of each strip of pixels, which is in the image's own primaries.

    An SDR image's white is `white`, and HDR light is counted in `unit` cd/m². Alpha is ignored.
    """
    is_hlg = image.colour.transfer is Transfer.HLG
    divisor = 1 if is_hlg else unit if image.colour.is_hdr else 1 / white
    linearise = _lineariser(image.pixels.dtype, image.colour.transfer, divisor)
    weights = luminance_weights(image.colour.primaries)

    def changed(rows: slice) -> NDArray[Sample]:
        light = linearise(image.pixels[rows])
        return change(np.asarray(transfer.hlg_scene_to_nits(light, weights) / unit) if is_hlg else light)

    top: NDArray[Sample] = changed(slice(1))
    result = np.empty((image.height, *top.shape[1:]), top.dtype)
    for rows in strips(image.pixels):
        result[rows] = changed(rows)
    return result


@lru_cache(maxsize=16)
def _lineariser(dtype: np.dtype[Any], curve: Transfer, divisor: float) -> Callable[[Samples], Light]:
    """Kept, since making its table takes longer than using it on a band of rows."""
    return curve_for(np.empty(0, dtype), lambda encoded: _CURVES[curve](encoded) / divisor)


def encode_light(nits: Light, colour: Colour) -> Light:
    """The PQ or HLG signal for light in `colour`'s primaries, clipped to what it can hold."""
    if colour.transfer is Transfer.HLG:
        return transfer.nits_to_hlg(nits, luminance_weights(colour.primaries)).astype(np.float32)
    return transfer.nits_to_pq(nits).astype(np.float32)


def emitted_light(image: Image, viewing: Viewing, primaries: Primaries = Primaries.SRGB) -> Light:
    """What reaches the eye: the image between the display's black and peak, and the room's reflection."""
    matrix = between(image.colour.primaries, primaries)

    def emit(light: Light) -> Light:
        shown = apply_matrix(matrix, np.minimum(light, np.float32(viewing.peak)))
        return np.maximum(shown, np.float32(viewing.black)) + np.float32(viewing.reflected)

    return map_light(image, emit, white=viewing.white)


@cache
def luminance_weights(primaries: Primaries) -> NDArray[np.float64]:
    return np.asarray(GAMUTS[primaries].to_xyz()[1])
