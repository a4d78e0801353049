"""The difference map of one tile, from the bands of the original (a) and of the encode (b)."""

import math
from typing import NamedTuple

import numpy as np

from noticeable.metrics.buffers import Floats, aligned
from noticeable.metrics.butteraugli.arithmetic import PAIR, at_least, at_most
from noticeable.metrics.butteraugli.bands import ACTIVITY, COMPARED_REACH, FINEST, HIGH, LOW, MIDDLE, B, Y
from noticeable.metrics.butteraugli.lines import dense_lines, sparse_lines
from noticeable.metrics.butteraugli.tiles import MARGIN, PITCH, PLANE, Tile
from noticeable.metrics.compiled import inlined, kernel
from noticeable.metrics.vector import LANES, Pointer, Vector, absolute, address, fma, load, square_root, store

_CORNER = MARGIN * PITCH + MARGIN
# The weighted difference that counts as 1, for a white of 80 cd/m².
_THRESHOLD = 17.83 * math.log(80) / math.log(255)
# How far away a calm place still undoes the masking.
_CALM_STEP = 3


def _line_weights(plane: int, weight: float, knee: float) -> tuple[float, ...]:
    gain = (0.39905817637 if plane >= FINEST else 0.611612573796) * knee * math.sqrt(weight) / 8.5
    return plane, knee, gain * math.sqrt(0.5), gain * math.sqrt(0.33)


# The plane, the contrast that halves its differences, and the gains of a difference and of its excess.
_LINE_WEIGHTS = np.array(
    [
        _line_weights(MIDDLE, 8246.75321353, 1009002.70582),
        _line_weights(MIDDLE + Y, 37.0819870399, 130262059.556),
        _line_weights(HIGH, 6923.99476109, 8051.15833247),
        _line_weights(HIGH + Y, 18.7237414387, 4498534.45232),
        _line_weights(FINEST, 173.5, 5.0),
        _line_weights(FINEST + Y, 1.10039032555, 71.7800275169),
    ],
    np.float32,
)
_LOW_X = 29.2353797994 * 33.832837186260**2
_LOW_Y = 0.844626970982 * 14.458268100570**2
_LOW_B = 0.703646627719 * 49.87984651440**2


class Record(NamedTuple):
    """The original's bands, flattened. The tile's first pixel is at `corner`."""

    samples: Floats
    corner: int
    pitch: int
    plane: int


def passing_record(bands: Floats) -> Record:
    return Record(bands.reshape(-1), _CORNER, PITCH, PLANE)


