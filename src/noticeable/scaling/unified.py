"""Pairs and ratings on one scale (Pérez-Ortiz et al. 2019).

Pairs follow Thurstone. A rating is normal around top + slope·JND, a line that all references share, so
a condition that was only rated gets its JND from that line.
"""

from dataclasses import dataclass
from functools import partial

import numpy as np
import pandas as pd
from scipy import stats

from noticeable.scaling.comparisons import Comparisons, numbered
from noticeable.scaling.fit import NOT_CONNECTED, OK, Evidence, Fit, Options
from noticeable.scaling.free import (
    FreeModel,
    FreeScale,
    exchangeable_precision,
    free_scales,
    known_values,
    learn_prior,
)
from noticeable.scaling.intervals import Z95, Estimator
from noticeable.scaling.likelihoods import Thurstone
from noticeable.scaling.problem import Problem, Stimulus, pack_pins, pack_stimuli
from noticeable.scaling.resampling import Sample
from noticeable.scaling.solver import Peak, find_peaks, refit
from noticeable.support.errors import InputError
from noticeable.tables.names import KEY, ORIGINAL

_MOST_CONDITIONS = 4000
_MINUS_ONE = 2
_NO_LINE = (
    "the unified model cannot tell how many JND a step in rating is. It needs conditions that were both "
    "rated and compared with each other, and that clearly differ in both."
)


def fit_unified(evidence: Evidence, options: Options) -> Fit:
    scales = free_scales(evidence, Options())
    pairs_alone = learn_prior(scales, Thurstone())
    conditions = _conditions(evidence, scales, pairs_alone)
    placed = conditions[conditions["status"] == OK].sort_values("known", kind="stable").reset_index(drop=True)
    if len(placed) > _MOST_CONDITIONS:
        raise InputError(
            f"the unified model fits up to {_MOST_CONDITIONS} conditions at once, not {len(placed)}."
        )
    joint = _Joint.build(evidence, placed, pairs_alone.prior_sd if options.prior else np.inf)
    peak, noise = joint.fit()

    line = pack_stimuli([Stimulus(len(peak.parameters) - 2), Stimulus(len(peak.parameters) - 1)])
    (top, slope), slope_error = peak.values(line), peak.standard_error(line)[1]
    if abs(slope) < Z95 * slope_error:
        raise InputError(_NO_LINE)
    # Where only ratings place a reference, its first condition is 0 all the same.
    first = placed.index.to_series().groupby(placed["reference"]).transform("first")
    outputs = pack_stimuli(
        [
            Stimulus(3 + index) if has_zero else Stimulus(3 + zero, offset=3 + index, gain=_MINUS_ONE)
            for index, (zero, has_zero) in enumerate(zip(first, placed["known"].notna()[first], strict=True))
        ]
    )
    estimator = Estimator(
        peak.values(outputs), peak.standard_error(outputs), joint.sample, partial(refit, [peak], outputs)
    )
    found = options.interval(estimator, "")
    table = conditions[["reference", "condition", "status"]].merge(
        placed[KEY].assign(jnd=estimator.values, low=found.low, high=found.high),
        how="left",
    )
    loglik = joint.loglik(peak, noise)
    parameters = {"rating_at_0": top, "rating_per_jnd": slope, "rating_noise": noise, "loglik": loglik}
    zeros = placed.groupby("reference", as_index=False).first(skipna=False)
    zeros["zero"] = zeros["condition"].where(~(zeros["known"].abs() > 0), "")
    return Fit(table, loglik, zeros[["reference", "zero"]].assign(**parameters, intervals=found.method))


def _conditions(evidence: Evidence, scales: list[FreeScale], pairs_alone: FreeModel) -> pd.DataFrame:
    """Every condition, with its known value, its value by pairs alone, and whether anything places it."""
    rated = evidence.ratings.astype({"reference": "str", "condition": "str"}).groupby("reference")[
        "condition"
    ]
    rated_by_reference = {str(reference): set(names) for reference, names in rated}
    compared = {one.reference: one for one in evidence.references}
    by_pairs = {
        (scale.comparisons.reference, name): value
        for scale in scales
        for name, value in zip(scale.comparisons.conditions, pairs_alone.peak(scale).values(), strict=True)
    }
    # A listed original is the zero even if nobody rated it, so long as others' ratings place the line's top.
    originals = evidence.conditions.loc[evidence.conditions["condition"] == ORIGINAL, "reference"]
    listed = set(originals) if any(ORIGINAL in names for names in rated_by_reference.values()) else set()
    rows = []
    for reference in sorted({*compared, *rated_by_reference}):
        pairs, linked = compared.get(reference), rated_by_reference.get(reference, set())
        present = {*linked, *(pairs.conditions if pairs else ()), *[ORIGINAL] * (reference in listed)}
        names = sorted(present, key=lambda name: (name != ORIGINAL, name))
        anchors = evidence.anchors.get(reference, {})
        absolute = ORIGINAL in names or anchors.keys() & set(names) or not linked
        known = known_values(names, anchors) if absolute else {}
        linked = linked | set(known)
        if pairs and (sources := [index for index, name in enumerate(pairs.conditions) if name in linked]):
            linked |= set(np.array(pairs.conditions)[pairs.linked_to(np.array(sources))])
        rows += [
            (
                reference,
                name,
                known.get(name),
                by_pairs.get((reference, name)),
                OK if name in linked else NOT_CONNECTED,
            )
            for name in names
        ]
    table = pd.DataFrame(rows, columns=["reference", "condition", "known", "by_pairs", "status"])
    return table.astype({"known": float, "by_pairs": float})


