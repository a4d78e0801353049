"""The pairs whose answer is plain to anyone who looks: for training, the qualifier and traps."""

import random

import pandas as pd

from noticeable.corpus.review import GUIDE, OBVIOUS_UP_TO
from noticeable.sampling.question import Question
from noticeable.tables.names import KEY, ORIGINAL


def worst_encodes(conditions: pd.DataFrame) -> list[tuple[str, str]]:
    """Each reference's worst level. Flat content, where even that may not show, is passed over."""
    encodes = conditions[conditions["condition"] != ORIGINAL]
    last = encodes.groupby(["reference", "codec"], dropna=False)["level"].transform("max")
    worst = encodes[~(encodes["level"] < last).fillna(False)].sort_values(GUIDE, kind="stable")
    worst = worst.drop_duplicates("reference")
    if (obvious := worst[GUIDE] <= OBVIOUS_UP_TO).any():
        worst = worst[obvious]
    return [(reference, condition) for reference, condition in worst[KEY].to_numpy()]


class ObviousPairs:
    """Each original against its worst level, dealt so that none comes twice before all have come."""

    def __init__(self, conditions: pd.DataFrame, rng: random.Random) -> None:
        self._pairs = [Question(reference, ORIGINAL, worst) for reference, worst in worst_encodes(conditions)]
        self._undealt: list[Question] = []
        self._rng = rng

    def deal(self) -> Question:
        if not self._undealt:
            self._undealt = self._rng.sample(self._pairs, len(self._pairs))
        return self._undealt.pop()
