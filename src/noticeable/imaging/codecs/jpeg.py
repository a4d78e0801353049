"""JPEG, by libjpeg-turbo."""

import imagecodecs

from noticeable.imaging.codecs.base import Codec
from noticeable.imaging.formats import embed, jpeg
from noticeable.imaging.image import Image
from noticeable.imaging.samples import round_to_uint8
from noticeable.imaging.write import profile_to_embed


class Jpeg(Codec):
    name = "jpeg"
    title = "JPEG"
    extension = "jpg"
    qualities = range(1, 101)
    default_qualities = (90, 48, 18)
    longest_side = 65500

    def describe(self) -> str:
        return f"{imagecodecs.jpeg8_version()}: 4:4:4, optimised Huffman tables"

    def decode(self, data: bytes, original: Image) -> Image:
        return jpeg.decode(data, is_whole=True)

    def _encode(self, image: Image, bits: int, quality: int) -> bytes:
        encoded = imagecodecs.jpeg8_encode(
            round_to_uint8(image.pixels),
            level=quality,
            colorspace="RGB",
            outcolorspace="YCbCr",
            # With 4:2:0, coloured text is visibly damaged at every quality.
            subsampling="444",
            optimize=True,
            smoothing=False,
            lossless=False,
        )
        return embed.in_jpeg(bytes(encoded), profile_to_embed(image))
