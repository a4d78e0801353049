"""One reference's best fit, and the other fits that the answers cannot rule out."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from scipy import stats

from noticeable.scaling.aic3.model import Form, Model
from noticeable.scaling.solver import Peak
from noticeable.support.arrays import Floats, Mask

RIVAL_WITHIN = 5.0
# A peak this far down may still be the highest in a resample.
_CONTENDER_WITHIN = 15.0
_MOST_PEAKS = 3
_SAME_PEAK_JND = 0.05


@dataclass(frozen=True)
class Fitted:
    model: Model
    peak: Peak

    @cached_property
    def loglik(self) -> float:
        return self.model.loglik(self.peak)


class Search:
    def __init__(self, model: Model) -> None:
        self.design, self.likelihood = model.design, model.likelihood
        self.reference, self.sound_ladders = self.design.comparisons.reference, self.design.sound_ladders
        self.sound: Mask = np.isin(
            np.arange(model.size), [one for own in self.sound_ladders for one in own.conditions]
        )
        self.peaks = self._distinct(model, besides=[])
        self.best = self.peaks[0]

    def rivals(self, *, with_offset: bool) -> list[Fitted]:
        """The other peaks, and on request the offset variant's, that fit about as well as the best."""
        others = self.peaks[1:]
        if with_offset:
            others += self._distinct(self.with_offset.model, besides=self.peaks)
        return [one for one in others if one.peak.height >= self.best.peak.height - RIVAL_WITHIN]

    @cached_property
    def with_offset(self) -> Fitted:
        model = replace(self.best.model, form=Form.OFFSET)
        return Fitted(model, model.peaks()[0])

    @cached_property
    def free(self) -> Fitted:
        return self._loosened(Form.FREE, self.peaks)

    @cached_property
    def apart(self) -> Fitted:
        return self._loosened(Form.APART, [self.free])

    @cached_property
    def chosen_chance(self) -> Floats:
        """Each cell's fitted chance that its chosen side is chosen."""
        cells, values = self.design.tally.cells, self.best.peak.values()
        return np.exp(self.likelihood.log_probabilities(values[cells.other] - values[cells.chosen])[0])

    @cached_property
    def dispersion(self) -> float:
        """The answers' variance over the binomial's. A "not sure" counts half, and so varies less.

        Ties gather on the close questions, so half is as much as can be taken off the others.
        """
        tally, chance = self.design.tally, self.chosen_chance
        binomial = float(tally.counts @ (chance * (1 - chance)))
        return max(1 - float(tally.counts @ tally.cells.tie) / 4 / max(binomial, 1e-9), 0.5)

    def sound_values(self, peak: Peak) -> Floats:
        """The plain JND of each condition whose ladder has enough answers."""
        return peak.values()[: len(self.sound)][self.sound]

    def distance(self, peak: Peak, other: Peak) -> float:
        return float(np.abs(self.sound_values(peak) - self.sound_values(other)).max(initial=0))

    def likelihood_ratio(self, looser: Fitted, tighter: Fitted) -> tuple[float, float]:
        """The χ² statistic and its degrees of freedom."""
        freedom = looser.peak.effective_parameters - tighter.peak.effective_parameters
        return max(2 * (looser.loglik - tighter.loglik) / self.dispersion, 0.0), freedom

    def _loosened(self, form: Form, origins: list[Fitted]) -> Fitted:
        # Always with the weak prior: a free value that was never beaten has no finite maximum.
        model = replace(self.best.model, form=form, prior=True)
        return Fitted(model, model.peaks([model.start_like(one.model, one.peak) for one in origins])[0])

    def _distinct(self, model: Model, *, besides: list[Fitted]) -> list[Fitted]:
        """The model's highest peaks. Those that differ only in thin ladders count as one."""
        kept, peaks = list(besides), model.peaks()
        for peak in peaks:
            new = all(self.distance(peak, other.peak) > _SAME_PEAK_JND for other in kept)
            if new and peak.height >= peaks[0].height - _CONTENDER_WITHIN:
                kept.append(Fitted(model, peak))
        return kept[len(besides) :][:_MOST_PEAKS]


def offset_p_value(searches: list[Search]) -> float:
    """Whether the offset gains more than chance would give it.

    The variant contains the plain model, so it never fits worse. Each offset is 0 or more, so under the
    plain model half of them sit at 0 and the statistic is a binomial mixture of χ².
    """
    statistic = sum(one.likelihood_ratio(one.with_offset, one.best)[0] for one in searches)
    positive = np.arange(1, len(searches) + 1)
    return float(stats.binom.pmf(positive, len(searches), 0.5) @ stats.chi2.sf(statistic, positive))
