"""What a metric is handed for an image, and the three routes from HDR to an SDR metric."""

from enum import StrEnum

import numpy as np
from numpy.typing import NDArray

from noticeable.imaging.image import Image
from noticeable.imaging.light import emitted_light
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
) -> Image | NDArray[np.float32]:
    if signal is Signal.LIGHT:
        return emitted_light(image, viewing)
    if signal is Signal.LUMA:
        from noticeable.metrics.filters.luma import luma

        return luma(image)
    return image
