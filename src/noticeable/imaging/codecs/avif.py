"""AVIF, by libavif with libaom."""

from types import MappingProxyType

import imagecodecs

from noticeable.imaging.codecs.base import Codec, Pixels
from noticeable.imaging.formats.avif import av1_versions


class Avif(Codec):
    name = "avif"
    title = "AVIF"
    lowest_quality = 0
    # 100 is the lossless mode.
    highest_quality = 99
    default_qualities = (66, 34, 13)
    longest_side = 32768
    # The three CICP codes say sRGB, stored with the BT.601 matrix.
    settings = MappingProxyType(
        {
            "codec": "aom",
            "speed": 6,
            "bitspersample": 8,
            "pixelformat": "yuv444",
            "primaries": 1,
            "transfer": 13,
            "matrix": 6,
            "numthreads": 1,
        }
    )

    def decode(self, data: bytes) -> Pixels:
        return imagecodecs.avif_decode(data, numthreads=1)

    def _encode(self, pixels: Pixels, quality: int) -> bytes | bytearray:
        return imagecodecs.avif_encode(pixels, level=quality, **self.settings)

    def _library(self) -> str:
        return f"{imagecodecs.avif_version()} with {av1_versions()}"
