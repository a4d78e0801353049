"""A design that covers every reference evenly, whatever the answers say."""

import numpy as np
import pandas as pd

from noticeable.sampling.goals import Goal
from noticeable.sampling.ledger import Ledger, Pair, Record
from noticeable.sampling.strategy import Strategy, best_pair
from noticeable.support.arrays import Floats


class FixedDesign(Strategy):
    """Links every condition to the original, then asks the least-asked pair of the least-seen conditions."""

    def __init__(self, ledger: Ledger, goal: Goal, rng: np.random.Generator) -> None:
        super().__init__(ledger, goal, rng)
        self._handicaps = [_handicaps(record) for record in ledger.records]

    def choose(self) -> Pair:
        reference = self.ledger.least_loaded(self.rng)
        record = self.ledger.records[reference]
        asked = record.asked
        seen = asked.sum(axis=0)
        cost = asked + (seen[:, None] + seen) / 4 + self._handicaps[reference]
        return best_pair(reference, -cost - self.rng.random(cost.shape), record.connected_choices())


def _handicaps(record: Record) -> Floats:
    # Any metric orders one codec's levels; they differ on the order between codecs.
    handicaps = 0.25 * record.same_codec
    # The original all but always beats a harsh level, which says little about where 0 lies.
    handicaps[0] = handicaps[:, 0] = 0.5 * (pd.Series(record.levels).rank(method="dense").fillna(1) - 1)
    return np.asarray(handicaps)
