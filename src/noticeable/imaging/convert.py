"""From an image to the forms that metrics and screens take."""

from collections.abc import Callable
from functools import partial

import numpy as np
from numpy.typing import NDArray

from noticeable.imaging import transfer
from noticeable.imaging.gamut import GAMUTS, apply_matrix, between, to_srgb_matrix
from noticeable.imaging.image import SRGB, Colour, Image, Primaries
from noticeable.imaging.light import Light, encode_light, map_light
from noticeable.imaging.samples import round_to_uint8, strips, to_unit
from noticeable.support.errors import InputError

# The luminance that is 1 in linear light, as in libjxl.
HDR_UNIT_NITS = 255.0


def to_linear(image: Image) -> NDArray[np.float32]:
    """Linear light with sRGB primaries, unclipped. 1 is SDR white, or 255 cd/m². Alpha is ignored."""
    return map_light(image, _to_linear_srgb(image), white=1, unit=HDR_UNIT_NITS)


def to_colour(image: Image, colour: Colour, *, white: float = transfer.HDR_WHITE_NITS) -> Image:
    """The same light as an HDR `colour` encodes it. An SDR image's white becomes `white` cd/m²."""
    if image.colour == colour:
        return image
    matrix = between(image.colour.primaries, colour.primaries)
    pixels = map_light(image, lambda light: encode_light(apply_matrix(matrix, light), colour), white=white)
    return Image(pixels, colour, None if image.alpha is None else to_unit(image.alpha))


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
    linear = _to_linear_srgb(image)

    def show(light: Light) -> NDArray[np.uint8]:
        return round_to_uint8(transfer.linear_to_srgb(linear(light)).astype(np.float32))

    return map_light(image, show, white=1)


def _to_linear_srgb(image: Image) -> Callable[[Light], Light]:
    if image.colour.primaries is Primaries.SRGB:
        return lambda light: light
    return partial(apply_matrix, to_srgb_matrix(GAMUTS[image.colour.primaries].to_icc_xyz()))
