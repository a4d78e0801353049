"""The result in plain words."""

from collections.abc import Iterator

import pandas as pd

from noticeable.metrics.registry import Metric
from noticeable.report.results import Results
from noticeable.scaling.observers import traps_passed
from noticeable.validation.verdict import GUESSING

# Fewer traps than this say little; passing fewer than this share of them casts doubt on the rest.
_FEWEST_TRAPS = 5
_DOUBTFUL_TRAP_SHARE = 0.7


def headline(results: Results) -> str:
    if not results.progress.answered:
        return "No pairs have been judged yet."
    metric = results.metrics[0]
    rows = results.rows(metric, "within", "category")
    inverted = rows[rows["verdict"] == "inverted"]
    prefix = "In simulated answers, " if results.simulated else ""
    if inverted.empty:
        categories = rows[rows["scope"] == "category"]
        leaning = int(_leaning(categories).sum())
        if not leaning:
            return f"{prefix}{metric.title} is undecided: the answers do not yet show which way it leans."
        where = (
            "every category" if leaning == len(categories) else f"{leaning} of {len(categories)} categories"
        )
        return f"{prefix}{metric.title} leans the right way in {where}. How closely it agrees is undecided."
    names = inverted.loc[inverted["scope"] == "category", "group"].tolist()
    few = "" if (inverted["interval_for"] == "new images").any() else ", at least for these images"
    return f"{prefix}{metric.title} is inverted {f'on {_listed(names)}' if names else 'overall'}{few}."


def findings(results: Results) -> list[str]:
    if not results.progress.answered:
        return []
    return [*_doubts(results), *_by_category(results, results.metrics[0]), *_overall(results)]


def _doubts(results: Results) -> Iterator[str]:
    traps = traps_passed(results.responses)
    if traps.out_of >= _FEWEST_TRAPS and traps.share < _DOUBTFUL_TRAP_SHARE:
        yield (
            f"Check the answers before blaming the metric: the original was chosen over its worst encode in "
            f"only {traps.hits:.0f} of {traps.out_of} traps."
        )


def _by_category(results: Results, metric: Metric) -> Iterator[str]:
    rows = results.rows(metric, "category")
    inverted = rows["verdict"] == "inverted"
    guessing = rows["reason"] == GUESSING
    leaning = _leaning(rows)
    for chosen, sentence in (
        (inverted, "Do not trust it on {}: there it prefers the images that the observer found worse."),
        (
            leaning,
            "It leans the right way on {}. So would any metric that merely follows the quality setting.",
        ),
        (guessing, "On {}, the answers cannot yet be told from guessing."),
        (~(inverted | guessing | leaning), "On {}, the answers do not yet show which way it leans."),
    ):
        if chosen.any():
            yield sentence.format(_listed(rows.loc[chosen, "group"].tolist()))


def _leaning(rows: pd.DataFrame) -> "pd.Series[bool]":
    return (rows["reason"] != GUESSING) & (rows["srocc_low"] > 0)


def _overall(results: Results) -> Iterator[str]:
    for metric in results.metrics:
        within = results.rows(metric, "within").iloc[0]
        if pd.notna(within["srocc"]):
            rows = results.rows(metric, "category")
            inverted = rows.loc[rows["verdict"] == "inverted", "group"].tolist()
            yield (
                f"Within references, {metric.title} has a rank correlation of {within['srocc']:.2f} with the "
                f"observer (95% interval {within['srocc_low']:.2f} to {within['srocc_high']:.2f})"
                + (f", and is inverted on {_listed(inverted)}." if inverted else ".")
            )


def _listed(names: list[str]) -> str:
    return " and ".join(filter(None, [", ".join(names[:-1]), names[-1]]))
