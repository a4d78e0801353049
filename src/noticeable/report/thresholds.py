"""A staircase study's thresholds: per ladder, per codec and per viewing condition."""

from collections.abc import Hashable

import numpy as np
import pandas as pd

from noticeable.sampling.staircase import BEFORE_MILDEST, BEYOND_WORST, FOUND, THRESHOLDS
from noticeable.scaling.comparisons import fitted_rows
from noticeable.scaling.thresholds import median_threshold, run_interval
from noticeable.study.settings.asking import StaircaseSettings
from noticeable.tables.names import KEY
from noticeable.tables.squintly_exports import viewing_buckets

_CENSORED = {BEFORE_MILDEST: -np.inf, BEYOND_WORST: np.inf}
_UNDETERMINED = "runs left the ladder at both ends"
_MEASURES = ("level", "setting", "bpp")
_OF_A_RUN = ["reference", "observer", "weight", "threshold", "status", "level", "low", "high"]
_COLUMNS = [
    *("threshold", "status", *(f"{name}{end}" for name in _MEASURES for end in ("", "_low", "_high"))),
    *("runs", "before_mildest", "beyond_worst", "references", "observers"),
]


def with_intervals(
    runs: pd.DataFrame, responses: pd.DataFrame, conditions: pd.DataFrame, rules: StaircaseSettings
) -> pd.DataFrame:
    """The runs, each with its viewing condition and the interval of its level."""
    answers = fitted_rows(responses.assign(weight=1.0))
    answers = answers[answers["track"].notna()].merge(conditions[[*KEY, "level"]])
    steps = {batch: rows[["level", "impairment"]].to_numpy(int).T for batch, rows in answers.groupby("batch")}
    ends = (
        conditions.groupby(["reference", "codec"])["level"].agg(["min", "max"]).astype(int).to_dict("index")
    )
    intervals = []
    for run in runs.to_dict("records"):
        (levels, impairments), place = steps[run["batch"]], THRESHOLDS.index(run["threshold"])
        ladder = ends[run["reference"], run["codec"]]
        # Every answer on the ladder speaks of each threshold, whichever staircase asked it.
        reached = impairments >= place + 2
        intervals.append(run_interval(levels, reached, (ladder["min"], ladder["max"]), rules.down[place]))
    low, high = np.reshape(intervals, (-1, 2)).T
    return runs.assign(level_low=low, level_high=high, viewing=viewing_buckets(runs))


def thresholds_by(runs: pd.DataFrame, conditions: pd.DataFrame, keys: list[str]) -> pd.DataFrame:
    """The median of the runs that count, for each threshold and each value of `keys`, which hold `codec`.

    It is taken in levels. The setting and bitrate are those that the group's references typically have there.
    """
    counted = runs[runs["weight"] > 0].rename(columns={"level_low": "low", "level_high": "high"})
    counted["level"] = counted["status"].map(_CENSORED).fillna(counted["level"])
    counted = counted[list(dict.fromkeys([*keys, *_OF_A_RUN]))]
    measured = conditions[list(_MEASURES)].apply(pd.to_numeric, errors="coerce").astype(float)
    by_codec = dict(list(measured.set_axis(conditions["reference"]).groupby(conditions["codec"].to_numpy())))
    rows = []
    for values, group in counted.groupby(keys):
        ladders = by_codec[group["codec"].iloc[0]].loc[group["reference"].unique()]
        ladder = ladders.groupby("level").median().reset_index().to_dict("list")
        for name in THRESHOLDS:
            if len(own := group[group["threshold"] == name]):
                rows.append((*values, name, *_described(own, ladder)))
    return pd.DataFrame(rows, columns=[*keys, *_COLUMNS])


def _described(runs: pd.DataFrame, ladder: dict[Hashable, list[float]]) -> list[object]:
    threshold = median_threshold(runs)
    off_ladder = {level: status for status, level in _CENSORED.items()}
    row: list[object] = [
        FOUND if np.isfinite(threshold.level) else off_ladder.get(threshold.level, _UNDETERMINED)
    ]
    for name in _MEASURES:
        # An end beyond the ladder is unknown, and stays empty.
        value, *ends = np.interp(threshold, ladder["level"], ladder[name], left=np.nan, right=np.nan)
        row += [value, *(ends[::-1] if ladder[name][0] > ladder[name][-1] else ends)]
    censored = map(runs["status"].tolist().count, _CENSORED)
    return [*row, len(runs), *censored, runs["reference"].nunique(), runs["observer"].nunique()]
