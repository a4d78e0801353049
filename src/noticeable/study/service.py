"""The trial service, which the browser and simulated observers both go through."""

import random
import sqlite3
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from noticeable.sampling.question import Question
from noticeable.study import answers, catalogue
from noticeable.study.folder import Study
from noticeable.study.observations import Choice, Telemetry, Viewing
from noticeable.study.schedule import Answered, Schedule
from noticeable.support.errors import InputError
from noticeable.tables.names import ORIGINAL

Layer = Literal["left", "right", "original"]

# The trial on screen, and the one that the page preloads.
_QUEUE_LENGTH = 2
# The page asks which side is closer to the original, and `a` is on the left.
_BETTER = {"left": "a", "right": "b", "tie": "tie"}
_SELECT_TRIALS = """SELECT trial, session, kind, reference, a, b, width, height
                    FROM trials JOIN originals USING (reference)"""


class NotFoundError(InputError):
    """No such session or trial."""


class ConflictError(InputError):
    """The request contradicts what the study already holds."""


@dataclass(frozen=True)
class Trial:
    trial: str
    session: str
    kind: str
    reference: str
    a: str
    b: str
    width: int
    height: int

    @property
    def question(self) -> Question:
        return Question(self.reference, self.a, self.b)

    @property
    def training_solution(self) -> Choice | None:
        if self.kind != "training":
            return None
        return "left" if self.a == ORIGINAL else "right"


@dataclass(frozen=True)
class _KeptSchedule:
    schedule: Schedule
    # The database's count of outside changes, and all that the schedule was built from but the answers.
    changes: int
    basis: object


