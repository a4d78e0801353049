"""How far the conditions lie off their curves. Refitting the curves can never show that error."""

import numpy as np
from scipy import stats

from noticeable.scaling.aic3.search import Search
from noticeable.support.arrays import Floats


def scatter_off_curves(searches: list[Search], level: float) -> float:
    """A standard deviation in JND for the whole study, or 0 unless free values fit better at this level.

    By the method of moments (DerSimonian and Laird 1986): each degree of freedom of the χ² exceeds 1 by
    that variance times a condition's precision.
    """
    statistic, freedom = np.sum([one.likelihood_ratio(one.free, one.best) for one in searches], axis=0)
    precisions = np.concatenate([_precisions(one) for one in searches])
    if freedom < 0.5 or not len(precisions) or stats.chi2.sf(statistic, freedom) >= level:
        return 0.0
    return float(np.sqrt((statistic / freedom - 1) / precisions.mean()))


def _precisions(search: Search) -> Floats:
    """Of each sound condition's free value, given the others."""
    peak = search.free.peak
    measured = np.setdiff1d(np.flatnonzero(search.sound), list(search.design.anchors))
    parameters = peak.problem.stimuli.terms[measured, 0] - peak.problem.fixed
    return np.asarray((peak.factor[parameters] ** 2).sum(axis=1) / search.dispersion)
