"""JPEG XL, by libjxl."""

from types import MappingProxyType

import imagecodecs

from noticeable.imaging.codecs.base import Codec, Pixels
from noticeable.imaging.convert import to_srgb8
from noticeable.imaging.formats import jxl
from noticeable.support.errors import InputError


class JpegXl(Codec):
    name = "jxl"
    title = "JPEG XL"
    lowest_quality = 0
    highest_quality = 99
    # Below 19, libjxl 0.13 halves the resolution and 0.11 does not.
    default_qualities = (83, 32, 19)
    longest_side = 1 << 30
    # For 8-bit input the binding tags the file as sRGB.
    settings = MappingProxyType(
        {
            "lossless": False,
            "effort": 7,
            "decodingspeed": 0,
            "photometric": "RGB",
            "bitspersample": 8,
            "planar": False,
            "usecontainer": False,
            "numthreads": 1,
        }
    )

    def decode(self, data: bytes) -> Pixels:
        try:
            return to_srgb8(jxl.decode(data))
        except InputError:
            # Where the reader cannot reach libjxl, the binding gives the same picture, dithered.
            return imagecodecs.jpegxl_decode(data, numthreads=1)

    def _encode(self, pixels: Pixels, quality: int) -> bytes | bytearray:
        return imagecodecs.jpegxl_encode(pixels, level=quality, **self.settings)

    def _library(self) -> str:
        return imagecodecs.jpegxl_version()
