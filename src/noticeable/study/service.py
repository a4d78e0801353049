"""The trial service, which the browser and simulated observers both go through, for every protocol."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from random import Random, SystemRandom

from noticeable.study import answers, catalogue, observers, readiness
from noticeable.study.assignment import Assigner, Ending
from noticeable.study.designs import lay_designs
from noticeable.study.folder import SETTINGS_FILE, Study
from noticeable.study.grading import Grader
from noticeable.study.observations import Arrival, Reply
from noticeable.study.progress import Progress, observers_progress, planned_answers
from noticeable.study.protocols import PROTOCOLS, Protocol
from noticeable.study.protocols.base import design_items
from noticeable.study.protocols.triplets import TIMING
from noticeable.study.records import (
    Batch,
    ChangingError,
    ConflictError,
    NotFoundError,
    Outcome,
    RefusedError,
    Session,
    Trial,
)
from noticeable.study.settings.file import read_settings
from noticeable.study.trials import Trials
from noticeable.support.errors import InputError

# The trial on screen, and the one that the page preloads.
_QUEUE_LENGTH = 2
# A screen that misses this many flickers in a row cannot keep time.
_MOST_TIMING_FAULTS = 5
# After this many faults of any kind in a row, nobody seems to be there.
_MOST_FAULTS = 10


@dataclass(frozen=True)
class Upcoming:
    """The session's current trial and the one after it, or why there are none."""

    trials: list[Trial]
    ending: Ending | None = None


@dataclass(frozen=True)
class Picture:
    stimulus: str
    width: int
    height: int


