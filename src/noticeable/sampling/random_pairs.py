"""Every pair equally likely: the baseline."""

from noticeable.sampling.ledger import Pair
from noticeable.sampling.strategy import Strategy, best_pair


class RandomPairs(Strategy):
    """The references take turns. Nothing keeps a scale connected."""

    def choose(self) -> Pair:
        reference = self.ledger.least_loaded(self.rng)
        allowed = self.ledger.records[reference].allowed
        return best_pair(reference, self.rng.random(allowed.shape), allowed)
