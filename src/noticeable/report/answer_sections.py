"""The report's account of the answers, of who gave them, and of how they were seen."""

import numpy as np
import pandas as pd

from noticeable.report.results import Results
from noticeable.scaling.observers import Share, answer_checks, without_faults
from noticeable.scaling.sites import Sites, compare_gains, compare_offsets
from noticeable.study.grading import GRADES
from noticeable.tables.names import KEY, ORIGINAL

_DIFFICULTY = {"under 0.5": 0.5, "0.5 to 1": 1, "1 to 2": 2, "2 to 3": 3, "3 or more": np.inf}
_VIEWING = ["display", "laboratory", "ambient_light", "distance_cm", "mm_per_pixel", "pixel_ratio", "gamut"]
_SITES = {
    "laboratory": "Laboratories",
    "display": "Displays",
    "ambient_light": "Ambient light",
    "gamut": "Gamuts",
}


def answer_sections(results: Results) -> dict[str, object]:
    """What `answers.html` needs."""
    responses, rated = results.responses, results.value == "mos"
    placed = _with_residuals(results) if rated else _with_gaps(results)
    compare = compare_offsets if rated else compare_gains
    sites: dict[str, Sites | None] = {title: compare(placed, column) for column, title in _SITES.items()}
    return {
        "checks": checks_of(results),
        "faults": responses.loc[responses["stage"] == "main", "fault"].value_counts().to_dict(),
        "spread": _use_of_labels(results) if rated else _difficulty(placed),
        "grades": grade_counts(results.batches, results.settings.crowd.weights),
        "dropped": _dropped(results.batches),
        "sites": {title: found for title, found in sites.items() if found and results.fit},
        "viewing": _viewing_conditions(results.counted),
    }


def checks_of(results: Results) -> dict[str, Share]:
    """Of the batches that count."""
    if results.value != "mos":
        answers = without_faults(results.responses)
        return answer_checks(answers[answers["weight"] > 0])
    # A trap among ratings may be any image, so the batches' own tally is read.
    traps = int((results.counted["kind"] == "trap").sum())
    failed = results.batches.loc[results.batches["weight"] > 0, "failed_traps"].sum()
    return {"Traps passed": Share(max(traps - int(failed), 0), traps)}


def grade_counts(batches: pd.DataFrame, weights: tuple[float, ...]) -> list[dict[str, object]]:
    counts = batches["grade"].value_counts()
    kept = batches.loc[batches["weight"] > 0, "grade"].value_counts()
    return [
        {"grade": grade, "weight": weight, "batches": counts.get(grade, 0), "kept": kept.get(grade, 0)}
        for grade, weight in zip(GRADES, weights, strict=True)
    ]


def _dropped(batches: pd.DataFrame) -> pd.DataFrame:
    return (
        batches[batches["reason"] != ""]
        .groupby(["reason", "protocol"], as_index=False)
        .agg(batches=("batch", "size"), observers=("observer", "nunique"), answers=("answers", "sum"))
    )


def _with_gaps(results: Results) -> pd.DataFrame:
    """Each comparison with the gap that its observer saw: a boosted one's is on the boosted scale."""
    answers, scale = results.counted, results.scale.set_index(KEY)

    def gaps(column: str) -> np.ndarray:
        values = scale[column] if column in scale else scale["jnd"] * np.nan
        a, b = (values.reindex(pd.MultiIndex.from_frame(answers[["reference", side]])) for side in "ab")
        return np.asarray(b.to_numpy() - a.to_numpy())

    return answers.assign(gap=np.where(answers["protocol"] == "boosted", gaps("boosted_jnd"), gaps("jnd")))


def _with_residuals(results: Results) -> pd.DataFrame:
    rows = results.counted.astype({"condition": "str"}).merge(results.scale[[*KEY, "mos"]])
    return rows.assign(residual=rows["rating"].astype(float) - rows["mos"]).dropna(subset="residual")


def _difficulty(answers: pd.DataFrame) -> pd.DataFrame:
    """The share of each protocol's questions at each distance. Traps are meant to be easy."""
    questions = answers[answers["kind"] != "trap"].dropna(subset="gap")
    shares = {
        protocol: np.histogram(rows["gap"].abs(), [0, *_DIFFICULTY.values()])[0] / len(rows)
        for protocol, rows in questions.groupby("protocol")
    }
    return pd.DataFrame(shares, index=[f"{distance} JND apart" for distance in _DIFFICULTY])


def _use_of_labels(results: Results) -> pd.DataFrame:
    """The share of the ratings that got each label, the best first."""
    settings, ratings = results.settings, results.counted
    labels = (
        settings.rating.labels[::-1] if settings.protocol == "rating" else list(settings.staircase.labels)
    )
    shown = np.where(ratings["condition"] == ORIGINAL, "originals", "encodes")
    shares = {
        name: np.bincount(len(labels) - rows.to_numpy(int), minlength=len(labels)) / len(rows)
        for name, rows in ratings["rating"].groupby(shown)
    }
    return pd.DataFrame(shares, index=labels)


def _viewing_conditions(answers: pd.DataFrame) -> pd.DataFrame:
    recorded = answers[_VIEWING].dropna(axis=1, how="all").round(3)
    if recorded.empty:
        return recorded
    return recorded.astype("str").fillna("–").value_counts().rename("answers").reset_index()
