"""What has been asked and answered so far, by number: all that a strategy sees."""

from collections import deque
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.sparse.csgraph import connected_components

from noticeable.support.arrays import Floats, Mask

# How many other references come between two questions about the same one, where there are enough.
_REST = 3
# A question counts as abandoned once this many newer ones have been asked.
_PATIENCE = 256


class Pair(NamedTuple):
    reference: int
    first: int
    second: int


class Record:
    """One reference's questions and answers. Its condition 0 is the original."""

    def __init__(self, conditions: pd.DataFrame) -> None:
        self.names: list[str] = conditions["condition"].tolist()
        self.size = len(self.names)
        codec = conditions["codec"].fillna(conditions["condition"]).to_numpy()
        self.same_codec: Mask = codec[:, None] == codec
        self.levels: Floats = conditions["level"].to_numpy(float)
        # A tie is half a win each way.
        self.wins = np.zeros((self.size, self.size))
        self.allowed = ~np.eye(self.size, dtype=bool)
        self.linked = np.arange(self.size) == 0
        self.waiting: list[Pair] = []

    @property
    def asked(self) -> Floats:
        """How often each pair has been answered, or is being."""
        asked = self.wins.copy()
        for _, first, second in self.waiting:
            asked[first, second] += 1
        return asked + asked.T

    def connected_choices(self) -> Mask:
        """The pairs that keep the scale in one piece, whichever of the waiting ones is never answered.

        Until every condition has a path to the original, each question gives one more such a path.
        """
        choices = self.allowed
        if not self.linked.all() and (linking := choices & (self.linked[:, None] != self.linked)).any():
            choices = linking
        if not self.waiting:
            return choices
        fresh = choices.copy()
        for _, first, second in self.waiting:
            fresh[first, second] = fresh[second, first] = False
        return fresh if fresh.any() else choices

    def count(self, first: int, second: int, first_won: float, times: int) -> None:
        self.wins[first, second] += times * first_won
        self.wins[second, first] += times * (1 - first_won)
        if times < 0:
            group = connected_components(self.wins > 0, directed=False)[1]
            self.linked = group == group[0]
        elif self.linked[first] != self.linked[second]:
            met = self.wins + self.wins.T > 0
            while (reached := met[self.linked].any(axis=0) & ~self.linked).any():
                self.linked |= reached


class Ledger:
    def __init__(self, conditions: pd.DataFrame) -> None:
        """`conditions` has each reference's rows together, its original first."""
        self.conditions = conditions
        groups = conditions.groupby("reference", sort=False)
        self.references = [str(name) for name, _ in groups]
        self.records = [Record(rows) for _, rows in groups]
        self.encodes = np.array([record.size - 1 for record in self.records])
        self.answered, self.waiting = np.zeros(len(self.records)), np.zeros(len(self.records))
        self.unlinked = self.encodes.copy()
        # The references whose answers have changed, the earliest first. A strategy clears what it has seen.
        self.changed: dict[int, None] = {}
        self._open = np.ones(len(self.records), dtype=bool)
        self._resting: deque[int] = deque(maxlen=min(_REST, len(self.records) // 2))
        self._issued: deque[Pair] = deque()

    @property
    def load(self) -> Floats:
        """Each reference's questions per encode, answered or waiting."""
        return np.asarray((self.answered + self.waiting) / self.encodes)

    def available(self) -> Mask:
        """The references that may come next."""
        rested = self._open.copy()
        for reference in self._resting:
            rested[reference] = False
        return rested if rested.any() else self._open

    def least_loaded(self, rng: np.random.Generator) -> int:
        load = np.where(self.available(), self.load, np.inf)
        return int(rng.choice(np.flatnonzero(load == load.min())))

    def issue(self, pair: Pair) -> None:
        self._resting.append(pair.reference)
        self.records[pair.reference].waiting.append(pair)
        self.waiting[pair.reference] += 1
        self._issued.append(pair)
        if len(self._issued) > _PATIENCE:
            oldest = self._issued.popleft()
            # By identity: an equal pair may have been asked again since this one was answered.
            if any(waiting is oldest for waiting in self.records[oldest.reference].waiting):
                self._stop_waiting(oldest)

    def count(self, pair: Pair, first_won: float, times: int) -> None:
        """Add an answer, or with `times` -1 take one back."""
        reference, record = pair.reference, self.records[pair.reference]
        if times > 0 and not self._stop_waiting(pair) and reference not in self._resting:
            self._resting.append(reference)
        record.count(pair.first, pair.second, first_won, times)
        self.answered[reference] += times
        self.unlinked[reference] = record.size - np.count_nonzero(record.linked)
        self.changed[reference] = None

    def exclude(self, pair: Pair) -> None:
        allowed = self.records[pair.reference].allowed
        allowed[pair.first, pair.second] = allowed[pair.second, pair.first] = False
        self._open[pair.reference] = allowed.any()
        self._stop_waiting(pair)

    def _stop_waiting(self, pair: Pair) -> bool:
        waiting = self.records[pair.reference].waiting
        for index, (_, *sides) in enumerate(waiting):
            if sides in ([pair.first, pair.second], [pair.second, pair.first]):
                del waiting[index]
                self.waiting[pair.reference] -= 1
                return True
        return False
