"""The mix of questions, repeats and traps in an adaptive study."""

import random
from collections import Counter
from collections.abc import Mapping
from contextlib import suppress
from typing import NamedTuple

import pandas as pd

from noticeable.sampling.question import Question
from noticeable.study.obvious import ObviousPairs
from noticeable.study.settings.asking import QuestionSettings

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
        # Here, since `prepare` lays designs through the protocols, and need not wait for the solver.
        from noticeable.sampling.sampler import Sampler

        self._rng = rng
        self._sampler = Sampler(conditions, settings.goal, rng.getrandbits(64), strategy=settings.sampler)
        self._obvious = ObviousPairs(conditions, rng)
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

    def next(self) -> tuple[str, Question]:
        """The next trial's kind and pair. Which goes on which side is not decided here."""
        if self._is_due("trap"):
            kind, question = "trap", self._obvious.deal()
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
        """Traps and repeats enter every fit, so the sampler hears of them too."""
        self.retract(trial)
        self._answers[trial] = answer
        if answer.kind == "question":
            self._repeatable.append(answer.question.unordered())
        self._sampler.tell(answer.question, answer.better)

    def retract(self, trial: str) -> None:
        answer = self._answers.pop(trial, None)
        if answer is None:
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
