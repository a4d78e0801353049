"""One image's tile, split into four bands of frequency, with the activity that masks errors in it.

Each blur peels off a band, and leaves the rest for the next.
"""

import math

import numpy as np

from noticeable.metrics.buffers import Floats
from noticeable.metrics.butteraugli.arithmetic import PAIR, within
from noticeable.metrics.butteraugli.blur import Gaussian
from noticeable.metrics.butteraugli.cones import HalvedCones, PixelCones, to_opponents
from noticeable.metrics.butteraugli.tiles import PITCH, PLANE, Tile, Window
from noticeable.metrics.compiled import inlined, kernel
from noticeable.metrics.vector import LANES, Pointer, Vector, address, fma, load, square_root, store

# The first plane of each band: X, then Y, then B in the two lowest. Last comes the count of planes.
LOW, MIDDLE, HIGH, FINEST, ACTIVITY, PLANES = 0, 3, 6, 8, 10, 11
Y, B = 1, 2

COMPARED_REACH = 4
"""How far around a pixel the comparison looks."""

_SURROUND = Gaussian(1.2)
_LOW = Gaussian(7.15593339443)
_MIDDLE = Gaussian(3.22489901262)
_HIGH = Gaussian(1.56416327805)
_ACTIVITY = Gaussian(2.7)

# How far around the tile each step must go, to serve those after it.
_HIGH_REACH = COMPARED_REACH + _ACTIVITY.radius
_MIDDLE_REACH = _HIGH_REACH + _HIGH.radius
_LOW_REACH = _MIDDLE_REACH + _MIDDLE.radius
_OPPONENT_REACH = _LOW_REACH + _LOW.radius

_ACTIVITY_GAIN = 6.19424080439
_ACTIVITY_BIAS = np.float32(_ACTIVITY_GAIN * 12.61050594197)
_ACTIVITY_AT_REST = np.sqrt(_ACTIVITY_BIAS)


def analyse(
    source: PixelCones | HalvedCones, halved: HalvedCones | None, tile: Tile, bands: Floats, work: Floats
) -> None:
    """Fill the `PLANES` of `bands`, and the tile's share of `halved`. `work` is four planes."""
    rest, scratch = work[:3], work[3]
    source.fill(rest, tile, _OPPONENT_REACH + _SURROUND.radius)
    _SURROUND.blur_mirrored(rest, bands[:3], scratch, tile, _OPPONENT_REACH)
    if halved:
        halved.take(rest, bands[3:6], tile)
    to_opponents(rest, bands[:3], tile.window(_OPPONENT_REACH))
    _LOW.blur(rest, bands[LOW:MIDDLE], scratch, tile, _LOW_REACH)
    _peel_low(rest, bands, tile.window(_LOW_REACH))
    _MIDDLE.blur(rest, bands[MIDDLE:HIGH], scratch, tile, _MIDDLE_REACH)
    _peel_middle(rest, bands, tile.window(_MIDDLE_REACH))
    _HIGH.blur(rest[:2], bands[HIGH:FINEST], scratch, tile, _HIGH_REACH)
    _peel_high(rest, bands, tile.window(_HIGH_REACH))
    _ACTIVITY.blur(rest[:1], bands[ACTIVITY:], scratch, tile, COMPARED_REACH)
    # Beyond the image nothing differs, and nothing counts as a calm place.
    tile.fill_outside(bands[MIDDLE:ACTIVITY], COMPARED_REACH, COMPARED_REACH, 0)
    tile.fill_outside(bands[ACTIVITY], COMPARED_REACH, COMPARED_REACH, math.inf)


# One loop made by a function could serve all three, but Numba's cache never recognises such a closure.
@kernel
def _peel_low(rest: Floats, bands: Floats, window: Window) -> None:
    for y in range(window[0], window[1]):
        for i in _across(window, y):
            _low_step(address(rest) + i, address(bands) + i)


@kernel
def _peel_middle(rest: Floats, bands: Floats, window: Window) -> None:
    for y in range(window[0], window[1]):
        for i in _across(window, y):
            _middle_step(address(rest) + i, address(bands) + i)


@kernel
def _peel_high(rest: Floats, bands: Floats, window: Window) -> None:
    for y in range(window[0], window[1]):
        for i in _across(window, y):
            _high_step(address(rest) + i, address(bands) + i)


@inlined
def _across(window: Window, y: int) -> range:
    return range(y * PITCH + (window[2] & -LANES), y * PITCH + window[3], PAIR)


@inlined
def _low_step(rest: Pointer, bands: Pointer) -> None:
    for channel in range(3):
        _put(rest, channel, _get(rest, channel) - _get(bands, LOW + channel))


@inlined
def _middle_step(rest: Pointer, bands: Pointer) -> None:
    x, y = _get(bands, MIDDLE), _get(bands, MIDDLE + Y)
    _put(bands, MIDDLE, x - within(x, 0.29))
    _put(bands, MIDDLE + Y, y + within(y, 0.1))
    detail = _get(rest, Y) - y
    _put(rest, Y, detail)
    # Detail in brightness hides detail in red and green.
    visible = fma(46.0 / fma(detail, detail, 46.0), 1 - 0.653020556257, 0.653020556257)
    _put(rest, 0, (_get(rest, 0) - x) * visible)


@inlined
def _high_step(rest: Pointer, bands: Pointer) -> None:
    """Leaves the activity, not yet blurred, in the first plane of `rest`."""
    x, y = _get(bands, HIGH), _compressed(_get(bands, HIGH + Y), 28.4691806922)
    finest_x, finest_y = _get(rest, 0) - x, _compressed(_get(rest, Y) - y, 5.19175294647) * 2.69313763794
    x, finest_x, y = x - within(x, 1.5), finest_x - within(finest_x, 0.04), y * 2.155
    y = y + within(y, 0.132)
    _put(bands, HIGH, x)
    _put(bands, HIGH + Y, y)
    _put(bands, FINEST, finest_x)
    _put(bands, FINEST + Y, finest_y)
    across, along = (x + finest_x) * 2.5, (y + finest_y) * 0.4
    contrast = square_root(fma(across, across, along * along))
    _put(rest, 0, square_root(fma(contrast, _ACTIVITY_GAIN, _ACTIVITY_BIAS)) - _ACTIVITY_AT_REST)


@inlined
def _compressed(x: Vector, knee: float) -> Vector:
    kept = within(x, knee)
    return fma(x - kept, 0.724216145665, kept)


@inlined
def _get(planes: Pointer, plane: int) -> Vector:
    return load(planes + plane * PLANE, PAIR)


@inlined
def _put(planes: Pointer, plane: int, value: Vector) -> None:
    store(planes + plane * PLANE, value)
