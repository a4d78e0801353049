"""The `ladder` model's posterior, kept so that one reference at a time can be brought up to date.

Given the shared values the references are independent, and the solver fits each alone. What a fit says of
the shared values and of the variances goes into running sums. So the cost of a refit does not grow with
the number of references, and the whole is still one joint normal posterior.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from typing import NamedTuple

import numpy as np

from noticeable.scaling.ladder_prior import IRREGULAR, OWN_EFFECTS, SHARED_EFFECTS, LadderPrior
from noticeable.scaling.ladder_variances import Irregularities, Lesson, Variances
from noticeable.scaling.likelihoods import Thurstone
from noticeable.scaling.problem import ONE, Cells, Problem, Stimuli, Stimulus, pack_pins, pack_stimuli
from noticeable.scaling.solver import Peak, find_peaks
from noticeable.support.arrays import Floats

THURSTONE = Thurstone()
_NO_PINS = pack_pins([])
# In JND. Wider posteriors come from unanimous answers, and are too lopsided for a blur to describe.
_MOST_BLUR = 1.5


class Counted(NamedTuple):
    """One reference's answers. Its first conditions are held at the `known` values."""

    cells: Cells
    counts: Floats
    known: Floats


class Footing(NamedTuple):
    """What a reference's fit takes from the one before it."""

    # The values that the proportional effects are a share of.
    shape: Floats
    blur: float
    # The log of the factor on the irregular variances.
    irregularity: float

    def towards(self, other: "Footing", pace: float) -> "Footing":
        return Footing(
            self.shape + pace * (other.shape - self.shape),
            self.blur + pace * (other.blur - self.blur),
            self.irregularity + pace * (other.irregularity - self.irregularity),
        )


@dataclass(frozen=True)
class ReferenceFit:
    """One reference's posterior, given that the shared values are `shared`."""

    peak: Peak
    shared: Floats
    footing: Footing
    covariance: Floats
    # How the values move with the shared ones.
    follows: Floats
    # Each effect's share of the distance from the expected values.
    moves: Floats
    # The log evidence's curvature in the expected values.
    stiffness: Floats
    # What the fit adds to the shared values' precision times mean, by condition.
    shift: Floats
    lesson: Lesson
    # What this fit suggests for the next one's footing.
    irregularity: float
    irregularity_variance: float

    @property
    def values(self) -> Floats:
        return self.peak.parameters[2:]

    @property
    def prior_precision(self) -> Floats:
        return self.peak.problem.prior_precision[2:, 2:]


