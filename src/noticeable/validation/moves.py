"""The posterior's compiled core: Metropolis moves of the prior scales, with all else integrated out.

Each reference has matrices of its own size, so a long ladder costs the short ones nothing.
"""

from typing import NamedTuple

import numpy as np

from noticeable.support.arrays import Floats, Indices
from noticeable.support.compiling import compiled
from noticeable.validation.features import SHARED_BLOCKS, WIDE

# The references' scales. Those of the categories' misses follow.
OFFSET, GAIN, SLOPE, MISS, CODEC_SHARE, GROWTH, UNEVENNESS, BY_CATEGORY = range(8)
# The priors' typical scales: of the offset, gain, slope and miss, and of the blocks of coefficients.
_TYPICAL = (0.25, 0.25, 0.15, 0.7)
_TYPICAL_OF_SHARED, _TYPICAL_OF_CATEGORIES = 0.5, 0.1
_WIDE_SD = 2.0
# A vector joins a matrix as its last row, so that one factorisation whitens it too. With this in the
# corner, the whole stays positive definite.
_CORNER = 1e100


class References(NamedTuple):
    """A row per reference, of whose slots the first `size` hold an encode."""

    size: Indices
    category: Indices
    codec: Indices
    slope: Floats
    # The variance that a condition has for want of a score.
    unscored: Floats
    # Each condition's expected size, and that in standard deviations of them all.
    expected: Floats
    severity: Floats
    # The covariance of the errors in what was seen.
    noise: Floats


class Design(NamedTuple):
    """Most columns belong to other categories, so each reference has only those that it numbers."""

    values: Floats
    columns: Indices
    block: Indices


class Walker(NamedTuple):
    """Random-walk Metropolis for a row of numbers, each with a step of its own."""

    at: Floats
    step: Floats
    # For each one's next move: a standard normal number, and a uniform one that settles it.
    jump: Floats
    luck: Floats


@compiled
def weigh(references: References, at: Floats, design: Design, seen: Floats) -> Floats:
    """What is known of the coefficients: their information, with their pull as a last row."""
    coefficients, width = len(design.block), design.columns.shape[1]
    information = np.zeros((coefficients + 1, coefficients + 1))
    for reference, size in enumerate(references.size):
        root, white = _root(references, reference, at, seen, np.bool_(False)), np.empty((size, width + 1))
        for row in range(size):
            for column in range(width):
                white[row, column] = design.values[reference, row, column]
            for earlier in range(row):
                factor = root[row, earlier]
                for column in range(width):
                    white[row, column] -= factor * white[earlier, column]
            for column in range(width):
                white[row, column] /= root[row, row]
            white[row, width] = root[size, row]
        products, columns = white.T @ white, design.columns[reference]
        for row in range(width):
            information[coefficients, columns[row]] += products[row, width]
            for column in range(row + 1):
                information[columns[row], columns[column]] += products[row, column]
    return information


@compiled
def move_blocks(
    walker: Walker, order: Indices, information: Floats, block_of: Indices, adapt: bool
) -> tuple[Floats, Floats]:
    """Then give the coefficients' prior deviations, and in those units their bordered precision's factor."""
    height, sd, root = _coefficients(walker.at, information, block_of)
    for block in order:
        moved = _propose(walker, block, block + 1)
        proposed = _coefficients(moved, information, block_of)
        if _settle(walker, moved, block, proposed[0] - height, adapt):
            height, sd, root = proposed
    return sd, root


@compiled
def move_scales(
    walker: Walker, order: Indices, references: References, residual: Floats, adapt: bool
) -> None:
    at = walker.at
    current = _logliks(references, at, residual)
    for index in order:
        moved = _propose(walker, index, index + 1)
        proposed = _logliks(references, moved, residual)
        gain = _scales_prior(moved) - _scales_prior(at)
        for category in range(len(current)):
            gain += proposed[category] - current[category]
        if _settle(walker, moved, index, gain, adapt):
            current = proposed
    # No two categories share a reference, so they all move at once.
    moved = _propose(walker, len(at) - len(current), len(at))
    proposed = _logliks(references, moved, residual)
    for category in range(len(current)):
        index = BY_CATEGORY + category
        gain = proposed[category] - current[category] + (at[index] ** 2 - moved[index] ** 2) / 2
        _settle(walker, moved, index, gain, adapt)


@compiled
def conditional(references: References, at: Floats, residual: Floats) -> tuple[Floats, Floats]:
    """The mean of the values' departures from the regression, and their covariance's Cholesky factor."""
    mean, spread = np.zeros(residual.shape), np.zeros(references.noise.shape)
    for reference, size in enumerate(references.size):
        root = _root(references, reference, at, residual, np.bool_(True))
        for row in range(size):
            for column in range(size):
                mean[reference, row] += root[size + row, column] * root[-1, column]
                spread[reference, row, column] = root[size + row, size + column]
    return mean, spread


