"""What a metric is handed for an image, and the three routes from HDR to an SDR metric."""

from collections.abc import Callable
from enum import StrEnum
from typing import cast

import numpy as np

from noticeable.imaging import transfer
from noticeable.imaging.convert import to_colour
from noticeable.imaging.image import REC2100_PQ, SRGB, Image, Primaries, Samples
from noticeable.imaging.light import Light, emitted_light, luminance_weights
from noticeable.imaging.samples import to_unit
from noticeable.imaging.tone_map import tone_map
from noticeable.imaging.viewing import Viewing
from noticeable.metrics.threads import map_strips

ROUTES = {"pq": "PQ values", "tm": "tone-mapped", "pu21": "PU21 values"}
_PU21_WHITE = 256.0
"""The peak that its authors give to PSNR and SSIM."""
# Made before any image is read: OpenBLAS takes its memory at its first call, and exits if there is none.
_BT2020_LUMINANCE = luminance_weights(Primaries.BT2020)


class Signal(StrEnum):
    COLOUR = "colour"
    """The `Image`, with its colour description."""
    LUMA = "luma"
    """One float32 plane of gamma-encoded values, with white at 255."""
    LIGHT = "light"
    """Float32 (height, width, 3): the light from the display, in cd/m² with BT.709 primaries."""


def to_signal(
    image: Image, signal: Signal, route: str | None, viewing: Viewing, *, bounded: bool, threads: int = 1
) -> Image | Light:
    """`bounded` says that the metric takes nothing above white."""
    if signal is Signal.LIGHT:
        return _in_bands(lambda band: emitted_light(band, viewing), image, threads)
    if route is None or (route == "pq" and image.colour == REC2100_PQ):
        samples, alpha = _samples(image, signal), image.alpha
    else:
        samples = _in_bands(lambda band: _routed(band, signal, route, viewing, bounded), image, threads)
        alpha = None if image.alpha is None else to_unit(image.alpha)
    if signal is Signal.LUMA:
        return cast(Light, samples)
    return image if route is None else Image(samples, SRGB, alpha)


def _samples(image: Image, signal: Signal) -> Samples:
    if signal is not Signal.LUMA:
        return image.pixels
    from noticeable.metrics.filters.luma import luma

    return luma(image)


def _routed(image: Image, signal: Signal, route: str, viewing: Viewing, bounded: bool) -> Samples:
    if route != "pu21":
        return _samples(tone_map(image, viewing) if route == "tm" else to_colour(image, REC2100_PQ), signal)
    # As PU21's authors do, luma metrics get the encoded luminance, and the others each encoded channel.
    light: transfer.Floats = emitted_light(image, viewing, Primaries.BT2020)
    white = float(transfer.nits_to_pu21(viewing.peak + viewing.reflected)) if bounded else _PU21_WHITE
    if signal is Signal.LUMA:
        light, white = transfer.luminance(light, _BT2020_LUMINANCE), white / 255
    return np.asarray(transfer.nits_to_pu21(light) / white, np.float32)


def _in_bands(convert: Callable[[Image], Samples], image: Image, threads: int) -> Light:
    """For a conversion that takes each pixel alone."""
    top = convert(Image(image.pixels[:1], image.colour))
    result = np.empty((image.height, *top.shape[1:]), np.float32)

    def fill(rows: slice) -> None:
        result[rows] = convert(Image(image.pixels[rows], image.colour))

    map_strips(fill, image.pixels, threads)
    return result
