"""Thurstone and Davidson scales: a free value per condition, with no assumed order."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from weakref import WeakKeyDictionary

import numpy as np
import pandas as pd

from noticeable.scaling.comparisons import Comparisons, Tally
from noticeable.scaling.fit import NO_MAXIMUM, NOT_CONNECTED, OK, Evidence, Fit, Options
from noticeable.scaling.intervals import Estimator
from noticeable.scaling.likelihoods import LOG_NU_RANGE, Davidson, Likelihood, Thurstone
from noticeable.scaling.problem import Problem, Stimuli, Stimulus, pack_pins, pack_stimuli
from noticeable.scaling.solver import Peak, best_between, find_peaks, refit
from noticeable.support.arrays import Floats
from noticeable.tables.names import ORIGINAL

# The prior is this many times as wide as the scales' own spread, and at least this wide in JND.
_PRIOR_WIDTHS = 1.4
_LEAST_PRIOR_SD = 1.5
_LOG_NU_PRIOR_SD = 2.0
_NO_PINS = pack_pins([])


@dataclass(frozen=True)
class FreeScale:
    """The part of a reference that can be scaled. Its conditions of known value come first."""

    comparisons: Comparisons
    known: Floats
    # Why each of the other conditions gets no number.
    left_out: dict[str, str]

    @cached_property
    def tally(self) -> Tally:
        return self.comparisons.tally()

    @property
    def one_sided(self) -> int:
        """How many conditions of unknown value have a unanimous record."""
        answers = self.comparisons
        tied = [answers.chosen[answers.tie], answers.other[answers.tie]]
        mixed = np.intersect1d(
            np.concatenate([answers.chosen, *tied]), np.concatenate([answers.other, *tied])
        )
        return len(answers.conditions) - len(np.union1d(mixed, np.arange(len(self.known))))

    @cached_property
    def stimuli(self) -> Stimuli:
        return pack_stimuli([Stimulus(2 + index) for index in range(len(self.comparisons.conditions))])

    def summary(self, likelihood: Likelihood, values: Floats) -> dict[str, object]:
        return {
            "reference": self.comparisons.reference,
            "zero": self.comparisons.conditions[0] if self.known[0] == 0 else "",
            "answers": len(self.comparisons.row),
            "loglik": likelihood.loglik(self.tally.cells, self.tally.counts, values),
        }


@dataclass(frozen=True)
class FreeModel:
    """The prior pulls all of a reference's conditions, its original too, weakly towards their mean."""

    likelihood: Likelihood
    prior_sd: float = np.inf

    def peak(self, scale: FreeScale) -> Peak:
        size = len(scale.comparisons.conditions)
        precision = np.zeros((2 + size, 2 + size))
        precision[2:, 2:] = exchangeable_precision(size, self.prior_sd)
        start = np.concatenate(
            [[0.0, 1.0], scale.known, np.full(size - len(scale.known), scale.known.mean())]
        )
        problem = Problem(
            scale.stimuli,
            scale.tally.cells,
            _NO_PINS,
            self.likelihood.spline,
            np.zeros(2 + size),
            precision,
            2 + len(scale.known),
        )
        return find_peaks(problem, scale.tally.counts, [start])[0]

    def log_evidence(self, scale: FreeScale) -> float:
        """The log-probability of the answers, with the values integrated out."""
        peak = self.peak(scale)
        prior = peak.problem.prior_precision[peak.problem.fixed :, peak.problem.fixed :]
        return peak.log_evidence + float(np.linalg.slogdet(prior)[1]) / 2


def exchangeable_precision(size: int, sd: float) -> Floats:
    return (np.eye(size) - 1 / size) / sd**2


def known_values(conditions: Sequence[str], anchors: Mapping[str, float]) -> dict[str, float]:
    """The original at 0, and the anchors. Failing both, the first condition by name is 0."""
    known = {name: value for name, value in {ORIGINAL: 0.0, **anchors}.items() if name in conditions}
    return known or {conditions[0]: 0.0}


def free_scale(comparisons: Comparisons, anchors: Mapping[str, float], *, prior: bool) -> FreeScale:
    values = known_values(comparisons.conditions, anchors)
    known = np.array([comparisons.conditions.index(name) for name in values])
    connected = comparisons.linked_to(known)
    scaled = connected if prior else comparisons.linked_to(known, both_ways=True)
    left_out = {
        comparisons.conditions[index]: NO_MAXIMUM if connected[index] else NOT_CONNECTED
        for index in np.flatnonzero(~scaled)
    }
    kept = comparisons.among(np.concatenate([known, np.setdiff1d(np.flatnonzero(scaled), known)]))
    # One scale holds one protocol, so boosted answers need no stimuli of their own.
    kept = replace(kept, boosted=np.zeros_like(kept.boosted))
    return FreeScale(kept, np.array(list(values.values()), dtype=float), left_out)


def learn_prior(scales: Sequence[FreeScale], likelihood: Likelihood) -> FreeModel:
    """A prior that is weak for these scales: a fixed one would squeeze long ladders."""

    def evidence(log_sd: float) -> float:
        return _log_evidence(FreeModel(likelihood, np.exp(log_sd)), scales)

    least = np.log(_LEAST_PRIOR_SD / _PRIOR_WIDTHS)
    # The gentle slope keeps unanimous answers, which fit any width, from choosing the widest.
    log_sd = least
    if evidence(least + 0.02) > evidence(least):
        log_sd = best_between(
            lambda log_sd: evidence(log_sd) - (log_sd - least) ** 2, (least, least + 2), 1e-2
        )
    return FreeModel(likelihood, _PRIOR_WIDTHS * float(np.exp(log_sd)))