@dataclass(frozen=True)
class _Joint:
    """The parameters are three constants, each condition's JND (the known first), the top and the slope."""

    problem: Problem
    sample: Sample
    start: np.ndarray

    @classmethod
    def build(cls, evidence: Evidence, placed: pd.DataFrame, prior_sd: float) -> "_Joint":
        size = len(placed)
        index = pd.MultiIndex.from_frame(placed[KEY])

        def position(rows: pd.DataFrame, column: str) -> np.ndarray:
            return index.get_indexer(pd.MultiIndex.from_frame(rows[["reference", column]].astype("str")))

        pairs, ratings = evidence.comparisons, evidence.ratings
        _, (comparer, rater) = numbered(pairs["observer"], ratings["observer"])
        a, b, better = position(pairs, "a"), position(pairs, "b"), pairs["better"].to_numpy()
        chosen, other = np.where(better == "b", [b, a], [a, b])
        weight, rows = pairs["weight"].to_numpy(float), np.arange(len(a))
        everything = Comparisons(
            "", list(placed["condition"]), chosen, other, better == "tie", rows < 0, weight, comparer, rows
        )
        tally = everything.where((a >= 0) & (b >= 0)).tally()

        rated = position(ratings, "condition")
        order = np.lexsort((rater, ratings["rating"], rated))
        rated, rating = rated[order], ratings["rating"].to_numpy(float)[order]
        sample = Sample(
            np.concatenate([tally.sample.cell, len(tally.counts) + np.arange(len(rated))]),
            np.concatenate([tally.sample.weight, ratings["weight"].to_numpy(float)[order]]),
            np.concatenate([tally.sample.observer, rater[order]]),
            np.concatenate([tally.sample.question_of_cell, 4 * size**2 + rated]),
        )
        top, slope = 3 + size, 4 + size
        stimuli = [Stimulus(3 + one) for one in range(size)]
        stimuli += [Stimulus(3 + one, offset=top, gain=slope) for one in range(size)]
        pins = pack_pins(np.column_stack([size + rated, rating, np.ones(len(rated)), np.zeros(len(rated))]))

        start = _start(placed, pd.Series(rating).groupby(rated).mean().reindex(placed.index))
        # Too weak to move a value; it settles the common offset where no reference has an original.
        precision = 1e-9 * np.eye(size + 5)
        for members in placed.groupby("reference").indices.values():
            block = 3 + np.asarray(members)
            precision[np.ix_(block, block)] += exchangeable_precision(len(block), prior_sd)
        mean = np.zeros(size + 5)
        fixed = 3 + int(placed["known"].notna().sum())
        return cls(
            Problem(pack_stimuli(stimuli), tally.cells, pins, Thurstone().spline, mean, precision, fixed),
            sample,
            start,
        )

    def fit(self) -> tuple[Peak, float]:
        """The peak and the ratings' noise, in turn. The noise counts the values' own errors, as in EM."""
        pins, weight = self.problem.pins, self.sample.counts[len(self.problem.cells.tie) :]
        spread = float(np.var(pins.target))
        parameters, variance = self.start, spread / 4
        for _ in range(100):
            problem = self.problem._replace(pins=pins._replace(precision=pins.precision / variance))
            peak = find_peaks(problem, self.sample.counts, [parameters])[0]
            squares = (pins.target - peak.values()[pins.stimulus]) ** 2
            squares += peak.standard_error(problem.stimuli)[pins.stimulus] ** 2
            parameters, previous = peak.parameters, variance
            variance = max(float(np.average(squares, weights=weight)), 1e-4 * spread)
            if abs(variance / previous - 1) < 1e-4:
                break
        return peak, float(np.sqrt(variance))

    def loglik(self, peak: Peak, noise: float) -> float:
        cells, pins, values = self.problem.cells, self.problem.pins, peak.values()
        of_ratings = (
            stats.norm.logpdf(pins.target, values[pins.stimulus], noise)
            @ self.sample.counts[len(cells.tie) :]
        )
        return Thurstone().loglik(cells, self.sample.counts, values) + float(of_ratings)


def _start(placed: pd.DataFrame, mean_rating: "pd.Series[float]") -> np.ndarray:
    both = pd.DataFrame({"jnd": placed["known"].fillna(placed["by_pairs"]), "rating": mean_rating}).dropna()
    centred = both - both.groupby(placed["reference"]).transform("mean")
    covariance = float(centred["jnd"] @ centred["rating"])
    if abs(covariance) < 1e-9:
        raise InputError(_NO_LINE)
    slope = covariance / float(centred["jnd"] @ centred["jnd"])
    top = float((both["rating"] - slope * both["jnd"]).mean())
    jnd = placed["known"].fillna((mean_rating - top) / slope).fillna(placed["by_pairs"]).fillna(0.0)
    return np.concatenate([[0.0, 1.0, -1.0], jnd, [top, slope]])
