"""A study's answers as tables."""

import json

import numpy as np
import pandas as pd

from noticeable.sampling.staircase import UNFINISHED
from noticeable.scaling.comparisons import fitted_rows
from noticeable.study import catalogue
from noticeable.study.folder import Study
from noticeable.study.grading import graded_batches
from noticeable.study.observations import Seating, Telemetry
from noticeable.study.protocols.base import design_items
from noticeable.study.protocols.staircase import replay
from noticeable.tables.names import KEY

_MEASURED = ["level", "setting", "bpp"]


def responses_table(study: Study) -> pd.DataFrame:
    """Every answer in the order given, with all that was recorded. One that counts for nothing is marked."""
    settings = study.settings
    with study.database.transaction(write=False):
        table = study.database.table(
            """SELECT trial, responses.reference, category, a, b,
                      iif(b NOT NULL, coalesce(better, 'skip'), NULL) AS better, rating, observer,
                      session, batch, protocol, stage, kind, track, superseded, fault, responses.simulated,
                      redo_of, shown_a.codec AS a_codec, iif(a = 'original', 0, shown_a.level) AS a_level,
                      shown_b.codec AS b_codec, iif(b = 'original', 0, shown_b.level) AS b_level,
                      strftime('%Y-%m-%dT%H:%M:%fZ', iif(responses.simulated, NULL, answered_at), 'unixepoch')
                          AS answered_at,
                      telemetry, viewing, observers.laboratory AS invited_by
               FROM responses JOIN listed USING (reference) JOIN observers USING (observer)
               JOIN conditions AS shown_a ON (shown_a.reference, shown_a.condition) = (responses.reference, a)
               LEFT JOIN conditions AS shown_b
                   ON (shown_b.reference, shown_b.condition) = (responses.reference, b)
               ORDER BY number"""
        )
        grades = graded_batches(study, catalogue.conditions_table(study)).set_index("batch")
    table = table.astype({"superseded": bool, "simulated": bool, "a_level": "Int64", "b_level": "Int64"})
    table.insert(table.columns.get_loc("superseded"), "weight", _scaled_weights(table, grades))  # type: ignore[arg-type]
    if settings.is_crowd:
        table = table.join(grades[["grade", "reason"]].rename(columns={"reason": "screened_out"}), on="batch")
    for column, model in (("telemetry", Telemetry), ("viewing", Seating)):
        recorded = [json.loads(text) for text in table.pop(column)]
        table = table.join(pd.DataFrame(recorded, columns=list(model.model_fields)).convert_dtypes())
    table["laboratory"] = table.pop("invited_by").astype("str").fillna(table["laboratory"].astype("str"))
    table["phases_ms"] = table["phases_ms"].map(lambda phases: " ".join(map(str, phases)), na_action="ignore")
    if settings.protocol == "aic3" and settings.is_adaptive:
        # Under its usual name, `scale` would screen these batches by a rule made for the fixed design.
        table = table.rename(columns={"batch": "adaptive_batch"})
    if settings.protocol in ("pair", "aic3"):
        return table.drop(columns=["rating", "track"])
    return _with_ratings(table, impairments=settings.protocol == "staircase")


def staircase_runs(study: Study) -> pd.DataFrame:
    """A row for each staircase that ended: its `status`, and the mean over its last reversals."""
    with study.database.transaction(write=False):
        conditions = catalogue.conditions_table(study).set_index(KEY)
        responses = responses_table(study)
        designs = dict(map(tuple, study.database.rows("SELECT batch, design FROM batches")))
    facts = conditions[_MEASURED].apply(pd.to_numeric, errors="coerce").astype(float)
    steps = responses[responses["track"].notna() & ~responses["superseded"]]
    kept = ["batch", "observer", "reference", "category", "weight", "simulated", "gamut", "pixel_ratio"]
    kept += Seating.model_fields
    last = steps.drop_duplicates(["batch", "track"], keep="last").set_index(["batch", "track"], drop=False)
    last_step = dict(zip(last.index, last[kept].to_numpy(object), strict=True))
    number, codecs = {key: row for row, key in enumerate(conditions.index)}, conditions["codec"].to_numpy()
    rows = []
    for batch, asked in steps[["batch", "track", "impairment"]].groupby("batch"):
        ladder = [number[item.reference, item.a] for item in design_items(study, designs[batch])]
        answers = zip(asked["track"], asked["impairment"], strict=True)
        for threshold, run in replay(len(ladder), study.settings.staircase, answers).items():
            if run.status != UNFINISHED:
                means = facts.iloc[[ladder[rung] for rung in run.turns]].mean()
                rows.append((*last_step[batch, threshold], codecs[ladder[0]], threshold, run.status, *means))
    return pd.DataFrame(rows, columns=[*kept, "codec", "threshold", "status", *_MEASURED])


def _scaled_weights(table: pd.DataFrame, grades: pd.DataFrame) -> "pd.Series[float]":
    """To a mean of 1 among the answers that enter a fit, so that the weights invent no precision."""
    weights = table["batch"].map(grades["weight"]).astype(float)
    mean = fitted_rows(table.assign(weight=weights))["weight"].mean()
    return (weights / (1.0 if np.isnan(mean) else mean)).fillna(1.0)


def _with_ratings(table: pd.DataFrame, *, impairments: bool) -> pd.DataFrame:
    """A rated image is the `condition`, and its `rating` is always higher for better."""
    rated, rating = table["b"].isna(), table["rating"].astype("Int64")
    table.insert(table.columns.get_loc("rating"), "condition", table["a"].where(rated))  # type: ignore[arg-type]
    table = table.assign(a=table["a"].mask(rated), rating=rating)
    return table.assign(impairment=rating, rating=5 - rating) if impairments else table.drop(columns="track")
