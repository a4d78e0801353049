"""What the trial service asks of a protocol."""

import json
import random
from abc import ABC, abstractmethod
from collections.abc import Sequence
from functools import cached_property
from typing import ClassVar

import pandas as pd

from noticeable.study.folder import Study
from noticeable.study.observations import Reply, Telemetry
from noticeable.study.obvious import ObviousPairs
from noticeable.study.records import Batch, Item, Outcome, Trial
from noticeable.support.errors import InputError
from noticeable.tables.names import ORIGINAL


def design_items(study: Study, design: int | None) -> list[Item]:
    stored = study.database.value("SELECT items FROM designs WHERE design = ?", design)
    return [Item(*item) for item in json.loads(stored or "[]")]


class Protocol(ABC):
    """A main batch's trials are either `laid` when it opens, or come one by one from `next_item`."""

    name: ClassVar[str]
    ask: ClassVar[str]
    frames: ClassVar[str] = "conditions"
    """The table that names its frames."""
    flickers: ClassVar[bool] = False
    offers_original: ClassVar[bool] = False
    """The observer chooses whether to look at the original."""
    allows_undo: ClassVar[bool] = True

    def __init__(self, study: Study, conditions: pd.DataFrame, rng: random.Random) -> None:
        self.study, self.settings, self.rng = study, study.settings, rng
        self.conditions = conditions
        self.encodes = conditions[conditions["condition"] != ORIGINAL]

    @cached_property
    def obvious(self) -> ObviousPairs:
        return ObviousPairs(self.conditions, self.rng)

    def can_show(self, reference: str, a: str, b: str | None) -> bool:
        return {(reference, a), (reference, b or a)} <= self._keys

    @cached_property
    def _keys(self) -> set[tuple[str, str]]:
        return set(zip(self.conditions["reference"], self.conditions["condition"], strict=True))

    @abstractmethod
    def layers(self, trial: Trial) -> dict[str, str]:
        """The condition behind each of the images that the page gets."""

    @abstractmethod
    def practice(self, number: int) -> Item:
        """The next trial of training or the qualifier, after `number` others."""

    @abstractmethod
    def outcome(self, reply: Reply) -> Outcome: ...

    @abstractmethod
    def is_right(self, trial: Trial, outcome: Outcome) -> bool:
        """For training, the qualifier and traps."""

    @abstractmethod
    def feedback(self, trial: Trial) -> dict[str, str | bool]:
        """What a trainee is told after answering."""

    def designs(self) -> list[list[Item]]:
        """The fixed batches that cover the conditions."""
        return []

    def size_of(self, design: Sequence[Item]) -> int:
        return len(design)

    def laid(self, design: Sequence[Item]) -> list[Item]:
        return self.rng.sample(design, len(design))

    def next_item(self, batch: Batch, waiting: Sequence[Trial]) -> Item | None:
        """`waiting` are the session's unanswered trials of the batch."""
        return None

    def is_complete(self, batch: Batch) -> bool:
        return batch.answered >= batch.size

    def follow(self) -> None:  # noqa: B027
        """Catch up with the answers that stand in the database."""

    def tell(self, trial: Trial, outcome: Outcome | None) -> None:  # noqa: B027
        """A main trial's answer now stands, or with None, no longer does."""

    def fault(self, telemetry: Telemetry) -> str | None:
        return "display" if self.settings.images.is_hdr and telemetry.dynamic_range == "standard" else None

    def require_ladders(self) -> None:
        if (unplaced := self.encodes[self.encodes[["codec", "level"]].isna().any(axis=1)]).empty:
            return
        reference, condition = unplaced[["reference", "condition"]].iloc[0]
        raise InputError(
            f"{condition} of {reference} has no codec or no level, and this protocol walks each codec's "
            "ladder. "
            "Give the manifest a `codec` column, and `level` or `bpp`."
        )
