"""OpenEXR, by its own library."""

import io
import re
import struct
from typing import Any

import numpy as np
import OpenEXR

from noticeable.imaging.gamut import GAMUTS, Gamut
from noticeable.imaging.image import Primaries
from noticeable.imaging.light import Light
from noticeable.imaging.limits import check_size
from noticeable.imaging.relative import RelativeLight
from noticeable.support.errors import InputError

_SIGNATURE_BYTES = 8
# A name, a type and the length of the value.
_ATTRIBUTE = re.compile(rb"[^\0]+\0[^\0]+\0(.{4})", re.DOTALL)


def decode(data: bytes) -> RelativeLight:
    outline = OpenEXR.File(io.BytesIO(data), header_only=True)
    header = outline.header()
    if len(outline.parts) > 1 or header["type"] in (OpenEXR.deepscanline, OpenEXR.deeptile):
        raise InputError("it has several parts or deep pixels. Export the picture as a plain RGB EXR.")
    for window in ("displayWindow", "dataWindow"):
        check_size(*_size(header[window]))
    names = {channel.name for channel in header["channels"]}
    if not names >= {*"RGB"} and ("Y" not in names or "RY" in names):
        raise InputError(f"its channels are {', '.join(sorted(names))}. Export it with R, G and B.")

    _check_complete(data, is_tiled="tiles" in header)
    file = OpenEXR.File(io.BytesIO(data), separate_channels=True)
    if not file.parts:
        raise EOFError("its pixels cannot be read")
    planes = {name: _as_displayed(file.channels()[name].pixels, header) for name in names & {*"RGBAY"}}
    rgb = np.dstack([planes[name] for name in ("RGB" if names >= {*"RGB"} else "YYY")])
    gamut = GAMUTS[Primaries.SRGB]
    if "chromaticities" in header:
        gamut = Gamut(*zip(header["chromaticities"][::2], header["chromaticities"][1::2], strict=True))
    stated = float(header.get("whiteLuminance", 0))
    rgb, alpha = _straight(rgb, planes.get("A"))
    return RelativeLight(rgb, gamut.to_icc_xyz(), alpha, stated if stated > 0 else None)


def _check_complete(data: bytes, *, is_tiled: bool) -> None:
    """The library would report a short file on standard output, among the results."""
    position = _SIGNATURE_BYTES
    while attribute := _ATTRIBUTE.match(data, position):
        position = attribute.end() + int.from_bytes(attribute[1], "little")
    # The table of the chunks' offsets ends where the first chunk starts.
    position, first, last = position + 1, len(data), 0
    while position < first:
        (offset,) = struct.unpack_from("<Q", data, position)
        position, first, last = position + 8, min(first, offset), max(last, offset)
    end_of_leader = last + (20 if is_tiled else 8)
    size = int.from_bytes(data[end_of_leader - 4 : end_of_leader], "little")
    if position != first or end_of_leader + size > len(data) or not last:
        raise EOFError("part of the picture is missing")


def _size(window: Any) -> tuple[int, int]:
    (left, top), (right, bottom) = (map(int, corner) for corner in window)
    return right - left + 1, bottom - top + 1


def _as_displayed(plane: Any, header: dict[str, Any]) -> Light:
    """The picture is the display window. The stored pixels may overhang it, or fill only a part."""
    if plane.shape[::-1] != _size(header["dataWindow"]):
        raise InputError("its channels are subsampled. Export it with full-size R, G and B.")
    width, height = _size(header["displayWindow"])
    left, top = map(int, header["dataWindow"][0].astype(np.int64) - header["displayWindow"][0])
    inside = plane[max(-top, 0) : max(height - top, 0), max(-left, 0) : max(width - left, 0)]
    shown = np.zeros((height, width), np.float32)
    shown[max(top, 0) :, max(left, 0) :][: inside.shape[0], : inside.shape[1]] = inside
    return shown


def _straight(rgb: Light, alpha: Light | None) -> tuple[Light, Light | None]:
    """EXR's alpha is premultiplied, so it can hold light that covers nothing. That is shown over black."""
    if alpha is None or alpha.min() >= 1 or not np.isfinite(alpha).all() or rgb[alpha <= 0].any():
        return rgb, None
    alpha = np.clip(alpha, 0, 1)
    return np.asarray(rgb / np.where(alpha > 0, alpha, 1)[..., None], np.float32), alpha
