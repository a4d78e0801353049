"""Pixels to files."""

import zlib

import imagecodecs
import numpy as np
from numpy.typing import NDArray

from noticeable.imaging.samples import require_rgb8

_END_OF_HEADER = 33
_SRGB_CHUNK = (1).to_bytes(4) + b"sRGB\0" + zlib.crc32(b"sRGB\0").to_bytes(4)


def encode_png(pixels: NDArray[np.uint8]) -> bytes:
    """A lossless PNG of 8-bit sRGB pixels, with an `sRGB` chunk so that no browser has to guess."""
    plain = bytes(
        imagecodecs.png_encode(require_rgb8(pixels), level=2, strategy=0, filter=imagecodecs.PNG.FILTER.SUB)
    )
    return plain[:_END_OF_HEADER] + _SRGB_CHUNK + plain[_END_OF_HEADER:]
