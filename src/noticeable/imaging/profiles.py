"""An RGB profile for colour that a file described otherwise: by gamma, by a code, or by a grey profile."""

import struct

import imagecodecs
import numpy as np

from noticeable.imaging.gamut import D65, GAMUTS
from noticeable.imaging.image import Primaries
from noticeable.imaging.tags import Conversion

_RAMP = np.linspace(0, 1, 256, dtype=np.float32)
# In place of the time of day, so that the same input gives the same file.
_DATE = struct.pack(">6H", 2000, 1, 1, 0, 0, 0)


def rgb_profile(convert: Conversion, own: bytes) -> bytes | None:
    """The file's `own` profile if it is for RGB, or else a matrix and a curve, read off `convert`.

    None where there is no such profile, as for a primary with no luminance.
    """
    if own[16:20] == b"RGB ":
        return own
    light = np.clip(convert(_RAMP[None, :, None].repeat(3, axis=2))[0, :, 1], 0, 1).astype(np.float64)
    axes = np.eye(3, dtype=np.float32)
    corners = (axes if own else convert(axes[None])[0]) @ GAMUTS[Primaries.SRGB].to_xyz().T
    with np.errstate(divide="ignore", invalid="ignore"):
        gamma = float(np.log(light[128]) / np.log(_RAMP[128]))
        primaries = corners[:, :2] / corners.sum(axis=1, keepdims=True)
        is_power = np.allclose(_RAMP**gamma, light, rtol=0, atol=1e-4)
    try:
        profile = imagecodecs.cms_profile(
            "rgb",
            whitepoint=[*D65, 1],
            primaries=[value for x, y in primaries for value in (x, y, 1)],
            gamma=gamma if is_power else None,
            transferfunction=None if is_power else np.rint(light * 65535).astype(np.uint16),
        )
    except imagecodecs.CmsError:
        return None
    return profile[:24] + _DATE + profile[36:]
