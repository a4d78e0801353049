"""Pixels to files."""

import struct
import zlib

import imagecodecs
import numpy as np
from numpy.typing import NDArray

from noticeable.imaging.samples import require_rgb8

_END_OF_HEADER = 33


def encode_png(pixels: NDArray[np.uint8]) -> bytes:
    """A lossless PNG of 8-bit sRGB pixels, with an `sRGB` chunk so that no browser has to guess."""
    plain = bytes(imagecodecs.png_encode(require_rgb8(pixels), level=2))
    return plain[:_END_OF_HEADER] + png_chunk(b"sRGB", b"\0") + plain[_END_OF_HEADER:]


def png_chunk(name: bytes, body: bytes) -> bytes:
    return struct.pack(">I", len(body)) + name + body + struct.pack(">I", zlib.crc32(name + body))
