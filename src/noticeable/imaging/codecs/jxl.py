"""JPEG XL, by libjxl."""

import imagecodecs

from noticeable.imaging.codecs.base import Codec
from noticeable.imaging.formats import jxl_encoder
from noticeable.imaging.image import Image
from noticeable.imaging.write import DEPTHS

_EFFORT = 7


class JpegXl(Codec):
    name = extension = "jxl"
    title = "JPEG XL"
    qualities = range(jxl_encoder.LOSSLESS)
    lossless_efforts = (_EFFORT, 9)
    # Below 19, libjxl 0.13 halves the resolution and 0.11 does not.
    default_qualities = (83, 32, 19)
    depths = DEPTHS
    keeps_hdr = keeps_alpha = True

    def describe(self) -> str:
        return f"{imagecodecs.jpegxl_version()}: effort {_EFFORT}"

    def _encode(self, image: Image, bits: int, quality: int) -> bytes:
        return jxl_encoder.encode(image, bits, quality=quality, effort=_EFFORT)

    def _encode_lossless(self, image: Image, bits: int, effort: int) -> bytes:
        return jxl_encoder.encode(image, bits, effort=effort)
