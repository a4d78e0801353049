"""What people said about each reference, as a normal likelihood of its noise-free values.

Arrays here have a row per reference and a slot per encode, padded to the longest reference.
"""

from dataclasses import dataclass
from typing import Protocol

import numpy as np
from numpy.polynomial.hermite_e import hermegauss
from scipy.special import softmax

from noticeable.scaling.likelihoods import Likelihood
from noticeable.support.arrays import Floats, Indices, Mask

_NODES, _NODE_WEIGHTS = hermegauss(15)


@dataclass(frozen=True)
class Normal:
    """The log-likelihood is pull·x − x·precision·x / 2."""

    precision: Floats
    pull: Floats


class Observations(Protocol):
    def first(self) -> "Approximation": ...


class Approximation(Protocol):
    @property
    def normal(self) -> Normal: ...

    def refined(self, mean: Floats, covariance: Floats) -> "Approximation":
        """A better approximation, given the posterior that this one led to."""


@dataclass(frozen=True)
class KnownErrors:
    """A finished scale, whose errors are normal as they stand."""

    normal: Normal

    def first(self) -> "KnownErrors":
        return self

    def refined(self, mean: Floats, covariance: Floats) -> "KnownErrors":
        return self


@dataclass(frozen=True)
class Answers:
    """Distinct answers and their counts. The slot after the last stands for the original."""

    likelihood: Likelihood
    shape: tuple[int, int]
    reference: Indices
    chosen: Indices
    other: Indices
    tie: Mask
    counts: Floats

    def first(self) -> "_Sites":
        # About one answer's likelihood between equal images.
        return _Sites(self, np.full(len(self.counts), 0.28), np.where(self.tie, 0.0, 0.55))


@dataclass(frozen=True)
class _Sites:
    """Expectation propagation (Minka 2001): a normal factor on each answer's gap, matched by moments.

    Matching the curvature at the mode would do for the values, but understates how far they scatter.
    """

    answers: Answers
    precision: Floats
    pull: Floats

    @property
    def normal(self) -> Normal:
        answers, (references, slots) = self.answers, self.answers.shape
        precision, pull = np.zeros((references, slots + 1, slots + 1)), np.zeros((references, slots + 1))
        for end, sign in ((answers.other, 1), (answers.chosen, -1)):
            np.add.at(pull, (answers.reference, end), sign * answers.counts * self.pull)
            np.add.at(
                precision, (answers.reference, end, answers.other), sign * answers.counts * self.precision
            )
            np.add.at(
                precision, (answers.reference, end, answers.chosen), -sign * answers.counts * self.precision
            )
        return Normal(precision[:, :-1, :-1], pull[:, :-1])

    def refined(self, mean: Floats, covariance: Floats) -> "_Sites":
        answers = self.answers
        reference, chosen, other = answers.reference, answers.chosen, answers.other
        mean, covariance = np.pad(mean, ((0, 0), (0, 1))), np.pad(covariance, ((0, 0), (0, 1), (0, 1)))
        gap = mean[reference, other] - mean[reference, chosen]
        variance = covariance[reference, other, other] + covariance[reference, chosen, chosen]
        variance = np.maximum(variance - 2 * covariance[reference, other, chosen], 1e-6)

        # Take one answer out, put its true likelihood in, and see what normal factor does the same.
        share = np.minimum(answers.counts, 1)
        without = np.maximum(1 / variance - share * self.precision, 1e-2)
        centre = (gap / variance - share * self.pull) / without
        gaps = centre[:, None] + _NODES / np.sqrt(without)[:, None]
        win, tie = answers.likelihood.log_probabilities(gaps)
        weights = softmax(
            np.log(_NODE_WEIGHTS) + share[:, None] * np.where(answers.tie[:, None], tie, win), axis=1
        )
        tilted_mean = (weights * gaps).sum(axis=1)
        tilted = np.maximum(1 / (weights * (gaps - tilted_mean[:, None]) ** 2).sum(axis=1), without + 1e-9)
        precision, pull = (tilted - without) / share, (tilted * tilted_mean - without * centre) / share
        # Damped, since all the factors move at once.
        return _Sites(answers, 0.4 * self.precision + 0.6 * precision, 0.4 * self.pull + 0.6 * pull)
