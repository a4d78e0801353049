"""An image as encoders should get it: with the colour and depth of its file, whatever reading did."""

from dataclasses import dataclass, replace

import numpy as np

from noticeable.imaging.gamut import apply_matrix, between
from noticeable.imaging.image import Colour, Image, Primaries
from noticeable.imaging.light import Light, map_light
from noticeable.imaging.samples import at_depth
from noticeable.imaging.transfer import linear_to_srgb
from noticeable.imaging.write import checked_depth

_GAMUT_TITLES = {Primaries.SRGB: "sRGB", Primaries.DISPLAY_P3: "Display P3", Primaries.BT2020: "BT.2020"}
# Rounding and a codec's ringing take colours this far below zero: in all, and beside the brightest.
_NOISE, _RELATIVE_NOISE = 0.001, 0.005
_STRAY_SHARE = 1e-4


@dataclass(frozen=True)
class Writable:
    image: Image
    bits: int
    note: str | None = None
    """How the samples differ from the file's, if they do."""


def writable(image: Image, bits: int | None = None) -> Writable:
    """`bits` is the most that may be used."""
    stored, note = image.stored, None
    own_bits = own_depth(image)
    if stored and stored.image:
        image = stored.image
    elif image.pixels.dtype.kind == "f" and not image.colour.is_hdr:
        image, note = _in_narrowest_gamut(image)
    depth = min(own_bits, checked_depth(image, bits or own_bits))
    alpha = None if image.alpha is None else at_depth(image.alpha, depth)
    return Writable(replace(image, pixels=at_depth(image.pixels, depth), alpha=alpha), depth, note)


def own_depth(image: Image) -> int:
    """That of its file. HDR is never written in 8 bits."""
    return max(image.stored.bits, 10 if image.colour.is_hdr else 8) if image.stored else checked_depth(image)


def _in_narrowest_gamut(image: Image) -> tuple[Image, str]:
    """For inks and floats, which have no RGB integers to keep."""
    for primaries in _GAMUT_TITLES:
        matrix = between(image.colour.primaries, primaries)
        light = apply_matrix(matrix, map_light(image, lambda light: light, white=1))
        if (outside := _share_outside(light)) <= _STRAY_SHARE:
            break
    note = f"its samples are not RGB integers, and were converted to {_GAMUT_TITLES[primaries]}"
    if outside > _STRAY_SHARE:
        note += f", which lacks the colour of {outside:.2%} of them"
    pixels = np.asarray(linear_to_srgb(light), np.float32)
    return Image(pixels, Colour(primaries), image.alpha), note


def _share_outside(light: Light) -> float:
    return float(np.mean(light.min(axis=2) < -_NOISE - _RELATIVE_NOISE * light.max(axis=2)))
