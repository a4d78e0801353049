"""Lossy WebP, by libwebp. The format has only 4:2:0 chroma."""

from types import MappingProxyType

import imagecodecs

from noticeable.imaging.codecs.base import Codec, Pixels


class Webp(Codec):
    name = "webp"
    title = "WebP"
    lowest_quality = 0
    highest_quality = 100
    default_qualities = (95, 40, 9)
    longest_side = 16382
    # `numthreads` counts helper threads.
    settings = MappingProxyType({"lossless": False, "method": 4, "numthreads": 0})

    def decode(self, data: bytes) -> Pixels:
        return imagecodecs.webp_decode(data, hasalpha=False)

    def _encode(self, pixels: Pixels, quality: int) -> bytes | bytearray:
        return imagecodecs.webp_encode(pixels, level=quality, **self.settings)

    def _library(self) -> str:
        return imagecodecs.webp_version()
