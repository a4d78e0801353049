"""ASAP, in its batch mode (Mikhailiuk et al. 2020, "Active Sampling for Pairwise Comparisons via
Approximate Message Passing and Information Gain Maximization").

Each reference stands alone, with an independent normal posterior per condition. A pair's gain is the
expected divergence of that posterior after one more answer, and a batch is the spanning tree of most gain.
"""

import math

import numpy as np
from scipy.sparse.csgraph import minimum_spanning_tree
from scipy.special import ndtr

from noticeable.sampling.goals import Goal
from noticeable.sampling.ledger import Ledger, Pair, Record
from noticeable.sampling.strategy import Strategy
from noticeable.support.arrays import Floats, Indices, Mask
from noticeable.support.compiling import compiled

# In units where the noise of a comparison has variance 1.
_PRIOR_VARIANCE = 0.5
_PASSES, _PASSES_PER_OUTCOME = 20, 4


class Asap(Strategy):
    """The references take turns, and each works through its batch before it gets another."""

    def __init__(self, ledger: Ledger, goal: Goal, rng: np.random.Generator) -> None:
        super().__init__(ledger, goal, rng)
        self._batches: list[list[tuple[int, int]]] = [[] for _ in ledger.records]

    def choose(self) -> Pair:
        reference = self.ledger.least_loaded(self.rng)
        record = self.ledger.records[reference]
        batch = [pair for pair in self._batches[reference] if record.allowed[pair]] or self._next_batch(
            record
        )
        self._batches[reference] = batch[1:]
        return Pair(reference, *batch[0])

    def _next_batch(self, record: Record) -> list[tuple[int, int]]:
        pairs, gains = np.tril(record.allowed), self.rng.random(record.wins.shape)
        if record.wins.sum() >= record.size - 1:
            # Selective evaluation: the more foregone a pair, the less likely its gain is worked out.
            chance = win_chances(*posterior(record.wins))
            doubt = np.where(record.allowed, np.minimum(chance, chance.T), 0)
            evaluated = pairs & (gains * doubt.max(axis=1, keepdims=True) <= doubt)
            gains = np.where(evaluated, information_gains(record.wins, evaluated), 1e-9 * gains)
        tree = minimum_spanning_tree(np.where(pairs, 1 / np.maximum(gains, 1e-12), 0)).tocoo()
        return [(int(tree.row[edge]), int(tree.col[edge])) for edge in np.argsort(tree.data)]


def posterior(wins: Floats) -> tuple[Floats, Floats]:
    """Each condition's mean quality and its variance."""
    belief = _converge(wins)[3]
    return belief[1] / belief[0], 1 / belief[0]


def win_chances(mean: Floats, variance: Floats) -> Floats:
    return np.asarray(ndtr((mean[:, None] - mean) / np.sqrt(1 + variance[:, None] + variance)))


def information_gains(wins: Floats, pairs: Mask) -> Floats:
    """The expected Kullback–Leibler divergence for each of `pairs`, and 0 for the rest."""
    divergence = _divergences(*_converge(wins), pairs | pairs.T)
    weighted = divergence * win_chances(*posterior(wins))
    return np.asarray((weighted + weighted.T) * pairs)


def _converge(wins: Floats) -> tuple[Indices, Floats, Floats, Floats]:
    """The answers with their weights and messages, and the belief: precision, and precision times mean.

    The last answer has no weight. It is the place for the one that is being tried out.
    """
    distinct = np.argwhere(wins)
    copies = np.ceil(wins[wins != 0]).astype(int)
    answers = np.vstack([distinct.repeat(copies, axis=0), [[0, 1]]])
    weights = np.append((wins[wins != 0] / copies).repeat(copies), 0.0)
    messages, belief = np.zeros((len(answers), 2, 2)), np.zeros((2, len(wins)))
    belief[0] = 1 / _PRIOR_VARIANCE
    _propagate(answers, weights, messages, belief, _PASSES)
    return answers, weights, messages, belief


@compiled
def _propagate(answers: Indices, weights: Floats, messages: Floats, belief: Floats, passes: int) -> None:
    """Expectation propagation, newest answer first."""
    mean, variance = np.empty(2), np.empty(2)
    for _ in range(passes):
        for answer in range(len(answers) - 1, -1, -1):
            weight = weights[answer]
            for side in range(2):
                condition = answers[answer, side]
                belief[0, condition] -= weight * messages[answer, side, 0]
                belief[1, condition] -= weight * messages[answer, side, 1]
                variance[side] = 1 / belief[0, condition]
                mean[side] = belief[1, condition] * variance[side]
            spread = math.sqrt(1 + variance[0] + variance[1])
            z = (mean[0] - mean[1]) / spread
            hazard = math.sqrt(2 / math.pi) * math.exp(-z * z / 2) / math.erfc(-z / math.sqrt(2))
            curvature = hazard * (hazard + z) / spread**2
            for side in range(2):
                condition, kept = answers[answer, side], 1 - variance[side] * curvature
                messages[answer, side, 0] = curvature / kept
                messages[answer, side, 1] = ((1 - 2 * side) * hazard / spread + mean[side] * curvature) / kept
                belief[0, condition] += weight * messages[answer, side, 0]
                belief[1, condition] += weight * messages[answer, side, 1]


@compiled
def _divergences(answers: Indices, weights: Floats, messages: Floats, belief: Floats, tried: Mask) -> Floats:
    """How far the belief moves if the row's condition beats the column's once more."""
    divergence = np.zeros(tried.shape)
    weights[-1] = 1.0
    for winner in range(len(tried)):
        for loser in range(len(tried)):
            if tried[winner, loser]:
                answers[-1, 0], answers[-1, 1] = winner, loser
                after, sent = belief.copy(), messages.copy()
                sent[-1].fill(0.0)
                _propagate(answers, weights, sent, after, _PASSES_PER_OUTCOME)
                for one in range(len(tried)):
                    ratio = belief[0, one] / after[0, one]
                    move = after[1, one] / after[0, one] - belief[1, one] / belief[0, one]
                    divergence[winner, loser] += (ratio - 1 - math.log(ratio) + belief[0, one] * move**2) / 2
    return divergence
