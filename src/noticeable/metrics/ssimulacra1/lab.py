"""CIE L*a*b* scaled to about 0 to 1, rounded as libjxl rounds it: its blur amplifies the last bit."""

import numpy as np

from noticeable.imaging.convert import to_linear
from noticeable.imaging.image import SRGB, Image
from noticeable.imaging.samples import full_scale
from noticeable.metrics.buffers import Floats, aligned
from noticeable.metrics.compiled import inlined, kernel
from noticeable.metrics.ssimulacra2.scorer import as_eight_bit
from noticeable.metrics.ssimulacra2.tiles import STRIP
from noticeable.metrics.ssimulacra2.xyb import linearise
from noticeable.metrics.threads import map_strips

_F = np.float32
# From linear sRGB to X, Y and Z, each over its value for white.
_TO_XYZ = np.array(
    [
        [0.43393624408206207, 0.37619779063650710, 0.18983429773803261],
        [0.2126729, 0.7151522, 0.0721750],
        [0.01775381083562902, 0.10945087235996327, 0.87263921028466483],
    ],
    np.float32,
)


def lab_planes(image: Image, threads: int) -> Floats:
    """Of shape (3, height, width). Alpha is ignored."""
    # So that a 16-bit copy of an 8-bit image is rounded alike, and scores 0.
    image = as_eight_bit(image) or image
    planes = aligned(3, image.height, image.width)
    light = None if image.colour == SRGB else to_linear(image)

    def fill(rows: slice) -> None:
        _to_lab(_srgb_light(Image(image.pixels[rows])) if light is None else light[rows], planes, rows.start)

    map_strips(fill, image.pixels, threads)
    return planes


def _srgb_light(image: Image) -> Floats:
    padded = np.zeros(image.pixels.size + -image.pixels.size % STRIP, np.float32)
    light = padded[: image.pixels.size].reshape(image.pixels.shape)
    np.multiply(image.pixels, _F(1 / full_scale(image.pixels)), out=light)
    linearise(padded)
    return light


@kernel
def _to_lab(light: Floats, planes: Floats, top: int) -> None:
    for row in range(light.shape[0]):
        for column in range(light.shape[1]):
            rgb = light[row, column, 0], light[row, column, 1], light[row, column, 2]
            x, y, z = _response(rgb, 0), _response(rgb, 1), _response(rgb, 2)
            planes[0, top + row, column] = y * _F(1.16)
            planes[1, top + row, column] = _F(86.2 / 220) + _F(500 / 220) * (x - y)
            planes[2, top + row, column] = _F(107.9 / 220) + _F(200 / 220) * (y - z)


@inlined
def _response(rgb: tuple[np.float32, np.float32, np.float32], axis: int) -> np.float32:
    """CIE's cube root with a straight foot, lowered so that black gives 0."""
    value = rgb[0] * _TO_XYZ[axis, 0] + rgb[1] * _TO_XYZ[axis, 1] + rgb[2] * _TO_XYZ[axis, 2]
    return _F(value ** _F(1 / 3) - _F(4 / 29) if value > _F(216 / 24389) else value * _F(841 / 108))
