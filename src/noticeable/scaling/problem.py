"""What the solver is given: parameters, the stimuli that they place on the scale, and the answers."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from noticeable.support.arrays import Floats, Indices, Mask

# The first two parameters are these constants.
ZERO, ONE = 0, 1


class Stimuli(NamedTuple):
    """Each stimulus lies at offset + gain·d + square·d², which covers every model.

    `terms` holds five parameter numbers per stimulus: base, rate, offset, gain and square.
    d is stretch·e^(base + rate·position), or stretch·base where the position is NaN.
    """

    terms: Indices
    position: Floats
    stretch: Floats


class Cells(NamedTuple):
    """The distinct answers: stimulus `chosen` beat `other`, or they tied."""

    chosen: Indices
    other: Indices
    tie: Indices


class Pins(NamedTuple):
    """Normal observations of single stimuli. A floor pulls only while its stimulus is below the target."""

    stimulus: Indices
    target: Floats
    precision: Floats
    floor: Mask


class Problem(NamedTuple):
    """The first `fixed` parameters are held, and the prior is normal.

    The solver's counts weigh the cells and then the pins. Pins beyond the counts weigh 1.
    """

    stimuli: Stimuli
    cells: Cells
    pins: Pins
    spline: Floats
    prior_mean: Floats
    prior_precision: Floats
    fixed: int


class Stimulus(NamedTuple):
    base: int = ZERO
    rate: int = ZERO
    offset: int = ZERO
    gain: int = ONE
    square: int = ZERO
    position: float = np.nan
    stretch: float = 1.0


class Pin(NamedTuple):
    stimulus: int
    target: float
    precision: float
    floor: bool = False


def pack_stimuli(rows: Sequence[Stimulus]) -> Stimuli:
    table = np.array(rows, dtype=float).reshape(-1, len(Stimulus._fields))
    return Stimuli(table[:, :5].astype(np.int64), table[:, 5].copy(), table[:, 6].copy())


def pack_pins(rows: Sequence[Pin] | Floats) -> Pins:
    stimulus, target, precision, floor = np.array(rows, dtype=float).reshape(-1, len(Pin._fields)).T
    return Pins(stimulus.astype(np.int64), target.copy(), precision.copy(), floor.astype(bool))
