"""The scale models, and the steps that they share before and after the fit."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, replace

import pandas as pd
from threadpoolctl import threadpool_limits

from noticeable.scaling.aic3.fit import fit_aic3
from noticeable.scaling.comparisons import fitted_rows
from noticeable.scaling.conditions import describe_conditions
from noticeable.scaling.fit import NOT_CONNECTED, NOT_RATED, Evidence, Fit, Options
from noticeable.scaling.free import fit_davidson, fit_thurstone
from noticeable.scaling.ladder import fit_ladder
from noticeable.scaling.notes import notes_on, screening_notes
from noticeable.scaling.observers import observer_diagnostics
from noticeable.scaling.ratings import fit_ratings
from noticeable.scaling.screening import screen_batches
from noticeable.scaling.unified import fit_unified
from noticeable.support.errors import InputError, unknown_name
from noticeable.tables.names import KEY, ORIGINAL


@dataclass(frozen=True)
class ScaleModel:
    fit: Callable[[Evidence, Options], Fit]
    needs_comparisons: bool = True
    needs_ratings: bool = False
    joins_boosted: bool = False


MODELS = {
    "thurstone": ScaleModel(fit_thurstone),
    "davidson": ScaleModel(fit_davidson),
    "ladder": ScaleModel(fit_ladder),
    "aic3": ScaleModel(fit_aic3, joins_boosted=True),
    "ratings": ScaleModel(fit_ratings, needs_comparisons=False, needs_ratings=True),
    "unified": ScaleModel(fit_unified, needs_ratings=True),
}
_FIRST_COLUMNS = [*KEY, "jnd", "mos", "low", "high", "codec", "level", "bpp", "theta", "status"]


def get_model(name: str) -> ScaleModel:
    if name not in MODELS:
        raise InputError(unknown_name("model", name, ["auto", *MODELS]))
    return MODELS[name]


def scale_answers(
    answers: pd.DataFrame,
    conditions: pd.DataFrame | None,
    options: Options,
    *,
    model: str,
    screen: str | None,
    anchors: Mapping[str, Mapping[str, float]],
    thresholds: pd.DataFrame,
) -> Fit:
    comparisons, ratings = _split(fitted_rows(answers))
    name = _default_model(comparisons, ratings) if model == "auto" else model
    chosen = get_model(name)
    for needed, rows, noun in (
        (chosen.needs_comparisons, comparisons, "comparisons"),
        (chosen.needs_ratings, ratings, "ratings"),
    ):
        if needed and rows.empty:
            raise InputError(
                f"the {name} model needs {noun}, and there are none (training, bias and superseded rows "
                "enter no fit)."
            )
    notes = list(_unused(name, comparisons, ratings))
    if (
        not chosen.joins_boosted
        and (boosted := comparisons["protocol"] == "boosted").any()
        and not boosted.all()
    ):
        comparisons = comparisons[~boosted]
    used = [
        rows
        for rows, needed in ((comparisons, chosen.needs_comparisons), (ratings, chosen.needs_ratings))
        if needed
    ]
    described = describe_conditions(pd.concat(used) if len(used) > 1 else used[0], conditions)
    _check_anchors(anchors, described, name)

    comparisons, batches = _screened(comparisons, described, screen if chosen.needs_comparisons else None)
    fit = fit_model(name, Evidence(comparisons, described, ratings, anchors, thresholds), options)
    observers = observer_diagnostics(_split(answers)[0]) if chosen.needs_comparisons else fit.observers
    fit = replace(fit, batches=batches, observers=observers)
    fit = replace(fit, notes=[*notes, *fit.notes, *notes_on(fit, options)])
    return _marked_simulated(fit) if answers["simulated"].any() else fit


def fit_model(name: str, evidence: Evidence, options: Options) -> Fit:
    # One thread for the small matrices here: it is quicker, and the digits then depend on no setting.
    with threadpool_limits(1):
        fit = MODELS[name].fit(evidence, options)
    return replace(fit, table=_complete(fit.table, evidence.conditions), model=name)


def screened_evidence(
    answers: pd.DataFrame, conditions: pd.DataFrame, rule: str | None
) -> tuple[Evidence, list[str]]:
    """The comparisons that a default fit would use, or else the ratings, with notes on what was left out."""
    comparisons, ratings = _split(fitted_rows(answers))
    if comparisons.empty and ratings.empty:
        raise InputError(
            "none of the answers counts: training, bias, superseded and weightless rows enter no fit."
        )
    if comparisons.empty:
        return Evidence(comparisons, describe_conditions(ratings, conditions), ratings), []
    described = describe_conditions(comparisons, conditions)
    comparisons, batches = _screened(comparisons, described, rule)
    notes = [
        *screening_notes(batches),
        *([f"The {len(ratings)} ratings are left out."] if len(ratings) else []),
    ]
    return Evidence(comparisons, described), notes


def _screened(
    comparisons: pd.DataFrame, conditions: pd.DataFrame, rule: str | None
) -> tuple[pd.DataFrame, pd.DataFrame]:
    if rule is None:
        return comparisons, pd.DataFrame()
    batches, kept = screen_batches(comparisons, conditions, rule)
    if not kept.any():
        raise InputError(
            f"screening drops all {len(batches)} batches. Check the levels, or pass --screen none."
        )
    return comparisons if kept.all() else comparisons[kept], batches


def _split(answers: pd.DataFrame) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The comparisons and the ratings."""
    if "rating" not in answers:
        return answers, answers.iloc[:0]
    return answers[answers["rating"].isna()], answers[answers["rating"].notna()]


