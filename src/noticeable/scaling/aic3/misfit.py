"""How far the conditions lie off their curves. Refitting the curves can never show that error."""

import numpy as np

from noticeable.scaling.aic3.checks import Check
from noticeable.scaling.aic3.search import Search
from noticeable.support.arrays import Floats


def scatter_off_curves(searches: list[Search], shape: Check) -> float:
    """A standard deviation in JND for the whole study, or 0 unless its `shape` check is flagged.

    By the method of moments (DerSimonian and Laird 1986): each degree of freedom of the χ² exceeds 1 by
    that variance times a condition's precision.
    """
    precisions = np.concatenate([_precisions(one) for one in searches])
    # One reference can flag the check while the sum shows no excess.
    if not (shape.flagged and shape.value > shape.freedom > 0 and len(precisions)):
        return 0.0
    return float(np.sqrt((shape.value / shape.freedom - 1) / precisions.mean()))


def _precisions(search: Search) -> Floats:
    """Of each sound condition's free value, given the others."""
    peak = search.free.peak
    measured = np.setdiff1d(np.flatnonzero(search.sound), list(search.design.anchors))
    parameters = peak.problem.stimuli.terms[measured, 0] - peak.problem.fixed
    return np.asarray((peak.factor[parameters] ** 2).sum(axis=1) / search.dispersion)
