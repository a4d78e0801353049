"""A band of pixels to tiles of the X, Y and B planes, and to the next scale's linear light.

Linear light is held as three consecutive tiles: red, green and blue.
"""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from noticeable.metrics.buffers import Floats
from noticeable.metrics.compiled import inlined, kernel
from noticeable.metrics.ssimulacra2 import colour
from noticeable.metrics.ssimulacra2.tiles import LEAD, ROWS, STORED_TILE, STRIP, TILE
from noticeable.metrics.vector import (
    LANES,
    Pointer,
    Vector,
    address,
    copy_one,
    load,
    load_block_sums,
    look_up,
    prefetch,
    store,
    where_greater,
)

# A tile's cone responses, the estimates of their roots, and its linear light.
_ESTIMATES, _LIGHT, SCRATCH = 3 * TILE, 6 * TILE, 9 * TILE

_COLUMN_NUMBERS = np.arange(STRIP, dtype=np.float32)
_HALF = STRIP // 2


@kernel
def linearise(samples: Floats) -> None:
    """sRGB to linear light, in place. The size must be a multiple of `STRIP`."""
    for i in range(0, samples.size, STRIP):
        store(address(samples) + i, colour.srgb_to_linear(load(address(samples) + i, STRIP)))


@kernel
def convert_integers(
    pixels: NDArray[np.generic],
    table: Floats,
    planes: Floats,
    halved: Floats,
    top: int,
    scratch: Floats,
    exact: bool,
) -> None:
    """Convert the band at row `top` of contiguous `pixels`, at least `STRIP` wide, through `table`."""
    rows, width = min(ROWS, pixels.shape[0] - top), pixels.shape[1]
    light, plane_length = address(scratch) + _LIGHT, planes.shape[1] * STORED_TILE
    for strip in range(planes.shape[1]):
        left = strip * STRIP
        columns = min(STRIP, width - left)
        # The rest were each looked up while the tile before was converted.
        if strip == 0 or columns < STRIP:
            for y in range(rows):
                for x in range(columns):
                    for channel in range(3):
                        sample = pixels[top + y, left + x, channel]
                        scratch[_LIGHT + channel * TILE + y * STRIP + x] = table[sample]
        _halve(light, strip, rows, columns, halved, top)
        following = address(pixels) + 3 * (top * width + min(left + STRIP, width - STRIP))
        upcoming = (following, width, rows, address(table), light)
        target = address(planes) + (strip * STORED_TILE + LEAD)
        if exact:
            _exact_looking_up(light, address(scratch), target, plane_length, upcoming)
        else:
            _libjxl_looking_up(light, address(scratch), target, plane_length, upcoming)
        _clear_outside(target, plane_length, rows, columns)


@kernel
def convert_linear(
    light: Floats,
    rows: int,
    width: int,
    planes: Floats,
    halved: Floats,
    top: int,
    scratch: Floats,
    exact: bool,
) -> None:
    """Convert the band at row `top`, given as linear `light` of shape (strips, 3, ROWS, STRIP)."""
    plane_length = planes.shape[1] * STORED_TILE
    for strip in range(planes.shape[1]):
        tile, columns = address(light) + 3 * TILE * strip, min(STRIP, width - strip * STRIP)
        _halve(tile, strip, rows, columns, halved, top)
        target = address(planes) + (strip * STORED_TILE + LEAD)
        if exact:
            _exact_prefetching(tile, address(scratch), target, plane_length, tile + 3 * TILE)
        else:
            _libjxl_prefetching(tile, address(scratch), target, plane_length, tile + 3 * TILE)
        _clear_outside(target, plane_length, rows, columns)


