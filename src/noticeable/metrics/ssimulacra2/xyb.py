"""A band of pixels to tiles of the X, Y and B planes, and to the next scale's linear light.

The order of operations is libjxl's. Its blur amplifies a difference in the last bit of a sample
into hundredths of a point, so nothing here may be rearranged.
"""

import numpy as np

from noticeable.imaging.image import Samples
from noticeable.metrics.compiled import Floats, inlined, kernel
from noticeable.metrics.ssimulacra2.tiles import LEAD, LINE, ROWS, STORED_TILE, STRIP, TILE
from noticeable.metrics.vector import (
    LANES,
    Pointer,
    Vector,
    address,
    evens_and_odds,
    fma,
    from_exponent,
    load,
    load_rgb,
    negated,
    prefetch,
    store,
    where_greater,
)

SCRATCH = 3 * TILE

_BIAS = 0.0037930732552754493
_BIAS_ROOT = float(np.float32(_BIAS)) ** (1 / 3)
_COLUMN_NUMBERS = np.arange(STRIP, dtype=np.float32)
_PAIR = 2 * LANES
# A cube root is one long chain of dependent steps; several registers' worth hide its latency.
_ROOTS = 4 * LANES


def _remainder(first: float, second: float) -> float:
    return float(np.float32(1) - np.float32(first) - np.float32(second))


_LONG = (0.3, _remainder(0.078, 0.3), 0.078)
_MEDIUM = (0.23, _remainder(0.078, 0.23), 0.078)
_SHORT = (0.2434226892454782, 0.2047674442449682, _remainder(0.2434226892454782, 0.2047674442449682))


