"""Which batch an observer does next, so that every question gets its quota however many drop out."""

import json
import random
import time
from collections.abc import Mapping
from typing import Literal, NamedTuple

from noticeable.study.folder import Study
from noticeable.study.protocols import Protocol
from noticeable.study.records import Batch, Session, Stage

Ending = Literal["complete", "full", "unqualified", "stopped", "paused"]

_STAGES = ("training", "qualifier", "main")
# A batch holds its place while it is being answered. An idle one stays open, for its observer may return.
_COUNTS = "(state = 'kept' OR (state = 'open' AND active_at > ?))"
_PRIME = 2**31 - 1


class Opening(NamedTuple):
    stage: Stage
    protocol: str
    design: int | None
    size: int


class _Place(NamedTuple):
    """A protocol's next batch, and the share of its quota or budget that is taken."""

    filled: float
    opening: Opening


class Assigner:
    def __init__(self, study: Study, protocols: Mapping[str, Protocol], rng: random.Random) -> None:
        self._database, self._settings = study.database, study.settings
        self._protocols, self._rng = protocols, rng
        self._budgets = {
            name: self._settings.questions.answers_per_reference * protocol.encodes["reference"].nunique()
            for name, protocol in protocols.items()
        }

    def batches_of(self, observer: str) -> list[Batch]:
        rows = self._database.rows("SELECT * FROM batches WHERE observer = ? ORDER BY batch", observer)
        return [Batch(*row) for row in rows]

    def open_batches_of(self, observer: str) -> list[Batch]:
        rows = self._database.rows(
            "SELECT * FROM batches WHERE observer = ? AND state = 'open' ORDER BY batch", observer
        )
        return [Batch(*row) for row in rows]

    def current(self, session: Session) -> Batch | None:
        """The open batch to go on with. Training comes before the batch that it prepares for."""
        allowed = self._allowed(session.flicker, [*self._protocols])
        waiting = (batch for batch in self.open_batches_of(session.observer) if batch.protocol in allowed)
        return min(waiting, key=lambda batch: _STAGES.index(batch.stage), default=None)

    def next(self, session: Session) -> list[Opening] | Ending:
        """What to open for an observer who has no current batch, or why there is nothing."""
        crowd, rules = self._settings.is_crowd, self._settings.crowd
        batches = self.batches_of(session.observer)
        ended = [batch for batch in batches if batch.stage == "main" and batch.state != "open"]
        if crowd:
            tries = [batch.state for batch in batches if batch.stage == "qualifier"]
            if any(batch.state == "failed" for batch in ended):
                return "stopped"
            if len(ended) >= rules.batches_per_observer:
                return "complete"
            if rules.qualifier_trials and "kept" not in tries and not ended:
                if len(tries) > rules.qualifier_retries:
                    return "unqualified"
                qualifier = Opening(
                    "qualifier", self._settings.qualifier_protocol, None, rules.qualifier_trials
                )
                return self._with_training(qualifier, batches, session)
        # Whoever was let in gets a batch, even if the last place went while they qualified.
        regardless = session.simulated or (crowd and not ended)
        opening = self._choose(batches, session.flicker, regardless=regardless)
        if opening is None:
            # That includes someone who stopped the flicker, and has no plain batch to turn to.
            return "complete" if not crowd or any(batch.stage == "main" for batch in batches) else "full"
        return self._with_training(opening, batches, session)

    def follow_budget(self) -> None:
        """A solo observer's open batch shrinks with `answers_per_reference`."""
        if self._settings.is_adaptive and not self._settings.is_crowd:
            for name, budget in self._budgets.items():
                self._database.rows(
                    """UPDATE batches SET size = min(size, answered + max(0, ?1 - (
                           SELECT total(answered) FROM batches WHERE stage = 'main' AND protocol = ?2
                       ))) WHERE stage = 'main' AND protocol = ?2 AND state = 'open'
                       AND observer NOT IN (SELECT observer FROM observers WHERE simulated)""",
                    budget,
                    name,
                )

    def has_room(self, *, flicker: bool) -> bool:
        return self._choose([], flicker, regardless=False) is not None

    def _allowed(self, flicker: bool, names: list[str]) -> list[str]:
        known = (name for name in names if name in self._protocols)
        return [name for name in known if flicker or not self._protocols[name].flickers]

    def _with_training(self, opening: Opening, batches: list[Batch], session: Session) -> list[Opening]:
        count = self._settings.questions.training
        trained = any(batch.protocol == opening.protocol for batch in batches)
        if trained or not count or session.simulated:
            return [opening]
        return [Opening("training", opening.protocol, None, count), opening]

    def _choose(self, batches: list[Batch], flicker: bool, *, regardless: bool) -> Opening | None:
        """The protocol that the observer has done least, and its batch that is furthest from the quota."""
        main = [batch for batch in batches if batch.stage == "main"]
        allowed = self._allowed(flicker, self._settings.trial_protocols)
        recent = time.time() - 60 * self._settings.crowd.hold_minutes
        # Nobody in a crowd answers the same questions twice.
        seen = [batch.design for batch in main if batch.design and self._settings.is_crowd]
        choices = []
        for name in allowed:
            place = (
                self._adaptive(name, recent)
                if self._settings.is_adaptive
                else self._fixed(name, recent, seen)
            )
            if place and (place.filled < 1 or regardless):
                done = sum(batch.protocol == name for batch in main)
                choices.append((place.filled >= 1, done, place.filled, self._rng.random(), place.opening))
        return min(choices)[-1] if choices else None

    def _fixed(self, name: str, recent: float, seen: list[int]) -> _Place | None:
        """Ties go by a hash that is drawn here, since SQLite's own chance takes no seed."""
        rows = self._database.rows(
            f"""SELECT (SELECT count(*) FROM batches WHERE batches.design = designs.design AND {_COUNTS}),
                       design, size
                FROM designs WHERE protocol = ? AND size AND design NOT IN (SELECT value FROM json_each(?))
                ORDER BY 1, (design * ? + ?) % {_PRIME} LIMIT 1""",
            recent,
            name,
            json.dumps(seen),
            self._rng.randrange(1, _PRIME),
            self._rng.randrange(_PRIME),
        )
        quota = self._settings.questions.quota
        return _Place(rows[0][0] / quota, Opening("main", name, *rows[0][1:])) if rows else None

    def _adaptive(self, name: str, recent: float) -> _Place:
        spent = self._database.value(
            f"""SELECT total(iif({_COUNTS}, max(size, answered), answered * (state = 'open')))
                FROM batches WHERE stage = 'main' AND protocol = ?""",
            recent,
            name,
        )
        left, size = self._budgets[name] - int(spent), self._settings.questions.batch
        if not self._settings.is_crowd and left > 0:
            # One observer needs batches only to take turns between protocols.
            size = min(size, left) if len(self._settings.trial_protocols) > 1 else left
        return _Place(spent / self._budgets[name], Opening("main", name, None, size))
