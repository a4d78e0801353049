"""Questions that cover every reference evenly and keep each scale connected to its original."""

import random
from collections import Counter, deque
from itertools import combinations

import numpy as np
import pandas as pd

from noticeable.sampling.question import Question
from noticeable.tables.names import ORIGINAL

# How many other references come between two questions about the same one, where there are enough.
_REST = 3


class BalancedPairs:
    """Sees codecs and levels, never a score.

    A reference's first questions each tie one more condition to those that answers already link to
    the original. After that, the least-asked pair of the least-seen conditions comes next.
    """

    def __init__(self, conditions: pd.DataFrame, rng: random.Random) -> None:
        encodes = conditions[conditions["condition"] != ORIGINAL]
        self._ladders = {str(name): _Ladder(rows) for name, rows in encodes.groupby("reference")}
        self._names = list(self._ladders)
        self._index = {name: index for index, name in enumerate(self._names)}
        self._sizes = np.array([len(ladder.codec) + 1 for ladder in self._ladders.values()])
        self._asked = np.zeros(len(self._names))
        self._recent: deque[int] = deque(maxlen=min(_REST, len(self._names) // 2))
        self._rng = rng

    def ask(self) -> Question:
        load = self._asked / self._sizes
        load[list(self._recent)] = np.inf
        reference = self._names[self._rng.choice(np.flatnonzero(load == load.min()).tolist())]
        question = Question(reference, *self._ladders[reference].choose(self._rng))
        self.count(question)
        return question

    def count(self, question: Question) -> None:
        """Note a question that was chosen elsewhere, or in an earlier run."""
        index = self._index[question.reference]
        self._asked[index] += 1
        self._recent.append(index)
        ladder = self._ladders[question.reference]
        ladder.seen.update((question.a, question.b))
        ladder.asked[question.unordered()[1:]] += 1

    def tell(self, question: Question) -> None:
        """Note that a question was answered. One that was only asked links nothing."""
        linked = self._ladders[question.reference].linked
        if question.a in linked or question.b in linked:
            linked.update((question.a, question.b))


class _Ladder:
    def __init__(self, encodes: pd.DataFrame) -> None:
        self.codec: dict[str, str] = dict(zip(encodes["condition"], encodes["codec"], strict=True))
        self.level: dict[str, int] = dict(zip(encodes["condition"], encodes["level"], strict=True))
        self.pairs = list(combinations(sorted([ORIGINAL, *self.codec]), 2))
        self.linked = {ORIGINAL}
        self.seen: Counter[str] = Counter()
        self.asked: Counter[tuple[str, str]] = Counter()

    def choose(self, rng: random.Random) -> tuple[str, str]:
        linking = [(a, b) for a, b in self.pairs if (a in self.linked) != (b in self.linked)]
        # One draw per question: system randomness is too slow for one per pair.
        jitter = random.Random(rng.random())
        return min(linking or self.pairs, key=lambda pair: self._cost(*pair) + jitter.random())

    def _cost(self, a: str, b: str) -> float:
        # Any metric orders one codec's levels; they differ on the order between codecs.
        same_codec = self.codec.get(a) == self.codec.get(b)
        seen = (self.seen[a] + self.seen[b]) / 4
        # The original all but always beats a harsh level, which says little about where 0 lies.
        foregone = self.level[b if a == ORIGINAL else a] - 1 if ORIGINAL in (a, b) else 0
        return self.asked[a, b] + seen + 0.25 * same_codec + 0.5 * foregone
