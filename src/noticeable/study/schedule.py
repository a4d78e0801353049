"""The mix of training pairs, questions, repeats and traps."""

import random
from collections import Counter
from collections.abc import Iterable

import pandas as pd

from noticeable.corpus.review import GUIDE_METRIC, OBVIOUS_UP_TO
from noticeable.sampling.balanced import BalancedPairs
from noticeable.sampling.question import Question
from noticeable.study.settings import QuestionSettings
from noticeable.tables.names import ORIGINAL

# A repeat waits for this many newer questions, so that it tests the eye and not the memory.
_REPEAT_GAP = 8


class Schedule:
    def __init__(
        self,
        conditions: pd.DataFrame,
        settings: QuestionSettings,
        answered: Iterable[tuple[str, Question]],
        rng: random.Random,
    ) -> None:
        self._rng = rng
        self._pairs = BalancedPairs(conditions[["reference", "condition", "codec", "level"]], rng)
        self._obvious = _obvious_pairs(conditions)
        self._undealt: list[Question] = []
        self._shares = {
            "trap": 1 / settings.trap_every if settings.trap_every else 0.0,
            "repeat": settings.repeat_share,
        }
        self._issued: Counter[str] = Counter()
        self._repeatable: list[Question] = []
        for kind, question in answered:
            self._count(kind, question)
            self.tell(kind, question)

    def training(self) -> tuple[str, Question]:
        return "training", self._deal_obvious()

    def next(self) -> tuple[str, Question]:
        """The next trial's kind and pair. Which goes on which side is not decided here."""
        if self._is_due("trap"):
            kind, question = "trap", self._deal_obvious()
        elif self._is_due("repeat") and len(self._repeatable) > _REPEAT_GAP:
            kind, question = (
                "repeat",
                self._repeatable[self._rng.randrange(len(self._repeatable) - _REPEAT_GAP)],
            )
        else:
            self._issued["question"] += 1
            return "question", self._pairs.ask()
        self._count(kind, question)
        return kind, question

    def tell(self, kind: str, question: Question) -> None:
        if kind == "question":
            self._repeatable.append(question.unordered())
        if kind != "training":
            self._pairs.tell(question)

    def _count(self, kind: str, question: Question) -> None:
        if kind == "training":
            return
        self._issued[kind] += 1
        self._pairs.count(question)
        if kind == "repeat" and question.unordered() in self._repeatable:
            self._repeatable.remove(question.unordered())

    def _is_due(self, kind: str) -> bool:
        """Hold the share over any stretch of trials, at moments that cannot be foreseen."""
        owed = self._shares[kind] * (self._issued.total() + 1) - self._issued[kind]
        return self._rng.random() < min(owed, 2 * self._shares[kind])

    def _deal_obvious(self) -> Question:
        if not self._undealt:
            self._undealt = self._rng.sample(self._obvious, len(self._obvious))
        return self._undealt.pop()


def _obvious_pairs(conditions: pd.DataFrame) -> list[Question]:
    """Each original against its worst level. Flat content, where even that may not show, is passed over."""
    encodes = conditions[conditions["condition"] != ORIGINAL]
    ranked = encodes.sort_values(["level", GUIDE_METRIC], ascending=[False, True])
    worst = ranked.drop_duplicates("reference")
    if (obvious := worst[GUIDE_METRIC] <= OBVIOUS_UP_TO).any():
        worst = worst[obvious]
    return [Question(name, ORIGINAL, encode) for name, encode in worst[["reference", "condition"]].to_numpy()]
