"""The `ladder` scale: Thurstone under a prior that is learned across references."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd

from noticeable.scaling.fit import OK, Evidence, Fit, Options
from noticeable.scaling.free import FreeScale, free_scales
from noticeable.scaling.intervals import Estimator, Interval, posterior_interval
from noticeable.scaling.ladder_posterior import THURSTONE, Counted, LadderPosterior, blurred_counts
from noticeable.scaling.ladder_prior import OWN_EFFECTS, ladder_prior
from noticeable.scaling.resampling import Sample
from noticeable.scaling.solver import ConvergenceError, refit
from noticeable.support.arrays import Floats
from noticeable.support.errors import InputError
from noticeable.tables.names import KEY

# In standard errors.
_SETTLED = 0.005
# The prior's learning slows, which calms any swinging, and then stops: variances that the answers barely
# tell apart may otherwise wander on, to no effect on the scale.
_PACES = [1.0] * 20 + [0.5] * 40 + [0.0] * 100
_FEWEST_UPSETS = 0.01
_NOTE = (
    "The ladder model draws each value towards what its level and codec have on other references. That "
    "favours a metric that only knows the level, so judge metrics against another model's scale."
)


def fit_ladder(evidence: Evidence, options: Options) -> Fit:
    if not options.prior:
        raise InputError(
            "the ladder model is its prior. For plain maximum likelihood, use --model thurstone."
        )
    return fit_scales(free_scales(evidence, options), evidence.conditions, options)


def fit_scales(scales: Sequence[FreeScale], conditions: pd.DataFrame, options: Options) -> Fit:
    table = pd.DataFrame(
        [(scale.comparisons.reference, name) for scale in scales for name in scale.comparisons.conditions],
        columns=KEY,
    )
    posterior = LadderPosterior(ladder_prior(table.merge(conditions, how="left", on=KEY)))
    _settle(posterior, [Counted(scale.tally.cells, scale.tally.counts, scale.known) for scale in scales])
    values = [posterior.mean(reference) for reference in range(len(scales))]
    found = _interval(posterior, scales, np.concatenate(values), options)
    table = table.assign(jnd=np.concatenate(values), low=found.low, high=found.high, status=OK)
    left_out = [
        (scale.comparisons.reference, name, why) for scale in scales for name, why in scale.left_out.items()
    ]
    if left_out:
        table = pd.concat([table, pd.DataFrame(left_out, columns=[*KEY, "status"])], ignore_index=True)
    names = [f"{effect}_{unit}" for unit in ("sd", "relative_sd") for effect in OWN_EFFECTS]
    parameters = pd.DataFrame(
        [scale.summary(THURSTONE, own) for scale, own in zip(scales, values, strict=True)]
    ).assign(**dict(zip(names, np.sqrt(posterior.own_variances.values), strict=True)), intervals=found.method)
    return Fit(
        table, float(parameters["loglik"].sum()), parameters, notes=[_NOTE, *_on_unanimity(scales, values)]
    )


def _on_unanimity(scales: Sequence[FreeScale], values: Sequence[Floats]) -> Iterator[str]:
    """Distances are measured by how often the worse image is chosen."""
    upsets = total = 0.0
    for scale, own in zip(scales, values, strict=True):
        (chosen, other, tie), counts = scale.tally.cells, scale.tally.counts
        upsets += counts[(own[chosen] > own[other]) | (tie == 1)].sum()
        total += counts.sum()
    if upsets < _FEWEST_UPSETS * total:
        yield "Hardly any answer goes against the fitted order, so only the prior says how wide it is."


def _settle(posterior: LadderPosterior, answers: Sequence[Counted]) -> None:
    for pace in _PACES:
        if posterior.sweep(answers, pace) < _SETTLED:
            return
    raise ConvergenceError("the ladder fit did not converge. Add answers, or use --model thurstone.")


def _interval(
    posterior: LadderPosterior, scales: Sequence[FreeScale], values: Floats, options: Options
) -> Interval:
    """All references are resampled together, since an observer moves the shared curve for every one."""
    samples = [scale.tally.sample for scale in scales]
    starts = np.cumsum([0, *(len(one.question_of_cell) for one in samples)])
    questions = [np.unique(one.question_of_cell, return_inverse=True)[1] for one in samples]
    sample = Sample(
        np.concatenate([one.cell + start for one, start in zip(samples, starts, strict=False)]),
        np.concatenate([one.weight for one in samples]),
        np.concatenate([one.observer for one in samples]),
        np.concatenate([one + start for one, start in zip(questions, starts, strict=False)]),
    )
    errors = np.concatenate(posterior.standard_errors())
    estimator = Estimator(values, errors, sample, partial(_refit_all, posterior, scales))
    found = options.interval(estimator, "")
    if options.intervals == "auto" or not options.resamples:
        return found
    # Resampling cannot see how far the prior has drawn a value from the truth.
    spanning = found.spanning(posterior_interval(estimator))
    return replace(spanning, method=f"{found.method} and posterior")


def _refit_all(posterior: LadderPosterior, scales: Sequence[FreeScale], counts: Floats) -> Floats:
    """Each reference climbs under its present prior, and the shared values follow by one Newton step."""
    ends = np.cumsum([len(scale.tally.counts) for scale in scales])
    fits = [posterior.fits[reference] for reference in range(len(scales))]
    alone, push = [], np.zeros((len(counts), len(posterior.shared)))
    for scale, fit, prior, own in zip(
        scales, fits, posterior.prior.references, np.split(counts, ends[:-1], axis=1), strict=True
    ):
        alone.append(refit([fit.peak], scale.stimuli, blurred_counts(own)))
        push += (alone[-1] - fit.values) @ fit.prior_precision @ prior.design
    shared = posterior.shared + push @ posterior.shared_covariance
    return np.hstack(
        [values + (shared - fit.shared) @ fit.follows.T for values, fit in zip(alone, fits, strict=True)]
    )
