"""How far a study, or one observer, has come."""

import statistics
from dataclasses import dataclass
from itertools import pairwise

from noticeable.study.folder import Study
from noticeable.study.records import Batch

# The pace is that of the latest answers; a longer gap than this is a pause.
_PACE_ANSWERS = 100
_PAUSE_SECONDS = 180


@dataclass(frozen=True)
class Progress:
    """For a member of a crowd, `answered` and `total` are those of their current batch."""

    answered: int
    total: int
    # Of the training or qualifier under way.
    training_answered: int
    training_total: int
    seconds_per_answer: float | None
    # All of the observer's answers, the batches that they have finished, and the most that they may do.
    tally: int
    batches_done: int
    most_batches: int | None


def references_per_category(study: Study) -> dict[str, int]:
    """Counts the references that have something to judge."""
    rows = study.database.rows(
        """SELECT category, count(*) FROM listed WHERE included AND EXISTS (
               SELECT 1 FROM conditions WHERE conditions.reference = listed.reference
               AND condition != 'original' AND same_as IS NULL
           ) GROUP BY category ORDER BY category"""
    )
    return {row[0]: row[1] for row in rows}


def planned_answers(study: Study) -> int:
    """For staircases, an estimate."""
    settings = study.settings
    if not settings.is_adaptive:
        sizes = study.database.rows("SELECT protocol, total(size) FROM designs GROUP BY protocol")
        return settings.questions.quota * int(
            sum(size for name, size in sizes if name in settings.trial_protocols)
        )
    references = sum(references_per_category(study).values())
    return settings.questions.answers_per_reference * references * len(settings.trial_protocols)


def study_progress(study: Study) -> Progress:
    """Of all observers together, without the batches that screening has dropped."""
    with study.database.transaction(write=False):
        rows = study.database.rows("SELECT * FROM batches WHERE state IN ('open', 'kept')")
        return _summed(study, [Batch(*row) for row in rows], None, planned_answers(study))


def observers_progress(study: Study, batches: list[Batch], current: Batch | None, planned: int) -> Progress:
    if not study.settings.is_crowd:
        return _summed(study, batches, current, planned)
    main = [batch for batch in batches if batch.stage == "main"]
    shown = current if current and current.stage == "main" else main[-1] if main else None
    return Progress(
        shown.answered if shown else 0,
        max(shown.size, shown.answered + (shown.state == "open")) if shown else 0,
        *_practice(current),
        seconds_per_answer=None,
        tally=sum(batch.answered for batch in main),
        batches_done=sum(batch.state != "open" for batch in main),
        most_batches=study.settings.crowd.batches_per_observer,
    )


def _summed(study: Study, batches: list[Batch], current: Batch | None, planned: int) -> Progress:
    main = [batch for batch in batches if batch.stage == "main"]
    answered = sum(batch.answered for batch in main)
    if study.settings.protocol == "staircase":
        # What a staircase really took replaces the estimate.
        estimates = dict(map(tuple, study.database.rows("SELECT design, size FROM designs")))
        planned += sum(
            max(one.size, one.answered + (one.state == "open")) - estimates[one.design] for one in main
        )
    training = _practice(current) if batches else (0, study.settings.questions.training)
    done = sum(batch.state != "open" for batch in main)
    return Progress(answered, planned, *training, _pace(study), answered, done, None)


def _practice(current: Batch | None) -> tuple[int, int]:
    return (current.answered, current.size) if current and current.stage != "main" else (0, 0)


def _pace(study: Study) -> float | None:
    latest = study.database.rows(
        "SELECT answered_at, simulated FROM answers ORDER BY number DESC LIMIT ?", _PACE_ANSWERS
    )
    times = [answered_at for answered_at, simulated in latest if not simulated]
    gaps = [newer - older for newer, older in pairwise(times) if 0 <= newer - older < _PAUSE_SECONDS]
    return statistics.fmean(gaps) if len(gaps) >= 5 else None
