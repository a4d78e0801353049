"""Grades and weights for a crowd's batches. They mark answers, and never delete any."""

import json
import math
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass, fields
from itertools import permutations
from typing import Any, NamedTuple

import pandas as pd

from noticeable.scaling.screening import reasons_to_drop
from noticeable.study.folder import Study
from noticeable.study.protocols import PROTOCOLS
from noticeable.study.records import Batch
from noticeable.study.settings.model import Settings
from noticeable.tables.names import KEY, ORIGINAL

# The codec and level, by reference and condition.
Rungs = dict[tuple[str, str], tuple[str, int]]

GRADES = "ABCDF"
# Shares up to which an attentive observer goes, and from which nothing is left of the score.
_ONE_BUTTON = (0.7, 0.95)
_CHANGED_MINDS = (0.35, 1.35)
_RATED_BACKWARDS = (0.07, 0.2)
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
    rungs = _rungs(conditions) if settings.protocol in ("rating", "staircase") else None
    for batch in batches:
        marks = _marks(batch, answers[batch.batch], settings, rungs)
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


def regrade(study: Study, conditions: pd.DataFrame) -> None:
    """Count a finished batch towards its quota by today's rules, which are those of the weights."""
    if study.settings.is_crowd:
        for batch, weight in graded_batches(study, conditions)[["batch", "weight"]].to_numpy():
            update = (
                "UPDATE batches SET state = ?1 WHERE batch = ?2 AND state IN ('kept', 'dropped') AND "
                "state != ?1"
            )
            study.database.rows(update, "kept" if weight else "dropped", int(batch))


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
    return reasons_to_drop(table, conditions, settings.aic3.keep_from) if rows else {}


def _marks(batch: Batch, answers: Sequence[_Answer], settings: Settings, rungs: Rungs | None) -> Marks:
    traps = sum(one.kind == "trap" for one in answers)
    hasty = sum(one.telemetry.get("response_ms", math.inf) < settings.crowd.too_fast_ms for one in answers)
    buttons = Counter(one.better or one.rating for one in answers)
    # On a staircase, someone who never sees a difference rightly gives one answer.
    varied = len(answers) >= _FEWEST_FOR_ONE_BUTTON and batch.protocol != "staircase"
    favourite = max(buttons.values()) / len(answers) if varied else 0.0
    # A batch that was left before its second trap has shown little, and gets C at best.
    proven = 1.0 if traps >= 2 or batch.answered >= batch.size else 0.5
    looks = [one.telemetry["toggles"] > 0 for one in answers if "toggles" in one.telemetry]
    looked = _share(looks, default=1) if PROTOCOLS[batch.protocol].offers_original else 1.0
    if rungs is None:
        repeats = _falling(_share(list(_changed_minds(answers)), default=0), *_CHANGED_MINDS)
    else:
        repeats = _falling(
            _share(list(_rated_backwards(answers, rungs, settings)), default=0), *_RATED_BACKWARDS
        )
    return Marks(
        # Guessing fails half of them.
        traps=proven * _falling(batch.failed / max(traps, 1), 0, 0.5),
        speed=_falling(hasty / max(len(answers), 1), 0, 0.5),
        buttons=_falling(favourite, *_ONE_BUTTON),
        repeats=repeats,
        original=min(0.5 + looked, 1.0),
    )


def _changed_minds(answers: Sequence[_Answer]) -> Iterator[bool]:
    """For each pair that is decided again, whether the other image won."""
    winners: dict[tuple[str, frozenset[str | None]], str | None] = {}
    for one in answers:
        if one.better != "tie" and one.a != one.b:
            pair, winner = (one.reference, frozenset([one.a, one.b])), one.a if one.better == "a" else one.b
            if pair in winners:
                yield winner != winners[pair]
            winners[pair] = winner


def _rungs(conditions: pd.DataFrame) -> Rungs:
    placed = conditions.dropna(subset=["codec", "level"])[[*KEY, "codec", "level"]]
    return {
        (reference, condition): (codec, level) for reference, condition, codec, level in placed.to_numpy()
    }


def _rated_backwards(answers: Sequence[_Answer], rungs: Rungs, settings: Settings) -> Iterator[bool]:
    """For each two ratings of one image, or within a ladder, whether the harsher was rated far better."""
    impairments = settings.protocol == "staircase"
    far = 2 if impairments else max(2, round(0.4 * len(settings.rating.labels)))
    by_reference: defaultdict[str, list[tuple[str, int]]] = defaultdict(list)
    for one in answers:
        by_reference[one.reference].append((one.a, (one.rating or 0) * (-1 if impairments else 1)))
    for reference, rated in by_reference.items():
        for (milder, first), (harsher, second) in permutations(rated, 2):
            one_rung, other = rungs.get((reference, milder)), rungs.get((reference, harsher))
            in_order = one_rung and other and one_rung[0] == other[0] and one_rung[1] < other[1]
            if milder in (ORIGINAL, harsher) or in_order:
                yield second - first >= far


def _falling(share: float, start: float, end: float) -> float:
    return min(max((end - share) / (end - start), 0.0), 1.0)


def _share(flags: Sequence[bool], *, default: float) -> float:
    return sum(flags) / len(flags) if flags else default
