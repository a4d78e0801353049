"""The one solver: Newton's method on any likelihood of the gap between two stimuli."""

from typing import NamedTuple

import numpy as np
from numba import njit

from noticeable.support.arrays import Floats, Indices

_GAP_LIMIT = 64
_STEPS_PER_JND = 16
GAP_GRID = np.linspace(-_GAP_LIMIT, _GAP_LIMIT, 2 * _GAP_LIMIT * _STEPS_PER_JND + 1)

_MOST_STEPS = 200
# A step is measured in standard errors; the search ends when the next one's square is below this.
EXACT = 1e-12


class Cells(NamedTuple):
    """The distinct answers: `chosen` beat `other`, or they tied."""

    chosen: Indices
    other: Indices
    tie: Indices


class Problem(NamedTuple):
    """The first `fixed` values are held. The prior is normal around 0, with this precision."""

    cells: Cells
    spline: Floats
    precision: Floats
    fixed: int


class Optimum(NamedTuple):
    values: Floats
    objective: float
    # The lower Cholesky factor of the free values' posterior precision.
    factor: Floats


class ConvergenceError(ArithmeticError):
    pass


def maximise(problem: Problem, counts: Floats, start: Floats) -> Optimum:
    values = start.copy()
    size = len(values) - problem.fixed
    factor = np.zeros((size, size))
    objective = _climb(problem, counts, values, factor, False, EXACT)
    if np.isnan(objective):
        raise ConvergenceError("the scale's fit did not converge")
    return Optimum(values, objective, factor)


@njit(cache=True, nogil=True)
def _climb(
    problem: Problem, counts: Floats, values: Floats, factor: Floats, reuse: bool, tolerance: float
) -> float:
    """Move `values` to the maximum and return it, or NaN. With `reuse`, `factor` serves while it can."""
    fixed = problem.fixed
    gradient, curvature = np.empty(len(values)), np.empty(len(counts))
    step, before = np.empty(len(factor)), np.empty(len(values))
    objective = _evaluate(problem, counts, values, gradient, curvature)
    last_size = np.inf
    for _ in range(_MOST_STEPS):
        size = _solve(factor, gradient[fixed:], step) if reuse else np.inf
        if not reuse or size > 0.05 * last_size:
            _factorise(problem, curvature, factor)
            size = _solve(factor, gradient[fixed:], step)
        if size < tolerance:
            values[fixed:] += step
            return objective
        last_size = size
        before[:] = values
        length = min(1.0, 3.0 / np.abs(step).max())
        while True:
            for index in range(len(step)):
                values[fixed + index] = before[fixed + index] + length * step[index]
            reached = _evaluate(problem, counts, values, gradient, curvature)
            if reached >= objective - 1e-12 * abs(objective):
                break
            length /= 2
            if length < 1e-9:
                return np.nan
        objective = reached
    return np.nan


@njit(cache=True, nogil=True, fastmath={"contract", "reassoc"})
def _evaluate(problem: Problem, counts: Floats, values: Floats, gradient: Floats, curvature: Floats) -> float:
    """The log-posterior. Fills in its gradient, and each cell's curvature."""
    cells, spline = problem.cells, problem.spline
    objective = 0.0
    for row in range(len(values)):
        pull = 0.0
        for column in range(len(values)):
            pull += problem.precision[row, column] * values[column]
        gradient[row] = -pull
        objective -= 0.5 * pull * values[row]
    for cell in range(len(counts)):
        chosen, other = np.uint64(cells.chosen[cell]), np.uint64(cells.other[cell])
        gap = values[other] - values[chosen]
        inside = min(max(gap, -_GAP_LIMIT), _GAP_LIMIT - 1e-9)
        interval = np.uint64((inside + _GAP_LIMIT) * _STEPS_PER_JND)
        offset = inside + _GAP_LIMIT - interval / _STEPS_PER_JND
        outcome = np.uint64(cells.tie[cell])
        cubic, square = spline[outcome, interval, 0] * offset, spline[outcome, interval, 1]
        linear, constant = spline[outcome, interval, 2], spline[outcome, interval, 3]
        slope = counts[cell] * ((3 * cubic + 2 * square) * offset + linear)
        objective += counts[cell] * (((cubic + square) * offset + linear) * offset + constant)
        objective += slope * (gap - inside)
        gradient[other] += slope
        gradient[chosen] -= slope
        curvature[cell] = counts[cell] * max(-6 * cubic - 2 * square, 0.0)
    return objective


@njit(cache=True, nogil=True, fastmath={"contract", "reassoc"})
def _factorise(problem: Problem, curvature: Floats, factor: Floats) -> None:
    cells, fixed = problem.cells, problem.fixed
    for row in range(len(factor)):
        for column in range(row + 1):
            factor[row, column] = problem.precision[fixed + row, fixed + column]
    for cell in range(len(curvature)):
        low = min(cells.chosen[cell], cells.other[cell]) - fixed
        high = max(cells.chosen[cell], cells.other[cell]) - fixed
        if high >= 0:
            factor[high, high] += curvature[cell]
        if low >= 0:
            factor[low, low] += curvature[cell]
            factor[high, low] -= curvature[cell]
    # Not LAPACK: its call costs more than a ten-condition factorisation, and its threads change the digits.
    for row in range(len(factor)):
        for column in range(row + 1):
            rest = factor[row, column]
            for inner in range(column):
                rest -= factor[row, inner] * factor[column, inner]
            factor[row, column] = rest / factor[column, column] if column < row else np.sqrt(max(rest, 1e-12))


@njit(cache=True, nogil=True, fastmath={"contract", "reassoc"})
def _solve(factor: Floats, gradient: Floats, step: Floats) -> float:
    """Fill in Newton's step, and return its squared length in standard errors."""
    size = 0.0
    for row in range(len(step)):
        rest = gradient[row]
        for column in range(row):
            rest -= factor[row, column] * step[column]
        step[row] = rest / factor[row, row]
        size += step[row] ** 2
    for row in range(len(step) - 1, -1, -1):
        settled = step[row] = step[row] / factor[row, row]
        for column in range(row):
            step[column] -= factor[row, column] * settled
    return size
