"""95% intervals for any model that can be refitted."""

from dataclasses import dataclass

import numpy as np
from scipy.special import ndtri, stdtrit

from noticeable.scaling.resampling import Refit, Sample, bootstrap, observers_variance
from noticeable.support.arrays import Floats

METHODS = ("auto", "answers", "questions", "observers")
Z95 = float(ndtri(0.975))

_OBSERVERS_TO_RESAMPLE = 20
# Two observers say next to nothing of how others would differ.
FEWEST_OBSERVERS = 2.5
_JACKKNIFE_REFITS = 60


@dataclass(frozen=True)
class Estimator:
    values: Floats
    # From the posterior, which takes the answers to be independent.
    standard_error: Floats
    sample: Sample
    refit: Refit
    # For values that cannot be negative.
    logarithmic: bool = False


@dataclass(frozen=True)
class Interval:
    low: Floats
    high: Floats
    method: str

    def spanning(self, other: "Interval") -> "Interval":
        return Interval(np.minimum(self.low, other.low), np.maximum(self.high, other.high), self.method)


def interval(estimator: Estimator, method: str, resamples: int, seed: np.random.SeedSequence) -> Interval:
    """`auto` always holds the posterior's interval, since resampling sparse or unanimous answers sees
    too little of their error, and adds what the observers' differences call for.
    """
    if not resamples:
        nothing = np.full(len(estimator.values), np.nan)
        return Interval(nothing, nothing, "none")
    weights = estimator.sample.weight_by_observer
    if not len(weights) or not estimator.standard_error.any():
        return posterior_interval(estimator)
    if method != "auto":
        return _percentiles(estimator, method, resamples, seed)
    observers = effective_observers(weights)
    if observers < FEWEST_OBSERVERS:
        return posterior_interval(estimator)
    t95 = float(stdtrit(observers - 1, 0.975))
    if len(weights) >= _OBSERVERS_TO_RESAMPLE:
        # Percentiles of resamples are too narrow by this factor (Hesterberg 2015).
        widening = t95 / Z95 * np.sqrt(observers / (observers - 1))
        found = _percentiles(estimator, "observers", resamples, seed)
        own = Z95 * estimator.standard_error
        below, above = (
            np.sqrt(own**2 + widening**2 * np.fmax(np.maximum(reach, 0) ** 2 - own**2, 0))
            for reach in (estimator.values - found.low, found.high - estimator.values)
        )
        low = estimator.values - below
        floor = np.fmin(found.low, posterior_interval(estimator).low) if estimator.logarithmic else -np.inf
        return Interval(np.maximum(low, floor), estimator.values + above, found.method)
    rng, shuffles = np.random.default_rng(seed), -(-_JACKKNIFE_REFITS // len(weights))
    own, noise = (
        observers_variance(estimator.sample, estimator.refit, rng, shuffles=shuffles),
        estimator.standard_error**2,
    )
    # A few observers give each value's own figure little to go on, so it is averaged with all the values'.
    between = np.maximum((own + noise * np.mean(own[noise > 0] / noise[noise > 0])) / 2, 0)
    margin = np.sqrt((Z95 * estimator.standard_error) ** 2 + t95**2 * between)
    return _around(estimator, margin, "posterior and jackknife over observers")


def effective_observers(answers_each: Floats) -> float:
    """An observer who gave few of the answers counts for less than one (Kish 1965)."""
    return float(answers_each.sum() ** 2 / (answers_each**2).sum())


def posterior_interval(estimator: Estimator) -> Interval:
    return _around(estimator, Z95 * estimator.standard_error, "posterior")


def _around(estimator: Estimator, margin: Floats, method: str) -> Interval:
    values = estimator.values
    if not estimator.logarithmic:
        return Interval(values - margin, values + margin, method)
    ratio = np.exp(np.minimum(margin / np.maximum(values, 1e-300), 30))
    return Interval(values / ratio, values * ratio, method)


def _percentiles(estimator: Estimator, scheme: str, resamples: int, seed: np.random.SeedSequence) -> Interval:
    draws = np.sort(bootstrap(estimator.sample, estimator.refit, scheme, resamples, seed), axis=0)
    # A failed refit is NaN, and sorts last. With many of them, the rest are no fair sample.
    last = (~np.isnan(draws)).sum(axis=0) - 1
    columns = np.arange(draws.shape[1])
    low, high = (draws[np.rint(share * last).astype(int), columns] for share in (0.025, 0.975))
    unsound = last + 1 < 0.9 * resamples
    # Resampling unanimous or single answers moves nothing, which is no sign of certainty.
    unsound |= (high - low < 1e-3 * estimator.standard_error) & (estimator.standard_error > 0)
    return Interval(np.where(unsound, np.nan, low), np.where(unsound, np.nan, high), f"resampled {scheme}")
