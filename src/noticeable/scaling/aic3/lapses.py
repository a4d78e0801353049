"""Slips on obvious pairs, which the published model lacks. Without them, each pulls the whole scale in."""

from dataclasses import replace

import numpy as np

from noticeable.scaling.aic3.model import WEAK_PRIOR, CurvePrior, Model, Normal
from noticeable.scaling.aic3.search import Fitted, Search
from noticeable.scaling.likelihoods import Thurstone
from noticeable.scaling.problem import ZERO
from noticeable.support.arrays import Floats

_RATES = (0.003, 0.006, 0.01, 0.015, 0.02, 0.03, 0.045, 0.07, 0.1)
# Log-likelihood that lapses must gain to be believed: chance gives this once in 140.
_GAIN = 3.0
_ROUNDS = 6
# The learned prior is this much wider than the curves' own spread, so that it stays weak.
_WIDENING = 1.4


def likeliest_lapses(searches: list[Search]) -> float:
    """One rate for all references."""
    gains = dict.fromkeys(_RATES, -sum(one.best.peak.height for one in searches))
    for rate in _RATES:
        likelihood = Thurstone(rate)
        for one in searches:
            model = replace(one.best.model, likelihood=likelihood)
            gains[rate] += model.peaks([fit.peak.parameters for fit in one.peaks])[0].height
    best = max(gains, key=gains.__getitem__)
    return best if gains[best] > _GAIN else 0.0


def with_lapses(searches: list[Search], rate: float, *, prior: bool) -> list[Search]:
    """Search again, under a prior learned from all the curves.

    Under the weak one, a sparse curve can run off to tens of JND by calling its few close answers slips.
    """
    learned, likelihood = _learned_prior(searches) if prior else WEAK_PRIOR, Thurstone(rate)
    return [Search(replace(one.best.model, likelihood=likelihood, curve_prior=learned)) for one in searches]


def _learned_prior(searches: list[Search]) -> CurvePrior:
    """By expectation maximisation, in which the weak prior counts as one more curve."""
    fits, (weak_mean, weak_sd) = [one.best for one in searches], np.array(WEAK_PRIOR).T
    for _ in range(_ROUNDS):
        curves = [(weak_mean, weak_sd**2), *(curve for fit in fits for curve in _sound_curves(fit))]
        means, variances = np.swapaxes(curves, 0, 1)
        mean, sd = (
            np.nanmean(means, axis=0),
            np.sqrt(np.nanvar(means, axis=0) + np.nanmean(variances, axis=0)),
        )
        fits = [_refitted(fit, CurvePrior(*map(Normal, mean, sd))) for fit in fits]
    return CurvePrior(*map(Normal, mean, np.minimum(_WIDENING * sd, weak_sd)))


def _sound_curves(fit: Fitted) -> list[tuple[Floats, Floats]]:
    """Each one's parameters and their variances. A curve without boosted answers has NaN for its γ."""
    design, means, variances = fit.model.design, fit.peak.parameters.copy(), fit.peak.parameter_variances
    means[ZERO] = variances[ZERO] = np.nan
    terms = [fit.model.terms[ladder.codec] for ladder in design.sound_ladders]
    return [(means[own], variances[own]) for own in terms]


def _refitted(fit: Fitted, prior: CurvePrior) -> Fitted:
    model = Model(fit.model.design, curve_prior=prior)
    return Fitted(model, model.peaks([fit.peak.parameters])[0])
