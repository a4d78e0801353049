"""Scales with a free value per condition, which assume no order."""

from dataclasses import dataclass

import numpy as np
from scipy.linalg import solve_triangular
from scipy.optimize import minimize_scalar

from noticeable.scaling.comparisons import Comparisons
from noticeable.scaling.likelihoods import Davidson
from noticeable.scaling.solver import Optimum, Problem, maximise
from noticeable.support.arrays import Floats

# The prior's standard deviation in JND: this many times the scales' own spread, and no less than the least.
_PRIOR_WIDTHS = 2.5
_LEAST_PRIOR_SD = 2.0
_LOG_NU_PRIOR_SD = 2.0


@dataclass(frozen=True)
class ReferenceScale:
    """One reference's JND values, the zero first, with a normal approximation of their posterior."""

    reference: str
    conditions: list[str]
    jnd: Floats
    # Times independent standard normal numbers, this gives the values' errors.
    error_map: Floats

    @property
    def standard_error(self) -> Floats:
        return np.asarray(np.linalg.norm(self.error_map, axis=1))

    def draws(self, count: int, rng: np.random.Generator) -> Floats:
        return self.jnd + rng.standard_normal((count, self.error_map.shape[1])) @ self.error_map.T


@dataclass(frozen=True)
class FreeModel:
    """The prior pulls all of a reference's conditions, its original too, weakly towards their mean."""

    likelihood: Davidson
    prior_sd: float

    def scale(self, comparisons: Comparisons) -> ReferenceScale:
        optimum = self.optimum(comparisons)
        inverse = solve_triangular(optimum.factor, np.eye(len(optimum.factor)), lower=True).T
        error_map = np.vstack([np.zeros(len(inverse)), inverse])
        return ReferenceScale(comparisons.reference, comparisons.conditions, optimum.values, error_map)

    def optimum(self, comparisons: Comparisons) -> Optimum:
        size = len(comparisons.conditions)
        precision = (np.eye(size) - 1 / size) / self.prior_sd**2
        problem = Problem(comparisons.cells, self.likelihood.spline, precision, 1)
        return maximise(problem, comparisons.counts, np.zeros(size))


def learn_davidson(references: list[Comparisons]) -> FreeModel:
    """Learn what all references share: how wide the prior is, and how readily people tie."""
    if not references:
        return FreeModel(Davidson(0.0), _LEAST_PRIOR_SD)
    ties = sum(one.counts[one.cells.tie == 1].sum() for one in references)
    wins = sum(one.counts[one.cells.tie == 0].sum() for one in references)
    first_guess = Davidson(2 * ties / (wins + 1))
    prior_sd = _LEAST_PRIOR_SD
    for _ in range(2):
        model = FreeModel(first_guess, prior_sd)
        spread = np.sqrt(np.mean([model.optimum(one).values.var() for one in references]))
        prior_sd = max(_LEAST_PRIOR_SD, _PRIOR_WIDTHS * float(spread))
    if not ties:
        return FreeModel(first_guess, prior_sd)

    def cost(log_nu: float) -> float:
        # The values are integrated out: fitted, a dozen of them per 48 answers would inflate ν.
        model = FreeModel(Davidson(np.exp(log_nu)), prior_sd)
        optima = [model.optimum(one) for one in references]
        evidence = sum(one.objective - np.log(np.diag(one.factor)).sum() for one in optima)
        return float((log_nu / _LOG_NU_PRIOR_SD) ** 2 / 2 - evidence)

    best = minimize_scalar(cost, bounds=(-12, 8), method="bounded", options={"xatol": 1e-6})
    return FreeModel(Davidson(float(np.exp(best.x))), prior_sd)
