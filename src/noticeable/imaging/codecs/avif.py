"""AVIF, by libavif with libaom."""

import imagecodecs

from noticeable.imaging.codecs.base import Codec
from noticeable.imaging.formats import avif
from noticeable.imaging.image import Image

_SPEED = 6
# libavif maps the qualities to 63 quantisers, so these repeat the one below.
_TWINS = {1, 2, 4, *range(5, 34, 2), 36, 38, 41, 43, 46, 48, 51, *range(53, 98, 4)}


class Avif(Codec):
    name = extension = "avif"
    title = "AVIF"
    qualities = range(avif.LOSSLESS)
    lossless_efforts = (_SPEED,)
    default_qualities = (66, 34, 13)
    longest_side = 32768
    depths = avif.DEPTHS
    keeps_hdr = keeps_alpha = True

    @property
    def distinct_qualities(self) -> list[int]:
        return [quality for quality in self.qualities if quality not in _TWINS]

    def describe(self) -> str:
        return f"{imagecodecs.avif_version()} with {avif.av1_versions()}: speed {_SPEED}, 4:4:4, full range"

    def _encode(self, image: Image, bits: int, quality: int) -> bytes:
        return avif.encode(image, bits, quality=quality, speed=_SPEED)

    def _encode_lossless(self, image: Image, bits: int, effort: int) -> bytes:
        return avif.encode(image, bits, speed=effort)
