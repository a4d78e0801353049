"""The validation table: each metric against the human scale, at every scope."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from itertools import combinations

import numpy as np
import pandas as pd

from noticeable.scaling.comparisons import Comparisons
from noticeable.scaling.fit import Evidence, Options
from noticeable.scaling.free import FreeModel, FreeScale, free_scales
from noticeable.scaling.guessing import guessing_p_value, guessing_statistics
from noticeable.support.arrays import Floats
from noticeable.tables.names import ORIGINAL
from noticeable.validation.correlations import Correlations, Paired, average, correlate
from noticeable.validation.verdict import judge

_DRAWS = 400
_FIGURES = [
    *(f"{name}{end}" for name in ("srocc", "plcc") for end in ("", "_low", "_high")),
    *("srocc_these_low", "srocc_these_high", "pearson", "kendall", "rmse"),
    *(f"{name}_synthetic{end}" for name in ("srocc", "plcc") for end in ("", "_low", "_high")),
]
COLUMNS = ["metric", "scope", "group", "references", "n", *_FIGURES, "interval_for", "verdict", "reason"]


@dataclass(frozen=True)
class _Group:
    scope: str
    name: str
    references: list[str]


def validation_table(
    evidence: Evidence,
    model: FreeModel,
    higher_is_better: Mapping[str, bool],
    *,
    synthetic_votes: int,
) -> pd.DataFrame:
    """The evidence's conditions need a `category` and a column per metric."""
    rng = np.random.default_rng(0)
    # That the original is best says nothing about a metric.
    conditions = evidence.conditions[evidence.conditions["condition"] != ORIGINAL]
    scales = free_scales(evidence, Options())
    judged = _judged(conditions, [scale.comparisons for scale in scales])
    with_votes = pd.concat([evidence.comparisons, _synthetic_answers(judged, synthetic_votes)])
    plain_values = _human_values(scales, model, judged, rng)
    inflated_values = _human_values(
        free_scales(replace(evidence, comparisons=with_votes), Options()), model, judged, rng
    )
    guessing = {scale.comparisons.reference: guessing_statistics(scale.tally, rng) for scale in scales}

    rows = []
    groups = list(_groups(conditions))
    for metric, higher in higher_is_better.items():
        badness = {
            str(name): (-1 if higher else 1) * one[metric].to_numpy(float) for name, one in judged.items()
        }
        plain, synthetic = (
            _correlate_groups({name: Paired(badness[name], *human[name]) for name in judged}, groups)
            for human in (plain_values, inflated_values)
        )
        for group, measured, bound in zip(groups, plain, synthetic, strict=True):
            # Single references have too few answers for a test of their own, so they take their study's.
            tested = group.references if group.scope == "category" else guessing
            statistics = sum((guessing[name] for name in tested if name in guessing), np.zeros(1))
            verdict, reason = judge(measured, guessing_p_value(statistics))
            key = {"metric": metric, "scope": group.scope, "group": group.name}
            rows.append({**key, **_figures(measured, bound), "verdict": verdict, "reason": reason})
    return pd.DataFrame(rows, columns=COLUMNS)


def _judged(conditions: pd.DataFrame, comparisons: list[Comparisons]) -> dict[str, pd.DataFrame]:
    """Each reference's encodes that have a place on its scale."""
    scaled = {one.reference: one.conditions for one in comparisons}
    return {
        str(name): rows[rows["condition"].isin(scaled[str(name)])]
        for name, rows in conditions.groupby("reference")
        if name in scaled
    }


def _synthetic_answers(judged: dict[str, pd.DataFrame], votes: int) -> pd.DataFrame:
    rows = [
        (reference, milder, worse)
        for reference, encodes in judged.items()
        for _, ladder in encodes.sort_values("level").groupby("codec")
        for milder, worse in combinations(ladder["condition"], 2)
    ]
    return pd.DataFrame(rows, columns=["reference", "a", "b"]).assign(
        better="a", weight=float(votes), observer="synthetic", protocol="pair"
    )


def _human_values(
    scales: list[FreeScale], model: FreeModel, judged: dict[str, pd.DataFrame], rng: np.random.Generator
) -> dict[str, tuple[Floats, Floats]]:
    """Each reference's JND values in the order of `judged`, and draws from their posterior."""
    values = {}
    for scale in scales:
        reference, peak = scale.comparisons.reference, model.peak(scale)
        order = [scale.comparisons.conditions.index(name) for name in judged[reference]["condition"]]
        jnd, errors = peak.values()[order], peak.error_map(scale.stimuli)[order]
        # Rounded, so that conditions with the same record tie, whatever the solver's last digits.
        values[reference] = jnd.round(6), jnd + rng.standard_normal((_DRAWS, errors.shape[1])) @ errors.T
    return values


def _groups(conditions: pd.DataFrame) -> Iterator[_Group]:
    references = conditions.drop_duplicates("reference")
    for scope in ("pooled", "within"):
        yield _Group(scope, "all", references["reference"].tolist())
    for category, rows in references.groupby("category"):
        yield _Group("category", str(category), rows["reference"].tolist())
    for reference in references["reference"]:
        yield _Group("reference", reference, [reference])


def _correlate_groups(paired: dict[str, Paired], groups: list[_Group]) -> Iterator[Correlations | None]:
    singly = {name: found for name, one in paired.items() if (found := correlate([one]))}
    for group in groups:
        if group.scope == "pooled":
            yield correlate(list(paired.values())) if paired else None
        else:
            members = [singly[name] for name in group.references if name in singly]
            yield average(members) if members else None


def _figures(measured: Correlations | None, bound: Correlations | None) -> dict[str, object]:
    if measured is None:
        return {"references": 0, "n": 0}
    figures: dict[str, object] = {
        "references": measured.srocc.references,
        "n": measured.n,
        "pearson": measured.pearson,
        "kendall": measured.kendall,
        "rmse": measured.rmse,
        "interval_for": "new images" if measured.srocc.generalises else "these images only",
    }
    figures["srocc_these_low"], figures["srocc_these_high"] = measured.srocc.these_images
    estimates = {"srocc": measured.srocc, "plcc": measured.plcc}
    if bound:
        estimates |= {"srocc_synthetic": bound.srocc, "plcc_synthetic": bound.plcc}
    for name, estimate in estimates.items():
        figures[name] = estimate.value
        figures[f"{name}_low"], figures[f"{name}_high"] = estimate.interval
    return figures
