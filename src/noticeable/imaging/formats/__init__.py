"""The file formats. A new one is a module with `decode(data)`, and a line in `FORMATS`.

A decoder raises `InputError` for a sound file that it will not read, and anything else for a damaged one.
"""

import importlib
import re
from collections.abc import Callable
from typing import NamedTuple

from noticeable.imaging.image import Image
from noticeable.imaging.relative import RelativeLight

SIGNATURE_BYTES = 64

Decoder = Callable[[bytes], Image | RelativeLight]


class Format(NamedTuple):
    module: str
    title: str
    signature: bytes
    """A regular expression for the start of the file."""

    def matches(self, head: bytes) -> bool:
        return re.match(self.signature, head, re.DOTALL) is not None

    def decoder(self) -> Decoder:
        """Imported on demand, so that reading a PNG does not wait for the TIFF library."""
        decode: Decoder = importlib.import_module(f"{__name__}.{self.module}").decode
        return decode


FORMATS = (
    Format("png", "PNG", rb"\x89PNG\r\n\x1a\n"),
    Format("jpeg", "JPEG", rb"\xff\xd8\xff"),
    Format("webp", "WebP", rb"RIFF....WEBP"),
    Format("avif", "AVIF", rb"....ftyp(....)*avi[fs]"),
    Format("jxl", "JPEG XL", rb"\xff\x0a|\0\0\0\x0cJXL \r\n\x87\n"),
    Format("tiff", "TIFF", rb"II[*+]\0|MM\0[*+]"),
    Format("exr", "OpenEXR", rb"v/1\x01"),
    Format("radiance", "Radiance", rb"#\?[A-Z]"),
    Format("pnm", "PPM", rb"P[1-6][\s#]"),
)


def format_of(data: bytes) -> Format | None:
    """By the file's first bytes."""
    return next((known for known in FORMATS if known.matches(data[:SIGNATURE_BYTES])), None)
