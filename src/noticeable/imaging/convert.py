"""From an image to the forms that metrics and screens take."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from noticeable.imaging import transfer
from noticeable.imaging.gamut import GAMUTS, apply_matrix, to_srgb_matrix
from noticeable.imaging.image import SRGB, Image, Primaries, Transfer
from noticeable.imaging.samples import curve_for, round_to_uint8, strips, to_unit
from noticeable.support.errors import InputError

# The luminance that is 1 in linear light, as in libjxl.
HDR_UNIT_NITS = 255.0

_CURVES: dict[Transfer, transfer.Curve] = {
    **transfer.SDR_CURVES,
    Transfer.PQ: lambda encoded: transfer.pq_to_nits(encoded) / HDR_UNIT_NITS,
    Transfer.HLG: transfer.hlg_to_scene,
}


def to_linear(image: Image) -> NDArray[np.float32]:
    """Linear light with sRGB primaries, unclipped. 1 is SDR white, or 255 cd/m². Alpha is ignored."""
    linear = np.empty(image.pixels.shape, np.float32)
    for rows, strip in _linear_strips(image):
        linear[rows] = strip
    return linear


def flatten(image: Image, background: float) -> Image:
    """Blend, in encoded values, over a grey from 0 to 1. An opaque image is returned as it is."""
    if image.alpha is None:
        return image
    blended = np.empty(image.pixels.shape, np.float32)
    for rows in strips(image.pixels):
        alpha = to_unit(image.alpha[rows])[..., None]
        blended[rows] = alpha * to_unit(image.pixels[rows]) + (1 - alpha) * np.float32(background)
    return Image(blended, image.colour)


def to_srgb8(image: Image) -> NDArray[np.uint8]:
    """What an sRGB screen shows of an opaque SDR image: colour converted, clipped and rounded."""
    if image.colour.is_hdr:
        raise InputError(
            f"the image is HDR ({image.colour.transfer.name}), which 8-bit sRGB cannot show. "
            "Tone-map it to SDR first."
        )
    if image.alpha is not None:
        raise ValueError("flatten an image with transparency before converting it to 8-bit sRGB")
    if image.colour == SRGB and image.pixels.dtype == np.uint8:
        return np.ascontiguousarray(image.pixels, np.uint8)
    if image.colour == SRGB:
        return round_to_uint8(image.pixels)
    shown = np.empty(image.pixels.shape, np.uint8)
    for rows, strip in _linear_strips(image):
        shown[rows] = round_to_uint8(transfer.linear_to_srgb(strip).astype(np.float32))
    return shown


def _linear_strips(image: Image) -> Iterator[tuple[slice, transfer.Floats]]:
    gamut = GAMUTS[image.colour.primaries]
    luminance_weights = gamut.to_xyz()[1]
    matrix = to_srgb_matrix(gamut.to_icc_xyz())
    linearise = curve_for(image.pixels, _CURVES[image.colour.transfer])
    for rows in strips(image.pixels):
        strip: transfer.Floats = linearise(image.pixels[rows])
        if image.colour.transfer is Transfer.HLG:
            strip = transfer.hlg_scene_to_nits(strip, luminance_weights) / HDR_UNIT_NITS
        yield rows, strip if image.colour.primaries is Primaries.SRGB else apply_matrix(matrix, strip)
