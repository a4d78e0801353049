"""WebP. libwebp decodes the pixels; the chunks are read here, since Pillow has a lower limit on pixels."""

import struct
from collections import defaultdict

import imagecodecs

from noticeable.imaging.assemble import assemble
from noticeable.imaging.formats.orientation import exif_orientation, upright
from noticeable.imaging.image import Image
from noticeable.imaging.limits import check_size, check_still

_FIRST_CHUNK = 12
_SIDE = 0x3FFF


def decode(data: bytes) -> Image:
    chunks = _chunks(data)
    check_size(*_size(data))
    check_still(len(chunks[b"ANMF"]))
    exif, profile = (bytes(next(iter(chunks[name]), b"")) for name in (b"EXIF", b"ICCP"))
    return assemble(upright(imagecodecs.webp_decode(data), exif_orientation(exif or None)), profile or None)


def _chunks(data: bytes) -> defaultdict[bytes, list[memoryview]]:
    start, end = _FIRST_CHUNK, 8 + int.from_bytes(data[4:8], "little")
    if len(data) < end:
        raise EOFError("it ends early")
    chunks = defaultdict[bytes, list[memoryview]](list)
    while start < end:
        name, size = struct.unpack_from("<4sI", data, start)
        if start + 8 + size > end:
            raise EOFError("a chunk ends early")
        chunks[name].append(memoryview(data)[start + 8 : start + 8 + size])
        start += 8 + size + size % 2
    return chunks


def _size(data: bytes) -> tuple[int, int]:
    """From the first chunk: the extended header, or a lossless or lossy stream."""
    name, body = struct.unpack_from("4s4x10s", data.ljust(30, b"\0"), _FIRST_CHUNK)
    if name == b"VP8X":
        return int.from_bytes(body[4:7], "little") + 1, int.from_bytes(body[7:], "little") + 1
    if name == b"VP8L":
        packed = int.from_bytes(body[1:5], "little")
        return (packed & _SIDE) + 1, (packed >> 14 & _SIDE) + 1
    if name != b"VP8 ":
        raise ValueError("it has no header")
    width, height = struct.unpack_from("<HH", body, 6)
    return width & _SIDE, height & _SIDE
