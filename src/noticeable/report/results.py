"""Everything that a study's report shows, worked out once."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from noticeable.metrics.metric import Measure
from noticeable.scaling.comparisons import fitted_rows
from noticeable.scaling.fit import NOT_CONNECTED, Evidence, Options
from noticeable.scaling.free import FreeModel, describe_free, free_scales, learn_davidson
from noticeable.study import answers, catalogue, readiness
from noticeable.study.folder import Study
from noticeable.study.progress import Progress, study_progress
from noticeable.study.responses import responses_table
from noticeable.study.settings.model import Settings
from noticeable.tables.names import KEY, ORIGINAL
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
    model: FreeModel
    scale: pd.DataFrame
    validation: Validation
    # The thresholds at the first answer, if they have been changed since.
    earlier_thresholds: Thresholds | None

    @property
    def scaled(self) -> pd.DataFrame:
        """The encodes that have a JND, with their scores."""
        table = self.conditions.merge(self.scale[["reference", "condition", "jnd", "low", "high"]])
        return table[table["jnd"].notna() & (table["condition"] != ORIGINAL)]


def analyse(study: Study) -> Results:
    # One snapshot, since an observer may be answering meanwhile.
    with study.database.transaction(write=False):
        readiness.require_prepared(study)
        conditions = catalogue.conditions_table(study)
        responses = responses_table(study)
        progress, first = study_progress(study), answers.first_thresholds(study)
    metrics = study.settings.measures
    evidence = Evidence(fitted_rows(responses), conditions)
    scales = free_scales(evidence, Options())
    model = learn_davidson(scales)
    fit = describe_free([(one, model) for one in scales], Options())
    scale = conditions[_SCALE_KEYS].merge(fit.table, how="left").fillna({"status": NOT_CONNECTED})
    directions = {metric.name: metric.higher_is_better for metric in metrics}
    validation = _validate(study.settings, evidence, directions)
    simulated = bool(responses["simulated"].any())
    moved = first if first != study.settings.verdict else None
    return Results(
        study.settings, simulated, progress, metrics, conditions, responses, model, scale, validation, moved
    )


def _validate(settings: Settings, evidence: Evidence, directions: dict[str, bool]) -> Validation:
    scores = evidence.conditions.set_index(KEY)[list(directions)]
    if not (evidence.comparisons[["a", "b"]] == ORIGINAL).any(axis=None):
        return Validation.of_nothing(directions)
    human = human_from_answers(evidence, settings.report.synthetic_votes, np.random.default_rng(0))
    return Validator(human, evidence, settings.verdict).validate(scores, directions)
