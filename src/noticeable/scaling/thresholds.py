"""Thresholds from staircases, some of which left their ladder.

Such a run is censored: its threshold lies beyond that end, by an unknown amount. A median needs no more than
that, where a mean would need the amount. So its level is infinite here, and so is a median that falls on it.
"""

from functools import cache
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.special import ndtri, softmax

from noticeable.scaling.likelihoods import log_chance
from noticeable.support.arrays import Floats, Indices, Mask

_RESAMPLES = 1000
# The psychometric function's place and width, as shares of the ladder's length.
_PLACES, _WIDTHS = np.linspace(-0.5, 1.5, 161), np.geomspace(0.015, 0.5, 12)
_LAPSES = 0.02


class Threshold(NamedTuple):
    level: float
    low: float
    high: float


def run_interval(levels: Indices, reached: Mask, ends: tuple[int, int], down: int) -> tuple[float, float]:
    """The 95% interval of the level on which a `down`-down, 1-up staircase settles.

    It is the posterior of a probit psychometric function, which holds however the levels were chosen.
    """
    first, length = ends[0], ends[1] - ends[0]
    yes, no = _log_chances(length, down)
    posterior = softmax(yes[levels[reached] - first].sum(axis=0) + no[levels[~reached] - first].sum(axis=0))
    low, high = first + length * np.interp([0.025, 0.975], posterior.sum(axis=1).cumsum(), _PLACES)
    return float(low), float(high)


@cache
def _log_chances(length: int, down: int) -> tuple[Floats, Floats]:
    """Of reaching the threshold and of falling short, by level, place and width."""
    past = np.linspace(0, 1, length + 1)[:, None, None] - _PLACES[:, None]
    z = past / _WIDTHS + ndtri(1 - 0.5 ** (1 / down))
    return log_chance(z, _LAPSES), log_chance(-z, _LAPSES)


def median_threshold(runs: pd.DataFrame) -> Threshold:
    """Of runs with a `level`, its `low` and `high`, a `weight`, a `reference` and an `observer`.

    References and observers are resampled at once (Owen 2007). Few of either show too little of their spread,
    so the interval also holds the runs' own errors.
    """
    units = np.array([pd.factorize(runs[name], sort=True)[0] for name in ("reference", "observer")])
    order = np.lexsort((*units[::-1], runs["level"].to_numpy(float)))
    level, weight, *ends = (runs[name].to_numpy(float)[order] for name in ("level", "weight", "low", "high"))
    median = float(_median(level, weight[None])[0])
    low = high = median
    if len(runs) > 1:
        rng, weights = np.random.default_rng(0), weight
        for unit in units[:, order]:
            count = unit.max() + 1
            weights = weights * rng.multinomial(count, np.ones(count) / count, _RESAMPLES)[:, unit]
        medians = _median(level, weights[weights.any(axis=1)])
        low, high = np.quantile(medians[~np.isnan(medians)], [0.025, 0.975], method="nearest")
    if np.isfinite(median):
        found = np.isfinite(level)
        below, above = (np.median(end[found] - level[found]) / np.sqrt(len(runs)) for end in ends)
        low, high = min(low, median + min(below, 0)), max(high, median + max(above, 0))
    return Threshold(median, float(low), float(high))


def _median(level: Floats, weights: Floats) -> Floats:
    """Of rising levels, under each row of weights. Halfway between the two infinities it is NaN."""
    share = weights.cumsum(axis=1) / weights.sum(axis=1, keepdims=True)
    lower, upper = (level[(share > 0.5 + slack).argmax(axis=1)] for slack in (-1e-9, 1e-9))
    with np.errstate(invalid="ignore"):
        return np.asarray((lower + upper) / 2)
