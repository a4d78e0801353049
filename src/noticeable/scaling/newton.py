"""The solver's compiled core: Newton's method on any likelihood of the gap between two stimuli."""

from functools import partial
from typing import NamedTuple

import numpy as np

from noticeable.scaling.problem import Problem, Stimuli
from noticeable.support.arrays import Floats
from noticeable.support.compiling import compiled

_GAP_LIMIT = 64
_STEPS_PER_JND = 16
_INTERVALS = 2 * _GAP_LIMIT * _STEPS_PER_JND
GAP_GRID = np.linspace(-_GAP_LIMIT, _GAP_LIMIT, _INTERVALS + 1)

_MOST_STEPS = 2000
_LONGEST_STEP = 3.0
_TERMS = 5

_kernel = partial(compiled, fastmath={"contract", "reassoc"})


class _Scratch(NamedTuple):
    values: Floats
    slopes: Floats  # of each value by its five terms
    pull: Floats  # the gradient by value
    by_cell: Floats  # one answer's log-likelihood, slope and curvature
    pin_curvature: Floats
    degree: Floats
    gradient: Floats
    product: Floats
    step: Floats
    before: Floats


@_kernel
def place(stimuli: Stimuli, parameters: Floats, values: Floats, slopes: Floats) -> None:
    """Fill in where each stimulus lies, and how that moves with each of its terms."""
    terms = stimuli.terms
    for index in range(len(values)):
        position, stretch = stimuli.position[index], stimuli.stretch[index]
        if np.isnan(position):
            d, by_base, by_rate = stretch * parameters[terms[index, 0]], stretch, 0.0
        else:
            d = stretch * np.exp(parameters[terms[index, 0]] + parameters[terms[index, 1]] * position)
            by_base, by_rate = d, d * position
        gain, square = parameters[terms[index, 3]], parameters[terms[index, 4]]
        values[index] = parameters[terms[index, 2]] + (gain + square * d) * d
        slopes[index, 0] = (gain + 2 * square * d) * by_base
        slopes[index, 1] = (gain + 2 * square * d) * by_rate
        slopes[index, 2], slopes[index, 3], slopes[index, 4] = 1.0, d, d * d


@_kernel
def climb_all(
    problem: Problem,
    counts: Floats,
    starts: Floats,
    factors: Floats,
    outputs: Stimuli,
    tolerance: float,
    results: Floats,
) -> None:
    """For each row of `counts`, climb from every start, and fill in the outputs at the highest peak."""
    scratch = _scratch(problem)
    parameters, factor = np.empty(starts.shape[1]), np.empty(factors.shape[1:])
    slopes = np.empty((results.shape[1], _TERMS))
    best, at_start = np.full(len(counts), -np.inf), np.empty_like(scratch.by_cell)
    for start in range(len(starts)):
        # The first step is the same sum with other counts, so it needs no likelihood.
        place(problem.stimuli, starts[start], scratch.values, scratch.slopes)
        _rate_cells(problem, scratch.values, at_start)
        for row in range(len(counts)):
            _copy(starts[start], parameters)
            _copy(factors[start].ravel(), factor.ravel())
            place(problem.stimuli, parameters, scratch.values, scratch.slopes)
            height = _add_up(problem, counts[row], parameters, at_start, scratch)
            height = _climb(problem, counts[row], parameters, height, factor, tolerance, scratch)
            if height > best[row]:
                best[row] = height
                place(outputs, parameters, results[row], slopes)


@_kernel
def climb(problem: Problem, counts: Floats, parameters: Floats, factor: Floats, tolerance: float) -> float:
    """Move `parameters` to a peak and return its height, or NaN. `factor` is then the one at the peak."""
    scratch = _scratch(problem)
    height = _evaluate(problem, counts, parameters, scratch)
    _factorise(problem, counts, parameters, scratch, factor)
    if np.isnan(_climb(problem, counts, parameters, height, factor, tolerance, scratch)):
        return np.nan
    height = _evaluate(problem, counts, parameters, scratch)
    _factorise(problem, counts, parameters, scratch, factor)
    return height


@_kernel
def _scratch(problem: Problem) -> _Scratch:
    stimuli, parameters = len(problem.stimuli.position), len(problem.prior_mean)
    return _Scratch(
        np.empty(stimuli),
        np.empty((stimuli, _TERMS)),
        np.empty(stimuli),
        np.empty((3, len(problem.cells.tie))),
        np.empty(stimuli),
        np.empty(stimuli),
        np.empty(parameters),
        np.empty((stimuli, parameters)),
        np.empty(parameters - problem.fixed),
        np.empty(parameters),
    )


@_kernel
def _copy(source: Floats, target: Floats) -> None:
    # Slice assignment would add seconds of compiling.
    for index in range(len(source)):
        target[index] = source[index]


