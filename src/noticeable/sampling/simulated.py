"""Simulated truths and observers."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.special import ndtr

from noticeable.scaling.likelihoods import PROBIT_PER_JND
from noticeable.tables.names import KEY, ORIGINAL

_WORST_LEVEL_JND = 3.0


def truth_from_levels(conditions: pd.DataFrame, rng: np.random.Generator) -> pd.DataFrame:
    """A true JND per condition that rises with the level, and differs by reference and codec."""
    encodes = conditions[conditions["condition"] != ORIGINAL]
    jnd = _WORST_LEVEL_JND * (encodes["level"] / encodes["level"].max()).to_numpy(float) ** 1.5
    for keys, spread in ((["reference"], 0.25), (["codec"], 0.1), (["reference", "codec"], 0.2)):
        group = encodes.groupby(keys).ngroup().to_numpy()
        jnd = jnd * rng.lognormal(0, spread, group.max() + 1)[group]
    jnd = jnd * rng.lognormal(0, 0.08, len(jnd))
    truth = conditions[KEY].assign(jnd=0.0)
    truth.loc[encodes.index, "jnd"] = jnd
    return truth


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
