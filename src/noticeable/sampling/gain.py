"""How much one more answer is expected to teach, under a normal posterior."""

from collections.abc import Sequence

import numpy as np
from scipy.special import ndtr

from noticeable.sampling.ledger import Pair
from noticeable.scaling.ladder_posterior import gap_variances
from noticeable.scaling.likelihoods import PROBIT_PER_JND
from noticeable.support.arrays import Floats

# People slip, so an all but certain answer says even less than Thurstone's model has it.
_LAPSES = 0.02
# Bounds the cost of a question when very many observers share one reference.
_MOST_WAITING = 16
# In JND.
_GRAIN = 1.5


def explained(gap: Floats, variance: Floats) -> Floats:
    """By how much an answer about this gap is expected to lower the variance of any value.

    That is the result times the square of the value's covariance with the gap. It is exact: the variance,
    over the two outcomes, of the value's posterior mean.
    """
    spread = variance + 1 / PROBIT_PER_JND**2
    z = gap / np.sqrt(spread)
    chance = _LAPSES / 2 + (1 - _LAPSES) * ndtr(z)
    return np.asarray((1 - _LAPSES) ** 2 / (2 * np.pi) * np.exp(-z * z) / (spread * chance * (1 - chance)))


def stakes(covariance: Floats, interest: Floats) -> Floats:
    """The quadratic form that turns a fall in the values' covariance into information about their gaps.

    Each gap counts by its `interest`, as seen through noise of `_GRAIN`: without that, halving the
    variance of a gap that is already pinned would be worth as much as halving that of one in doubt.
    """
    weights = interest / (2 * (gap_variances(covariance) + _GRAIN**2))
    return np.asarray(np.diag(weights.sum(axis=0)) - weights)


def expected_gains(mean: Floats, covariance: Floats, own_stakes: Floats, elsewhere: Floats) -> Floats:
    """For every pair, the information that its answer gives, to first order.

    `elsewhere` is covariance · stakes · covariance, summed over the other references.
    """
    reach = gap_variances(covariance @ own_stakes @ covariance + elsewhere)
    return reach * explained(mean[:, None] - mean, gap_variances(covariance))


def after_waiting(mean: Floats, covariance: Floats, waiting: Sequence[Pair]) -> Floats:
    """The covariance that is expected once the questions now with observers are answered."""
    for _, first, second in waiting[-_MOST_WAITING:]:
        with_gap = covariance[first] - covariance[second]
        share = explained(mean[first] - mean[second], with_gap[first] - with_gap[second])
        covariance = covariance - share * with_gap[:, None] * with_gap
    return covariance
