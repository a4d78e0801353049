"""Everything that a study's report shows, worked out once."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd

from noticeable.metrics.metric import Measure
from noticeable.report.scales import Scaled, scale_study
from noticeable.report.thresholds import with_intervals
from noticeable.scaling.comparisons import fitted_rows
from noticeable.scaling.fit import NOT_CONNECTED, NOT_RATED, Fit
from noticeable.study import answers, catalogue, readiness
from noticeable.study.folder import Study
from noticeable.study.grading import graded_batches
from noticeable.study.progress import Progress, study_progress
from noticeable.study.responses import responses_table, staircase_runs
from noticeable.study.settings.model import Settings
from noticeable.tables.conditions import FACTS
from noticeable.tables.names import KEY, ORIGINAL
from noticeable.validation.finished import human_from_ratings
from noticeable.validation.human import human_from_answers
from noticeable.validation.table import Validation, Validator
from noticeable.validation.thresholds import Thresholds

_SCALE_KEYS = ["reference", "condition", "category", "codec", "level"]


@dataclass(frozen=True)
class Results:
    settings: Settings
    simulated: bool
    progress: Progress
    metrics: list[Measure]
    conditions: pd.DataFrame
    responses: pd.DataFrame
    # The main batches with their grades, and the staircases that ended.
    batches: pd.DataFrame
    runs: pd.DataFrame
    # The scale's column: `jnd`, `mos`, or `boosted_jnd` while only boosted answers place the encodes.
    value: str
    fit: Fit | None
    scale: pd.DataFrame
    validation: Validation
    notes: list[str]
    # The thresholds at the first answer, if they have been changed since.
    earlier_thresholds: Thresholds | None

    @cached_property
    def counted(self) -> pd.DataFrame:
        return fitted_rows(self.responses)

    @cached_property
    def scaled(self) -> pd.DataFrame:
        """The encodes that have a place on the scale, with their scores."""
        table = self.conditions.merge(self.scale[[*KEY, self.value, "low", "high"]], on=KEY)
        return table[table[self.value].notna() & (table["condition"] != ORIGINAL)]


def analyse(study: Study) -> Results:
    settings = study.settings
    # One snapshot, since observers may be answering meanwhile.
    with study.database.transaction(write=False):
        readiness.require_prepared(study)
        conditions = catalogue.conditions_table(study)
        responses, batches = responses_table(study), graded_batches(study, conditions)
        runs = staircase_runs(study) if settings.protocol == "staircase" else pd.DataFrame()
        progress, first = study_progress(study), answers.first_thresholds(study)
    scaled = scale_study(settings, responses, conditions)
    validation = _validate(settings, scaled, conditions)
    return Results(
        settings=settings,
        simulated=bool(responses["simulated"].any()),
        progress=progress,
        metrics=settings.measures,
        conditions=conditions,
        responses=responses,
        batches=batches,
        runs=runs if runs.empty else with_intervals(runs, responses, conditions, settings.staircase),
        value=scaled.value,
        fit=scaled.fit,
        scale=_scale_table(scaled, conditions),
        validation=validation,
        notes=[*scaled.notes, *validation.notes],
        earlier_thresholds=first if first != settings.verdict else None,
    )


def _scale_table(scaled: Scaled, conditions: pd.DataFrame) -> pd.DataFrame:
    """A row for every condition."""
    table, unplaced = conditions[_SCALE_KEYS], NOT_RATED if scaled.value == "mos" else NOT_CONNECTED
    if scaled.fit is None:
        return table.assign(**dict.fromkeys([scaled.value, "low", "high"], np.nan), status=unplaced)
    fitted = scaled.fit.table.drop(columns=FACTS, errors="ignore")
    if scaled.value == "boosted_jnd":
        # Nobody may take these for plain JND.
        fitted = fitted.drop(columns="theta").assign(boosted_jnd=fitted["jnd"], jnd=np.nan)
    return table.merge(fitted, how="left", on=KEY).fillna({"status": unplaced})


def _validate(settings: Settings, scaled: Scaled, conditions: pd.DataFrame) -> Validation:
    directions = {metric.name: metric.higher_is_better for metric in settings.measures}
    evidence, rng = scaled.evidence, np.random.default_rng(0)
    if evidence is None or scaled.fit is None:
        return Validation.of_nothing(directions)
    if scaled.value == "mos":
        human = human_from_ratings(scaled.fit.table, evidence.conditions, rng)
    else:
        # Verdicts rest on this study's answers alone.
        evidence = replace(evidence, anchors={}) if evidence.anchors else evidence
        human = human_from_answers(evidence, settings.report.synthetic_votes, rng)
    scores = conditions.set_index(KEY)[list(directions)]
    return Validator(human, evidence, settings.verdict).validate(scores, directions)