@_kernel
def _climb(
    problem: Problem,
    counts: Floats,
    parameters: Floats,
    height: float,
    factor: Floats,
    tolerance: float,
    scratch: _Scratch,
) -> float:
    """`factor` serves for as long as it shrinks the steps quickly: on a large scale, to the end."""
    fixed, step, before = problem.fixed, scratch.step, scratch.before
    last_size = np.inf
    for _ in range(_MOST_STEPS):
        size = _solve(factor, scratch.gradient, fixed, step)
        if size > 0.1 * last_size:
            _factorise(problem, counts, parameters, scratch, factor)
            size = _solve(factor, scratch.gradient, fixed, step)
        last_size = size
        _copy(parameters, before)
        length = _safe_length(problem, scratch)
        while True:
            for index in range(len(step)):
                parameters[fixed + index] = before[fixed + index] + length * step[index]
            if size < tolerance:
                return height + size / 2
            reached = _evaluate(problem, counts, parameters, scratch)
            if reached >= height + 0.1 * length * size - 1e-13 * abs(height):
                break
            length /= 2
            if not length * size > 1e-6 * tolerance:
                return np.nan
        height = reached
    return np.nan


@_kernel
def _safe_length(problem: Problem, scratch: _Scratch) -> float:
    """How much of the step to try. It ends just past the first floor, which the next step then feels."""
    pins, terms, length = problem.pins, problem.stimuli.terms, 1.0
    for move in scratch.step:
        length = min(length, _LONGEST_STEP / abs(move))
    for pin in range(len(pins.floor)):
        index = pins.stimulus[pin]
        room, fall = scratch.values[index] - pins.target[pin], 0.0
        if pins.floor[pin] and room >= 0:
            for term in range(_TERMS):
                if terms[index, term] >= problem.fixed:
                    fall -= scratch.slopes[index, term] * scratch.step[terms[index, term] - problem.fixed]
            if fall > 0:
                length = min(length, (room + 0.1 / pins.precision[pin]) / fall)
    return length


@_kernel
def _evaluate(problem: Problem, counts: Floats, parameters: Floats, scratch: _Scratch) -> float:
    place(problem.stimuli, parameters, scratch.values, scratch.slopes)
    _rate_cells(problem, scratch.values, scratch.by_cell)
    return _add_up(problem, counts, parameters, scratch.by_cell, scratch)


@_kernel
def _rate_cells(problem: Problem, values: Floats, by_cell: Floats) -> None:
    cells, spline = problem.cells, problem.spline
    for cell in range(len(cells.tie)):
        # Unsigned, so that no index is checked for being negative.
        gap = values[np.uint64(cells.other[cell])] - values[np.uint64(cells.chosen[cell])]
        inside = gap if gap > -_GAP_LIMIT else -_GAP_LIMIT
        inside = inside if inside < _GAP_LIMIT - 1e-9 else _GAP_LIMIT - 1e-9
        interval = int((inside + _GAP_LIMIT) * _STEPS_PER_JND)
        offset = inside + _GAP_LIMIT - interval * (1 / _STEPS_PER_JND)
        piece = np.uint64(4 * (cells.tie[cell] * _INTERVALS + interval))
        cubic, square = spline[piece] * offset, spline[piece + np.uint64(1)]
        linear, constant = spline[piece + np.uint64(2)], spline[piece + np.uint64(3)]
        slope = (3 * cubic + 2 * square) * offset + linear
        by_cell[0, cell] = ((cubic + square) * offset + linear) * offset + constant + slope * (gap - inside)
        by_cell[1, cell] = slope
        by_cell[2, cell] = -6 * cubic - 2 * square


@_kernel
def _add_up(
    problem: Problem, counts: Floats, parameters: Floats, by_cell: Floats, scratch: _Scratch
) -> float:
    """The log-posterior. Fills in its gradient."""
    cells, pins = problem.cells, problem.pins
    values, pull, gradient = scratch.values, scratch.pull, scratch.gradient
    height = 0.0
    for row in range(len(parameters)):
        total = 0.0
        for column in range(len(parameters)):
            total += problem.prior_precision[row, column] * (parameters[column] - problem.prior_mean[column])
        gradient[row] = -total
        height -= 0.5 * total * (parameters[row] - problem.prior_mean[row])
    for index in range(len(values)):
        pull[index] = scratch.pin_curvature[index] = 0.0
    for cell in range(len(cells.tie)):
        height += counts[cell] * by_cell[0, cell]
        slope = counts[cell] * by_cell[1, cell]
        pull[np.uint64(cells.other[cell])] += slope
        pull[np.uint64(cells.chosen[cell])] -= slope
    for pin in range(len(pins.target)):
        index, counted = pins.stimulus[pin], len(cells.tie) + pin
        shortfall = pins.target[pin] - values[index]
        if shortfall > 0 or not pins.floor[pin]:
            precision = pins.precision[pin] * (counts[counted] if counted < len(counts) else 1.0)
            height -= 0.5 * precision * shortfall**2
            pull[index] += precision * shortfall
            scratch.pin_curvature[index] += precision
    for index in range(len(values)):
        for term in range(_TERMS):
            gradient[problem.stimuli.terms[index, term]] += pull[index] * scratch.slopes[index, term]
    return height


