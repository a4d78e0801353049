"""The one solver, which every model of comparisons hands its problem to."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.linalg import solve_triangular
from scipy.optimize import minimize_scalar

from noticeable.scaling import newton
from noticeable.scaling.problem import Problem, Stimuli
from noticeable.support.arrays import Floats, Mask
from noticeable.support.errors import InputError

# A climb ends when the square of its next step, in standard errors, is below this.
_EXACT = 1e-10
# For a resample, per parameter. That last step is still taken, and leaves far less than the draws' own noise.
_ENOUGH_FOR_A_RESAMPLE = 4e-3
# From this many parameters on, up to five times that will do; it moves a width by 0.2%.
_LARGE_SCALE = 60


class ConvergenceError(InputError):
    """The answers pin no finite scale down."""


@dataclass(frozen=True)
class Peak:
    problem: Problem
    parameters: Floats
    height: float
    # The lower Cholesky factor of the free parameters' posterior precision.
    factor: Floats

    def values(self, stimuli: Stimuli | None = None) -> Floats:
        return self._place(stimuli or self.problem.stimuli)[0]

    def error_map(self, stimuli: Stimuli) -> Floats:
        """Times independent standard normal numbers, this gives the posterior errors of the stimuli."""
        held = np.zeros((self.problem.fixed, len(self.factor)))
        by_parameter = np.vstack([held, self._inverse_factor.T])
        slopes = self._place(stimuli)[1]
        return np.asarray(sum(slopes[:, [term]] * by_parameter[stimuli.terms[:, term]] for term in range(5)))

    def standard_error(self, stimuli: Stimuli) -> Floats:
        return np.asarray(np.linalg.norm(self.error_map(stimuli), axis=1))

    @property
    def parameter_variances(self) -> Floats:
        return np.concatenate([np.zeros(self.problem.fixed), (self._inverse_factor**2).sum(axis=0)])

    def scatter(self, stimuli: Stimuli, among: Mask) -> Floats:
        """How far other answers would move each value, relative to the mean of those `among`.

        That is less than the standard error, which holds the prior's share and the error of the zero.
        """
        errors = self.error_map(stimuli)
        errors = errors - errors[among].mean(axis=0)
        return np.asarray(
            np.sqrt(np.maximum((errors**2 - errors @ self._prior_share * errors).sum(axis=1), 0))
        )

    @property
    def log_evidence(self) -> float:
        """By Laplace's approximation, but for the prior's normalising constant."""
        return float(self.height - np.log(np.diag(self.factor)).sum())

    @property
    def effective_parameters(self) -> float:
        """How many parameters the answers determine, as opposed to the prior."""
        return float(len(self.factor) - np.trace(self._prior_share))

    @cached_property
    def _prior_share(self) -> Floats:
        prior = self.problem.prior_precision[self.problem.fixed :, self.problem.fixed :]
        return np.asarray(self._inverse_factor @ prior @ self._inverse_factor.T)

    @cached_property
    def _inverse_factor(self) -> Floats:
        return np.asarray(solve_triangular(self.factor, np.eye(len(self.factor)), lower=True), dtype=float)

    def _place(self, stimuli: Stimuli) -> tuple[Floats, Floats]:
        values, slopes = np.empty(len(stimuli.terms)), np.empty(stimuli.terms.shape)
        newton.place(stimuli, self.parameters, values, slopes)
        return values, slopes


def find_peaks(problem: Problem, counts: Floats, starts: Sequence[Floats]) -> list[Peak]:
    """The peak that each start leads to, the highest first. At least one start must arrive."""
    peaks = []
    for start in starts:
        parameters = np.array(start, dtype=float)
        factor = np.zeros((len(start) - problem.fixed,) * 2)
        height = newton.climb(problem, counts, parameters, factor, _EXACT)
        if np.isfinite(height):
            peaks.append(Peak(problem, parameters, height, np.tril(factor)))
    if not peaks:
        raise ConvergenceError("the fit did not converge. Keep the prior on, or add answers.")
    return sorted(peaks, key=lambda peak: -peak.height)


def refit(peaks: Sequence[Peak], outputs: Stimuli, counts: Floats) -> Floats:
    """The outputs for each row of `counts`, at the best of the climbs from `peaks`; NaN if none arrives."""
    results = np.full((len(counts), len(outputs.terms)), np.nan)
    starts, factors = np.array([one.parameters for one in peaks]), np.array([one.factor for one in peaks])
    size = max(factors.shape[1], 1)
    tolerance = _ENOUGH_FOR_A_RESAMPLE * size * min(max(size / _LARGE_SCALE, 1), 5)
    newton.climb_all(peaks[0].problem, counts, starts, factors, outputs, tolerance, results)
    return results


def best_between(height: Callable[[float], float], bounds: tuple[float, float], tolerance: float) -> float:
    """Where `height` peaks: for the single numbers, such as ν, that are held while the scale is climbed."""
    found = minimize_scalar(
        lambda x: -height(x), bounds=bounds, method="bounded", options={"xatol": tolerance}
    )
    return float(found.x)
