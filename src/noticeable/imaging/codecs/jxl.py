"""JPEG XL, by libjxl."""

from types import MappingProxyType

import imagecodecs

from noticeable.imaging.codecs.base import Codec, Pixels


class JpegXl(Codec):
    name = "jxl"
    title = "JPEG XL"
    lowest_quality = 0
    highest_quality = 99
    default_qualities = (90, 60, 20)
    longest_side = 1 << 30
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
        return imagecodecs.jpegxl_decode(data, numthreads=1)

    def _encode(self, pixels: Pixels, quality: int) -> bytes | bytearray:
        return imagecodecs.jpegxl_encode(pixels, level=quality, **self.settings)

    def _library(self) -> str:
        return imagecodecs.jpegxl_version()
