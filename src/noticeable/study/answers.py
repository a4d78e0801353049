"""Reading a study's answers."""

import json
import statistics
from dataclasses import dataclass
from itertools import pairwise

import pandas as pd

from noticeable.study.folder import Study
from noticeable.study.observations import Telemetry, Viewing
from noticeable.validation.thresholds import Thresholds

# The pace is that of the latest answers; a longer gap than this is a pause.
_PACE_ANSWERS = 100
_PAUSE_SECONDS = 180


@dataclass(frozen=True)
class Progress:
    answered: int
    total: int
    training_answered: int
    training_total: int
    seconds_per_answer: float | None


def holds_simulated(study: Study) -> bool | None:
    """Whether the answers are simulated, or None if there are none. The two kinds never mix."""
    simulated = study.database.value("SELECT simulated FROM answers LIMIT 1")
    return None if simulated is None else bool(simulated)


def remember_thresholds(study: Study) -> None:
    """Keep the thresholds that stood at the first answer."""
    study.database.rows(
        "INSERT OR IGNORE INTO first_thresholds SELECT min(number), ? FROM answers",
        study.settings.verdict.model_dump_json(),
    )


def first_thresholds(study: Study) -> Thresholds | None:
    stored = study.database.value("SELECT thresholds FROM first_thresholds")
    return None if stored is None else Thresholds.model_validate_json(stored)


def revision(study: Study) -> tuple[int, int]:
    """Changes with every answer and undo, and with anything that another process writes."""
    events = study.database.value("SELECT total(answered) + count(redo_of) FROM trials")
    return int(events), study.database.outside_changes()


def references_per_category(study: Study) -> dict[str, int]:
    """Counts the references that have something to judge."""
    rows = study.database.rows(
        """SELECT category, count(*) FROM originals WHERE EXISTS (
               SELECT 1 FROM conditions WHERE conditions.reference = originals.reference
               AND codec IS NOT NULL AND same_as IS NULL
           ) GROUP BY category ORDER BY category"""
    )
    return {row[0]: row[1] for row in rows}


def progress(study: Study) -> Progress:
    questions = study.settings.questions
    with study.database.transaction(write=False):
        # A redo stands for the answer that it superseded.
        answered, training = study.database.rows(
            """SELECT total((answered - (redo_of IS NOT NULL)) * (kind != 'training')),
                      total((answered - (redo_of IS NOT NULL)) * (kind = 'training')) FROM trials"""
        )[0]
        total = questions.answers_per_reference * sum(references_per_category(study).values())
        return Progress(int(answered), total, int(training), questions.training, _pace(study))


def _pace(study: Study) -> float | None:
    latest = study.database.rows(
        "SELECT answered_at, simulated FROM answers ORDER BY number DESC LIMIT ?", _PACE_ANSWERS
    )
    times = [answered_at for answered_at, simulated in latest if not simulated]
    gaps = [newer - older for newer, older in pairwise(times) if 0 <= newer - older < _PAUSE_SECONDS]
    return statistics.fmean(gaps) if len(gaps) >= 5 else None


def latest_viewing(study: Study) -> Viewing | None:
    stored = study.database.value(
        "SELECT viewing FROM sessions WHERE viewing != '{}' ORDER BY started_at DESC"
    )
    return None if stored is None else Viewing.model_validate_json(stored)


def responses_table(study: Study) -> pd.DataFrame:
    """Every answer in the order given, superseded ones too, with all that was recorded."""
    table = study.database.table(
        """SELECT trial, responses.reference, category, a, b, better, observer, session, 'pair' AS protocol,
                  kind, 1.0 AS weight, superseded, simulated, redo_of,
                  shown_a.codec AS a_codec, coalesce(shown_a.level, 0) AS a_level,
                  shown_b.codec AS b_codec, coalesce(shown_b.level, 0) AS b_level,
                  strftime('%Y-%m-%dT%H:%M:%fZ', iif(simulated, NULL, answered_at), 'unixepoch')
                      AS answered_at,
                  telemetry, viewing
           FROM responses JOIN originals USING (reference)
           JOIN conditions AS shown_a ON (shown_a.reference, shown_a.condition) = (responses.reference, a)
           JOIN conditions AS shown_b ON (shown_b.reference, shown_b.condition) = (responses.reference, b)
           ORDER BY number"""
    ).astype({"superseded": bool, "simulated": bool})
    for column, model in (("telemetry", Telemetry), ("viewing", Viewing)):
        recorded = [json.loads(text) for text in table.pop(column)]
        table = table.join(pd.DataFrame(recorded, columns=list(model.model_fields)).convert_dtypes())
    return table
