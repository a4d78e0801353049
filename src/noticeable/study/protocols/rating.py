"""One image on a labelled scale, with the original hidden among the encodes."""

import math
from collections.abc import Sequence

from noticeable.study.observations import Reply
from noticeable.study.obvious import worst_encodes
from noticeable.study.protocols.base import Protocol
from noticeable.study.records import Item, Outcome, Trial, WrongReplyError
from noticeable.tables.names import ORIGINAL


class Rating(Protocol):
    name = "rating"
    ask = "quality"

    @property
    def labels(self) -> Sequence[str]:
        return self.settings.rating.labels

    def layers(self, trial: Trial) -> dict[str, str]:
        return {"image": trial.a}

    def practice(self, number: int) -> Item:
        """Both ends of the range, in turn."""
        pair = self.obvious.deal()
        return Item("training", pair.reference, pair.b if number % 2 else pair.a)

    def outcome(self, reply: Reply) -> Outcome:
        if reply.rating is None or not 1 <= reply.rating <= len(self.labels):
            raise WrongReplyError(f'This trial takes a "rating" from 1 to {len(self.labels)}.')
        return Outcome(None, reply.rating, self.fault(reply.telemetry))

    def is_right(self, trial: Trial, outcome: Outcome) -> bool:
        """Lenient, since people use the scale differently: only the far end is wrong."""
        rating, top = outcome.rating or 0, len(self.labels)
        return rating > 1 + top // 5 if trial.a == ORIGINAL else rating < top

    def feedback(self, trial: Trial) -> dict[str, str | bool]:
        return {"undamaged": trial.a == ORIGINAL}

    def designs(self) -> list[list[Item]]:
        """A reference's images share a batch, so that each is rated by the people who rated its original."""
        references = [
            [Item("question", str(reference), condition) for condition in rows["condition"]]
            for reference, rows in self.conditions.groupby("reference")
            if len(rows) > 1
        ]
        self.rng.shuffle(references)
        count = min(math.ceil(sum(map(len, references)) / self.settings.questions.batch), len(references))
        batches = ([item for items in references[first::count] for item in items] for first in range(count))
        return [self._with_checks(batch) for batch in batches]

    def _with_checks(self, batch: list[Item]) -> list[Item]:
        """Some originals and worst levels serve as traps, and some images come twice."""
        questions = self.settings.questions
        worst = set(worst_encodes(self.conditions))
        obvious = [item for item in batch if item.a == ORIGINAL or (item.reference, item.a) in worst]
        wanted = len(batch) // questions.trap_every if questions.trap_every else 0
        traps = set(self.rng.sample(obvious, min(wanted, len(obvious))))
        repeats = self.rng.sample(batch, round(questions.repeat_share * len(batch)))
        return [
            *(item._replace(kind="trap") if item in traps else item for item in batch),
            *(item._replace(kind="repeat") for item in repeats),
        ]