@inlined
def _halve(light: Pointer, strip: int, rows: int, columns: int, halved: Floats, top: int) -> None:
    """Fill a quarter of a tile of `halved`. An odd last column or row is repeated."""
    if columns % 2:
        for row in range(0, 3 * TILE, STRIP):
            copy_one(light + (row + columns - 1), light + (row + columns))
    if rows % 2:
        for channel in range(0, 3 * TILE, TILE):
            store(light + (channel + rows * STRIP), load(light + (channel + (rows - 1) * STRIP), STRIP))
    band = top // ROWS
    tile = address(halved) + (band // 2 * halved.shape[1] + strip // 2) * 3 * TILE
    quarter = tile + (band % 2 * TILE // 2 + strip % 2 * _HALF)
    for row in range(0, TILE, 2 * STRIP):
        for channel in range(0, 3 * TILE, TILE):
            prefetch(quarter + (3 * TILE + channel + row // 2))
            for x in range(0, STRIP, 2 * LANES):
                mean = load_block_sums(light + (channel + row + x), STRIP) * 0.25
                store(quarter + (channel + (row + x) // 2), mean)


@inlined
def _clear_outside(target: Pointer, plane_length: int, rows: int, columns: int) -> None:
    """The blurs count on zeros outside the image."""
    if columns < STRIP or rows < ROWS:
        numbers = load(address(_COLUMN_NUMBERS), STRIP)
        for plane in range(3):
            for y in range(ROWS):
                line = target + (plane * plane_length + y * STRIP)
                store(line, where_greater(columns if y < rows else 0, numbers, load(line, STRIP), 0.0))


def _converter(
    estimate: Callable[[Vector], Vector],
    finish: Callable[[Vector, Vector], Vector],
    fetch: Callable[..., None],
) -> Callable[..., None]:
    """Compile a tile's conversion. It busies only the vector units, so `fetch` readies the next tile."""

    @inlined
    def convert_tile(
        light: Pointer, cones: Pointer, target: Pointer, plane_length: int, upcoming: object
    ) -> None:
        for i in range(0, TILE, LANES):
            rgb = load(light + i, LANES), load(light + (TILE + i), LANES), load(light + (2 * TILE + i), LANES)
            for channel, response in enumerate(colour.cone_responses(rgb)):
                store(cones + (channel * TILE + i), response)
        for y in range(ROWS):
            for channel in range(3):
                line = cones + (channel * TILE + y * STRIP)
                store(line + _ESTIMATES, estimate(load(line, STRIP)))
                fetch(upcoming, channel, y, 0)
        for y in range(ROWS):
            line = cones + y * STRIP
            long = finish(load(line, STRIP), load(line + _ESTIMATES, STRIP))
            fetch(upcoming, 0, y, _HALF)
            medium = finish(load(line + TILE, STRIP), load(line + (_ESTIMATES + TILE), STRIP))
            fetch(upcoming, 1, y, _HALF)
            short = finish(load(line + 2 * TILE, STRIP), load(line + (_ESTIMATES + 2 * TILE), STRIP))
            fetch(upcoming, 2, y, _HALF)
            for plane, values in enumerate(colour.opponent_planes(long, medium, short)):
                store(target + (plane * plane_length + y * STRIP), values)

    return convert_tile


@inlined
def _look_up_half_row(
    upcoming: tuple[Pointer, int, int, Pointer, Pointer], channel: int, y: int, x: int
) -> None:
    pixels, width, rows, table, light = upcoming
    source = pixels + 3 * (width * min(y, rows - 1) + x)
    if channel == 0:
        prefetch(source + 9 * STRIP)
    look_up(light + (channel * TILE + y * STRIP + x), table, source + channel, 3, _HALF)


@inlined
def _prefetch_half_row(upcoming: Pointer, channel: int, y: int, x: int) -> None:
    prefetch(upcoming + (channel * TILE + y * STRIP + x))


_EXACT = (colour.estimate_root, colour.finish_root)
_LIBJXL = (colour.estimate_root_as_libjxl, colour.finish_root_as_libjxl)
_exact_looking_up = _converter(*_EXACT, _look_up_half_row)
_libjxl_looking_up = _converter(*_LIBJXL, _look_up_half_row)
_exact_prefetching = _converter(*_EXACT, _prefetch_half_row)
_libjxl_prefetching = _converter(*_LIBJXL, _prefetch_half_row)