def _default_model(comparisons: pd.DataFrame, ratings: pd.DataFrame) -> str:
    if (comparisons["protocol"] == "boosted").any():
        return "aic3"
    if ratings.empty:
        return "davidson"
    return "ratings" if comparisons.empty else "unified"


def _unused(name: str, comparisons: pd.DataFrame, ratings: pd.DataFrame) -> Iterator[str]:
    model, boosted = MODELS[name], comparisons["protocol"] == "boosted"
    if len(ratings) and not model.needs_ratings:
        yield f"The {name} model leaves out the {len(ratings)} ratings; `unified` uses them."
    if len(comparisons) and not model.needs_comparisons:
        yield f"The {name} model leaves out the {len(comparisons)} comparisons; `unified` uses them."
    elif boosted.any() and not model.joins_boosted:
        yield (
            "All the comparisons are boosted, so this scale is in boosted JND, which overstates what "
            "plain viewing shows."
            if boosted.all()
            else (
                f"The {name} model leaves out the {boosted.sum()} boosted answers, which lie on another "
                "scale; `aic3` joins them."
            )
        )


def _check_anchors(anchors: Mapping[str, Mapping[str, float]], described: pd.DataFrame, model: str) -> None:
    if anchors and model == "ratings":
        raise InputError(
            "anchors are in JND, and the ratings model gives opinion scores. Use --model unified."
        )
    known = set(zip(described["reference"], described["condition"], strict=True))
    for reference, values in anchors.items():
        for condition, jnd in values.items():
            if (reference, condition) not in known:
                raise InputError(
                    f"the anchor {condition} of {reference} is in no answer. Check its spelling, or "
                    "remove it."
                )
            if (condition == ORIGINAL and jnd != 0) or (
                model == "aic3" and condition != ORIGINAL and jnd <= 0
            ):
                raise InputError(
                    f"the anchor {condition} of {reference} cannot be {jnd:g} JND: the original is 0."
                )


def _complete(fitted: pd.DataFrame, described: pd.DataFrame) -> pd.DataFrame:
    """A row for every encode, with what is known of it, in the ladders' order."""
    table = described.merge(fitted, how="outer", on=KEY)
    table = table[table["status"].notna() | (table["condition"] != ORIGINAL)].fillna(
        {"status": NOT_RATED if "mos" in fitted else NOT_CONNECTED}
    )
    order = table.assign(
        encode=table["condition"] != ORIGINAL, ladder=table["codec"].fillna(table["condition"])
    )
    table = table.loc[order.sort_values(["reference", "encode", "ladder", "level", "condition"]).index]
    table = table.drop(
        columns=[name for name in ("category", "codec", "level", "bpp") if table[name].isna().all()]
    )
    first = [name for name in _FIRST_COLUMNS if name in table]
    return table[[*first, *table.columns.drop(first)]].reset_index(drop=True)


def _marked_simulated(fit: Fit) -> Fit:
    tables = {name: table.assign(simulated=True) for name, table in fit.tables.items() if not table.empty}
    return Fit(
        **{**vars(fit), **tables, "simulated": True, "notes": ["These answers are simulated.", *fit.notes]}
    )
