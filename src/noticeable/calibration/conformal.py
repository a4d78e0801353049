"""How far new sources fall from a prediction, from the errors of held-out ones."""

from dataclasses import dataclass

import numpy as np

from noticeable.calibration.profile import COVERAGE
from noticeable.calibration.sources import Histogram, Sources
from noticeable.support.arrays import Floats

# With n sources, no interval can promise more than n/(n + 1).
FEWEST_TO_GUARANTEE = 9


def source_quantile(errors: Floats, weights: Floats, level: float) -> float:
    return float(np.quantile(errors, level, weights=weights, method="inverted_cdf"))


@dataclass(frozen=True)
class Conformal:
    """Hierarchical conformal prediction (Lee, Barber and Willett 2023): every source counts once."""

    # Absolute errors.
    errors: Floats
    sources: Sources

    @property
    def reach(self) -> float:
        """The interval's half width."""
        return source_quantile(self.errors, self.sources.weight, float(_level(np.array(self.sources.count))))

    def reaches(self, mixes: Floats) -> Floats:
        """The half width from each mix of blocks."""
        counts = (mixes @ self.sources.sums(self.sources.weight)).round()
        histogram = Histogram(self.errors, self.sources, self.sources.weight)
        return histogram.values_at(mixes, _level(counts) * counts)[:, 0]

    def trial(self) -> "Trial | None":
        if (blocks := self.sources.blocks) < 2:
            return None
        return Trial(self.errors, self.reaches(1 - np.eye(blocks))[self.sources.block], self.sources.weight)


@dataclass(frozen=True)
class Trial:
    """Each row's error, beside the half width that the other sources give."""

    errors: Floats
    reach: Floats
    weight: Floats

    def coverage(self, least: float = 0, most: float = np.inf) -> float:
        return float(np.average(self.errors <= self.reach.clip(least, most), weights=self.weight))


def _level(sources: Floats) -> Floats:
    return np.where(sources < FEWEST_TO_GUARANTEE, COVERAGE, np.minimum(COVERAGE * (1 + 1 / sources), 1))
