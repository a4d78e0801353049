"""The same reference fitted again on other terms: a level held out, "not sure" treated otherwise."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from noticeable.scaling.aic3.search import Fitted, Search
from noticeable.scaling.fit import Options
from noticeable.scaling.intervals import Estimator
from noticeable.scaling.likelihoods import LOG_NU_RANGE, Davidson
from noticeable.scaling.resampling import Sample
from noticeable.scaling.solver import best_between, refit
from noticeable.support.arrays import Floats, Indices, Mask

# Enough for a mean width, where the intervals themselves take the full number.
_RESAMPLES_FOR_A_WIDTH = 150


def held_out_logliks(search: Search) -> tuple[float, float]:
    """The curve's and the free values' log-likelihood of each level's answers, fitted without them.

    A free value that was held out is read off the straight line through its two nearest neighbours.
    """
    tally, size = search.design.tally, search.best.model.size
    ladders = [ladder for ladder in search.sound_ladders if len(set(ladder.rates)) == len(ladder.rates) >= 3]
    # A thin ladder may hang on the very answers that are held out, so its questions are not scored.
    thin = 1 + np.flatnonzero(~search.sound[1:])
    by_curve = by_free = 0.0

    def showing(conditions: Sequence[int] | Indices) -> Mask:
        return np.isin(tally.cells.chosen % size, conditions) | np.isin(tally.cells.other % size, conditions)

    for step in range(max((len(ladder.conditions) for ladder in ladders), default=0)):
        stepped = [ladder for ladder in ladders if step < len(ladder.conditions)]
        held = [ladder.conditions[step] for ladder in stepped]
        kept, held_counts = tally.counts * ~showing(held), tally.counts * (showing(held) & ~showing(thin))
        curve = search.best.model.peaks([one.peak.parameters for one in search.peaks], kept)[0]
        by_curve += search.likelihood.loglik(tally.cells, held_counts, curve.values())
        free = search.free.model.peaks([search.free.peak.parameters], kept)[0]
        for ladder in stepped:
            own = free.problem.stimuli.terms[ladder.conditions, 0]
            first = min(max(step - 1, 0), len(own) - 3)
            near = [index for index in range(first, first + 3) if index != step]
            line = np.polyfit(ladder.rates[near], free.parameters[own[near]], 1)
            free.parameters[own[step]] = np.maximum(np.polyval(line, ladder.rates[step]), 0)
        by_free += search.likelihood.loglik(tally.cells, held_counts, free.values())
    return by_curve, by_free


def tie_treatments(search: Search, options: Options) -> dict[str, tuple[Floats, Floats]]:
    """The sound conditions' values and interval widths, with "not sure" split, dropped and modelled."""
    sample, best = search.design.tally.sample, search.best
    decided = replace(sample, weight=sample.weight * ~search.design.comparisons.tie)
    starts = [one.peak.parameters for one in search.peaks]

    def with_third_answer(log_nu: float) -> Fitted:
        model = replace(best.model, likelihood=Davidson(np.exp(log_nu)))
        return Fitted(model, model.peaks(starts)[0])

    fewer = replace(options, resamples=min(options.resamples, _RESAMPLES_FOR_A_WIDTH))

    def summary(fit: Fitted, answers: Sample) -> tuple[Floats, Floats]:
        outputs, peak = fit.model.plain(), fit.peak
        estimator = Estimator(
            peak.values(outputs), peak.standard_error(outputs), answers, partial(refit, [peak], outputs), True
        )
        found = fewer.interval(estimator, search.reference)
        return estimator.values[search.sound], (found.high - found.low)[search.sound]

    log_nu = best_between(lambda log_nu: with_third_answer(log_nu).peak.height, LOG_NU_RANGE, 0.02)
    return {
        "split": summary(best, sample),
        "dropped": summary(Fitted(best.model, best.model.peaks(starts, decided.counts)[0]), decided),
        "third answer": summary(with_third_answer(log_nu), sample),
    }


def values_from(search: Search, answers: Mask) -> Floats:
    """The sound conditions' values by some of the answers alone; NaN where those show too little."""
    comparisons, sample, model = search.design.comparisons, search.design.tally.sample, search.best.model
    peak = model.peaks([search.best.peak.parameters], replace(sample, weight=sample.weight * answers).counts)[
        0
    ]
    values = np.full(model.size, np.nan)
    own = replace(search.design, comparisons=comparisons.where(answers))
    for ladder in search.sound_ladders:
        if ladder.codec not in own.thin:
            values[ladder.conditions] = peak.values()[ladder.conditions]
    return values[search.sound]


def sensitivity_terms(search: Search) -> tuple[Floats, Floats]:
    """Per answer, the first and minus the second derivative of its log-likelihood in a common gain.

    Summed over an observer, their ratio is how much larger that observer sees every gap.
    """
    cells, values, step = search.design.tally.cells, search.best.peak.values(), 0.01
    gap = values[cells.other] - values[cells.chosen]
    less, same, more = (
        np.where(cells.tie, *search.likelihood.log_probabilities(gain * gap)[::-1])
        for gain in (1 - step, 1, 1 + step)
    )
    sample = search.design.tally.sample
    slope, bend = (more - less) / (2 * step), (2 * same - less - more) / step**2
    return sample.weight * slope[sample.cell], sample.weight * bend[sample.cell]
