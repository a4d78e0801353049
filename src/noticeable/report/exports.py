"""The tables beside a study's report."""

import numpy as np
import pandas as pd

from noticeable.report.results import Results
from noticeable.report.thresholds import thresholds_by
from noticeable.scaling.likelihoods import Davidson
from noticeable.study.settings.model import Settings
from noticeable.tables import squintly_exports as squintly
from noticeable.tables.aic3_export import aic3_table
from noticeable.tables.names import KEY, ORIGINAL

EXPORTS = {
    "validation.tsv": "each metric against the human scale",
    "comparisons.tsv": "which metrics differ",
    "scale.tsv": "the human scale",
    "conditions.tsv": "the encodes and their scores",
    "responses.tsv": "every answer, with all that was recorded",
    "pareto.tsv": "quality by comparisons, in squintly's layout",
    "unified.tsv": "quality by comparisons or ratings, in squintly's layout",
    "thresholds.tsv": "each ladder's thresholds, in squintly's layout",
    "codec-thresholds.tsv": "thresholds per codec and viewing condition",
    "staircases.tsv": "every staircase that ended",
    "aic3.csv": "the triplets, in the JPEG AIC-3 layout",
    "checks.tsv": "the model checks",
    "batches.tsv": "each batch's grade and weight",
    "anchors.tsv": "the conditions of known JND",
}
_VIEWING = ["viewing", "laboratory", "display"]


def export_names(settings: Settings) -> list[str]:
    """They follow from the settings alone. A table with nothing to hold has only its header."""
    wanted = {
        **dict.fromkeys(["codec-thresholds.tsv", "staircases.tsv"], settings.protocol == "staircase"),
        **dict.fromkeys(["aic3.csv", "checks.tsv"], settings.protocol == "aic3"),
        "batches.tsv": settings.is_crowd,
        "anchors.tsv": bool(settings.crowd.anchors),
    }
    return [name for name in EXPORTS if wanted.get(name, True)]


def export_tables(results: Results) -> dict[str, pd.DataFrame]:
    rated = results.value == "mos"
    makers = {
        "validation.tsv": lambda: results.validation.table,
        "comparisons.tsv": lambda: results.validation.comparisons,
        "scale.tsv": lambda: results.scale,
        "conditions.tsv": lambda: _conditions(results),
        "responses.tsv": lambda: _responses(results),
        "pareto.tsv": lambda: _quality(results, squintly.PARETO).iloc[: 0 if rated else None],
        "unified.tsv": lambda: _quality(results, squintly.UNIFIED),
        "thresholds.tsv": lambda: _ladder_thresholds(results),
        "codec-thresholds.tsv": lambda: codec_thresholds(results),
        "staircases.tsv": lambda: results.runs,
        "aic3.csv": lambda: _triplets(results),
        "checks.tsv": lambda: results.fit.checks if results.fit else pd.DataFrame(),
        "batches.tsv": lambda: results.batches,
        "anchors.tsv": lambda: pd.DataFrame([one.model_dump() for one in results.settings.crowd.anchors]),
    }
    tables = {name: makers[name]() for name in export_names(results.settings)}
    return {name: table.assign(simulated=results.simulated) for name, table in tables.items()}


def codec_thresholds(results: Results) -> pd.DataFrame:
    """Over all runs, where `by` is "all", and by each viewing condition that the runs differ in."""
    runs = results.runs
    if runs.empty:
        return pd.DataFrame(columns=["by", "group", "codec", "threshold", "status"])
    splits = {"all": "all"} | {name: runs[name] for name in _VIEWING if runs[name].nunique() > 1}
    return pd.concat(
        [
            thresholds_by(runs.assign(by=name, group=group), results.conditions, ["by", "group", "codec"])
            for name, group in splits.items()
        ],
        ignore_index=True,
    )


def _conditions(results: Results) -> pd.DataFrame:
    """Every table's paths start at its own folder, and this one lies in the study's `report`."""
    table = results.conditions.drop(columns=["stimulus", "guide"])
    return table.assign(path="../" + table["path"])


def _responses(results: Results) -> pd.DataFrame:
    """With the bitrates, which the aic3 model reads."""
    table = results.responses
    if results.settings.protocol == "aic3":
        bitrates = results.conditions.set_index(KEY)["bpp"]
        for side in "ab":
            table = table.join(bitrates.rename(f"{side}_bpp"), on=["reference", side])
    return table


def _triplets(results: Results) -> pd.DataFrame:
    table = results.responses
    designs = results.batches.set_index("batch")["design"]
    triplets = aic3_table(table.assign(design=table["batch"].map(designs) if "batch" in table else None))
    # The layout names an image by its codec and level alone.
    encodes = results.conditions.loc[
        results.conditions["condition"] != ORIGINAL, ["reference", "codec", "level"]
    ]
    return triplets.iloc[: 0 if encodes.isna().any(axis=None) or encodes.duplicated().any() else None]


def _quality(results: Results, columns: list[str]) -> pd.DataFrame:
    encodes, fit, value = results.scaled, results.fit, results.value
    if fit is None or value == "boosted_jnd":
        return pd.DataFrame(columns=columns)
    if value == "mos":
        # Ratings have no JND, so θ counts their own noise, from the original's score.
        originals = results.scale[results.scale["condition"] == ORIGINAL].set_index("reference")["mos"]
        zero = encodes["reference"].map(originals).fillna(results.scale["mos"].max())
        noise = np.sqrt(np.average(fit.observers["inconsistency"] ** 2, weights=fit.observers["ratings"]))
        theta = encodes[["mos", "low", "high"]].sub(zero, axis=0) / noise
        theta = theta if encodes["low"].notna().any() else theta * np.nan
    else:
        nu = fit.parameters["nu"].iloc[0] if "nu" in fit.parameters else 0.0
        theta = -Davidson(nu).theta_per_jnd * encodes[["jnd", "high", "low"]]
    theta = theta.set_axis(["theta", "theta_low", "theta_high"], axis=1)
    return squintly.quality_table(encodes.assign(**theta), results.counted, columns)


def _ladder_thresholds(results: Results) -> pd.DataFrame:
    runs, keys = results.runs, ["reference", "codec", "viewing"]
    if runs.empty or not runs["weight"].any():
        return pd.DataFrame(columns=squintly.THRESHOLDS)
    batches = runs[runs["weight"] > 0].drop_duplicates(["batch", "viewing"])
    batches = batches.assign(trials=batches["batch"].map(results.counted["batch"].value_counts()))
    ladders = batches.groupby(keys, as_index=False).agg(
        observers=("observer", "nunique"), trials=("trials", "sum")
    )
    sizes = results.conditions[["reference", "width", "height"]].drop_duplicates()
    return squintly.thresholds_table(thresholds_by(runs, results.conditions, keys), ladders.merge(sizes))
