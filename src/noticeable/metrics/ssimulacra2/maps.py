"""The error maps of one band of one plane: structure, ringing and blurring.

`describe_band` blurs the original (a) and leaves a record for each tile. `compare_band` blurs the
encode (b), reads the records and adds to each column's sums. Where the structure map has no weight,
a record is |a − μa| alone and one blur is enough; otherwise it is a, μa and the variance of a.
"""

from noticeable.metrics.compiled import Floats, inlined, kernel
from noticeable.metrics.ssimulacra2.blur import (
    COLUMN_STATE,
    HISTORY,
    ROW_STATE,
    convolve_columns,
    convolve_rows,
    resonate_columns,
    resonate_rows,
    ring_slot,
)
from noticeable.metrics.ssimulacra2.tiles import LAG, LEAD, LINE, ROWS, STORED_TILE, STRIP, TILE
from noticeable.metrics.vector import (
    LANES,
    Pointer,
    Quad,
    Vector,
    absolute,
    address,
    fma,
    load,
    load_columns,
    prefetch,
    splat,
    store,
    where_greater,
)

_STABILISER = 0.0009
_MEAN, _VARIANCE = STORED_TILE, STORED_TILE + TILE
_FULL_RECORD = STORED_TILE + 2 * TILE

# Scratch: up to three blurred tiles, then the state of each group of rows for each of those blurs.
_BLURRED = HISTORY + TILE
_RINGS = 3 * _BLURRED
SCRATCH = _RINGS + 3 * (ROWS // LANES) * ROW_STATE

# What a strip carries from band to band: its six sums, its last rows, and the state of each blur.
SUMS = 6 * STRIP
_BLUR_STATES = SUMS + LEAD


def record_size(structure: bool) -> int:
    return _FULL_RECORD if structure else TILE


def carried_size(structure: bool) -> int:
    return _BLUR_STATES + (3 if structure else 1) * COLUMN_STATE


@kernel
def sweep_band(
    plane: Floats,
    records: Floats,
    carried: Floats,
    scratch: Floats,
    top: int,
    height: int,
    width: int,
    comparing: bool,
    exact: bool,
) -> None:
    strips, record_length = records.shape
    structure = record_length == _FULL_RECORD
    blurs = 1 if not structure else 3 if comparing else 2
    work = address(scratch)
    for i in range(_RINGS, SCRATCH, LANES):
        store(work + i, splat(0.0, LANES))
    # Strip −1 only primes the blur along rows.
    for strip in range(-1, strips):
        tile = address(plane) + strip * STORED_TILE
        record = address(records) + strip * record_length
        state = address(carried) + strip * carried.shape[1]
        for i in range(0, record_length, LINE):
            prefetch(record + (2 * record_length + i))
        for i in range(0, carried.shape[1], LINE):
            prefetch(state + (carried.shape[1] + i))
        for group in range(ROWS // LANES):
            rings = work + (_RINGS + 3 * group * ROW_STATE)
            _fill_rings(rings, address(plane), address(records), group, strip, strips, blurs, exact)
            for blur in range(blurs):
                target = work + (blur * _BLURRED + HISTORY + group * LANES * STRIP)
                if exact:
                    convolve_rows(rings + blur * ROW_STATE, strip * STRIP, target)
                else:
                    resonate_rows(rings + blur * ROW_STATE, strip * STRIP, width, target)
        if strip < 0:
            continue
        _continue_rows(tile, state + SUMS, LEAD)
        for blur in range(blurs):
            rows, blur_state = work + blur * _BLURRED, state + (_BLUR_STATES + blur * COLUMN_STATE)
            _continue_rows(rows, blur_state, HISTORY)
            if exact:
                convolve_columns(rows)
            else:
                resonate_columns(rows, blur_state + HISTORY)
        if comparing:
            first, last = max(0, LAG - top), min(ROWS, height + LAG - top)
            _add_errors(tile, work, record, state, first, last, structure, exact)
        else:
            _write_record(tile, work, record, structure)


@inlined
def _fill_rings(
    rings: Pointer,
    plane: Pointer,
    records: Pointer,
    group: int,
    strip: int,
    strips: int,
    blurs: int,
    exact: bool,
) -> None:
    """Transpose the next columns of what is to be blurred: the plane, its square, and its cross term."""
    for column in range(max(0, strip * STRIP + LAG), (strip + 1) * STRIP + LAG, 4):
        slot = ring_slot(rings, column)
        source, offset = column // STRIP, LEAD + group * LANES * STRIP + column % STRIP
        if source == strips:
            zero = splat(0.0, LANES)
            for blur in range(blurs):
                _store_quad(slot + blur * ROW_STATE, (zero, zero, zero, zero))
            continue
        b = load_columns(plane + (source * STORED_TILE + offset), STRIP)
        _store_quad(slot, b)
        if blurs > 1:
            _store_quad(slot + ROW_STATE, _products(b, b))
        if blurs > 2:
            a = load_columns(records + (source * _FULL_RECORD + offset), STRIP)
            if exact:
                a = b = (a[0] - b[0], a[1] - b[1], a[2] - b[2], a[3] - b[3])
            _store_quad(slot + 2 * ROW_STATE, _products(a, b))


@inlined
def _products(a: Quad, b: Quad) -> Quad:
    return a[0] * b[0], a[1] * b[1], a[2] * b[2], a[3] * b[3]


@inlined
def _store_quad(target: Pointer, quad: Quad) -> None:
    for i in range(4):
        store(target + i * LANES, quad[i])


@inlined
def _continue_rows(rows: Pointer, saved: Pointer, length: int) -> None:
    """Put the band above's last rows in front of a tile, and save the tile's own for the band below."""
    for i in range(0, length, STRIP):
        store(rows + i, load(saved + i, STRIP))
        store(saved + i, load(rows + (TILE + i), STRIP))


@inlined
def _write_record(tile: Pointer, blurred: Pointer, record: Pointer, structure: bool) -> None:
    if not structure:
        for i in range(0, TILE, STRIP):
            store(record + i, absolute(load(tile + i, STRIP) - load(blurred + i, STRIP)))
        return
    for i in range(0, STORED_TILE, STRIP):
        store(record + i, load(tile + i, STRIP))
    for i in range(0, TILE, STRIP):
        mean = load(blurred + i, STRIP)
        store(record + (_MEAN + i), mean)
        store(record + (_VARIANCE + i), load(blurred + (_BLURRED + i), STRIP) - mean * mean)


@inlined
def _add_errors(
    tile: Pointer,
    blurred: Pointer,
    record: Pointer,
    sums: Pointer,
    first: int,
    last: int,
    structure: bool,
    exact: bool,
) -> None:
    """Add rows `first` to `last` to each column's sums of the three maps, then of their fourth powers."""
    for x in range(0, STRIP, LANES):
        zero = splat(0.0, LANES)
        unlike = ringing = blurring = (zero, zero)
        for i in range(first * STRIP + x, last * STRIP, STRIP):
            detail_a, mean_b = load(record + i, LANES), load(blurred + i, LANES)
            if structure:
                mean_a = load(record + (_MEAN + i), LANES)
                detail_a = absolute(detail_a - mean_a)
                variance_b = load(blurred + (_BLURRED + i), LANES) - mean_b * mean_b
                spread = (load(record + (_VARIANCE + i), LANES) + variance_b) + _STABILISER
                cross = load(blurred + (2 * _BLURRED + i), LANES)
                unlike = _accumulate(unlike, _positive(_dissimilarity(mean_a, mean_b, cross, spread, exact)))
            # The ratio of the details less 1, written so that nothing cancels in float32.
            change = (absolute(load(tile + i, LANES) - mean_b) - detail_a) / (detail_a + 1.0)
            gained = _positive(change)
            ringing, blurring = _accumulate(ringing, gained), _accumulate(blurring, gained - change)
        for index, total in enumerate(
            (unlike[0], ringing[0], blurring[0], unlike[1], ringing[1], blurring[1])
        ):
            store(sums + (index * STRIP + x), load(sums + (index * STRIP + x), LANES) + total)


@inlined
def _dissimilarity(mean_a: Vector, mean_b: Vector, cross: Vector, spread: Vector, exact: bool) -> Vector:
    """1 − SSIM. `cross` is the blur of (a − b)² if `exact`, which keeps its precision, and else of a·b."""
    shift = (mean_a - mean_b) * (mean_a - mean_b)
    if exact:
        return fma(1.0 - shift, (cross - shift) / spread, shift)
    return 1.0 - (1.0 - shift) * fma(2.0, cross - mean_a * mean_b, _STABILISER) / spread


@inlined
def _positive(value: Vector) -> Vector:
    """max(value, 0), except that NaN stays NaN and so cannot pass for a perfect score."""
    return where_greater(0.0, value, 0.0, value)


@inlined
def _accumulate(sums: tuple[Vector, Vector], value: Vector) -> tuple[Vector, Vector]:
    square = value * value
    return sums[0] + value, fma(square, square, sums[1])
