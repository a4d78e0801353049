"""Signed correlations between a metric and the measured human scale, with their intervals."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache, cached_property, partial

import numpy as np
from scipy import stats
from scipy.special import stdtrit

from noticeable.scaling.intervals import Z95
from noticeable.support.arrays import Floats, Indices
from noticeable.validation.human import Measured
from noticeable.validation.logistic import logistic_shape

FEWEST_CONDITIONS = 3
# Fewer references than this say too little about others of their kind.
FEWEST_TO_GENERALISE = 5
_MOST_JACKKNIFE_GROUPS = 25


@dataclass(frozen=True)
class Estimate:
    value: float
    # The standard error from the noise in the answers, or by Fisher where that noise is not known.
    noise: float
    # The standard error over references, which includes that noise.
    between: float = np.nan
    references: int = 1
    # How far below and above the value lies a fit that the answers cannot rule out.
    slack: tuple[float, float] = (0.0, 0.0)
    # Where the conditions can be taken as independent: how many there are.
    independent: int = 0

    @property
    def these_images(self) -> tuple[float, float]:
        """The 95% interval of what other answers about these very references would give, on average."""
        if not self.independent:
            return self._interval(Z95 * self.noise, Z95 * self.noise)
        low, high = fisher_interval(self.value, self.independent)
        return self._interval(self.value - low, high - self.value)

    @cached_property
    def interval(self) -> tuple[float, float]:
        """The 95% interval for new references of this kind, or else for these."""
        if np.isnan(self.between):
            return self.these_images
        margin = float(stdtrit(self.references - 1, 0.975)) * self.between
        # References that happen to agree cannot make the answers less noisy than they are.
        margin = margin if self.independent else max(margin, Z95 * self.noise)
        return self._interval(margin, margin)

    def _interval(self, below: float, above: float) -> tuple[float, float]:
        return max(self.value - below - self.slack[0], -1.0), min(self.value + above + self.slack[1], 1.0)


@dataclass(frozen=True)
class Correlations:
    srocc: Estimate
    plcc: Estimate
    pearson: float = np.nan
    kendall: float = np.nan
    rmse: float = np.nan


def fisher_interval(correlation: float, count: int) -> tuple[float, float]:
    if count <= 3:
        return -1.0, 1.0
    centre, margin = np.arctanh(np.clip(correlation, -1 + 1e-9, 1 - 1e-9)), Z95 / np.sqrt(count - 3)
    return float(np.tanh(centre - margin)), float(np.tanh(centre + margin))


def can_correlate(human: Floats) -> bool:
    """Scores that do not vary are no excuse: where people see differences, such a metric earns 0."""
    return len(human) >= FEWEST_CONDITIONS and bool(np.ptp(human))


def pearson(scores: Floats, human: Floats, codec: Indices | None = None) -> Floats:
    """Along the last axis. With `codec`, over the differences between conditions of different codecs alone.

    Over the differences of all pairs, that would be the ordinary correlation (Daniels 1944).
    """
    if codec is not None:
        across = codec[:, None] != codec
        strengths, axes = np.linalg.eigh(np.diag(across.sum(axis=1)) - across)
        # Short vectors with the differences' sums of products, mirrored so that their mean is 0.
        lens = axes * np.sqrt(np.maximum(strengths, 0))
        scores, human = (np.concatenate([one @ lens, -one @ lens], axis=-1) for one in (scores, human))
    # SciPy's pearsonr spends twenty times as long on its p-values and checks.
    return np.asarray(np.clip(np.vecdot(_unit(scores), _unit(human)), -1, 1))


def _unit(values: Floats) -> Floats:
    """Centred and of length 1, or all 0 where they do not vary."""
    centred = values - values[..., :1]
    centred = centred - centred.mean(axis=-1, keepdims=True)
    return np.asarray(centred / np.maximum(np.linalg.norm(centred, axis=-1, keepdims=True), 1e-300))


def spearman(scores: Floats, human: Floats, codec: Indices | None = None) -> Floats:
    return pearson(stats.rankdata(scores), stats.rankdata(human, axis=-1), codec)


def jackknife_error(scores: Floats, human: Floats, owner: Indices, *, by_rank: bool = True) -> float:
    """Over whole references, since one reference's conditions are not independent. `human` may be draws."""
    references = np.unique(owner, return_inverse=True)[1]
    groups = min(int(references.max()) + 1, _MOST_JACKKNIFE_GROUPS)
    if groups < FEWEST_TO_GENERALISE:
        return np.nan
    statistic = spearman if by_rank else pearson
    keeps = (references % groups != group for group in range(groups))
    left_out = np.array([statistic(scores[keep], human[..., keep]) for keep in keeps])
    return float(np.sqrt((groups - 1) * left_out.var(axis=0).mean()))


