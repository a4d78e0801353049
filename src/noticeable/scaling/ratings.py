"""Opinion scores with each observer's bias and inconsistency (ITU-T P.910, Annex E; Li et al. 2020)."""

from dataclasses import dataclass
from functools import partial

import numpy as np
import pandas as pd
from scipy import stats
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from noticeable.scaling.comparisons import numbered
from noticeable.scaling.fit import OK, Evidence, Fit, Options
from noticeable.scaling.intervals import Z95, Estimator
from noticeable.scaling.resampling import Sample
from noticeable.scaling.solver import ConvergenceError
from noticeable.support.arrays import Floats, Indices
from noticeable.support.compiling import compiled
from noticeable.support.errors import InputError

# The prior counts as this many more ratings by each observer, of everyone's average inconsistency.
_PRIOR_RATINGS = 4.0
_LEAST_VARIANCE = 1e-8
_MOST_ROUNDS = 5000
# Where observers share few conditions, as on staircases, plain rounds crawl. So later ones overshoot.
_PLAIN_ROUNDS, _OVERSHOOT = 15, 1.8


@dataclass(frozen=True)
class _Ratings:
    stimulus: Indices
    observer: Indices
    rating: Floats
    prior_ratings: float

    def fit(self, weight: Floats) -> tuple[Floats, Floats, Floats]:
        """The scores, the biases and the variances."""
        score = np.zeros(self.stimulus.max() + 1)
        bias, variance = np.zeros(self.observer.max() + 1), np.ones(self.observer.max() + 1)
        if not _alternate(
            self.stimulus, self.observer, self.rating, weight, self.prior_ratings, score, bias, variance
        ):
            score.fill(np.nan)
        return score, bias, variance


