"""From anyone's scores and answers, or a finished scale, to verdicts."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

import numpy as np

from noticeable.metrics.registry import is_higher_better
from noticeable.scaling.conditions import describe_conditions
from noticeable.scaling.fit import Options
from noticeable.scaling.models import fit_model, screened_evidence
from noticeable.scaling.screening import screening_rule
from noticeable.support.errors import InputError
from noticeable.tables import answers as answer_tables
from noticeable.tables import scores as score_tables
from noticeable.tables.layouts.parts import Request
from noticeable.tables.names import KEY
from noticeable.tables.read import TableSource, TableSources
from noticeable.tables.scores import Scores, read_scores
from noticeable.validation.finished import human_from_ratings, human_from_scale
from noticeable.validation.human import Human, human_from_answers
from noticeable.validation.table import Validation, Validator
from noticeable.validation.thresholds import Thresholds
from noticeable.workflows.directions import written_directions

Directions = Mapping[str, str | None] | Sequence[str] | str


def validate(
    conditions: TableSource,
    metrics: Directions,
    *,
    answers: TableSources | None = None,
    human: Directions | None = None,
    noise_free: bool = False,
    screen: str | bool = "auto",
    synthetic_votes: int = 200,
    thresholds: Mapping[str, float] | None = None,
    seed: int = 0,
    columns: Mapping[str, str] | None = None,
    chosen: str | None = None,
) -> Validation:
    """Judge metrics against raw `answers`, or against a finished scale in the column that `human` names.

    `metrics` and `human` say which way is better: `{"vmaf": "higher"}`, or `"vmaf:higher"`. A finished
    scale gets verdicts only if it has errors (`low` and `high`, `se` or `ci`) or is declared `noise_free`.
    """
    if (answers is None) == (human is None) or (noise_free and human is None):
        raise InputError(
            "give either --answers FILE, or --human COLUMN:lower (or :higher), to which --noise-free applies."
        )
    if seed < 0 or synthetic_votes < 1:
        raise InputError(
            f"seed must be 0 or more and synthetic votes 1 or more, not {seed} and {synthetic_votes}."
        )
    higher = parse_directions(metrics, "--metric")
    people = {} if human is None else parse_directions(human, "--human")
    if human is not None and len(people) != 1:
        raise InputError(f"--human names one column, not {len(people)}.")
    rules, rng = Thresholds.checked(dict(thresholds or {}), "thresholds"), np.random.default_rng(seed)

    # A mapping goes to the table or tables that know its column.
    columns = columns or {}
    for_answers = {
        ours: theirs
        for ours, theirs in columns.items()
        if answers is not None and ours in answer_tables.HEADERS
    }
    shared = for_answers.keys() & score_tables.HEADERS
    for_table = {
        ours: theirs for ours, theirs in columns.items() if ours in shared or ours not in for_answers
    }
    scores = read_scores(
        conditions, [*higher, *people], columns=for_table, shared=shared, finished=answers is None
    )

    if answers is None:
        ((column, higher_is_better),) = people.items()
        side, notes = _finished(scores, column, higher_is_better, noise_free=noise_free, rng=rng)
        validator, simulated = Validator(side, None, rules, seed), scores.simulated
    else:
        table = answer_tables.load_answers(
            answers, columns=for_answers, optional=shared, request=Request(chosen)
        )
        evidence, notes = screened_evidence(table, scores.conditions, screening_rule(screen))
        if evidence.comparisons.empty:
            fit = fit_model("ratings", evidence, Options(seed=seed))
            side, notes = human_from_ratings(fit.table, evidence.conditions, rng), fit.notes
        else:
            side = human_from_answers(evidence, synthetic_votes, rng)
        validator = Validator(side, evidence, rules, seed)
        simulated = bool(table["simulated"].any())
    result = validator.validate(scores.values, higher)
    notes = [*notes, *result.notes, *_gaps(result, scores, pooled=side.pooled)]
    if not simulated:
        return replace(result, notes=tuple(notes))
    marked = {name: getattr(result, name).assign(simulated=True) for name in ("table", "comparisons")}
    return replace(result, **marked, notes=("These answers are simulated.", *notes), simulated=True)


def parse_directions(given: Directions, option: str) -> dict[str, bool]:
    """Whether higher is better, by column."""
    ways = given if isinstance(given, Mapping) else written_directions(given, option)
    found = {name: is_higher_better(name, way, option) for name, way in ways.items()}
    if not found:
        raise InputError(f"name at least one column with {option}.")
    return found


def _finished(
    scores: Scores, column: str, higher_is_better: bool, *, noise_free: bool, rng: np.random.Generator
) -> tuple[Human, list[str]]:
    human = scores.values[column].rename("human") * (-1 if higher_is_better else 1)
    if np.isinf(human).any():
        raise InputError(f"the column {column!r} has an infinite human value. Leave that cell empty.")
    in_jnd = column.lower() == "jnd"
    withheld = scores.entangled and in_jnd and not noise_free
    known = human.to_frame().join(scores.errors.iloc[:, : 0 if withheld else None])
    encodes = describe_conditions(scores.conditions[KEY], scores.conditions).merge(known.reset_index())
    if "level" not in scores.conditions:
        # With no answers to tell, the number in `jpeg_90` may be a quality as well as a level.
        encodes["level"] = encodes["level"].where(encodes.groupby("codec")["level"].transform("min") <= 1)
    if (lacking := encodes["human"].isna()).all():
        raise InputError(f"the column {column!r} has no human value for any encode.")
    notes = [f"{lacking.sum()} conditions have no {column}, and are left out."] if lacking.any() else []
    if withheld:
        notes.append(
            "This scale's errors hang together, so they cannot correct a correlation. Give --answers instead."
        )
    elif "error" in encodes and "scatter" not in encodes and not noise_free:
        notes.append(
            "The errors are taken as independent. Those of a scale from pairs are not: give --answers "
            "for one."
        )
    side = human_from_scale(encodes[~lacking], noise_free=noise_free, rng=rng)
    return replace(side, in_jnd=in_jnd, label=column, negated=higher_is_better), notes


def _gaps(result: Validation, scores: Scores, *, pooled: bool) -> Iterator[str]:
    for metric in result.higher_is_better:
        if missing := int(result.scores[metric].isna().sum()):
            yield (
                f"{metric} has no score for {missing} of {len(result.scores)} conditions, which it is not "
                "judged on."
            )
    if unjudged := len(scores.values) - len(result.encodes.merge(scores.conditions[KEY])):
        yield f"{unjudged} scored conditions have no place on the human scale."
    if result.encodes["codec"].isna().all() and result.encodes["reference"].duplicated().any():
        yield (
            "No codecs are named, so nothing tests whether a metric does more than follow the quality "
            "setting."
        )
    if not pooled:
        yield "Some references have no original, so their scales share no zero and nothing is pooled."
