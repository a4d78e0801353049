"""Lossy WebP, by libwebp. The format has only 4:2:0 chroma."""

import imagecodecs

from noticeable.imaging.codecs.base import Codec
from noticeable.imaging.image import Image
from noticeable.imaging.samples import round_to_uint8

_METHOD = 4


class Webp(Codec):
    name = "webp"
    title = "WebP"
    qualities = range(101)
    default_qualities = (95, 40, 9)
    longest_side = 16382
    keeps_alpha = True

    def describe(self) -> str:
        return f"{imagecodecs.webp_version()}: method {_METHOD}"

    def _encode(self, image: Image, bits: int, quality: int) -> bytes:
        # `numthreads` counts helper threads.
        samples = round_to_uint8(image.samples)
        return bytes(
            imagecodecs.webp_encode(samples, level=quality, lossless=False, method=_METHOD, numthreads=0)
        )
