"""Signed correlations between a metric and a human scale, with their intervals."""

import warnings
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from scipy import stats

from noticeable.support.arrays import Floats
from noticeable.validation.logistic import logistic_shape

FEWEST_CONDITIONS = 3
# Fewer references than this say too little about others of their kind.
FEWEST_TO_GENERALISE = 5
_MOST_JACKKNIFE_GROUPS = 100


@dataclass(frozen=True)
class Paired:
    """One reference's scores and human values, both turned so that larger is worse."""

    scores: Floats
    human: Floats
    # The human values with the noise of the answers added, one row per draw.
    draws: Floats

    @property
    def can_correlate(self) -> bool:
        return len(self.scores) >= FEWEST_CONDITIONS and bool(np.ptp(self.scores) and np.ptp(self.human))


@dataclass(frozen=True)
class Estimate:
    value: float
    # How the value moves with the noise of the answers, one entry per draw, centred on 0.
    noise: Floats
    # The standard error over references, which includes that noise; NaN where they are too few.
    between: float = np.nan
    references: int = 1
    # How far below and above the value lies a fit that the answers cannot rule out.
    slack: tuple[float, float] = (0.0, 0.0)

    @property
    def generalises(self) -> bool:
        return self.references >= FEWEST_TO_GENERALISE

    @property
    def these_images(self) -> tuple[float, float]:
        """The 95% interval of what other answers about these very references would give, on average."""
        return self._interval(stats.norm.ppf(0.975) * self.noise.std())

    @property
    def interval(self) -> tuple[float, float]:
        """The 95% interval for new references of this kind, or else for these."""
        if not self.generalises:
            return self.these_images
        # References that happen to agree cannot make the answers less noisy than they are.
        over_references = stats.t.ppf(0.975, self.references - 1) * self.between
        return self._interval(max(over_references, stats.norm.ppf(0.975) * self.noise.std()))

    def _interval(self, margin: float) -> tuple[float, float]:
        below, above = self.slack
        return max(self.value - margin - below, -1.0), min(self.value + margin + above, 1.0)


@dataclass(frozen=True)
class Correlations:
    n: int
    srocc: Estimate
    plcc: Estimate
    pearson: float
    kendall: float
    rmse: float


def correlate(references: Sequence[Paired]) -> Correlations | None:
    """Correlate over all the references' conditions as one set."""
    pooled = Paired(
        np.concatenate([one.scores for one in references]),
        np.concatenate([one.human for one in references]),
        np.hstack([one.draws for one in references]),
    )
    if not pooled.can_correlate:
        return None
    scores, human = pooled.scores, pooled.human
    owner = np.repeat(np.arange(len(references)), [len(one.scores) for one in references])
    pearson = float(stats.pearsonr(scores, human).statistic)
    srocc = _estimate(pooled, scores, owner, by_rank=True)
    rising = (srocc.value or pearson) >= 0
    plcc = _estimate(pooled, logistic_shape(scores, human, rising=rising), owner, by_rank=False)
    if srocc.interval[0] < 0 < srocc.interval[1]:
        # The direction is in doubt, and a curve fitted the other way would jump to the other side of 0.
        jump = stats.pearsonr(logistic_shape(scores, human, rising=not rising), human).statistic - plcc.value
        plcc = replace(plcc, slack=(max(-float(jump), 0.0), max(float(jump), 0.0)))
    kendall = float(stats.kendalltau(scores, human).statistic)
    rmse = float(human.std() * np.sqrt(1 - plcc.value**2))
    return Correlations(len(scores), srocc, plcc, pearson, kendall, rmse)


def average(references: Sequence[Correlations]) -> Correlations:
    """The mean of per-reference correlations."""

    def mean_of(estimates: list[Estimate]) -> Estimate:
        values = [estimate.value for estimate in estimates]
        noise = np.mean([estimate.noise for estimate in estimates], axis=0)
        mean = Estimate(float(np.mean(values)), noise, references=len(values))
        if mean.generalises:
            return replace(mean, between=float(stats.sem(values)))
        below, above = np.mean([estimate.slack for estimate in estimates], axis=0)
        return replace(mean, slack=(float(below), float(above)))

    return Correlations(
        n=sum(one.n for one in references),
        srocc=mean_of([one.srocc for one in references]),
        plcc=mean_of([one.plcc for one in references]),
        pearson=float(np.mean([one.pearson for one in references])),
        kendall=float(np.mean([one.kendall for one in references])),
        rmse=float(np.mean([one.rmse for one in references])),
    )


def _estimate(paired: Paired, scores: Floats, owner: np.ndarray, *, by_rank: bool) -> Estimate:
    def statistic(scores: Floats, human: Floats) -> Floats:
        if by_rank:
            scores, human = stats.rankdata(scores), stats.rankdata(human, axis=-1)
        with warnings.catch_warnings(action="ignore", category=stats.ConstantInputWarning):
            return np.asarray(np.nan_to_num(stats.pearsonr(scores, human, axis=-1).statistic))

    noisy = statistic(scores, paired.draws)
    groups = min(int(owner[-1]) + 1, _MOST_JACKKNIFE_GROUPS)
    between = np.nan
    if groups >= FEWEST_TO_GENERALISE:
        # The jackknife leaves out whole references: one reference's conditions are not independent.
        keeps = [owner % groups != group for group in range(groups)]
        between = float(np.std([statistic(scores[keep], paired.human[keep]) for keep in keeps]))
        between *= np.sqrt(groups - 1)
    return Estimate(float(statistic(scores, paired.human)), noisy - noisy.mean(), between, int(owner[-1]) + 1)
