"""WebP, by libwebp. Its lossy form has only 4:2:0 chroma."""

import imagecodecs

from noticeable.imaging.codecs.base import Codec
from noticeable.imaging.formats import embed
from noticeable.imaging.image import Image
from noticeable.imaging.samples import round_to_uint8
from noticeable.imaging.write import profile_to_embed

_METHOD, _SLOWEST_METHOD = 4, 6


class Webp(Codec):
    name = extension = "webp"
    title = "WebP"
    qualities = range(101)
    lossless_efforts = (_METHOD, _SLOWEST_METHOD)
    default_qualities = (95, 40, 9)
    longest_side = 16382
    keeps_alpha = True

    def describe(self) -> str:
        return f"{imagecodecs.webp_version()}: method {_METHOD}"

    def _encode(self, image: Image, bits: int, quality: int) -> bytes:
        return _write(image, level=quality, lossless=False, method=_METHOD)

    def _encode_lossless(self, image: Image, bits: int, effort: int) -> bytes:
        # Here the level is a second dial of effort. With both at the top, libwebp tries every transform.
        return _write(image, level=100 if effort == _SLOWEST_METHOD else 80, lossless=True, method=effort)


def _write(image: Image, *, level: int, lossless: bool, method: int) -> bytes:
    samples = round_to_uint8(image.samples)
    # `numthreads` counts helper threads.
    encoded = imagecodecs.webp_encode(samples, level=level, lossless=lossless, method=method, numthreads=0)
    return embed.in_webp(bytes(encoded), profile_to_embed(image), image)
