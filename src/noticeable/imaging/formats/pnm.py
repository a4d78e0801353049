"""PPM, PGM and PBM, raw or plain. Pillow would cut a colour file of more than 8 bits down to 8."""

import math
import re

import numpy as np

from noticeable.imaging.assemble import assemble
from noticeable.imaging.image import Image, Samples
from noticeable.imaging.limits import check_size, check_still
from noticeable.imaging.samples import quantise, stretch

_COMMENT = rb"#[^\r\n]*+"
_NUMBER = rb"(?:\s|" + _COMMENT + rb")++(\d+)"
_END_OF_HEADER = rb"(?:" + _COMMENT + rb")?\s"


def decode(data: bytes) -> Image:
    kind = int(data[1:2])
    is_bitmap, is_plain, channels = kind in (1, 4), kind <= 3, 3 if kind in (3, 6) else 1
    header = re.match(rb"P\d" + _NUMBER * (2 if is_bitmap else 3) + _END_OF_HEADER, data)
    if header is None:
        raise ValueError("its header is incomplete")
    width, height, white = int(header[1]), int(header[2]), 1 if is_bitmap else int(header[3])
    check_size(width, height)
    if not 0 < white < 65536:
        raise ValueError(f"its maximum value is {white}")

    body, shape = data[header.end() :], (height, width, channels)
    if is_plain:
        samples = _plain(body, is_bitmap).reshape(shape)
    elif is_bitmap:
        samples = np.unpackbits(
            _raw(body, (height, -(-width // 8)), "u1").view(np.uint8), axis=1, count=width
        )
    else:
        samples = _raw(body, shape, "u1" if white < 256 else ">u2")
    samples = stretch(samples, white)
    # In a bitmap, 1 is black.
    return assemble(np.invert(samples) if is_bitmap else samples, None)


def encode(image: Image, bits: int) -> bytes:
    """A raw PPM, which holds neither alpha nor a colour tag."""
    header = f"P6\n{image.width} {image.height}\n{(1 << bits) - 1}\n".encode()
    return header + quantise(image.pixels, bits).astype("u1" if bits == 8 else ">u2").tobytes()


def _raw(body: bytes, shape: tuple[int, ...], dtype: str) -> Samples:
    size = math.prod(shape) * np.dtype(dtype).itemsize
    if len(body) < size:
        raise EOFError("it ends early")
    if rest := body[size:].strip():
        check_still(2 if re.match(rb"P[1-6]\s", rest) else 1)
        # Most often the header ends in CR LF, which would shift every sample by a byte.
        raise ValueError("it is longer than its header says")
    samples: Samples = np.frombuffer(body[:size], dtype).reshape(shape).astype(dtype[-2:])
    return samples


def _plain(body: bytes, is_bitmap: bool) -> Samples:
    words = re.findall(rb"\S" if is_bitmap else rb"\S+", re.sub(_COMMENT, b"", body))
    return np.fromiter(map(int, words), np.uint16)
