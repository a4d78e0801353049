"""Grades and weights for a crowd's batches. They mark answers, and never delete any."""

import json
import math
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import astuple, dataclass, fields
from itertools import permutations
from typing import Any, NamedTuple

import pandas as pd

from noticeable.scaling.screening import BatchScreen
from noticeable.study.folder import Study
from noticeable.study.guessing import GuessScreen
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
# A lenient rater may miss one of a short batch's few traps. Guessers are caught by their other ratings.
_FEWEST_RATED_TRAPS = 5


class _Answer(NamedTuple):
    kind: str
    reference: str
    a: str
    b: str | None
    better: str | None
    rating: int
    telemetry: dict[str, Any]


@dataclass(frozen=True)
class Marks:
    """Each from 0 to 1. The score is their product. What the page did not record counts as 1."""

    traps: float
    speed: float
    buttons: float
    repeats: float
    original: float


class Grade(NamedTuple):
    """The weight is not yet scaled. Where it is 0, `reason` says why."""

    marks: Marks
    score: float
    grade: str
    weight: float
    reason: str


class Grader:
    """A solo observer is graded too, but always has the weight 1."""

    def __init__(self, study: Study, conditions: pd.DataFrame) -> None:
        self._study, settings = study, study.settings
        steps = {"rating": len(settings.rating.labels), "staircase": len(settings.staircase.labels)}
        self._steps = steps.get(settings.protocol, 0)
        self._rungs = _rungs(conditions) if self._steps else None
        self._guesses = GuessScreen(conditions, self._steps) if self._steps else None
        # AIC-3's rule needs the fixed design: adaptive questions are hard on purpose, and have no mirrors.
        screened = settings.protocol == "aic3" and not settings.is_adaptive
        self._screen = BatchScreen(conditions, settings.aic3.keep_from) if screened else None

    def grade(self, batch: Batch) -> Grade:
        settings, answers = self._study.settings, _standing_answers(self._study, batch)
        if settings.protocol == "staircase":
            answers = [one._replace(rating=self._steps + 1 - one.rating) for one in answers]
        marks = _marks(batch, answers, settings, self._rungs, self._steps)
        score = math.prod(astuple(marks))
        rank = (
            len(GRADES) - 1
            if batch.state == "failed"
            else sum(score < low for low in settings.crowd.grade_from)
        )
        if not settings.is_crowd:
            return Grade(marks, score, GRADES[rank], 1.0, "")
        weight = settings.crowd.weights[rank]
        reason = "failed traps" if batch.state == "failed" else "" if weight else f"grade {GRADES[rank]}"
        if self._screen and not reason:
            reason = self._screen.reason_to_drop([(*one[:3], str(one.b), str(one.better)) for one in answers])
        if self._guesses and not reason:
            guessed = self._guesses.is_guessed([(one.reference, one.a, one.rating) for one in answers])
            reason = "ratings like a guesser's" if guessed else ""
        return Grade(marks, score, GRADES[rank], 0.0 if reason else weight, reason)

    def regrade(self) -> None:
        """Count a crowd's finished batches towards their quotas by today's rules, as their weights do."""
        database = self._study.database
        finished = "SELECT * FROM batches WHERE stage = 'main' AND state IN ('kept', 'dropped')"
        for batch in (Batch(*row) for row in database.rows(finished) if self._study.settings.is_crowd):
            if (state := "kept" if self.grade(batch).weight else "dropped") != batch.state:
                database.rows("UPDATE batches SET state = ? WHERE batch = ?", state, batch.batch)


def graded_batches(study: Study, conditions: pd.DataFrame) -> pd.DataFrame:
    """A row for each main batch that has answers."""
    grader, rows = Grader(study, conditions), []
    with study.database.transaction(write=False):
        answered = "SELECT * FROM batches WHERE stage = 'main' AND answered"
        for batch in [Batch(*row) for row in study.database.rows(answered)]:
            grade = grader.grade(batch)
            facts = (batch.batch, batch.observer, batch.protocol, batch.design, batch.state != "open")
            rows.append((*facts, batch.answered, batch.failed, *astuple(grade.marks), *grade[1:]))
    named = ["batch", "observer", "protocol", "design", "finished", "answers", "failed_traps"]
    return pd.DataFrame(rows, columns=[*named, *(one.name for one in fields(Marks)), *Grade._fields[1:]])


def _standing_answers(study: Study, batch: Batch) -> list[_Answer]:
    rows = study.database.rows(
        """SELECT kind, reference, a, b, better, coalesce(rating, 0), telemetry FROM responses
           WHERE batch = ? AND NOT superseded ORDER BY number""",
        batch.batch,
    )
    return [_Answer._make([*row[:-1], json.loads(row[-1])]) for row in rows]


def _marks(
    batch: Batch, answers: Sequence[_Answer], settings: Settings, rungs: Rungs | None, steps: int
) -> Marks:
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
        repeats = _falling(_rated_backwards(answers, rungs, steps), *_RATED_BACKWARDS)
    return Marks(
        # Guessing fails half of them.
        traps=proven * _falling(batch.failed / max(traps, _FEWEST_RATED_TRAPS if steps else 1), 0, 0.5),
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


def _rated_backwards(answers: Sequence[_Answer], rungs: Rungs, steps: int) -> float:
    """Of any two ratings of one image or ladder, the share where the harsher was rated far better."""
    far, pairs, backwards = max(2, round(0.4 * steps)), 0, 0
    by_reference: defaultdict[str, Counter[tuple[str, int]]] = defaultdict(Counter)
    for one in answers:
        by_reference[one.reference][one.a, one.rating] += 1
    for reference, rated in by_reference.items():
        pairs += sum(times * (times - 1) for times in rated.values())
        for (milder, first), (harsher, second) in permutations(rated, 2):
            one_rung, other = rungs.get((reference, milder)), rungs.get((reference, harsher))
            in_order = one_rung and other and one_rung[0] == other[0] and one_rung[1] < other[1]
            if milder in (ORIGINAL, harsher) or in_order:
                times = rated[milder, first] * rated[harsher, second]
                pairs, backwards = pairs + times, backwards + times * (second - first >= far)
    return backwards / max(pairs, 1)


def _falling(share: float, start: float, end: float) -> float:
    return min(max((end - share) / (end - start), 0.0), 1.0)


def _share(flags: Sequence[bool], *, default: float) -> float:
    return sum(flags) / len(flags) if flags else default
