"""Grades and weights for a crowd's batches. They mark answers, and never delete any."""

import json
import math
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass, fields
from typing import Any, NamedTuple

import pandas as pd

from noticeable.scaling.screening import reasons_to_drop
from noticeable.study.folder import Study
from noticeable.study.protocols import PROTOCOLS
from noticeable.study.records import Batch
from noticeable.study.settings.model import Settings

GRADES = "ABCDF"
# Shares up to which an attentive observer goes, and from which nothing is left of the score.
_ONE_BUTTON = (0.7, 0.95)
_CONTRADICTIONS = (0.35, 1.35)
_FEWEST_FOR_ONE_BUTTON = 10


class _Answer(NamedTuple):
    kind: str
    reference: str
    a: str
    b: str | None
    better: str | None
    rating: int | None
    telemetry: dict[str, Any]


@dataclass(frozen=True)
class Marks:
    """Each from 0 to 1. The score is their product. What the page did not record counts as 1."""

    traps: float
    speed: float
    buttons: float
    repeats: float
    original: float


def graded_batches(study: Study, conditions: pd.DataFrame, only: Batch | None = None) -> pd.DataFrame:
    """A row for each main batch: its marks, `score`, `grade`, `weight`, and the `reason` if that is 0.

    The weights are not yet scaled. A solo observer is graded too, but always has the weight 1.
    """
    settings, rows = study.settings, []
    with study.database.transaction(write=False):
        stored = (
            study.database.rows("SELECT * FROM batches WHERE stage = 'main' AND answered")
            if only is None
            else []
        )
        batches = [Batch(*row) for row in stored] if only is None else [only]
        answers = {batch.batch: _standing_answers(study, batch) for batch in batches}
    screened = _screened_out(settings, batches, answers, conditions)
    for batch in batches:
        marks = _marks(batch, answers[batch.batch], settings)
        score = math.prod(asdict(marks).values())
        grade = (
            len(GRADES) - 1
            if batch.state == "failed"
            else sum(score < low for low in settings.crowd.grade_from)
        )
        weight = settings.crowd.weights[grade]
        reason = "failed traps" if batch.state == "failed" else "" if weight else f"grade {GRADES[grade]}"
        reason = (reason or screened.get(batch.batch, "")) if settings.is_crowd else ""
        weight = 0.0 if reason else weight if settings.is_crowd else 1.0
        facts = (
            batch.batch,
            batch.observer,
            batch.protocol,
            batch.design,
            batch.state != "open",
            batch.answered,
        )
        rows.append((*facts, batch.failed, *asdict(marks).values(), score, GRADES[grade], weight, reason))
    facts_named = ["batch", "observer", "protocol", "design", "finished", "answers", "failed_traps"]
    marks_named = [one.name for one in fields(Marks)]
    return pd.DataFrame(rows, columns=[*facts_named, *marks_named, "score", "grade", "weight", "reason"])


def is_kept(study: Study, batch: Batch, conditions: pd.DataFrame) -> bool:
    return bool(graded_batches(study, conditions, batch)["weight"].iloc[0])


def _standing_answers(study: Study, batch: Batch) -> list[_Answer]:
    rows = study.database.rows(
        """SELECT kind, reference, a, b, better, rating, telemetry FROM responses
           WHERE batch = ? AND NOT superseded ORDER BY number""",
        batch.batch,
    )
    return [_Answer._make([*row[:-1], json.loads(row[-1])]) for row in rows]


def _screened_out(
    settings: Settings, batches: Sequence[Batch], answers: dict[int, list[_Answer]], conditions: pd.DataFrame
) -> dict[int, str]:
    """AIC-3's rule needs the fixed design: adaptive questions are hard on purpose, and have no mirrors."""
    if settings.protocol != "aic3" or settings.is_adaptive or not settings.is_crowd:
        return {}
    rows = [(batch.batch, batch.protocol, *one[:5]) for batch in batches for one in answers[batch.batch]]
    table = pd.DataFrame(rows, columns=["batch", "protocol", *_Answer._fields[:5]])
    ladders = conditions[["reference", "condition", "codec", "level"]].astype({"level": float})
    return reasons_to_drop(table, ladders, settings.aic3.keep_from) if rows else {}


def _marks(batch: Batch, answers: Sequence[_Answer], settings: Settings) -> Marks:
    traps = sum(one.kind == "trap" for one in answers)
    hasty = sum(one.telemetry.get("response_ms", math.inf) < settings.crowd.too_fast_ms for one in answers)
    unanswered = batch.answered - len(answers)
    buttons = Counter(one.better or one.rating for one in answers)
    favourite = max(buttons.values()) / len(answers) if len(answers) >= _FEWEST_FOR_ONE_BUTTON else 0.0
    looks = [one.telemetry["toggles"] > 0 for one in answers if "toggles" in one.telemetry]
    looked = _share(looks, default=1) if PROTOCOLS[batch.protocol].offers_original else 1.0
    return Marks(
        # Guessing fails half of them.
        traps=_falling(batch.failed / max(traps, 1), 0, 0.5),
        speed=_falling((hasty + unanswered) / max(batch.answered, 1), 0, 0.5),
        buttons=_falling(favourite, *_ONE_BUTTON),
        repeats=_falling(_share(list(_contradictions(answers)), default=0), *_CONTRADICTIONS),
        original=min(0.5 + looked, 1.0),
    )


def _contradictions(answers: Sequence[_Answer]) -> Iterator[bool]:
    """For each question asked again, whether the other image won, or the rating moved by two or more."""
    earlier: defaultdict[tuple[str, ...], list[Any]] = defaultdict(list)
    for one in answers:
        winner = {"a": one.a, "b": one.b}.get(one.better or "")
        if one.kind != "bias" and (verdict := one.rating or winner):
            before = earlier[one.reference, *sorted([one.a, one.b or one.a])]
            if before:
                yield abs(one.rating - before[-1]) > 1 if one.rating else winner != before[-1]
            before.append(verdict)


def _falling(share: float, start: float, end: float) -> float:
    return min(max((end - share) / (end - start), 0.0), 1.0)


def _share(flags: Sequence[bool], *, default: float) -> float:
    return sum(flags) / len(flags) if flags else default
