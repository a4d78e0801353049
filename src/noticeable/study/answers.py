"""Storing answers, and what follows from their being there."""

import json
import time

from noticeable.study.folder import Study
from noticeable.study.observations import Seating, Telemetry
from noticeable.study.records import ConflictError, Outcome
from noticeable.validation.thresholds import Thresholds


def holds_simulated(study: Study) -> bool | None:
    """Whether the answers are simulated, or None if there are none. The two kinds never mix."""
    simulated = study.database.value("SELECT simulated FROM answers LIMIT 1")
    return None if simulated is None else bool(simulated)


def refuse_mixing(study: Study, simulated: bool) -> None:
    if holds_simulated(study) in (None, simulated):
        return
    raise ConflictError(
        "The study holds a person's answers, and simulated ones never mix with those. "
        "Prepare a second study to simulate on."
        if simulated
        else "The study holds simulated answers, and a person's never mix with those. "
        "Remove them with `noticeable simulate STUDY --clear`."
    )


def store(study: Study, trial: str, outcome: Outcome, telemetry: Telemetry, *, simulated: bool) -> None:
    refuse_mixing(study, simulated)
    if holds_simulated(study) is None:
        first = (json.dumps(study.settings.meaning), study.settings.verdict.model_dump_json())
        study.database.rows("REPLACE INTO first_settings VALUES (1, ?, ?)", *first)
    recorded = {"answered_at": time.time(), "telemetry": telemetry.model_dump_json(exclude_none=True)}
    study.database.insert(
        "answers", {"trial": trial, "simulated": simulated, **outcome._asdict(), **recorded}
    )


def stored_outcome(study: Study, trial: str) -> Outcome | None:
    rows = study.database.rows("SELECT better, rating, fault FROM answers WHERE trial = ?", trial)
    return Outcome(*rows[0]) if rows else None


def first_thresholds(study: Study) -> Thresholds | None:
    stored = study.database.value(
        "SELECT thresholds FROM first_settings WHERE EXISTS (SELECT 1 FROM answers)"
    )
    return None if stored is None else Thresholds.model_validate_json(stored)


def revision(study: Study) -> tuple[object, ...]:
    """Changes with every answer, undo and choice of the researcher, and with what another process writes."""
    events = study.database.rows("SELECT total(answered), count(redo_of) FROM trials")[0]
    choices = [tuple(row) for row in study.database.rows("SELECT * FROM choices")]
    return *events, choices, study.database.outside_changes()


def latest_seating(study: Study) -> Seating | None:
    stored = study.database.value(
        "SELECT viewing FROM sessions WHERE viewing != '{}' ORDER BY number DESC LIMIT 1"
    )
    return None if stored is None else Seating.model_validate_json(stored)
