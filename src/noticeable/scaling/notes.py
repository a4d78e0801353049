"""What a reader of a scale must not miss, in plain words."""

from collections.abc import Iterator

import pandas as pd

from noticeable.scaling.fit import NO_MAXIMUM, NOT_CONNECTED, NOT_IDENTIFIED, NOT_RATED, OK, Fit, Options
from noticeable.scaling.intervals import FEWEST_OBSERVERS, effective_observers
from noticeable.tables.names import ORIGINAL

_STATUSES = {
    NOT_CONNECTED: "get no number, as no path of comparisons links them to the zero of their scale",
    NOT_RATED: "get no number, as nobody rated them",
    NO_MAXIMUM: (
        "get no number: unanimous answers, or nothing but ties, have no finite maximum. The default "
        "prior scales them"
    ),
    NOT_IDENTIFIED: (
        "are not identified: their codec has too few answers, or a fit about as good puts them elsewhere"
    ),
}
_MOSTLY_KEPT = 0.75
_SIDE_BIAS_LEVEL = 0.01


def notes_on(fit: Fit, options: Options) -> Iterator[str]:
    table = fit.table
    yield from screening_notes(fit.batches)
    for status, meaning in _STATUSES.items():
        if not (rows := table[table["status"] == status]).empty:
            yield f"{len(rows)} of {len(table)} conditions, such as {_first(rows)}, {meaning}."
    if "zero" in fit.parameters and len(
        zeros := fit.parameters[~fit.parameters["zero"].isin([ORIGINAL, ""])]
    ):
        first = zeros.iloc[0]
        yield (
            f"{len(zeros)} references have no original, so their 0 is another condition, such as "
            f"{first['zero']} of {first['reference']}. Their values compare only within the reference."
        )
    if (
        options.resamples
        and len(rows := table[(table["status"] == OK) & table["low"].isna()])
        and options.intervals != "auto"
    ):
        yield (
            f"{len(rows)} conditions, such as {_first(rows)}, have no interval: resampling "
            f"{options.intervals} does not move them, as with unanimous answers. The default intervals "
            "cover that case."
        )
    if not fit.checks.empty and fit.checks["flagged"].any():
        yield (
            f"These model checks fired: {', '.join(fit.checks.loc[fit.checks['flagged'], 'check'].unique())}."
        )
    if not fit.observers.empty:
        yield from _on_observers(fit.observers, options)


def screening_notes(batches: pd.DataFrame) -> Iterator[str]:
    if not batches.empty:
        yield f"Screening kept {batches['kept'].sum()} of {len(batches)} batches."
        if batches["kept"].mean() < _MOSTLY_KEPT:
            yield (
                "Dropping so many also drops careful observers who were unlucky, which stretches the scale. "
                "Compare with --screen none."
            )


def _on_observers(observers: pd.DataFrame, options: Options) -> Iterator[str]:
    if list(observers["observer"]) == [""]:
        yield "The answers name no observers, so the intervals take every answer to be independent."
    elif len(observers) == 1:
        yield "This scale speaks for one observer."
    elif (
        effective_observers(observers["answers" if "answers" in observers else "ratings"].to_numpy(float))
        < FEWEST_OBSERVERS
    ):
        yield "One or two observers gave nearly all the answers, so this scale speaks for them alone."
    if "ties" in observers and (observers["ties"].dropna() == 1).all():
        yield "Every answer is a tie, so nothing tells the conditions apart."
    if "side_bias_p" in observers and (
        biased := (observers["side_bias_p"] * len(observers) < _SIDE_BIAS_LEVEL).sum()
    ):
        yield f"{biased} of {len(observers)} observers clearly chose one side more often than the other."
    if options.resamples and options.intervals == "observers" and len(observers) < 20:
        yield (
            f"Resampling only {len(observers)} observers gives intervals that are too narrow; the default "
            "does not."
        )


def _first(rows: pd.DataFrame) -> str:
    return f"{rows['condition'].iloc[0]} of {rows['reference'].iloc[0]}"
