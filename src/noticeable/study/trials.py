"""The stored trials: opening batches, and handing their trials to sessions."""

import random
import time
from collections.abc import Sequence

from noticeable.study.assignment import Opening
from noticeable.study.database import Database
from noticeable.study.records import Batch, Item, NotFoundError, Trial

_SELECT = """SELECT trial, batch, session, stage, protocol, kind, reference, a, b, track, position
             FROM trials JOIN batches USING (batch)"""
_OPEN = "batch = ? AND trials.answered = 0 AND copy_of IS NULL"
_SHOWN = ", ".join(["batch", "position", *Item._fields])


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
        self._database.run_many(
            f"INSERT INTO trials ({_SHOWN}) VALUES (?, ?, ?, ?, ?, ?, ?)",
            [(batch, place, *item) for place, item in enumerate(laid)],
        )

    def waiting(self, batch: Batch, session: str) -> list[Trial]:
        rows = self._database.rows(
            f"{_SELECT} WHERE {_OPEN} AND session = ? ORDER BY position", batch.batch, session
        )
        return [Trial(*row) for row in rows]

    def issue(self, batch: Batch, session: str, item: Item, *, after: Sequence[Trial]) -> Trial:
        return self.get(self._insert(batch.batch, session, _behind(after), item))

    def claim(self, batch: Batch, session: str, *, after: Sequence[Trial]) -> Trial | None:
        """The batch's next laid trial that no session has."""
        trial = self._database.value(
            f"""UPDATE trials SET trial = coalesce(trial, ?), session = ?, position = max(position, ?)
                WHERE number = (
                    SELECT number FROM trials WHERE {_OPEN} AND session IS NULL ORDER BY position LIMIT 1
                ) RETURNING trial""",
            self.new_id(),
            session,
            after[-1].position + 1e-6 if after else 0,
            batch.batch,
        )
        return None if trial is None else self.get(trial)

    def take_over(self, batch: Batch, session: str) -> None:
        """Give `session` the trials that the observer's other sessions left unanswered."""
        left = f"SELECT number FROM trials WHERE {_OPEN} AND session != ?"
        for (number,) in self._database.rows(left, batch.batch, session):
            self._hand_over(number, self.new_id(), session)

    def take_back(self, trial: Trial) -> bool:
        """Return a trial that was taken over to the session that answers it, unless the other was first."""
        number = self._database.value("SELECT copy_of FROM trials WHERE trial = ?", trial.trial)
        if number is None:
            return True
        if self._database.value("SELECT answered FROM trials WHERE number = ?", number):
            return False
        self._database.rows("DELETE FROM trials WHERE trial = ?", trial.trial)
        self._hand_over(number, trial.trial, trial.session)
        return True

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

    def _hand_over(self, number: int, trial: str, session: str) -> None:
        """An id stays with its session, so that an answer is always stored with the display that gave it."""
        (held,) = self._database.rows(f"SELECT trial, session, {_SHOWN} FROM trials WHERE number = ?", number)
        self._database.rows(
            "UPDATE trials SET trial = ?, session = ? WHERE number = ?", trial, session, number
        )
        self._database.insert("trials", {**held, "copy_of": number})

    def _insert(self, batch: int, session: str | None, position: float, item: Item, **more: object) -> str:
        row = {"trial": self.new_id(), "batch": batch, "session": session, "position": position}
        self._database.insert("trials", row | item._asdict() | more)
        return str(row["trial"])


def _behind(trials: Sequence[Trial]) -> float:
    return trials[-1].position + 1 if trials else 0
