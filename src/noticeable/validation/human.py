"""The human side of a validation: a scale that assumes no order, and the noise in it."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from itertools import combinations

import numpy as np
import pandas as pd

from noticeable.scaling.aic3.design import designs_of
from noticeable.scaling.aic3.model import Model
from noticeable.scaling.aic3.search import Search
from noticeable.scaling.fit import Evidence, Options
from noticeable.scaling.free import FreeModel, FreeScale, davidson_of, free_scales
from noticeable.support.arrays import Floats, Mask
from noticeable.tables.names import KEY, ORIGINAL
from noticeable.validation.clustering import design_effect
from noticeable.validation.features import padded, slots
from noticeable.validation.guessing import GuessingTest, SpreadTest
from noticeable.validation.observations import Answers, KnownErrors, Normal, Observations

_DRAWS = 300


@dataclass(frozen=True)
class Measured:
    """A value per encode, larger for worse, and rows of the same with the noise of the answers added."""

    values: Floats
    draws: Floats


@dataclass(frozen=True)
class Human:
    # Grouped by reference. The originals are left out: that they are best says nothing about a metric.
    encodes: pd.DataFrame
    measured: Measured
    # None where the scale is noise-free, or where its noise is unknown.
    observations: Observations | None
    noise_known: bool = True
    # Whether the references share a zero, so that their values can be pooled.
    pooled: bool = True
    in_jnd: bool = True
    # What the values are, for a plot's axis.
    label: str = "JND from the original"
    # Whether the values are minus what the label names.
    negated: bool = False
    with_synthetic_votes: Measured | None = None
    # None for a finished scale.
    guessing: GuessingTest | SpreadTest | None = None


def human_from_answers(evidence: Evidence, synthetic_votes: int | None, rng: np.random.Generator) -> Human:
    boosted = evidence.comparisons["protocol"] == "boosted"
    if boosted.any() and not boosted.all():
        guessing = GuessingTest(free_scales(evidence, Options()), evidence.conditions)
        return replace(_human_from_boosted(evidence, rng), guessing=guessing)
    every_scale, model = davidson_of(evidence)
    scales = [scale for scale in every_scale if len(scale.comparisons.row)]
    names = {scale.comparisons.reference: scale.comparisons.conditions for scale in scales}
    encodes = _encodes(evidence, names)
    effect = design_effect((scale.tally, model.peak(scale).values()) for scale in scales)
    measured, inflated = _free_values(scales, model, encodes, effect, rng), None
    if synthetic_votes and len(votes := _synthetic_answers(encodes, synthetic_votes)):
        with_votes = replace(evidence, comparisons=pd.concat([evidence.comparisons, votes]))
        inflated = _free_values(free_scales(with_votes, Options()), model, encodes, effect, rng)
    return Human(
        encodes,
        measured,
        _answers(scales, model, slots(encodes), effect),
        pooled=all(conditions[0] == ORIGINAL for conditions in names.values()) or len(names) == 1,
        in_jnd=not boosted.any(),
        label="boosted JND from the original" if boosted.any() else Human.label,
        with_synthetic_votes=inflated,
        guessing=GuessingTest(every_scale, evidence.conditions),
    )


def _human_from_boosted(evidence: Evidence, rng: np.random.Generator) -> Human:
    """A free value per condition, with boosted answers joined to plain ones by AIC-3's quadratic."""
    designs = designs_of(evidence, anchors={})
    fits = {one.comparisons.reference: Search(Model(one)).free for one in designs}
    encodes = _encodes(
        evidence, {name: fit.model.design.comparisons.conditions for name, fit in fits.items()}
    )
    values = np.concatenate([fit.peak.values(fit.model.plain())[1:] for fit in fits.values()])
    effect = design_effect((fit.model.design.tally, fit.peak.values()) for fit in fits.values())
    errors = [effect**0.5 * fit.peak.error_map(fit.model.plain())[1:] for fit in fits.values()]
    return human_from_values(encodes, values, errors, rng)


def human_from_values(
    encodes: pd.DataFrame, values: Floats, errors: list[Floats], rng: np.random.Generator
) -> Human:
    """`errors` has a matrix per reference, which turns standard normal numbers into its values' errors."""
    present = slots(encodes)
    # The regression's priors are in JND: a spread of about 1, and 0 for no damage.
    unit = float(values.std()) or 1.0
    precision = np.zeros(present.shape + present.shape[1:])
    for own, error in zip(precision, errors, strict=True):
        own[: len(error), : len(error)] = np.linalg.inv(error @ error.T / unit**2 + 1e-6 * np.eye(len(error)))
    seen = padded((values - values.min()) / unit, present)
    return Human(
        encodes, _with_noise(values, errors, rng), KnownErrors(Normal(precision, np.matvec(precision, seen)))
    )


def _encodes(evidence: Evidence, names: Mapping[str, list[str]]) -> pd.DataFrame:
    keys = [
        (reference, name)
        for reference, conditions in names.items()
        for name in conditions
        if name != ORIGINAL
    ]
    return pd.DataFrame(keys, columns=KEY, dtype="str").merge(evidence.conditions, how="left")


def _with_noise(values: Floats, errors: list[Floats], rng: np.random.Generator) -> Measured:
    noise = np.hstack([rng.standard_normal((_DRAWS, error.shape[1])) @ error.T for error in errors])
    # Rounded, so that conditions with the same record tie, whatever the solver's last digits.
    return Measured(values.round(9), values + noise)


def _free_values(
    scales: list[FreeScale], model: FreeModel, encodes: pd.DataFrame, effect: float, rng: np.random.Generator
) -> Measured:
    by_reference = {scale.comparisons.reference: scale for scale in scales}
    values, errors = [], []
    for reference, names in encodes.groupby("reference", sort=False)["condition"]:
        scale = by_reference[str(reference)]
        peak, order = model.peak(scale), pd.Index(scale.comparisons.conditions).get_indexer(pd.Index(names))
        values.append(peak.values()[order].round(5))
        errors.append(effect**0.5 * peak.error_map(scale.stimuli)[order])
    return _with_noise(np.concatenate(values), errors, rng)


def _answers(scales: list[FreeScale], model: FreeModel, present: Mask, effect: float) -> Answers:
    parts = []
    for number, scale in enumerate(scales):
        cells, is_original = scale.tally.cells, np.array(scale.comparisons.conditions) == ORIGINAL
        slot = np.where(is_original, present.shape[1], np.cumsum(~is_original) - 1)
        parts.append([np.full(len(cells.tie), number), slot[cells.chosen], slot[cells.other], cells.tie])
    reference, chosen, other, tie = np.hstack(parts)
    counts = np.concatenate([scale.tally.counts for scale in scales]) / effect
    return Answers(
        model.likelihood, (len(present), present.shape[1]), reference, chosen, other, tie == 1, counts
    )


def _synthetic_answers(encodes: pd.DataFrame, votes: int) -> pd.DataFrame:
    rows = [
        (reference, milder, worse)
        for (reference, _), ladder in encodes.sort_values("level").groupby(["reference", "codec"])
        for (milder, low), (worse, high) in combinations(
            zip(ladder["condition"], ladder["level"], strict=True), 2
        )
        if low < high
    ]
    votes_table = pd.DataFrame(rows, columns=["reference", "a", "b"], dtype="str")
    return votes_table.assign(better="a", weight=float(votes), observer="synthetic", protocol="pair")