class Service:
    """Keeps nothing that matters in memory: it can be stopped at any moment, or run twice."""

    def __init__(self, study: Study, *, rng: random.Random | None = None) -> None:
        self.study = study
        self._database = study.database
        self._rng = rng or random.SystemRandom()
        self._kept: _KeptSchedule | None = None
        # Now, so that no observer waits for the sampler's first fit.
        with self._database.transaction(write=False):
            self._schedule()

    def start_session(self, viewing: Viewing, *, simulated: bool = False) -> str:
        with self._database.transaction():
            self._refuse_mixing(simulated)
            session = self._new_id()
            row = {
                "session": session,
                "observer": "simulated" if simulated else "solo",
                "simulated": simulated,
                "started_at": time.time(),
                "viewing": viewing.model_dump_json(exclude_none=True),
            }
            self._database.insert("sessions", row)
        return session

    def upcoming(self, session: str) -> list[Trial]:
        """The session's current trial and the one after it; none once the study is done."""
        with self._database.transaction():
            simulated = self._is_simulated(session)
            self._refuse_mixing(simulated)
            # Undone pairs come first, the one undone last at the front.
            order = "redo_of IS NULL, iif(redo_of IS NULL, number, -number)"
            rows = self._database.rows(
                f"{_SELECT_TRIALS} WHERE session = ? AND answered = 0 ORDER BY {order}", session
            )
            queue = [Trial(**row) for row in rows]
            training_left, length = (0, _QUEUE_LENGTH) if simulated else self._allowance()
            while len(queue) < length:
                schedule = self._schedule()
                in_training = sum(trial.kind == "training" for trial in queue) < training_left
                queue.append(self._issue(session, *(schedule.training() if in_training else schedule.next())))
            return queue[:length]

    def answer(self, trial_id: str, choice: Choice, telemetry: Telemetry) -> Trial:
        """Store an answer durably. The same answer again changes nothing."""
        better = _BETTER[choice]
        with self._database.transaction():
            trial = self._trial(trial_id)
            stored = self._stored_answer(trial_id)
            if stored is None:
                simulated = self._is_simulated(trial.session)
                self._refuse_mixing(simulated)
                schedule = self._schedule()
                row = {
                    "trial": trial_id,
                    "better": better,
                    "simulated": simulated,
                    "answered_at": time.time(),
                    "telemetry": telemetry.model_dump_json(exclude_none=True),
                }
                self._database.insert("answers", row)
                answers.remember_thresholds(self.study)
                schedule.tell(trial_id, Answered(trial.kind, trial.question, better))
            elif stored != better:
                raise ConflictError("This pair already has another answer. Undo that one to change it.")
        return trial

    def undo(self, trial_id: str) -> str:
        """Supersede an answer by asking its pair again, and give the new trial's id."""
        with self._database.transaction():
            self._trial(trial_id)
            if self._stored_answer(trial_id) is None:
                raise ConflictError("This pair has no answer to undo.")
            self._database.rows(
                """INSERT OR IGNORE INTO trials (trial, session, kind, reference, a, b, redo_of)
                   SELECT ?, session, kind, reference, a, b, trial FROM trials WHERE trial = ?""",
                self._new_id(),
                trial_id,
            )
            self._schedule().retract(trial_id)
            return str(self._database.value("SELECT trial FROM trials WHERE redo_of = ?", trial_id))

    def frame(self, trial_id: str, layer: Layer) -> Path:
        trial = self._trial(trial_id)
        condition = {"left": trial.a, "right": trial.b, "original": ORIGINAL}[layer]
        return self.study.stimulus_file(
            self._database.value(
                "SELECT stimulus FROM conditions WHERE reference = ? AND condition = ?",
                trial.reference,
                condition,
            )
        )

    def discard_simulated(self) -> None:
        with self._database.transaction():
            self._database.rows("DELETE FROM answers WHERE simulated")
            self._database.rows("DELETE FROM sessions WHERE simulated")
            self._kept = None

    def _allowance(self) -> tuple[int, int]:
        """How many training trials a person still has, and how many trials to hold ready."""
        done = answers.progress(self.study)
        if done.answered >= done.total:
            return 0, 0
        training_left = max(done.training_total - done.training_answered, 0)
        return training_left, min(training_left + done.total - done.answered, _QUEUE_LENGTH)

    def _issue(self, session: str, kind: str, question: Question) -> Trial:
        # The one place where sides are chosen.
        a, b = self._rng.sample([question.a, question.b], 2)
        trial = self._new_id()
        row = {"trial": trial, "session": session, "kind": kind, "reference": question.reference}
        self._database.insert("trials", {**row, "a": a, "b": b})
        return self._trial(trial)

    def _schedule(self) -> Schedule:
        """Kept in step with what other processes write. Only other images or a simulation start it afresh."""
        changes = self._database.outside_changes()
        if self._kept is None or self._kept.changes != changes:
            rows = self._database.rows(
                """SELECT trial, kind, better, reference, a, b FROM responses
                   WHERE NOT superseded ORDER BY number"""
            )
            answered = {trial: Answered(kind, Question(*pair), better) for trial, kind, better, *pair in rows}
            basis = (
                [tuple(row) for row in self._database.rows("SELECT * FROM conditions")],
                self._database.value("SELECT count(*) FROM scores"),
                bool(answers.holds_simulated(self.study)),
            )
            if self._kept and self._kept.basis == basis:
                schedule = self._kept.schedule
                schedule.follow(answered)
            else:
                conditions = catalogue.conditions_table(self.study)
                schedule = Schedule(conditions, self.study.settings.questions, answered, self._rng)
            self._kept = _KeptSchedule(schedule, changes, basis)
        return self._kept.schedule

    def _refuse_mixing(self, simulated: bool) -> None:
        if answers.holds_simulated(self.study) in (None, simulated):
            return
        folder = self.study.folder
        raise ConflictError(
            f"{folder}: holds a person's answers, and simulated ones never mix with those. "
            "Prepare a second study to simulate on."
            if simulated
            else f"{folder}: holds simulated answers, and a person's never mix with those. "
            f"Remove them with `noticeable simulate {folder} --clear`."
        )

    def _trial(self, trial_id: str) -> Trial:
        return Trial(**self._one(f"{_SELECT_TRIALS} WHERE trial = ?", trial_id, "trial"))

    def _is_simulated(self, session: str) -> bool:
        return bool(self._one("SELECT simulated FROM sessions WHERE session = ?", session, "session")[0])

    def _one(self, sql: str, key: str, noun: str) -> sqlite3.Row:
        if rows := self._database.rows(sql, key):
            return rows[0]
        raise NotFoundError(f"This study has no such {noun}.")

    def _stored_answer(self, trial_id: str) -> object:
        return self._database.value("SELECT better FROM answers WHERE trial = ?", trial_id)

    def _new_id(self) -> str:
        return self._rng.randbytes(12).hex()
