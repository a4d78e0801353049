"""What a metric is handed for an image, and the three routes from HDR to an SDR metric."""

from enum import StrEnum

import numpy as np

from noticeable.imaging import transfer
from noticeable.imaging.convert import to_colour
from noticeable.imaging.image import REC2100_PQ, SRGB, Image, Primaries
from noticeable.imaging.light import Light, emitted_light, luminance_weights
from noticeable.imaging.samples import to_unit
from noticeable.imaging.tone_map import tone_map
from noticeable.imaging.viewing import Viewing

ROUTES = {"pq": "PQ values", "tm": "tone-mapped", "pu21": "PU21 values"}


class Signal(StrEnum):
    COLOUR = "colour"
    """The `Image`, with its colour description."""
    LUMA = "luma"
    """One float32 plane of gamma-encoded values, with white at 255."""
    LIGHT = "light"
    """Float32 (height, width, 3): the light from the display, in cd/m² with BT.709 primaries."""


def to_signal(
    image: Image, signal: Signal, route: str | None, viewing: Viewing, *, bounded: bool
) -> Image | Light:
    """`bounded` says that the metric takes nothing above white."""
    if signal is Signal.LIGHT:
        return emitted_light(image, viewing)
    if route == "pu21":
        return _pu21(image, signal, viewing, bounded)
    if route == "tm":
        image = tone_map(image, viewing)
    if route == "pq":
        image = to_colour(image, REC2100_PQ)
    if signal is Signal.LUMA:
        from noticeable.metrics.filters.luma import luma

        return luma(image)
    return Image(image.pixels, SRGB, image.alpha) if route == "pq" else image


def _pu21(image: Image, signal: Signal, viewing: Viewing, bounded: bool) -> Image | Light:
    """As PU21's authors do, luma metrics get the encoded luminance, and the others each encoded channel."""
    light = emitted_light(image, viewing, Primaries.BT2020)
    white = float(transfer.nits_to_pu21(viewing.peak + viewing.reflected)) if bounded else 255.0
    if signal is Signal.LUMA:
        luminance = transfer.luminance(light, luminance_weights(Primaries.BT2020))
        return np.asarray(transfer.nits_to_pu21(luminance) * (255 / white), np.float32)
    alpha = None if image.alpha is None else to_unit(image.alpha)
    return Image(np.asarray(transfer.nits_to_pu21(light) / white, np.float32), SRGB, alpha)