class Compared:
    """Scores and human values of one set of conditions. Larger is worse on both sides.

    The ranks and the fitted curves serve the cross-codec correlations as well.
    """

    def __init__(self, scores: Floats, human: Measured, owner: Indices) -> None:
        self._scores, self._owner, self._human = scores, owner, np.vstack([human.values, human.draws])
        self._ranks = stats.rankdata(scores), stats.rankdata(self._human, axis=-1)
        self._shape = cache(partial(logistic_shape, scores, human.values))

    def correlate(self, codec: Indices | None = None) -> Correlations:
        scores, values = self._scores, self._human[0]
        srocc = self._estimate(pearson(*self._ranks, codec), scores, by_rank=True)
        linear = float(pearson(scores, values, codec))
        rising = (srocc.value or linear) >= 0
        shape = self._shape(rising=rising)
        plcc = self._estimate(pearson(shape, self._human, codec), shape, by_rank=False)
        if srocc.interval[0] < 0 < srocc.interval[1]:
            # The direction is in doubt, and a curve fitted the other way would jump to the other side of 0.
            jump = float(pearson(self._shape(rising=not rising), values, codec)) - plcc.value
            plcc = replace(plcc, slack=(max(-jump, 0.0), max(jump, 0.0)))
        if codec is not None:
            return Correlations(srocc, plcc, linear)
        rmse = float(values.std() * np.sqrt(max(1 - plcc.value**2, 0)))
        return Correlations(
            srocc, plcc, linear, float(np.nan_to_num(stats.kendalltau(scores, values).statistic)), rmse
        )

    def _estimate(self, found: Floats, predictor: Floats, *, by_rank: bool) -> Estimate:
        """`found` is the correlation with the values, and then with each of their draws."""
        value, count, references = float(found[0]), len(predictor), len(np.unique(self._owner))
        fisher, noise_known = (1 - value**2) / np.sqrt(max(count - 3, 1)), len(found) > 2
        if references == count:
            return Estimate(value, fisher, references=references, independent=count)
        noise = float(found[1:].std()) if noise_known else fisher
        between = jackknife_error(predictor, self._human[0], self._owner, by_rank=by_rank)
        return Estimate(value, noise, between, references, independent=0 if noise_known else count)


def average(references: Sequence[Correlations]) -> Correlations:
    """The mean of per-reference correlations."""

    def mean_of(estimates: list[Estimate]) -> Estimate:
        values = [estimate.value for estimate in estimates]
        noise = float(np.linalg.norm([estimate.noise for estimate in estimates])) / len(values)
        mean = Estimate(float(np.mean(values)), noise, references=len(values))
        if len(values) >= FEWEST_TO_GENERALISE:
            return replace(mean, between=float(stats.sem(values)))
        below, above = np.mean([estimate.slack for estimate in estimates], axis=0)
        return replace(mean, slack=(float(below), float(above)))

    if len(references) == 1:
        return references[0]
    others = np.mean([(one.pearson, one.kendall, one.rmse) for one in references], axis=0)
    return Correlations(
        mean_of([one.srocc for one in references]), mean_of([one.plcc for one in references]), *others
    )
