"""The codecs. A new one is a module here and a line in `CODECS`."""

from noticeable.imaging.codecs.avif import Avif
from noticeable.imaging.codecs.base import Codec
from noticeable.imaging.codecs.command import CommandCodec
from noticeable.imaging.codecs.jpeg import Jpeg
from noticeable.imaging.codecs.jpeg_xt import JpegXt
from noticeable.imaging.codecs.jxl import JpegXl
from noticeable.imaging.codecs.png import Png
from noticeable.imaging.codecs.webp import Webp
from noticeable.support.errors import InputError, unknown_name

__all__ = ["CODECS", "FILE_CODECS", "Codec", "get_codec"]

CODECS: dict[str, Codec] = {
    codec.name: codec
    for codec in (
        Jpeg(),
        Webp(),
        Avif(),
        JpegXl(),
        JpegXt(),
    )
}
"""The lossy ones, which studies use."""

FILE_CODECS = {name: codec for name, codec in CODECS.items() if not isinstance(codec, CommandCodec)} | {
    "png": Png()
}
"""Those whose files are read back as any image is."""


def get_codec(name: str) -> Codec:
    if name not in CODECS:
        raise InputError(unknown_name("codec", name, CODECS))
    return CODECS[name]
