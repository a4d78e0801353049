"""From pixels to the light that the three cones catch, and from that to the opponent signals X, Y and B."""

from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from noticeable.imaging.convert import HDR_UNIT_NITS, to_linear
from noticeable.imaging.image import SRGB, Colour, Image, Primaries, Transfer
from noticeable.imaging.samples import strips, to_unit
from noticeable.imaging.transfer import HLG_PEAK_NITS, PQ_PEAK_NITS, linear_to_srgb, srgb_to_linear
from noticeable.metrics.buffers import Floats
from noticeable.metrics.butteraugli.arithmetic import PAIR, at_least, logarithm
from noticeable.metrics.butteraugli.tiles import MARGIN, PITCH, PLANE, SMALLEST_SIDE, Tile, Window
from noticeable.metrics.compiled import inlined, kernel
from noticeable.metrics.filters.luma import read_only
from noticeable.metrics.vector import (
    LANES,
    Pointer,
    Vector,
    address,
    fma,
    load,
    load_block_sums,
    look_up,
    store,
)

_SDR_WHITE_NITS = 80.0
_PEAK_NITS = {Transfer.PQ: PQ_PEAK_NITS, Transfer.HLG: HLG_PEAK_NITS}

_ABSORBANCE = np.array(
    [
        [0.29956550340058319, 0.63373087833825936, 0.077705617820981968],
        [0.22158691104574774, 0.69391388044116142, 0.0987313588422],
        [0.02, 0.02, 0.20480129041026129],
    ]
)
# What the long, medium and short cones signal in the dark.
_DARK = (1.7557483643287353, 1.7557483643287353, 12.226454707163354)


class PixelCones:
    """An image at full size. `background`, 0 for black or 1 for the peak white, shows through its alpha."""

    def __init__(self, image: Image, background: float) -> None:
        pixels, alpha, colour = image.pixels, image.alpha, image.colour
        primaries, self._table = Primaries.SRGB, None
        if alpha is None and pixels.dtype != np.float32 and colour.transfer is not Transfer.HLG:
            primaries, self._table = colour.primaries, _light_table(colour.transfer, pixels.dtype)
        elif alpha is not None and pixels.dtype == alpha.dtype == np.uint8 and colour == SRGB:
            pixels, self._table = pixels + (alpha.astype(np.uint16) << 8)[..., None], _blend_table(background)
        else:
            pixels = _light(image, background)
        self._pixels, self._mix = read_only(pixels), _mix(primaries, _unit_nits(colour))

    def fill(self, cones: Floats, tile: Tile, reach: int) -> None:
        corner = (tile.top - MARGIN, tile.left - MARGIN)
        _absorb(self._pixels, self._table, self._mix, corner, cones, tile.window(reach))