@kernel
def convert_srgb(
    pixels: Samples, unit: float, planes: Floats, halved: Floats, top: int, scratch: Floats
) -> None:
    """Convert the band at row `top`, given as contiguous sRGB `pixels` in which white is 1 / `unit`."""
    rows, width = pixels.shape[:2]
    linear = address(scratch)
    # The last tile reads from a copy, since a whole vector would run past the end of the array.
    whole = width // STRIP
    rest = np.zeros((ROWS, STRIP, 3), pixels.dtype)
    for y in range(rows):
        for x in range(width - whole * STRIP):
            for channel in range(3):
                rest[y, x, channel] = pixels[y, whole * STRIP + x, channel]
    for strip in range((width + STRIP - 1) // STRIP):
        source = address(pixels) + 3 * STRIP * strip if strip < whole else address(rest)
        stride = 3 * (width if strip < whole else STRIP)
        for y in range(rows):
            prefetch(source + (y * stride + 12 * STRIP))
            for x in range(0, STRIP, LANES):
                red, green, blue = load_rgb(source + (y * stride + 3 * x), LANES)
                target = linear + (y * STRIP + x)
                store(target, _linearise(red * unit))
                store(target + TILE, _linearise(green * unit))
                store(target + 2 * TILE, _linearise(blue * unit))
        _convert_tile(scratch, strip, rows, width, planes, halved, top)
    # Numba frees an array after its last mention, and knows nothing of pointers into it.
    rest[0, 0, 0] = 0


@kernel
def convert_linear(
    light: Floats, rows: int, width: int, planes: Floats, halved: Floats, top: int, scratch: Floats
) -> None:
    """Convert the band at row `top`, given as linear `light` of shape (strips, 3, ROWS, STRIP)."""
    for strip in range((width + STRIP - 1) // STRIP):
        source = address(light) + 3 * TILE * strip
        for i in range(0, 3 * TILE, LINE):
            prefetch(source + (3 * TILE + i))
            store(address(scratch) + i, load(source + i, LINE))
        _convert_tile(scratch, strip, rows, width, planes, halved, top)


@inlined
def _linearise(encoded: Vector) -> Vector:
    """The sRGB curve as a ratio of quartics."""
    above = fma(fma(encoded, 0.8210152774, 0.7961564959), encoded, 0.1624820318)
    above = fma(fma(above, encoded, 0.01043637593), encoded, 0.0002200248328)
    below = fma(fma(encoded, 0.006521209011, -0.05512498495), encoded, 0.498752835)
    below = fma(fma(below, encoded, 1.076976492), encoded, 0.263184697)
    return where_greater(encoded, 0.04045, above / below, encoded * (1 / 12.92))


@inlined
def _convert_tile(
    scratch: Floats, strip: int, rows: int, width: int, planes: Floats, halved: Floats, top: int
) -> None:
    """Turn the linear tile in `scratch` into X, Y and B, which are zero outside the image."""
    tile = address(scratch)
    columns = min(STRIP, width - strip * STRIP)
    if columns % 2:
        for row in range(0, 3 * TILE, STRIP):
            store(tile + (row + columns), load(tile + (row + columns - 1), 1))
    if rows % 2:
        for channel in range(0, 3 * TILE, TILE):
            store(tile + (channel + rows * STRIP), load(tile + (channel + (rows - 1) * STRIP), STRIP))
    if rows:
        quarter = (top // ROWS % 2) * TILE // 2 + strip % 2 * STRIP // 2
        _halve(
            tile, address(halved) + ((top // (2 * ROWS) * halved.shape[1] + strip // 2) * 3 * TILE + quarter)
        )

    for i in range(0, TILE, LANES):
        rgb = load(tile + i, LANES), load(tile + (TILE + i), LANES), load(tile + (2 * TILE + i), LANES)
        store(tile + i, _mix(rgb, _LONG))
        store(tile + (TILE + i), _mix(rgb, _MEDIUM))
        store(tile + (2 * TILE + i), _mix(rgb, _SHORT))
    for i in range(0, 3 * TILE, _ROOTS):
        store(tile + i, _compress(load(tile + i, _ROOTS)))

    target = address(planes) + (strip * STORED_TILE + LEAD)
    plane = planes.shape[1] * STORED_TILE
    for i in range(0, TILE, LANES):
        long, medium = load(tile + i, LANES), load(tile + (TILE + i), LANES)
        luma = (long + medium) * 0.5
        # Halving is exact, so 7·d rounds as 14·(d/2) does.
        store(target + i, (long - medium) * 7.0 + 0.42)
        store(target + (plane + i), luma + 0.01)
        store(target + (2 * plane + i), (load(tile + (2 * TILE + i), LANES) - luma) + 0.55)
    if columns < STRIP or rows < ROWS:
        numbers = load(address(_COLUMN_NUMBERS), STRIP)
        for channel in range(3):
            for y in range(ROWS):
                line = target + (channel * plane + y * STRIP)
                store(line, where_greater(columns if y < rows else 0, numbers, load(line, STRIP), 0.0))


@inlined
def _halve(tile: Pointer, target: Pointer) -> None:
    for channel in range(0, 3 * TILE, TILE):
        for row in range(0, TILE, 2 * STRIP):
            for x in range(0, STRIP, _PAIR):
                top_left, top_right = evens_and_odds(load(tile + (channel + row + x), _PAIR))
                bottom_left, bottom_right = evens_and_odds(load(tile + (channel + row + STRIP + x), _PAIR))
                mean = (top_left + top_right + bottom_left + bottom_right) * 0.25
                store(target + (channel + (row + x) // 2), mean)


@inlined
def _mix(rgb: tuple[Vector, Vector, Vector], weights: tuple[float, float, float]) -> Vector:
    mixed = fma(weights[0], rgb[0], fma(weights[1], rgb[1], fma(weights[2], rgb[2], _BIAS)))
    return where_greater(0.0, mixed, 0.0, mixed)


@inlined
def _compress(x: Vector) -> Vector:
    """∛x − ∛bias, by Newton's method for the inverse cube root."""
    root = where_greater(x, 0.0, from_exponent(x, 0x54800000, 0x2AAAAA), 0.0)
    third = x * (-1 / 3)
    for _ in range(3):
        square = root * root
        root = fma(third, square * square, root * (4 / 3))
    square = root * root
    root = fma(1 / 3, fma(negated(x), square * square, root), root)
    return fma(root * root, x, -_BIAS_ROOT)
