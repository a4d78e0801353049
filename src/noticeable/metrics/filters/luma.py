"""The luma plane that the greyscale metrics take."""

from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from noticeable.imaging.convert import to_linear
from noticeable.imaging.image import SRGB, Image, Primaries
from noticeable.imaging.light import luminance_weights
from noticeable.imaging.samples import full_scale
from noticeable.imaging.transfer import linear_to_srgb
from noticeable.metrics.buffers import Floats
from noticeable.metrics.compiled import kernel
from noticeable.metrics.filters.planes import new_plane

WHITE = 255.0


def luma(image: Image) -> Floats:
    """Y′ of shape (height, width), unrounded and unclipped, with white at 255. Alpha is ignored.

    An SDR image is converted to sRGB first. An HDR image gives the Y′ of its own code values.
    """
    if not image.colour.is_hdr and image.colour != SRGB:
        image = Image(linear_to_srgb(to_linear(image)).astype(np.float32, copy=False))
    plane = new_plane(image.height, image.width)
    scale = np.float32(WHITE / full_scale(image.pixels))
    _weigh(
        read_only(image.pixels).reshape(-1), scale, *luma_weights(image.colour.primaries), plane.reshape(-1)
    )
    return plane


def read_only(array: NDArray[Any]) -> NDArray[Any]:
    """A contiguous view for a kernel, which Numba would otherwise compile for each kind of array."""
    view = (array if array.flags.c_contiguous and array.flags.aligned else array.copy()).view()
    view.flags.writeable = False
    return view


@cache
def luma_weights(primaries: Primaries) -> tuple[np.float32, np.float32]:
    """Of red and blue, to the four decimals of BT.709 and BT.2020."""
    red, _, blue = luminance_weights(primaries).round(4).astype(np.float32)
    return red, blue


@kernel
def _weigh(
    samples: NDArray[Any], scale: np.float32, red: np.float32, blue: np.float32, plane: Floats
) -> None:
    for i in range(plane.size):
        r, g = np.float32(samples[3 * i]) * scale, np.float32(samples[3 * i + 1]) * scale
        b = np.float32(samples[3 * i + 2]) * scale
        # As differences from green, so that a grey comes out as exactly its value.
        plane[i] = g + (red * (r - g) + blue * (b - g))