def learn_davidson(scales: Sequence[FreeScale]) -> FreeModel:
    """Learn what all references share: how wide the prior is, and how readily people tie."""
    ties, wins = ties_and_wins(scales)
    model = learn_prior(scales, Davidson(2 * ties / (wins + 1)))
    if not ties:
        return model

    def evidence(log_nu: float) -> float:
        # The values are integrated out: fitted, a dozen of them per 48 answers would inflate ν.
        candidate = replace(model, likelihood=Davidson(np.exp(log_nu)))
        return _log_evidence(candidate, scales) - (log_nu / _LOG_NU_PRIOR_SD) ** 2 / 2

    return replace(model, likelihood=Davidson(np.exp(best_between(evidence, LOG_NU_RANGE, 1e-3))))


_LEARNED: WeakKeyDictionary[Evidence, tuple[list[FreeScale], FreeModel]] = WeakKeyDictionary()


def davidson_of(evidence: Evidence) -> tuple[list[FreeScale], FreeModel]:
    """The scales under the default prior, and their model. Learned once, for the scale and the verdicts."""
    if evidence not in _LEARNED:
        scales = free_scales(evidence, Options())
        _LEARNED[evidence] = scales, learn_davidson(scales)
    return _LEARNED[evidence]


def fit_thurstone(evidence: Evidence, options: Options) -> Fit:
    scales = free_scales(evidence, options)
    model = learn_prior(scales, Thurstone()) if options.prior else FreeModel(Thurstone())
    return describe_free([(scale, model) for scale in scales], options)


def fit_davidson(evidence: Evidence, options: Options) -> Fit:
    if options.prior:
        scales, model = davidson_of(evidence)
        return describe_free([(scale, model) for scale in scales], options)
    return describe_free([_plain_davidson(scale) for scale in free_scales(evidence, options)], options)


def free_scales(evidence: Evidence, options: Options) -> list[FreeScale]:
    return [
        free_scale(one, evidence.anchors.get(one.reference, {}), prior=options.prior)
        for one in evidence.references
    ]


def describe_free(fitted: Sequence[tuple[FreeScale, FreeModel]], options: Options) -> Fit:
    rows, parameters = [], []
    for scale, model in fitted:
        peak, tally, reference = model.peak(scale), scale.tally, scale.comparisons.reference
        values = peak.values()
        estimator = Estimator(
            values, peak.standard_error(scale.stimuli), tally.sample, partial(refit, [peak], scale.stimuli)
        )
        found = options.interval(estimator, reference)
        davidson = model.likelihood if isinstance(model.likelihood, Davidson) else None
        encodes = np.array(scale.comparisons.conditions) != ORIGINAL
        scatter = np.where(encodes, peak.scatter(scale.stimuli, encodes | ~encodes.any()), np.nan)
        for name, jnd, low, high, moves in zip(
            scale.comparisons.conditions, values, found.low, found.high, scatter, strict=True
        ):
            theta = {"theta": 0.0 - davidson.theta_per_jnd * jnd} if davidson else {}
            numbers = {"jnd": jnd, "low": low, "high": high, **theta, "scatter": moves}
            rows.append({"reference": reference, "condition": name, **numbers, "status": OK})
        rows += [
            {"reference": reference, "condition": name, "status": why} for name, why in scale.left_out.items()
        ]
        parameters.append(
            {
                **scale.summary(model.likelihood, values),
                **({"nu": davidson.nu} if davidson else {}),
                **({"prior_sd": model.prior_sd} if options.prior else {}),
                "intervals": found.method,
            }
        )
    columns = ["reference", "condition", "jnd", "low", "high", "status"]
    summary = pd.DataFrame(parameters, columns=None if rows else ["loglik"])
    table = pd.DataFrame(rows, columns=None if rows else columns)
    one_sided = sum(scale.one_sided for scale, _ in fitted)
    notes = [f"{one_sided} conditions won or lost every time, so only the prior says by how much."] * bool(
        one_sided
    )
    return Fit(table, float(summary["loglik"].sum()), summary, notes=notes)


def _plain_davidson(scale: FreeScale) -> tuple[FreeScale, FreeModel]:
    """Maximum likelihood, with the reference's own ν."""
    if not ties_and_wins([scale])[0]:
        return scale, FreeModel(Davidson(0.0))

    def height(log_nu: float) -> float:
        return FreeModel(Davidson(np.exp(log_nu))).peak(scale).height

    log_nu = best_between(height, LOG_NU_RANGE, 1e-7)
    if height(log_nu) > height(LOG_NU_RANGE[1]) + 1e-6:
        return scale, FreeModel(Davidson(np.exp(log_nu)))
    # Ties that no win contradicts drive ν, and θ with it, to infinity.
    unbounded = dict.fromkeys(scale.comparisons.conditions[len(scale.known) :], NO_MAXIMUM)
    nothing = scale.comparisons.among(np.arange(len(scale.known))).where(np.zeros(0, dtype=np.int64))
    return FreeScale(nothing, scale.known, scale.left_out | unbounded), FreeModel(Davidson(0.0))


def ties_and_wins(scales: Sequence[FreeScale]) -> tuple[float, float]:
    ties = sum(float(scale.tally.counts[scale.tally.cells.tie == 1].sum()) for scale in scales)
    return ties, sum(float(scale.tally.counts.sum()) for scale in scales) - ties


def _log_evidence(model: FreeModel, scales: Sequence[FreeScale]) -> float:
    return sum(model.log_evidence(scale) for scale in scales)