def kept_record(bands: Floats, tile: Tile) -> Record:
    """A copy of only what `differences` reads."""
    rows, pitch = tile.height + 2 * COMPARED_REACH, -(-tile.width // PAIR) * PAIR + PAIR
    kept = aligned(len(bands), rows, pitch)
    kept[:] = bands[:, MARGIN - COMPARED_REACH :, MARGIN - LANES :][:, :rows, :pitch]
    return Record(kept.reshape(-1), COMPARED_REACH * pitch + LANES, pitch, rows * pitch)


def differences(original: Record, encoded: Floats, tile: Tile, work: Floats) -> Floats:
    """The tile's map, which lies in one of the two planes of `work`."""
    total = work[1, MARGIN : MARGIN + tile.height]
    total.fill(0)
    _add_lines(*original, encoded, work, tile.height, tile.width)
    _finish(*original, encoded, work[1], tile.height, tile.width)
    return total[:, MARGIN : MARGIN + tile.width]


@kernel
def _add_lines(
    record: Floats, corner: int, pitch: int, plane: int, bands: Floats, work: Floats, height: int, width: int
) -> None:
    errors, total = address(work) + _CORNER, address(work) + (PLANE + _CORNER)
    for row in range(len(_LINE_WEIGHTS)):
        band, knee = int(_LINE_WEIGHTS[row, 0]), _LINE_WEIGHTS[row, 1]
        gain, excess_gain = _LINE_WEIGHTS[row, 2], _LINE_WEIGHTS[row, 3]
        original, encoded = (
            address(record) + (corner + band * plane),
            address(bands) + (_CORNER + band * PLANE),
        )
        for y in range(-COMPARED_REACH, height + COMPARED_REACH):
            for x in range(-LANES, width + COMPARED_REACH, PAIR):
                a, b = load(original + (y * pitch + x), PAIR), load(encoded + (y * PITCH + x), PAIR)
                error = fma(a - b, gain, _excess(a, b, 0.55, 1.05) * excess_gain)
                store(errors + (y * PITCH + x), error / fma(absolute(a) + absolute(b), 0.5, knee))
            if y < COMPARED_REACH:
                continue
            start = (y - COMPARED_REACH) * PITCH
            for i in range(start, start + width, LANES):
                lines = dense_lines(errors + i) if band >= FINEST else sparse_lines(errors + i)
                store(total + i, load(total + i, LANES) + lines)


@kernel
def _finish(
    record: Floats, corner: int, pitch: int, plane: int, bands: Floats, lines: Floats, height: int, width: int
) -> None:
    """Add the errors of single pixels to the `lines`, and mask them."""
    for y in range(height):
        for x in range(0, width, PAIR):
            a, i = address(record) + (corner + y * pitch + x), _CORNER + y * PITCH + x
            pair, total = (a, plane, address(bands) + i), address(lines) + i
            detail = _add_square(load(total, PAIR), 10.0, _change(pair, ACTIVITY))
            detail = _add_square(detail, 2150.0, _change(pair, MIDDLE))
            detail = _add_square(detail, 10.6195433239, _change(pair, MIDDLE + Y))
            detail = _add_square(detail, 16.2176043152, _change(pair, MIDDLE + B))
            detail = fma(_high_error(pair, HIGH), 0.8 * 400, detail)
            detail = fma(_high_error(pair, HIGH + Y), 0.8 * 1.50815703118, detail)
            red, bright = _change(pair, LOW), _change(pair, LOW + Y)
            blue = fma(bright, -0.362267051518, _change(pair, LOW + B))
            coarse = _add_square(_add_square(red * red * _LOW_X, _LOW_Y, bright), _LOW_B, blue)
            masking = _calmest(a + ACTIVITY * plane, _CALM_STEP * pitch)
            detail_gain = 2.5485944793 / fma(masking, 0.451936922203, 0.829591754942) + 1.0
            coarse_gain = 0.505054525019 / fma(masking, 3.87449418804, 0.20025578522) + 1.0
            energy = _add_square(detail * (detail_gain * detail_gain), coarse, coarse_gain)
            store(total, square_root(energy) * (1 / _THRESHOLD))


@inlined
def _change(pair: tuple[Pointer, int, Pointer], band: int) -> Vector:
    a, plane, b = pair
    return load(a + band * plane, PAIR) - load(b + band * PLANE, PAIR)


@inlined
def _high_error(pair: tuple[Pointer, int, Pointer], band: int) -> Vector:
    a, b = load(pair[0] + band * pair[1], PAIR), load(pair[2] + band * PLANE, PAIR)
    excess = _excess(a, b, 0.4, 1.0)
    return fma(a - b, a - b, excess * excess)


@inlined
def _add_square(total: Vector, weight: Vector, x: Vector) -> Vector:
    return fma(x * weight, x, total)


@inlined
def _excess(a: Vector, b: Vector, least: float, most: float) -> Vector:
    """What b lacks to lie between `least` and `most` times a: detail that was lost, or made up."""
    weak, strong = a * least, a * most
    return at_most(at_least(b, at_most(weak, strong)), at_least(weak, strong)) - b


@inlined
def _calmest(activity: Pointer, down: int) -> Vector:
    """A mean of the three lowest of: the activity, twice it (two times), and eight neighbours."""
    own = load(activity, PAIR)
    lowest = _with_row((own, own * 2.0, own * 2.0), activity + -down)
    lowest = _with_row(lowest, activity + down)
    first, second, third = _with(_with(lowest, activity + -_CALM_STEP), activity + _CALM_STEP)
    return fma(first, 0.45, fma(second, 0.3, third * 0.25))


@inlined
def _with_row(lowest: tuple[Vector, ...], middle: Pointer) -> tuple[Vector, ...]:
    return _with(_with(_with(lowest, middle + -_CALM_STEP), middle), middle + _CALM_STEP)


@inlined
def _with(lowest: tuple[Vector, ...], neighbour: Pointer) -> tuple[Vector, ...]:
    (first, second, third), value = lowest, load(neighbour, PAIR)
    return (
        at_most(first, value),
        at_most(second, at_least(first, value)),
        at_most(third, at_least(second, value)),
    )
