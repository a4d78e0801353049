"""The stored trials: opening batches, and handing their trials to sessions."""

import random
import time
from collections.abc import Sequence

from noticeable.study.assignment import Opening
from noticeable.study.database import Database
from noticeable.study.records import Batch, Item, NotFoundError, Trial

_SELECT = """SELECT trial, batch, session, stage, protocol, kind, reference, a, b, track, position
             FROM trials JOIN batches USING (batch)"""
_OPEN = "batch = ? AND trials.answered = 0"


class Trials:
    def __init__(self, database: Database, rng: random.Random) -> None:
        self._database, self._rng = database, rng

    def new_id(self) -> str:
        return self._rng.randbytes(12).hex()

    def get(self, trial: str) -> Trial:
        """Only one that has been handed out."""
        if rows := self._database.rows(f"{_SELECT} WHERE trial = ? AND session NOT NULL", trial):
            return Trial(*rows[0])
        raise NotFoundError("This study has no such trial.")

    def batch(self, number: int) -> Batch:
        return Batch(*self._database.rows("SELECT * FROM batches WHERE batch = ?", number)[0])

    def open_batch(self, observer: str, opening: Opening, laid: Sequence[Item]) -> None:
        row = opening._asdict() | {
            "observer": observer,
            "size": len(laid) or opening.size,
            "active_at": time.time(),
        }
        batch = self._database.insert("batches", row)
        rows = [{"batch": batch, "position": place, **item._asdict()} for place, item in enumerate(laid)]
        self._database.insert_many("trials", rows)

    def waiting(self, batch: Batch, session: str) -> list[Trial]:
        rows = self._database.rows(
            f"{_SELECT} WHERE {_OPEN} AND session = ? ORDER BY position", batch.batch, session
        )
        return [Trial(*row) for row in rows]

    def issue(self, batch: Batch, session: str, item: Item, *, after: Sequence[Trial]) -> Trial:
        return self.get(self._insert(batch.batch, session, _behind(after), item))

    def claim(self, batch: Batch, session: str, *, after: Sequence[Trial]) -> Trial | None:
        """The batch's next laid trial that no session has."""
        return self._take(f"{_OPEN} AND session IS NULL", batch, session, after)

    def take_over(self, batch: Batch, session: str) -> Trial | None:
        """A trial that another of the observer's sessions left unanswered."""
        return self._take(_OPEN, batch, session, [])

    def ask_again(self, trial: Trial, *, at_once: bool) -> str:
        """Supersede an answer. After an undo it comes next, and after a fault at some later place."""
        if redo := self._database.value("SELECT trial FROM trials WHERE redo_of = ?", trial.trial):
            return str(redo)
        first, last = self._database.rows(
            f"SELECT coalesce(min(position), 0), coalesce(max(position), 0) FROM trials WHERE {_OPEN}",
            trial.batch,
        )[0]
        if at_once:
            return self._insert(trial.batch, trial.session, first - 1, trial.item, redo_of=trial.trial)
        later = self._rng.uniform(first, last + 1)
        return self._insert(trial.batch, None, later, trial.item, redo_of=trial.trial)

    def was_undone(self, trial: Trial) -> bool:
        """Whether it replaces an answer that counted. A trap scores that first one."""
        earlier = (
            "SELECT 1 FROM trials JOIN answers ON answers.trial = redo_of WHERE trials.trial = ? AND "
            "fault IS NULL"
        )
        return bool(self._database.value(earlier, trial.trial))

    def _take(self, where: str, batch: Batch, session: str, after: Sequence[Trial]) -> Trial | None:
        trial = self._database.value(
            f"""UPDATE trials SET trial = coalesce(trial, ?), session = ?, position = max(position, ?)
                WHERE number = (SELECT number FROM trials WHERE {where} ORDER BY position LIMIT 1)
                RETURNING trial""",
            self.new_id(),
            session,
            after[-1].position + 1e-6 if after else 0,
            batch.batch,
        )
        return None if trial is None else self.get(trial)

    def _insert(self, batch: int, session: str | None, position: float, item: Item, **more: object) -> str:
        row = {"trial": self.new_id(), "batch": batch, "session": session, "position": position}
        self._database.insert("trials", row | item._asdict() | more)
        return str(row["trial"])


def _behind(trials: Sequence[Trial]) -> float:
    return trials[-1].position + 1 if trials else 0
