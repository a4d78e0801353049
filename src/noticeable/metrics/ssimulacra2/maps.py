"""The error maps of one tile: structure, ringing and blurring.

The original (a) leaves a record of each tile, which the encode (b) is compared with. Where the
structure map has no weight, the record is |a − μa| alone. Otherwise it is a as a stored tile, then μa,
and for the recursion the variance of a. `blurred` holds the tiles that the blur's `blur_tile` made.
"""

from noticeable.metrics.compiled import inlined
from noticeable.metrics.ssimulacra2.tiles import STORED_TILE, STRIP, TILE, Tile
from noticeable.metrics.vector import (
    LANES,
    Pointer,
    Vector,
    absolute,
    fma,
    load,
    negated,
    splat,
    store,
    where_greater,
)

# For each column of a strip: the sums of the three maps, then of their fourth powers.
SUMS = 6 * STRIP

_STABILISER = 0.0009
_MEAN, _VARIANCE = STORED_TILE, STORED_TILE + TILE
_PAIR = 2 * LANES


def record_length(structure: bool, by_taps: bool) -> int:
    return TILE if not structure else _VARIANCE if by_taps else _VARIANCE + TILE


@inlined
def write_record(tile: Tile, blurred: Pointer, structure: bool, by_taps: bool) -> None:
    if not structure:
        for i in range(0, TILE, STRIP):
            store(tile.record + i, absolute(load(tile.plane + i, STRIP) - load(blurred + i, STRIP)))
        return
    for i in range(0, STORED_TILE, STRIP):
        store(tile.record + i, load(tile.plane + i, STRIP))
    for i in range(0, TILE, STRIP):
        mean = load(blurred + i, STRIP)
        store(tile.record + (_MEAN + i), mean)
        if not by_taps:
            store(tile.record + (_VARIANCE + i), load(blurred + (TILE + i), STRIP) - mean * mean)


@inlined
def add_errors(
    tile: Tile, blurred: Pointer, sums: Pointer, first: int, last: int, structure: bool, by_taps: bool
) -> None:
    """Add the maps' rows from `first` up to `last` to `sums`."""
    record, zero = tile.record, splat(0.0, _PAIR)
    for x in range(0, STRIP, _PAIR):
        start, stop = first * STRIP + x, last * STRIP
        unlike = ringing = blurring = (zero, zero)
        if structure and by_taps:
            for i in range(start, stop, STRIP):
                unlike = _accumulate(unlike, _positive(_dissimilarity(record + i, blurred + i)))
        elif structure:
            for i in range(start, stop, STRIP):
                unlike = _accumulate(unlike, _positive(_dissimilarity_as_libjxl(record + i, blurred + i)))
        for i in range(start, stop, STRIP):
            detail_a = load(record + i, _PAIR)
            if structure:
                detail_a = absolute(detail_a - load(record + (_MEAN + i), _PAIR))
            detail_b = absolute(load(tile.plane + i, _PAIR) - load(blurred + i, _PAIR))
            # (1 + detail_b) / (1 + detail_a) − 1, written so that nothing cancels in float32.
            change = (detail_b - detail_a) / (detail_a + 1.0)
            gained = _positive(change)
            ringing, blurring = _accumulate(ringing, gained), _accumulate(blurring, gained - change)
        totals = (unlike[0], ringing[0], blurring[0], unlike[1], ringing[1], blurring[1])
        for index, total in enumerate(totals):
            store(sums + (index * STRIP + x), load(sums + (index * STRIP + x), _PAIR) + total)


@inlined
def _dissimilarity(record: Pointer, blurred: Pointer) -> Vector:
    """1 − SSIM from the blur of (a − b)², which keeps its precision when the images are close."""
    mean_a, mean_b = load(record + _MEAN, _PAIR), load(blurred, _PAIR)
    squares, error = load(blurred + TILE, _PAIR), load(blurred + 2 * TILE, _PAIR)
    shift = (mean_a - mean_b) * (mean_a - mean_b)
    spread = fma(negated(mean_b), mean_b, squares) - fma(mean_a, mean_a, -_STABILISER)
    return fma(1.0 - shift, (error - shift) / spread, shift)


@inlined
def _dissimilarity_as_libjxl(record: Pointer, blurred: Pointer) -> Vector:
    mean_a, mean_b = load(record + _MEAN, _PAIR), load(blurred, _PAIR)
    variance_a, variance_b = load(record + _VARIANCE, _PAIR), load(blurred + TILE, _PAIR) - mean_b * mean_b
    covariance = load(blurred + 2 * TILE, _PAIR) - mean_a * mean_b
    likeness = (1.0 - (mean_a - mean_b) * (mean_a - mean_b)) * fma(2.0, covariance, _STABILISER)
    return 1.0 - likeness / ((variance_a + variance_b) + _STABILISER)


@inlined
def _positive(value: Vector) -> Vector:
    """max(value, 0), except that NaN stays NaN and so cannot pass for a perfect score."""
    return where_greater(0.0, value, 0.0, value)


@inlined
def _accumulate(sums: tuple[Vector, Vector], value: Vector) -> tuple[Vector, Vector]:
    square = value * value
    return sums[0] + value, fma(square, square, sums[1])
