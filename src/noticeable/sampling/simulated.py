"""Simulated truths and observers."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.special import ndtr

from noticeable.scaling.likelihoods import PROBIT_PER_JND
from noticeable.tables.names import KEY, ORIGINAL

_WORST_LEVEL_JND = 3.0
_LOWEST_RATING_JND, _RATING_NOISE_JND = 3.5, 0.6
# Where half the answers reach "notice", "dislike" and "hate".
IMPAIRMENT_JND, IMPAIRMENT_NOISE_JND = (1.0, 1.6, 2.2), 0.35


def truth_from_levels(conditions: pd.DataFrame, rng: np.random.Generator) -> pd.DataFrame:
    """A true JND per condition that rises with the level, and differs by reference and codec."""
    encodes = conditions[conditions["condition"] != ORIGINAL]
    place = (encodes["level"].astype(float) / encodes["level"].astype(float).max()).to_numpy(copy=True)
    place[np.isnan(place)] = rng.random(np.isnan(place).sum())
    jnd = _WORST_LEVEL_JND * place**1.5
    for keys, spread in ((["reference"], 0.25), (["codec"], 0.1), (["reference", "codec"], 0.2)):
        group = encodes.groupby(keys, dropna=False).ngroup().to_numpy()
        jnd = jnd * rng.lognormal(0, spread, group.max() + 1)[group]
    jnd = jnd * rng.lognormal(0, 0.08, len(jnd))
    truth = conditions[KEY].assign(jnd=0.0)
    truth.loc[encodes.index, "jnd"] = jnd
    return truth


def boosted(jnd: float) -> float:
    """How far from its original a boosted image looks."""
    return 2 * jnd + 0.1 * jnd**2


@dataclass(frozen=True)
class SimulatedObserver:
    """A Thurstone observer who sometimes slips, and ties where the two look alike."""

    rng: np.random.Generator
    lapses: float = 0.02
    ties_between_equals: float = 0.2

    def better(self, jnd_a: float, jnd_b: float) -> str:
        prefers_a = self.lapses / 2 + (1 - self.lapses) * ndtr(PROBIT_PER_JND * (jnd_b - jnd_a))
        # Ties come equally from both sides, so that split evenly they leave the JND's meaning alone.
        half_tie = 2 * self.ties_between_equals * prefers_a * (1 - prefers_a)
        chance = self.rng.random()
        return "tie" if abs(chance - prefers_a) < half_tie else "a" if chance < prefers_a else "b"

    def rating(self, jnd: float, top: int) -> int:
        """From 1 to `top`, the best."""
        if self.rng.random() < self.lapses:
            return int(self.rng.integers(1, top + 1))
        seen = self.rng.normal(jnd, _RATING_NOISE_JND) / _LOWEST_RATING_JND
        return int(np.clip(round(top - (top - 1) * seen), 1, top))

    def impairment(self, jnd: float) -> int:
        """From 1, no difference, to 4, hated."""
        if self.rng.random() < self.lapses:
            return int(self.rng.integers(1, 5))
        return 1 + int(np.searchsorted(IMPAIRMENT_JND, self.rng.normal(jnd, IMPAIRMENT_NOISE_JND)))