def fit_ratings(evidence: Evidence, options: Options) -> Fit:
    rows = evidence.ratings
    if options.intervals == "questions":
        raise InputError("ratings have no questions to resample. Use --intervals auto, answers or observers.")
    references, (reference,) = numbered(rows["reference"])
    conditions, (condition,) = numbered(rows["condition"])
    observers, (observer,) = numbered(rows["observer"])
    keys, stimulus = np.unique(reference * len(conditions) + condition, return_inverse=True)
    order = np.lexsort((rows["rating"], observer, stimulus))
    stimulus, observer = stimulus[order], observer[order]
    rating, weight = (rows[name].to_numpy(float)[order] for name in ("rating", "weight"))
    # Weights say whom to trust more. They are no extra ratings, and so add no precision.
    weight = weight / weight.mean()
    ratings = _Ratings(stimulus, observer, rating, _PRIOR_RATINGS * options.prior)

    score, bias, variance = ratings.fit(weight)
    freedom = len(weight) - len(score) - len(bias) + 1
    collapsed = variance < 1e-4 * variance.mean()
    if np.isnan(score).any() or collapsed.any():
        raise ConvergenceError(
            f"plain maximum likelihood takes observer {observers[variance.argmin()]} for faultless, as "
            "happens with few observers or few ratings each. Keep the prior on."
        )
    notes = list(_cautions(ratings, freedom))
    table = pd.DataFrame(
        {
            "reference": np.array(references)[keys // len(conditions)],
            "condition": np.array(conditions)[keys % len(conditions)],
            "mos": score,
            "low": np.nan,
            "high": np.nan,
            "ratings": np.bincount(stimulus),
            "status": OK,
        }
    )
    method = "none"
    if freedom >= 1 and variance.max() > 10 * _LEAST_VARIANCE:
        found = options.interval(_estimator(ratings, weight, score, bias, variance, freedom), "")
        table["low"], table["high"], method = found.low, found.high, found.method
    loglik = float(
        weight @ stats.norm.logpdf(rating, score[stimulus] + bias[observer], np.sqrt(variance[observer]))
    )
    people = {
        "observer": observers,
        "ratings": np.bincount(observer),
        "bias": bias,
        "inconsistency": variance**0.5,
    }
    parameters = pd.DataFrame([{"ratings": len(rating), "loglik": loglik, "intervals": method}])
    return Fit(table, loglik, parameters, observers=pd.DataFrame(people), notes=notes)


def _estimator(
    ratings: _Ratings, weight: Floats, score: Floats, bias: Floats, variance: Floats, freedom: float
) -> Estimator:
    # Fitted residuals are too small by the share of the ratings that went into the parameters.
    noise = weight.sum() / freedom / np.bincount(ratings.stimulus, weight / variance[ratings.observer])
    error = np.sqrt(noise) * stats.t.ppf(0.975, freedom) / Z95
    sample = Sample(np.arange(len(weight)), weight, ratings.observer, question_of_cell=ratings.stimulus)
    return Estimator(score, error, sample, partial(_refit, ratings))


def _refit(ratings: _Ratings, counts: Floats) -> Floats:
    return np.array([ratings.fit(weight)[0] for weight in counts])


def _cautions(ratings: _Ratings, freedom: float) -> list[str]:
    stimuli = ratings.stimulus.max() + 1
    size = stimuli + ratings.observer.max() + 1
    links = coo_array(
        (np.ones(len(ratings.rating)), (ratings.stimulus, stimuli + ratings.observer)), (size, size)
    )
    groups = connected_components(links, directed=False)[0]
    notes = []
    if groups > 1:
        notes.append(
            f"The observers fall into {groups} groups that rated no condition in common, so a difference "
            "between the groups' scores cannot be told from a difference in their bias."
        )
    if freedom < 1:
        notes.append("No condition was rated often enough to measure the noise, so there are no intervals.")
    return notes


@compiled
def _alternate(
    stimulus: Indices,
    observer: Indices,
    rating: Floats,
    weight: Floats,
    prior_ratings: float,
    score: Floats,
    bias: Floats,
    variance: Floats,
) -> bool:
    """Maximise over the scores, the biases and the variances in turn. The biases average 0."""
    given, best_weight = np.zeros(len(bias)), np.zeros(len(bias))
    for index in range(len(rating)):
        given[observer[index]] += weight[index]
        best_weight[observer[index]] = max(best_weight[observer[index]], weight[index])
    for number in range(_MOST_ROUNDS):
        pace = 1.0 if number < _PLAIN_ROUNDS else _OVERSHOOT
        total, precision = np.zeros(len(score)), np.zeros(len(score))
        for index in range(len(rating)):
            trust = weight[index] / variance[observer[index]]
            total[stimulus[index]] += trust * (rating[index] - bias[observer[index]])
            precision[stimulus[index]] += trust
        moved = 0.0
        for index in range(len(score)):
            step = total[index] / precision[index] - score[index]
            moved += step**2 if precision[index] else 0.0
            score[index] += pace * step
        sums, squares = np.zeros(len(bias)), np.zeros(len(bias))
        for index in range(len(rating)):
            if weight[index]:
                residual = rating[index] - score[stimulus[index]]
                sums[observer[index]] += weight[index] * residual
                squares[observer[index]] += weight[index] * residual**2
                # With the prior, the score's own error counts too, or a lucky observer would take over.
                squares[observer[index]] += weight[index] / precision[stimulus[index]] * (prior_ratings > 0)
        for who in range(len(bias)):
            mean = sums[who] / given[who] if given[who] else 0.0
            squares[who] -= sums[who] * mean
            bias[who] += pace * (mean - bias[who])
        typical = squares.sum() / given.sum()
        for who in range(len(bias)):
            if given[who]:
                spread = (squares[who] + prior_ratings * typical) / (given[who] + prior_ratings)
                variance[who] = max(spread, _LEAST_VARIANCE)
        if moved <= 1e-12 * typical * len(score):
            shift = (bias * best_weight).sum() / best_weight.sum()
            for index in range(len(score)):
                score[index] += shift
            for who in range(len(bias)):
                bias[who] -= shift
            return True
    return False
