"""JPEG, by libjpeg-turbo."""

from types import MappingProxyType

import imagecodecs

from noticeable.imaging.codecs.base import Codec, Pixels


class Jpeg(Codec):
    name = "jpeg"
    title = "JPEG"
    lowest_quality = 1
    highest_quality = 100
    default_qualities = (90, 48, 18)
    longest_side = 65500
    # With 4:2:0, coloured text is visibly damaged at every quality.
    settings = MappingProxyType(
        {
            "colorspace": "RGB",
            "outcolorspace": "YCbCr",
            "subsampling": "444",
            "optimize": True,
            "smoothing": False,
            "lossless": False,
        }
    )

    def decode(self, data: bytes) -> Pixels:
        return imagecodecs.jpeg8_decode(data, outcolorspace="RGB")

    def _encode(self, pixels: Pixels, quality: int) -> bytes | bytearray:
        return imagecodecs.jpeg8_encode(pixels, level=quality, **self.settings)

    def _library(self) -> str:
        return imagecodecs.jpeg8_version()
