"""Radiance RGBE. imagecodecs decodes the pixels; it ignores most of the header, which is read here."""

import math
import re

import imagecodecs
import numpy as np

from noticeable.imaging.gamut import GAMUTS, Gamut
from noticeable.imaging.image import Primaries
from noticeable.imaging.limits import check_size
from noticeable.imaging.relative import RelativeLight
from noticeable.support.errors import InputError

_END_OF_HEADER = re.compile(rb"\r?\n\r?\n([-+][XY]) +(\d+) +([-+][XY]) +(\d+) *\r?\n")


def decode(data: bytes) -> RelativeLight:
    layout = _END_OF_HEADER.search(data)
    if layout is None:
        raise ValueError("its header is incomplete")
    header, lines, length = data[: layout.start()], int(layout[2]), int(layout[4])
    check_size(length, lines)
    if b"FORMAT=32-bit_rle_xyze" in header:
        raise InputError("it holds XYZ, which is not supported. Convert it to RGB with `ra_xyze -r`.")
    plain_header = f"#?RADIANCE\nFORMAT=32-bit_rle_rgbe\n\n-Y {lines} +X {length}\n".encode()
    rgb = imagecodecs.rgbe_decode(plain_header + data[layout.end() :])

    if layout[1].endswith(b"X"):
        rgb = rgb.swapaxes(0, 1)
    axes = (layout[1], layout[3])
    rgb = rgb[:: -1 if b"+Y" in axes else 1, :: -1 if b"-X" in axes else 1]
    # Each EXPOSURE is a factor that has been applied to the pixels.
    exposure = math.prod(value or 1 for (value,) in _values(header, b"EXPOSURE"))
    gamut = GAMUTS[Primaries.SRGB]
    for corners in _values(header, b"PRIMARIES"):
        # Programs that know no colour write zeros.
        if any(corners):
            gamut = Gamut(*zip(corners[::2], corners[1::2], strict=True))
    return RelativeLight(rgb / np.float32(exposure), gamut.to_icc_xyz())


def _values(header: bytes, name: bytes) -> list[list[float]]:
    return [
        [*map(float, line.split())] for line in re.findall(rb"^" + name + rb"=(.*)", header, re.MULTILINE)
    ]
