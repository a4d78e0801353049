"""JPEG of any precision. libjpeg-turbo decodes the pixels; the segments are read here.

Pillow would read them too, but not in a 12-bit or lossless file, and it cannot tell where the image ends.
"""

import re
import struct
from collections import defaultdict

import imagecodecs
import numpy as np

from noticeable.imaging.assemble import assemble
from noticeable.imaging.formats.embed import JPEG_ICC_PREFIX
from noticeable.imaging.formats.orientation import exif_orientation, upright
from noticeable.imaging.image import Image, Samples
from noticeable.imaging.limits import check_size
from noticeable.imaging.samples import stretch
from noticeable.support.errors import InputError

# Any marker but a stuffed zero, a restart or padding.
_MARKER = re.compile(rb"\xff[^\x00\xd0-\xd7\xff]")
_END, _APP1, _APP2, _APP11 = 0xD9, 0xE1, 0xE2, 0xEB
_ARITHMETIC_FRAMES = (0xC9, 0xCA, 0xCB)
_FRAMES = (0xC0, 0xC1, 0xC2, 0xC3, *_ARITHMETIC_FRAMES)


def decode(data: bytes, *, is_whole: bool = False) -> Image:
    """`is_whole` spares a second decoding, for what came straight from an encoder."""
    segments, end = _segments(data)
    frames = [body for marker in _FRAMES for body in segments[marker]]
    if not frames:
        raise ValueError("it has no frame header")
    bits, height, width, components = struct.unpack_from(">BHHB", frames[0])
    check_size(width, height)
    if components not in (1, 3, 4):
        raise ValueError(f"it has {components} components")
    if any(body[:2] == b"JP" and body[12:16] == b"SPEC" for body in segments[_APP11]):
        raise InputError("it is JPEG XT, of which only the fallback could be read. Decode it to PNG first.")

    samples: Samples = imagecodecs.jpeg8_decode(data)
    # An arithmetic coder may leave out its last bytes, so there the end of the data proves nothing.
    if not is_whole and not any(segments[marker] for marker in _ARITHMETIC_FRAMES):
        _check_complete(data, end, samples)
    samples = stretch(samples, (1 << bits) - 1)
    if components == 4:
        # Photoshop stores 0 for full ink, and every other program has followed.
        samples = np.invert(samples)
    exif = next((body for body in segments[_APP1] if body.startswith(b"Exif\0\0")), None)
    return assemble(upright(samples, exif_orientation(exif)), _profile(segments[_APP2]), cmyk=components == 4)


def _segments(data: bytes) -> tuple[defaultdict[int, list[bytes]], int]:
    """The segments by marker, and where the end marker is. Previews and gain maps may follow that."""
    segments = defaultdict[int, list[bytes]](list)
    position = 2
    while found := _MARKER.search(data, position):
        marker, start = found[0][1], found.end()
        if marker == _END:
            return segments, found.start()
        position = start + int.from_bytes(data[start : start + 2])
        segments[marker].append(data[start + 2 : position])
    raise EOFError("it ends early")


def _check_complete(data: bytes, end: int, samples: Samples) -> None:
    """libjpeg paints what is missing grey, and only warns, which the binding hides.

    A complete scan never reads past its end, so it alone gives the same pixels with padding added.
    """
    padded = data[:end] + b"\x55" * 1024 + data[end : end + 2]
    if not np.array_equal(samples, imagecodecs.jpeg8_decode(padded)):
        raise EOFError("part of the picture is missing")


def _profile(segments: list[bytes]) -> bytes | None:
    """A long profile is split over segments, each starting with its number and the count."""
    parts = sorted(
        {body.removeprefix(JPEG_ICC_PREFIX) for body in segments if body.startswith(JPEG_ICC_PREFIX)}
    )
    if [tuple(part[:2]) for part in parts] != [(n + 1, len(parts)) for n in range(len(parts))]:
        raise ValueError("the parts of its ICC profile do not add up")
    return b"".join(part[2:] for part in parts) or None