class LadderPosterior:
    def __init__(self, prior: LadderPrior) -> None:
        self.prior = prior
        self.own_variances, self.shared_variances = Variances(OWN_EFFECTS), Variances(SHARED_EFFECTS)
        self._irregularities = Irregularities()
        self.fits: dict[int, ReferenceFit] = {}
        size = len(prior.curve_under)
        self.shared: Floats = np.zeros(size)
        self._precision, self._shift = np.zeros((size, size)), np.zeros(size)
        self._shared_lesson: Lesson | None = None
        self._set_shared_prior()
        self._pool()

    def refit(self, reference: int, answers: Counted, pace: float = 1.0) -> None:
        """Fit one reference under the present prior, and update the shared values with what it says.

        `pace` is how far its footing moves towards what its last fit suggests.
        """
        prior, last = self.prior.references[reference], self.fits.get(reference)
        shared, held = self.shared, len(answers.known)
        start = expected = prior.design @ shared
        footing = Footing(expected, 0.0, 0.0)
        if last:
            start = self.mean(reference)
            suggested = Footing(expected, _blur(last, answers), last.irregularity)
            footing = last.footing.towards(suggested, pace)
        bases = prior.effects.bases(footing.shape) * np.exp(footing.irregularity * IRREGULAR)[:, None, None]
        precision = _inverse(prior.effects.covariance(bases, self.own_variances.values))
        start = np.concatenate([answers.known, start[held:]])
        peak = _find_peak(answers, expected, precision, start, footing.blur)
        covariance = np.zeros_like(precision)
        covariance[held:, held:] = _inverse(peak.factor @ peak.factor.T)

        trust = covariance @ precision
        pull, stiffness = precision @ (peak.parameters[2:] - expected), precision - precision @ trust
        shift, resists = pull + stiffness @ expected, stiffness @ prior.design
        self._precision += prior.design.T @ (stiffness - (last.stiffness if last else 0)) @ prior.design
        self._shift += (shift - (last.shift if last else 0)) @ prior.design
        self._pool()

        pull -= resists @ (self.shared - shared)
        # Allowing for the shared values' uncertainty is what keeps few references from looking alike.
        lesson = self.own_variances.lesson(
            bases, pull, stiffness - resists @ self.shared_covariance @ resists.T
        )
        self.own_variances.replace(last.lesson if last else None, lesson)
        self.fits[reference] = ReferenceFit(
            peak,
            shared,
            footing,
            covariance,
            trust @ prior.design,
            self.own_variances.moves(bases, pull).T,
            stiffness,
            shift,
            lesson,
            *self._irregularities.step(footing.irregularity, lesson, self.own_variances.logs),
        )

    def learn(self, pace: float = 1.0) -> float:
        """Take one step in the variances, and say how far from their peak they were, in standard errors."""
        prior = self._shared_prior
        lesson = self.shared_variances.lesson(
            self._shared_bases, prior @ self.shared, prior - prior @ self.shared_covariance @ prior
        )
        self.shared_variances.replace(self._shared_lesson, lesson)
        self._shared_lesson = lesson
        found = [(fit.irregularity, fit.irregularity_variance) for fit in self.fits.values()]
        self._irregularities.learn(np.array(found), pace)
        distance = max(self.own_variances.step(pace), self.shared_variances.step(pace))
        self._set_shared_prior()
        self._pool()
        return distance

    def sweep(self, answers: Sequence[Counted], pace: float = 1.0) -> float:
        """Refit everything once, and say how far from settled it was, in standard errors.

        At a `pace` of 0 the prior stays as it is, which leaves a concave problem.
        """
        before, first = self.shared, not self.fits
        for reference, counted in enumerate(answers):
            self.refit(reference, counted, pace)
        distance = np.inf if first else self.learn(pace) if pace else 0.0
        moved = np.abs(self.shared - before) / np.sqrt(np.diag(self.shared_covariance))
        return max(distance, float(moved.max()))

    def mean(self, reference: int) -> Floats:
        fit = self.fits[reference]
        return fit.values + fit.follows @ (self.shared - fit.shared)

    def covariance(self, reference: int) -> Floats:
        """With the uncertainty of the shared values, but not that of the variances."""
        fit = self.fits[reference]
        return np.asarray(fit.covariance + fit.follows @ self.shared_covariance @ fit.follows.T)

    def standard_errors(self) -> list[Floats]:
        """With the variances' uncertainty too, to first order (Kass and Steffey 1989)."""
        direct, on_shared = [], np.zeros((len(self.shared), len(self.own_variances.values)))
        for reference, prior in enumerate(self.prior.references):
            fit = self.fits[reference]
            direct.append(fit.covariance @ fit.prior_precision @ fit.moves)
            on_shared -= self.shared_covariance @ prior.design.T @ fit.stiffness @ fit.moves
        moves = self.shared_variances.moves(self._shared_bases, self._shared_prior @ self.shared).T
        by_shared = self.shared_covariance @ self._shared_prior @ moves
        own, shared = self.own_variances.uncertainty, self.shared_variances.uncertainty
        errors = []
        for reference, slopes in enumerate(direct):
            fit = self.fits[reference]
            follows = fit.follows
            variance = (
                np.diag(self.covariance(reference)) + fit.irregularity_variance * (slopes @ IRREGULAR) ** 2
            )
            for slope, uncertainty in ((slopes + follows @ on_shared, own), (follows @ by_shared, shared)):
                variance = variance + ((slope @ uncertainty) * slope).sum(axis=1)
            errors.append(np.sqrt(variance))
        return errors

    def _pool(self) -> None:
        self.shared_covariance = _inverse(self._shared_prior + self._precision)
        self.shared = self.shared_covariance @ self._shift

    def _set_shared_prior(self) -> None:
        effects = self.prior.shared
        self._shared_bases = effects.bases(self.prior.curve_under @ self.shared)
        self._shared_prior = _inverse(effects.covariance(self._shared_bases, self.shared_variances.values))


def gap_variances(covariance: Floats) -> Floats:
    """The variance of the difference between every two values."""
    own = covariance.diagonal()
    return np.asarray(own[:, None] + own - 2 * covariance)


def blurred_counts(counts: Floats) -> Floats:
    """The counts of a fit's problem, which holds each cell twice."""
    return np.concatenate([counts, counts], axis=-1) / 2


def _inverse(matrix: Floats) -> Floats:
    return np.asarray(np.linalg.inv(matrix), dtype=float)


def _blur(last: ReferenceFit, answers: Counted) -> float:
    """The typical standard error of the gaps that were asked about."""
    variances = gap_variances(last.covariance)[answers.cells.chosen, answers.cells.other]
    return min(float(np.sqrt(abs(variances @ answers.counts) / (answers.counts.sum() or 1))), _MOST_BLUR)


def _find_peak(answers: Counted, expected: Floats, precision: Floats, start: Floats, blur: float) -> Peak:
    """Each answer counts half at its gap plus `blur`, and half at its gap less that.

    This averages the likelihood over the posterior, as a variational fit does. The bare peak of sparse
    answers would make the shared curve too flat and the variances too small (Breslow and Lin 1995).
    """
    size, (chosen, other, tie) = len(expected), answers.cells
    terms, position, side = _blurred_stimuli(size)
    cells = Cells(
        np.concatenate([chosen, chosen]),
        np.concatenate([other + size, other + 2 * size]),
        np.concatenate([tie, tie]),
    )
    padded = np.zeros((2 + size, 2 + size))
    padded[2:, 2:] = precision
    problem = Problem(
        Stimuli(terms, position, side * blur),
        cells,
        _NO_PINS,
        THURSTONE.spline,
        np.concatenate([[0.0, 1.0], expected]),
        padded,
        2 + len(answers.known),
    )
    return find_peaks(problem, blurred_counts(answers.counts), [np.concatenate([[0.0, 1.0], start])])[0]


@cache
def _blurred_stimuli(size: int) -> Stimuli:
    """Every condition where it lies, then one unit above that, then one below."""
    return pack_stimuli(
        [Stimulus(ONE, offset=2 + index, stretch=side) for side in (0, 1, -1) for index in range(size)]
    )
