"""Two encodes, and which is closer to the original. Triplets build on it."""

from collections.abc import Sequence
from functools import cached_property
from typing import ClassVar

from noticeable.sampling.question import Question
from noticeable.study.observations import Reply
from noticeable.study.protocols.base import Protocol
from noticeable.study.records import Batch, Item, Outcome, Trial, WrongReplyError
from noticeable.study.schedule import Answered, Schedule
from noticeable.tables.names import ORIGINAL

# The one place where a side becomes `better`. The condition `a` is on the left.
_BETTER = {
    "closer": {"left": "a", "right": "b", "tie": "tie"},
    "more distorted": {"left": "b", "right": "a", "tie": "tie"},
}


class Pair(Protocol):
    name = "pair"
    ask = "closer"
    offers_original = True
    is_timed: ClassVar[bool] = False

    _schedule: Schedule | None = None

    def layers(self, trial: Trial) -> dict[str, str]:
        return {"left": trial.a, "right": trial.question.b, "original": ORIGINAL}

    def practice(self, number: int) -> Item:
        return self.on_random_sides("training", self.obvious.deal())

    def outcome(self, reply: Reply) -> Outcome:
        if reply.choice == "skip" and self.is_timed:
            return Outcome(None, None, self.fault(reply.telemetry) or "no answer")
        if reply.choice not in _BETTER[self.ask]:
            raise WrongReplyError('This trial takes a "choice" of "left", "right" or "tie".')
        return Outcome(_BETTER[self.ask][reply.choice], None, self.fault(reply.telemetry))

    def is_right(self, trial: Trial, outcome: Outcome) -> bool:
        return outcome.better == ("a" if trial.a == ORIGINAL else "b")

    def feedback(self, trial: Trial) -> dict[str, str | bool]:
        return {"closer": "left" if trial.a == ORIGINAL else "right"}

    def laid(self, design: Sequence[Item]) -> list[Item]:
        count = self.settings.crowd.anchors_per_batch if self._anchor_questions else 0
        return super().laid([*design, *(self._on_an_anchor() for _ in range(count))])

    def next_item(self, batch: Batch, waiting: Sequence[Trial]) -> Item | None:
        if self._schedule is None or batch.answered + len(waiting) >= batch.size:
            return None
        if self._anchor_questions and self.rng.random() < self.settings.crowd.anchors_per_batch / batch.size:
            return self._on_an_anchor()
        return self.on_random_sides(*self._schedule.next())

    def follow(self) -> None:
        if not self.settings.is_adaptive or self.name not in self.settings.trial_protocols:
            return
        rows = self.study.database.rows(
            """SELECT trial, kind, better, reference, a, b FROM responses
               WHERE protocol = ? AND stage = 'main' AND NOT superseded
               AND batch IN (SELECT batch FROM batches WHERE state IN ('open', 'kept')) ORDER BY number""",
            self.name,
        )
        answered = {
            trial: Answered(kind, Question(reference, a, b), better)
            for trial, kind, better, reference, a, b in rows
            if self.can_show(reference, a, b)
        }
        if self._schedule is None:
            self._schedule = Schedule(self.conditions, self.settings.questions, answered, self.rng)
        else:
            self._schedule.follow(answered)

    def tell(self, trial: Trial, outcome: Outcome | None) -> None:
        if self._schedule is None:
            return
        if outcome is None or outcome.better is None:
            self._schedule.retract(trial.trial)
        else:
            self._schedule.tell(trial.trial, Answered(trial.kind, trial.question, outcome.better))

    def on_random_sides(self, kind: str, question: Question) -> Item:
        """The one place where sides are drawn. A fixed design shows each pair both ways instead."""
        a, b = self.rng.sample([question.a, question.b], 2)
        return Item(kind, question.reference, a, b)

    def _on_an_anchor(self) -> Item:
        return self.on_random_sides("question", self.rng.choice(self._anchor_questions))

    @cached_property
    def _anchor_questions(self) -> list[Question]:
        """Each anchor against every other condition of its reference, which ties those to its known value."""
        names = self.conditions.groupby("reference")["condition"].agg(list).to_dict()
        return [
            Question(anchor.reference, anchor.condition, other)
            for anchor in (self.settings.crowd.anchors if self.settings.is_crowd else ())
            if anchor.condition in names.get(anchor.reference, ())
            for other in names[anchor.reference]
            if other != anchor.condition
        ]