class Service:
    """Keeps nothing that matters in memory: it can be stopped at any moment, or run twice."""

    def __init__(self, study: Study, *, rng: Random | None = None) -> None:
        self.study = study
        self._database = study.database
        self._rng = rng or SystemRandom()
        self._trials = Trials(study.database, self._rng)
        # Now, so that no observer waits for the sampler's first fit.
        self.reload()

    def reload(self) -> None:
        """Start from what the database holds. Changes by other processes are noticed without this."""
        study, settings = self.study, self.study.settings
        with self._database.transaction():
            lay_designs(study)
            conditions = catalogue.conditions_table(study)
            names = [*settings.trial_protocols, *([settings.qualifier_protocol] if settings.is_crowd else [])]
            made = (PROTOCOLS[name](study, conditions, self._rng) for name in dict.fromkeys(names))
            self.protocols = {protocol.name: protocol for protocol in made if not protocol.encodes.empty}
            self._assigner = Assigner(study, self.protocols, self._rng)
            self._assigner.follow_budget()
            self._grader, self._planned = Grader(study, conditions), planned_answers(study)
            self._grader.regrade()
            # After the grades, since a sampler hears only of the batches that count.
            for protocol in self.protocols.values():
                protocol.follow()
            self._basis, self._changes = self._read_basis(), self._database.outside_changes()

    def start_session(self, arrival: Arrival) -> Session:
        with self._in_step():
            answers.refuse_mixing(self.study, arrival.simulated)
            observer = observers.admit(self.study, arrival, self._trials.new_id())
            settings = self.study.settings
            is_new = settings.is_crowd and not self._assigner.batches_of(observer)
            flicker = observers.accepts_flicker(self.study, observer, arrival)
            if is_new and not arrival.simulated and not self._assigner.has_room(flicker=flicker):
                kind = "" if flicker else " without flicker"
                raise RefusedError(f"This study has no place{kind} at the moment. Please try again later.")
            session = Session(self._trials.new_id(), observer, flicker, arrival.simulated)
            observers.store_session(self.study, session, arrival.viewing)
            if settings.is_crowd or settings.protocol == "staircase":
                # The observer goes on just where they were, on whatever device.
                for batch in self._assigner.open_batches_of(observer):
                    self._trials.take_over(batch, session.session)
        return session

    def upcoming(self, session_id: str) -> Upcoming:
        """The same until the first trial is answered."""
        with self._in_step():
            session = observers.session(self.study, session_id)
            answers.refuse_mixing(self.study, session.simulated)
            if session.paused:
                return Upcoming([], "paused")
            while True:
                if batch := self._assigner.current(session):
                    if queue := self._queue(batch, session_id):
                        return Upcoming(queue)
                    # Its last trials went with a reference that was removed, or with a lower budget.
                    self._close(batch)
                    continue
                openings = self._assigner.next(session)
                if isinstance(openings, str):
                    observers.note_ending(self.study, session.observer, openings)
                    return Upcoming([], openings)
                for opening in openings:
                    design = design_items(self.study, opening.design)
                    laid = self.protocols[opening.protocol].laid(design) if design else []
                    self._trials.open_batch(session.observer, opening, laid)

    def answer(self, trial_id: str, reply: Reply) -> tuple[Trial, Outcome]:
        """Store an answer durably. The same answer again changes nothing."""
        with self._in_step():
            trial = self._trials.get(trial_id)
            protocol = self.protocol_of(trial)
            outcome = protocol.outcome(reply)
            if stored := answers.stored_outcome(self.study, trial_id):
                if (stored.better, stored.rating) != (outcome.better, outcome.rating):
                    raise ConflictError("This trial already has another answer. Undo that one to change it.")
                return trial, stored
            session = observers.session(self.study, trial.session)
            if too_late := self._why_too_late(trial):
                outcome = outcome._replace(fault=too_late)
            answers.store(self.study, trial_id, outcome, reply.telemetry, simulated=session.simulated)
            if too_late:
                return trial, outcome
            if outcome.fault:
                self._trials.ask_again(trial, at_once=False)
                self._end_run_of_faults(trial.session)
            else:
                self._count(trial, outcome, protocol)
        return trial, outcome

    def undo(self, trial_id: str) -> str:
        """Supersede an answer by asking its question again, and give the new trial's id."""
        with self._in_step():
            trial = self._trials.get(trial_id)
            stored = answers.stored_outcome(self.study, trial_id)
            if not self.allows_undo(trial):
                raise ConflictError("Answers cannot be undone in this study.")
            if stored is None or stored.fault:
                raise ConflictError("This trial has no answer to undo.")
            if not self._database.value("SELECT 1 FROM trials WHERE redo_of = ?", trial_id):
                self._database.rows(
                    "UPDATE batches SET answered = answered - 1, state = 'open' WHERE batch = ?", trial.batch
                )
                self.protocol_of(trial).tell(trial, None)
            return self._trials.ask_again(trial, at_once=True)

    def allows_undo(self, trial: Trial) -> bool:
        """A crowd's traps and qualifier would be worth little with it."""
        return self.protocol_of(trial).allows_undo and not self.study.settings.is_crowd

    def stop_flicker(self, session: str) -> None:
        observers.session(self.study, session)
        self._database.rows("UPDATE sessions SET flicker = 0 WHERE session = ?", session)

    def progress(self, session_id: str) -> Progress:
        session = observers.session(self.study, session_id)
        batches = self._assigner.batches_of(session.observer)
        return observers_progress(self.study, batches, self._assigner.current(session), self._planned)

    def trial(self, trial_id: str) -> Trial:
        return self._trials.get(trial_id)

    def protocol_of(self, trial: Trial) -> Protocol:
        if trial.protocol not in self.protocols:
            raise ConflictError("This study no longer asks that kind of trial. Load the page again.")
        return self.protocols[trial.protocol]

    def picture(self, trial: Trial, layer: str) -> Picture:
        protocol = self.protocol_of(trial)
        if layer not in (layers := protocol.layers(trial)):
            raise NotFoundError("This trial has no such image.")
        size = "boosted" if protocol.frames == "boosted" else "originals"
        found = self._database.rows(
            f"""SELECT {protocol.frames}.stimulus, {size}.width, {size}.height
                FROM {protocol.frames} JOIN originals USING (reference)
                WHERE reference = ? AND condition = ?""",
            trial.reference,
            layers[layer],
        )
        return Picture(*found[0])

    def discard_simulated(self) -> None:
        with self._database.transaction():
            self._database.rows("DELETE FROM answers WHERE simulated")
            self._database.rows("DELETE FROM observers WHERE simulated")
            self.reload()

    def _queue(self, batch: Batch, session: str) -> list[Trial]:
        protocol, queue = self.protocols[batch.protocol], self._trials.waiting(batch, session)
        while len(queue) < _QUEUE_LENGTH:
            if trial := self._trials.claim(batch, session, after=queue):
                queue.append(trial)
                continue
            if batch.stage == "main":
                item = protocol.next_item(batch, queue)
            else:
                done = batch.answered + len(queue)
                item = protocol.practice(done) if done < batch.size else None
            if item is None:
                break
            queue.append(self._trials.issue(batch, session, item, after=queue))
        if not queue and batch.design:
            self._trials.take_over(batch, session)
            queue = self._trials.waiting(batch, session)
        return queue[:_QUEUE_LENGTH]

    def _why_too_late(self, trial: Trial) -> str | None:
        """Another of the observer's tabs may have answered the same trial, or filled its batch."""
        if not self._trials.take_back(trial):
            return "answered elsewhere"
        return None if self._trials.batch(trial.batch).state == "open" else "batch ended"

    def _count(self, trial: Trial, outcome: Outcome, protocol: Protocol) -> None:
        checked = trial.stage == "qualifier" or (trial.kind == "trap" and not self._trials.was_undone(trial))
        failed = checked and not protocol.is_right(trial, outcome)
        self._database.rows(
            "UPDATE batches SET answered = answered + 1, failed = failed + ?, active_at = ? WHERE batch = ?",
            failed,
            time.time(),
            trial.batch,
        )
        batch, settings = self._trials.batch(trial.batch), self.study.settings
        if batch.stage != "main":
            ended = batch.answered >= batch.size
        else:
            protocol.tell(trial, outcome)
            ended = protocol.is_complete(batch) or (
                settings.is_crowd and batch.failed >= settings.crowd.failed_traps
            )
        if ended:
            self._close(batch)
        else:
            # Now, so that asking for the next trial needs no second wait for the disk.
            self._queue(batch, trial.session)

    def _close(self, batch: Batch) -> None:
        settings, state = self.study.settings, "kept"
        if batch.stage == "qualifier" and batch.answered - batch.failed < settings.crowd.qualifier_pass:
            state = "failed"
        if batch.stage == "main" and settings.is_crowd:
            if batch.failed >= settings.crowd.failed_traps:
                state = "failed"
            elif not self._grader.grade(replace(batch, size=batch.answered)).weight:
                state = "dropped"
        size = batch.size if state == "failed" else batch.answered
        self._database.rows(
            "UPDATE batches SET state = ?, size = ? WHERE batch = ?", state, size, batch.batch
        )
        if batch.stage == "main" and state != "kept" and settings.is_adaptive:
            for (trial_id,) in self._database.rows(
                "SELECT trial FROM trials WHERE batch = ? AND answered", batch.batch
            ):
                self.protocols[batch.protocol].tell(self._trials.get(trial_id), None)

    def _end_run_of_faults(self, session: str) -> None:
        latest = self._database.rows(
            """SELECT fault FROM trials JOIN answers USING (trial) WHERE session = ?
               ORDER BY answers.number DESC LIMIT ?""",
            session,
            _MOST_FAULTS,
        )
        faults = [row[0] for row in latest]
        if faults[:_MOST_TIMING_FAULTS] == [TIMING] * _MOST_TIMING_FAULTS:
            self.stop_flicker(session)
        elif len(faults) == _MOST_FAULTS and all(faults):
            self._database.rows("UPDATE sessions SET paused = 1 WHERE session = ?", session)

    @contextmanager
    def _in_step(self) -> Iterator[None]:
        """A transaction, after catching up with what other processes wrote."""
        with self._database.transaction():
            if (changes := self._database.outside_changes()) != self._changes:
                if self._read_basis() != self._basis:
                    self._follow_prepare()
                else:
                    for protocol in self.protocols.values():
                        protocol.follow()
                self._changes = changes
            yield

    def _follow_prepare(self) -> None:
        """Other images come with other settings, and no answer is taken until the two agree."""
        try:
            self.study.settings = read_settings(self.study.folder / SETTINGS_FILE)
            readiness.require_prepared(self.study)
        except InputError as error:
            raise ChangingError(str(error)) from error
        self.reload()

    def _read_basis(self) -> object:
        """All that the protocols were built from, but the answers."""
        tables = ("conditions", "choices", "boosted")
        return (
            [[tuple(row) for row in self._database.rows(f"SELECT * FROM {table}")] for table in tables],
            [self._database.value(f"SELECT count(*) FROM {table}") for table in ("scores", "designs")],
            bool(answers.holds_simulated(self.study)),
        )
