"""The mix of training pairs, questions, repeats and traps."""

import random
from collections import Counter
from collections.abc import Mapping
from contextlib import suppress
from typing import NamedTuple

import pandas as pd

from noticeable.corpus.review import GUIDE_METRIC, OBVIOUS_UP_TO
from noticeable.sampling.question import Question
from noticeable.sampling.sampler import Sampler
from noticeable.study.settings import QuestionSettings
from noticeable.tables.names import ORIGINAL

# A repeat waits for this many newer questions, so that it tests the eye and not the memory.
_REPEAT_GAP = 8


class Answered(NamedTuple):
    kind: str
    question: Question
    better: str


class Schedule:
    """Answers are kept by trial, so that one told twice counts once."""

    def __init__(
        self,
        conditions: pd.DataFrame,
        settings: QuestionSettings,
        answers: Mapping[str, Answered],
        rng: random.Random,
    ) -> None:
        self._rng = rng
        self._sampler = Sampler(conditions, settings.goal, rng.getrandbits(64), strategy=settings.sampler)
        self._obvious = _obvious_pairs(conditions)
        self._undealt: list[Question] = []
        self._shares = {
            "trap": 1 / settings.trap_every if settings.trap_every else 0.0,
            "repeat": settings.repeat_share,
        }
        self._issued: Counter[str] = Counter()
        self._repeatable: list[Question] = []
        self._answers: dict[str, Answered] = {}
        self.follow(answers)
        if answers:
            self._sampler.catch_up()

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
            kind, question = "question", self._sampler.ask()
        self._count(kind, question)
        return kind, question

    def tell(self, trial: str, answer: Answered) -> None:
        """Traps and repeats enter every fit, so the sampler hears of them too. Training enters none."""
        self.retract(trial)
        self._answers[trial] = answer
        if answer.kind == "question":
            self._repeatable.append(answer.question.unordered())
        if answer.kind != "training":
            self._sampler.tell(answer.question, answer.better)

    def retract(self, trial: str) -> None:
        answer = self._answers.pop(trial, None)
        if answer is None or answer.kind == "training":
            return
        self._sampler.retract(answer.question, answer.better)
        if answer.kind == "question":
            self._stop_repeating(answer.question)

    def follow(self, answers: Mapping[str, Answered]) -> None:
        """Take in what was answered or undone elsewhere, given all the answers that now stand."""
        for trial in [trial for trial in self._answers if trial not in answers]:
            self.retract(trial)
        for trial, answer in answers.items():
            if self._answers.get(trial) != answer:
                self._count(answer.kind, answer.question)
                self.tell(trial, answer)

    def _count(self, kind: str, question: Question) -> None:
        if kind != "training":
            self._issued[kind] += 1
        if kind == "repeat":
            self._stop_repeating(question)

    def _stop_repeating(self, question: Question) -> None:
        with suppress(ValueError):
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
