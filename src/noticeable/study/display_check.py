"""The check that a display really shows HDR.

The picture is transparent but for digits at PQ's peak, and the page lays it on white. An SDR screen maps that
peak to the same white, so the digits can be read only where there is headroom above it.
"""

import numpy as np

from noticeable.imaging.image import REC2100_PQ, Image
from noticeable.imaging.write import encode_png
from noticeable.study.folder import Study
from noticeable.study.observations import Arrival
from noticeable.study.records import RefusedError

_DIGITS = 4
_DOT = 12
# Each digit's five rows of three dots, as octal numbers.
_FONT = ("75557", "26227", "71747", "71717", "55711", "74717", "74757", "71222", "75757", "75717")


def digits_of(study: Study, check: str) -> str:
    return f"{int(study.keys.sign('display', check), 16) % 10**_DIGITS:0{_DIGITS}}"


def check_picture(study: Study, check: str) -> bytes:
    glyphs = [
        np.pad([[int(row) >> shift & 1 for shift in (2, 1, 0)] for row in _FONT[int(digit)]], 1)
        for digit in digits_of(study, check)
    ]
    alpha = (np.hstack(glyphs).repeat(_DOT, 0).repeat(_DOT, 1) * 65535).astype(np.uint16)
    return encode_png(Image(np.full((*alpha.shape, 3), 65535, np.uint16), REC2100_PQ, alpha))


def require_hdr_display(study: Study, arrival: Arrival) -> None:
    """A solo study trusts a script, which has no display to declare. The page always declares its own."""
    if arrival.dynamic_range is None and arrival.display is None and not study.settings.is_crowd:
        return
    if arrival.dynamic_range != "high":
        raise RefusedError("This study is in HDR, and this display or browser does not show HDR.")
    if arrival.display is None or arrival.display.digits.strip() != digits_of(study, arrival.display.check):
        raise RefusedError("Those are not the digits. Without them, this display is not showing HDR.")
