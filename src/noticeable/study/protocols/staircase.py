"""Three interleaved staircases on one ladder, to where its damage is noticed, disliked and hated."""

from collections.abc import Iterable, Sequence

import pandas as pd

from noticeable.sampling.staircase import THRESHOLDS, UNFINISHED, Staircase
from noticeable.study.protocols.base import design_items
from noticeable.study.protocols.rating import Rating
from noticeable.study.records import Batch, Item, Outcome, Trial
from noticeable.study.settings.asking import StaircaseSettings
from noticeable.tables.names import ORIGINAL

FEWEST_LEVELS = 6


class Staircases(Rating):
    """A design is one ladder, from its mildest level. The answers run from 1, no difference, to 4."""

    name = "staircase"
    ask = "impairment"
    offers_original = True
    allows_undo = False

    @property
    def labels(self) -> Sequence[str]:
        return self.settings.staircase.labels

    def layers(self, trial: Trial) -> dict[str, str]:
        return {"image": trial.a, "original": ORIGINAL}

    def is_right(self, trial: Trial, outcome: Outcome) -> bool:
        rating = outcome.rating or 0
        return rating <= 2 if trial.a == ORIGINAL else rating > 1

    def designs(self) -> list[list[Item]]:
        self.require_ladders()
        ladders = [ladder for ladder in ladders_of(self.encodes) if len(ladder) >= FEWEST_LEVELS]
        return [
            [Item("question", *row) for row in one[["reference", "condition"]].to_numpy()] for one in ladders
        ]

    def size_of(self, design: Sequence[Item]) -> int:
        """An estimate: the way there, and about two moves for each reversal."""
        rules = self.settings.staircase
        moves = len(design) / 2 / rules.first_step + 1.6 * rules.reversals
        return round(moves * sum((1 + down) / 2 + 0.2 for down in rules.down))

    def laid(self, design: Sequence[Item]) -> list[Item]:
        return []

    def next_item(self, batch: Batch, waiting: Sequence[Trial]) -> Item | None:
        ladder, runs = self._replay(batch)
        rows = self.study.database.rows(
            "SELECT track FROM trials WHERE batch = ? AND answered = 0 AND copy_of IS NULL", batch.batch
        )
        awaited = {row[0] for row in rows}
        free = [name for name, run in runs.items() if run.status == UNFINISHED and name not in awaited]
        if not (free and ladder):
            return None
        every = self.settings.questions.trap_every
        if every and self.rng.random() < 1 / every:
            return ladder[0]._replace(kind="trap", a=ORIGINAL)
        track = self.rng.choice(free)
        return ladder[runs[track].rung]._replace(track=track)

    def is_complete(self, batch: Batch) -> bool:
        return all(run.status != UNFINISHED for run in self._replay(batch)[1].values())

    def _replay(self, batch: Batch) -> tuple[list[Item], dict[str, Staircase]]:
        ladder = design_items(self.study, batch.design)
        rows = self.study.database.rows(
            """SELECT track, rating FROM trials JOIN answers USING (trial)
               WHERE batch = ? AND track NOT NULL AND fault IS NULL ORDER BY answers.number""",
            batch.batch,
        )
        return ladder, replay(len(ladder), self.settings.staircase, map(tuple, rows))


def ladders_of(encodes: pd.DataFrame) -> list[pd.DataFrame]:
    return [
        ladder for _, ladder in encodes.sort_values("level", kind="stable").groupby(["reference", "codec"])
    ]


def replay(rungs: int, rules: StaircaseSettings, answers: Iterable[tuple[str, int]]) -> dict[str, Staircase]:
    """The staircases by threshold, after these answers, each with the threshold that it was asked for."""
    runs = {
        name: Staircase(rungs, down, rules.first_step, rules.reversals, rules.averaged)
        for name, down in zip(THRESHOLDS, rules.down, strict=True)
    }
    for track, rating in answers:
        runs[track].tell(reached=rating >= THRESHOLDS.index(track) + 2)
    return runs