class HalvedCones:
    """An image at half size, which the tiles at full size leave behind."""

    def __init__(self, planes: Floats) -> None:
        self._planes = planes

    def take(self, cones: Floats, spare: Floats, tile: Tile) -> None:
        """`cones` must repeat the image's last row and column beyond it."""
        height, width = -(-tile.height // 2), -(-tile.width // 2)
        _halve(cones, spare, height, width)
        self._planes[:, tile.top // 2 :, tile.left // 2 :][:, :height, :width] = spare[:, :height, :width]

    def fill(self, cones: Floats, tile: Tile, reach: int) -> None:
        top, bottom, left, right = tile.window(reach)
        from_corner = self._planes[:, tile.top + top - MARGIN :, tile.left + left - MARGIN :]
        cones[:, top:bottom, left:right] = from_corner[:, : bottom - top, : right - left]


def _unit_nits(colour: Colour) -> float:
    return HDR_UNIT_NITS if colour.is_hdr else _SDR_WHITE_NITS


def _light(image: Image, background: float) -> Floats:
    """Linear light. Whatever the image's curve, libjxl blends in sRGB values of the light over its peak."""
    light = to_linear(image)
    if image.alpha is None:
        return light
    peak = _PEAK_NITS[image.colour.transfer] / HDR_UNIT_NITS if image.colour.is_hdr else 1.0
    for rows in strips(light):
        opacity = to_unit(image.alpha[rows])[..., None]
        if opacity.min() < 1:
            values, weight = linear_to_srgb(np.clip(light[rows] / peak, 0, 1)), np.maximum(opacity, 0)
            blended = peak * srgb_to_linear(weight * values + (1 - weight) * background)
            np.copyto(light[rows], blended, where=opacity < 1)
    return light


@cache
def _light_table(transfer: Transfer, dtype: np.dtype[Any]) -> Floats:
    greys = np.arange(256**dtype.itemsize, dtype=dtype).repeat(3).reshape(1, -1, 3)
    return to_linear(Image(greys, Colour(transfer=transfer)))[0, :, 0].copy()


@cache
def _blend_table(background: float) -> Floats:
    """The light of 8-bit sRGB, by 256·alpha + sample."""
    alpha, greys = np.indices((256, 256), np.uint8)
    return _light(Image(np.dstack([greys] * 3), SRGB, alpha), background)[..., 0].flatten()


@cache
def _mix(primaries: Primaries, nits: float) -> Floats:
    """From linear light in `primaries` to the cones."""
    red_green_blue = Image(np.eye(3, dtype=np.float32)[None], Colour(primaries, Transfer.LINEAR))
    return np.asarray(nits * _ABSORBANCE @ to_linear(red_green_blue)[0].T, np.float32, order="C")


@kernel
def _absorb(
    pixels: NDArray[Any],
    table: Floats | None,
    mix: Floats,
    corner: tuple[int, int],
    cones: Floats,
    window: Window,
) -> None:
    """The planes' first sample is the pixel at `corner`. Without a `table`, pixels are linear light."""
    top, bottom, left, right = window
    for y in range(top, bottom):
        row = address(pixels) + 3 * ((corner[0] + y) * pixels.shape[1] + corner[1])
        for start in range(left, right, SMALLEST_SIDE):
            x = min(start, right - SMALLEST_SIDE)
            for channel in range(3):
                if table is None:
                    for i in range(x, x + SMALLEST_SIDE):
                        cones[channel, y, np.uintp(i)] = pixels[
                            corner[0] + y, np.uintp(corner[1] + i), channel
                        ]
                else:
                    target = address(cones) + (channel * PLANE + y * PITCH + x)
                    look_up(target, address(table), row + (3 * x + channel), 3, SMALLEST_SIDE)
        for x in range(left & -LANES, right, PAIR):
            at = address(cones) + (y * PITCH + x)
            red, green, blue = load(at, PAIR), load(at + PLANE, PAIR), load(at + 2 * PLANE, PAIR)
            for cone in range(3):
                caught = fma(mix[cone, 1], green, fma(mix[cone, 2], blue, _DARK[cone]))
                store(at + cone * PLANE, fma(mix[cone, 0], red, caught))


@kernel
def _halve(cones: Floats, target: Floats, height: int, width: int) -> None:
    for cone in range(3):
        for y in range(height):
            row = address(cones) + (cone * PLANE + (MARGIN + 2 * y) * PITCH + MARGIN)
            for x in range(0, width, LANES):
                mean = load_block_sums(row + 2 * x, PITCH) * 0.25
                store(address(target) + (cone * PLANE + y * PITCH + x), mean)


@kernel
def to_opponents(cones: Floats, surround: Floats, window: Window) -> None:
    """Turn `cones` into X, Y and B. Each cone's gain is set by its `surround`, the same planes blurred."""
    top, bottom, left, right = window
    for y in range(top, bottom):
        start, stop = y * PITCH + (left & -LANES), y * PITCH + right
        for cone in range(3):
            for i in range(cone * PLANE + start, cone * PLANE + stop, PAIR):
                store(address(cones) + i, _adapted(address(cones) + i, address(surround) + i, _DARK[cone]))
        for i in range(start, stop, PAIR):
            at = address(cones) + i
            long, medium = load(at, PAIR), load(at + PLANE, PAIR)
            store(at, long - medium)
            store(at + PLANE, long + medium)


@inlined
def _adapted(light: Pointer, surround: Pointer, dark: float) -> Vector:
    level = at_least(load(surround, PAIR), dark)
    response = fma(logarithm(level + 9.9710635769299145), 19.245013259874995, -23.16046239805755)
    return at_least(load(light, PAIR) * at_least(response / level, 1e-4), dark)