@_kernel
def _factorise(
    problem: Problem, counts: Floats, parameters: Floats, scratch: _Scratch, factor: Floats
) -> None:
    """The lower Cholesky factor of minus the Hessian; away from a peak, of its Gauss–Newton part."""
    _fill_gauss_newton(problem, counts, scratch, factor)
    _add_bending(problem, parameters, scratch, factor)
    if not _cholesky(factor):
        _fill_gauss_newton(problem, counts, scratch, factor)
        _cholesky(factor)


@_kernel
def _fill_gauss_newton(problem: Problem, counts: Floats, scratch: _Scratch, factor: Floats) -> None:
    """The prior's precision plus JᵀLJ, for the curvatures' Laplacian L, as a matrix plus its transpose."""
    cells, terms, fixed = problem.cells, problem.stimuli.terms, problem.fixed
    slopes, product, degree = scratch.slopes, scratch.product, scratch.degree
    _copy(scratch.pin_curvature, degree)
    product.fill(0.0)
    for cell in range(len(cells.tie)):
        chosen, other, curvature = (
            cells.chosen[cell],
            cells.other[cell],
            counts[cell] * scratch.by_cell[2, cell],
        )
        if curvature > 0:
            degree[chosen] += curvature
            degree[other] += curvature
            for term in range(_TERMS):
                product[chosen, np.uint64(terms[other, term])] -= curvature * slopes[other, term]
    for row in range(len(factor)):
        for column in range(len(factor)):
            factor[row, column] = problem.prior_precision[fixed + row, fixed + column] / 2
    for index in range(len(degree)):
        for term in range(_TERMS):
            product[index, terms[index, term]] += degree[index] / 2 * slopes[index, term]
        for term in range(_TERMS):
            free = terms[index, term] - fixed
            if free >= 0:
                for column in range(len(factor)):
                    factor[free, column] += slopes[index, term] * product[index, fixed + column]


@_kernel
def _add_bending(problem: Problem, parameters: Floats, scratch: _Scratch, factor: Floats) -> None:
    """Add the stimuli's own second derivatives, without which a misfitting curve converges slowly."""
    terms, fixed = problem.stimuli.terms, problem.fixed
    for index in range(len(terms)):
        position, d, pull = problem.stimuli.position[index], scratch.slopes[index, 3], scratch.pull[index]
        on_curve = not np.isnan(position)
        by_base = d if on_curve else problem.stimuli.stretch[index]
        twice = 2 * parameters[terms[index, 4]] * by_base**2 + (scratch.slopes[index, 0] if on_curve else 0.0)
        position = position if on_curve else 0.0
        for first in range(2):
            row, weight = terms[index, first] - fixed, pull * (position if first else 1.0)
            if row >= 0:
                for second, bend in enumerate(
                    (twice / 2, twice / 2 * position, 0.0, by_base, 2 * d * by_base)
                ):
                    if terms[index, second] >= fixed:
                        factor[row, terms[index, second] - fixed] -= weight * bend


@_kernel
def _cholesky(factor: Floats) -> bool:
    """Factorise the matrix plus its transpose in place, and say whether that was positive definite."""
    # Not LAPACK: its call costs more than a small factorisation, and its threads change the digits.
    positive = True
    for row in range(len(factor)):
        for column in range(row + 1):
            rest = factor[row, column] + factor[column, row]
            for inner in range(column):
                rest -= factor[row, inner] * factor[column, inner]
            if column < row:
                factor[row, column] = rest / factor[column, column]
            else:
                positive &= rest > 0
                factor[row, row] = np.sqrt(max(rest, 1e-12))
    return positive


@_kernel
def _solve(factor: Floats, gradient: Floats, fixed: int, step: Floats) -> float:
    """Fill in Newton's step, and return its squared length in standard errors."""
    size = 0.0
    for row in range(len(step)):
        rest = gradient[fixed + row]
        for column in range(row):
            rest -= factor[row, column] * step[column]
        step[row] = rest / factor[row, row]
        size += step[row] ** 2
    for row in range(len(step) - 1, -1, -1):
        settled = step[row] = step[row] / factor[row, row]
        for column in range(row):
            step[column] -= factor[row, column] * settled
    return size