@compiled
def _propose(walker: Walker, start: int, stop: int) -> Floats:
    moved = walker.at.copy()
    for index in range(start, stop):
        moved[index] += walker.step[index] * walker.jump[index]
    return moved


@compiled
def _settle(walker: Walker, moved: Floats, index: int, gain: float, adapt: bool) -> bool:
    accepted = bool(np.log(walker.luck[index]) < gain)
    if accepted:
        walker.at[index] = moved[index]
    if adapt:
        walker.step[index] *= np.exp(0.25 * (accepted - 0.44))
    return accepted


@compiled
def _sd(position: float) -> float:
    """A standard deviation from its walker's position. The power gives "next to nothing" a fair prior."""
    return float(abs(position) * np.sqrt(abs(position)))


@compiled
def _scale_prior(position: float, typical: float) -> float:
    """Heavy-tailed, so that one odd category is not pulled towards the others."""
    return float(-np.log1p((_sd(position) / typical) ** 2))


@compiled
def _scales_prior(at: Floats) -> float:
    height = -((at[GROWTH] / 0.3) ** 2 + (at[UNEVENNESS] / 0.6) ** 2) / 2
    for index, typical in enumerate(_TYPICAL):
        height += _scale_prior(at[index], typical)
    return float(height)


@compiled
def _coefficients(at: Floats, information: Floats, block_of: Indices) -> tuple[float, Floats, Floats]:
    """The blocks' log-posterior, and what `move_blocks` gives. The last of `at` scales the categories'."""
    count, height = len(block_of), _scale_prior(at[-1], _TYPICAL_OF_CATEGORIES)
    for block in range(len(at) - 1):
        height += _scale_prior(at[block], _TYPICAL_OF_SHARED if block < SHARED_BLOCKS else 1.0)
    sd, bordered = np.empty(count), np.zeros(information.shape)
    for row, block in enumerate(block_of):
        position = at[block] if block < SHARED_BLOCKS else at[block] * at[-1]
        sd[row] = own = _WIDE_SD if block == WIDE else _sd(position)
        for column in range(row + 1):
            bordered[row, column] = information[row, column] * own * sd[column]
        bordered[row, row] += 1
        bordered[count, row] = information[count, row] * own
    bordered[count, count] = _CORNER
    root: Floats = np.linalg.cholesky(bordered)  # type: ignore[assignment]
    explained, determinant = _whitened(root)
    return height + explained - determinant, sd, root


@compiled
def _logliks(references: References, at: Floats, residual: Floats) -> Floats:
    """By category."""
    logliks = np.zeros(len(at) - BY_CATEGORY)
    for reference, category in enumerate(references.category):
        misfit, determinant = _whitened(_root(references, reference, at, residual, np.bool_(False)))
        logliks[category] -= misfit + determinant
    return logliks


@compiled
def _whitened(root: Floats) -> tuple[float, float]:
    """From a bordered Cholesky factor: half the whitened vector's square, and half the log-determinant."""
    square = determinant = 0.0
    for index in range(len(root) - 1):
        square += root[-1, index] ** 2 / 2
        determinant += np.log(root[index, index])
    return square, determinant


@compiled
def _root(
    references: References, reference: int, at: Floats, residual: Floats, with_values: np.bool_
) -> Floats:
    """The Cholesky factor of a reference's covariance around the regression, bordered by its residual.

    Its rows are what was seen, and then on request the noise-free values. The flag is NumPy's, since Numba
    would compile this once for True and once for False.
    """
    size, codec = references.size[reference], references.codec[reference]
    expected, slope = references.expected[reference], references.slope[reference]
    by_offset, by_gain, by_slope = _sd(at[OFFSET]) ** 2, _sd(at[GAIN]) ** 2, _sd(at[SLOPE]) ** 2
    typical_miss = _sd(at[MISS]) * np.exp(at[UNEVENNESS] * at[BY_CATEGORY + references.category[reference]])
    share, last = np.sin(at[CODEC_SHARE]) ** 2, size + size * with_values
    miss, bordered = np.empty(size), np.zeros((last + 1, last + 1))
    for row in range(size):
        miss[row] = typical_miss * np.exp(at[GROWTH] * references.severity[reference, row])
        for column in range(row + 1):
            prior = by_offset + by_gain * expected[row] * expected[column]
            prior += by_slope * slope[row] * slope[column]
            if row == column:
                prior += miss[row] ** 2 + references.unscored[reference, row]
            elif codec[row] == codec[column]:
                prior += share * miss[row] * miss[column]
            bordered[row, column] = prior + references.noise[reference, row, column]
            if with_values:
                bordered[size + row, column] = bordered[size + column, row] = prior
                bordered[size + row, size + column] = prior + 1e-9 * (row == column)
        bordered[last, row] = residual[reference, row]
    bordered[last, last] = _CORNER
    return np.linalg.cholesky(bordered)
