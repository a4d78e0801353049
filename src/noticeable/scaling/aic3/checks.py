"""Whether the AIC-3 model fits. An interval from refitting one model cannot say."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from scipy import stats

from noticeable.scaling.aic3 import refits
from noticeable.scaling.aic3.residuals import expected_deviance
from noticeable.scaling.aic3.search import RIVAL_WITHIN, Fitted, Search, offset_p_value
from noticeable.scaling.fit import Options
from noticeable.scaling.problem import ZERO, Stimulus, pack_stimuli
from noticeable.support.arrays import Floats
from noticeable.support.parallel import map_tasks

ALL = "all"
# Each of the study's tests has this level. Together, they stay well under 1 false alarm in 10 studies.
LEVEL = 0.005
_REFERENCE_LEVEL = 0.05


@dataclass(frozen=True)
class Check:
    check: str
    value: float
    detail: str
    reference: str = ALL
    group: str = ""
    p: float = np.nan
    flagged: bool = False
    # Of a χ² `value`.
    freedom: float = np.nan


def curve_shape(searches: list[Search]) -> Iterator[Check]:
    """The whole study's check comes first."""
    return _ratio_tests(
        "curve shape", searches, lambda one: (one.free, one.best), "a free value per condition"
    )


def free_values(inside: "pd.Series[bool]", scatter: float) -> Iterator[Check]:
    detail = f"{inside.sum()} of {len(inside)} conditions have their free value inside the curve's interval"
    yield Check("free values inside", float(inside.mean()), detail)
    if scatter:
        detail = (
            f"conditions lie about {scatter:.2f} JND off their curves, which their default intervals hold"
        )
        yield Check("off the curve", scatter, detail)


def boosting(searches: list[Search]) -> Iterator[Check]:
    boosted = [one for one in searches if one.design.comparisons.boosted.any()]
    if not boosted:
        return
    yield from _ratio_tests(
        "quadratic boosting", boosted, lambda one: (one.apart, one.free), "plain and boosted fitted apart"
    )
    p = offset_p_value(boosted)
    gains = [one.with_offset.loglik - one.best.loglik for one in boosted]
    detail = (
        f"a plain-only step between the original and any encode gains {sum(gains):.1f} log-likelihood units"
    )
    yield Check("plain offset", sum(gains), detail, p=p, flagged=p < LEVEL)
    for one, gain in zip(boosted, gains, strict=True):
        offset = one.with_offset.peak.parameters[one.with_offset.model.offset]
        own = offset_p_value([one])
        detail = f"a step of {offset:.2f} JND gains {gain:.1f} log-likelihood units"
        yield Check(
            "plain offset", gain, detail, one.reference, p=own, flagged=p < LEVEL and own < _REFERENCE_LEVEL
        )
    curves = sum(len(one.sound_ladders) for one in boosted)
    for one in boosted:
        yield from (replace(check, flagged=check.p * curves < LEVEL) for check in _boosted_below_plain(one))


def rival_peaks(searches: list[Search]) -> Iterator[Check]:
    for one in searches:
        for other in one.peaks[1:]:
            below = one.best.peak.height - other.peak.height
            apart = one.distance(other.peak, one.best.peak)
            detail = (
                f"another peak lies {below:.1f} log-likelihood units lower, and up to {apart:.2f} JND away"
            )
            yield Check("rival peak", below, detail, one.reference, flagged=below <= RIVAL_WITHIN)


def deviance(searches: list[Search], questions: list[pd.DataFrame]) -> Iterator[Check]:
    figures = np.array(
        [
            ((rows["residual"] ** 2).sum(), *expected_deviance(one, rows))
            for one, rows in zip(searches, questions, strict=True)
        ]
    )

    def test(found: float, mean: float, variance: float) -> Check:
        p = (
            stats.gamma.sf(found, mean**2 / variance, scale=variance / mean)
            if min(mean, variance) > 0
            else np.nan
        )
        detail = f"the deviance is {found:.0f}, where the model expects {mean:.0f} ± {np.sqrt(variance):.0f}"
        return Check("deviance", found, detail, p=p)

    yield from _overall_and_each(searches, figures, test)


def held_out(searches: list[Search]) -> Iterator[Check]:
    def describe(curve: float, free: float) -> Check:
        detail = (
            f"with one level left out at a time, the log-likelihood is {curve:.1f} by the curve and "
            f"{free:.1f} by free values"
        )
        return Check("held-out level", curve - free, detail)

    figures = np.array(map_tasks(refits.held_out_logliks, searches))
    if figures.any():
        yield from _overall_and_each(searches, figures, describe)


def not_sure(searches: list[Search], options: Options) -> Iterator[Check]:
    found = map_tasks(
        lambda one: refits.tie_treatments(one, options), [one for one in searches if one.sound.any()]
    )
    for name in found[0] if found else ():
        (values, widths), (usual, usual_widths) = (
            np.hstack([one[treatment] for one in found]) for treatment in (name, "split")
        )
        moved = np.abs(values - usual)
        detail = f"values move by {moved.mean():.2f} JND on average and {moved.max():.2f} at most"
        if (measured := np.isfinite(widths + usual_widths)).any():
            ratio = widths[measured].mean() / usual_widths[measured].mean()
            detail += (
                f"; intervals are {widths[measured].mean():.2f} wide, {ratio:.2f} times those with it split"
            )
        yield Check("not sure", moved.mean(), detail, group=name)


def sites(searches: list[Search], answers: pd.DataFrame, column: str) -> Iterator[Check]:
    """Each laboratory's or display's own scale, and whether they differ by more than their observers do."""
    names = sorted(set(answers[column].dropna().unique()) - {""}) if column in answers else []
    if len(names) < 2:
        return
    site = answers[column].astype("category")
    together = np.concatenate([one.sound_values(one.best.peak) for one in searches])
    for name in names:
        there = (site == name).to_numpy()
        own = np.concatenate([refits.values_from(one, there[one.design.comparisons.row]) for one in searches])
        if (known := np.isfinite(own)).any():
            ratio = own[known].sum() / together[known].sum()
            apart = np.sqrt(np.mean((own - together)[known] ** 2))
            detail = (
                f"on its own, its scale is {ratio:.2f} times the joint one, and {apart:.2f} JND away (RMS)"
            )
            yield Check(column, ratio, detail, group=name)
    rows = answers.iloc[np.concatenate([one.design.comparisons.row for one in searches])]
    slope, bend = np.hstack([refits.sensitivity_terms(one) for one in searches])
    sums = rows[[column, "observer"]].assign(slope=slope, bend=bend).groupby([column, "observer"]).sum()
    gains = (sums["slope"] / sums["bend"]).dropna()
    groups = [own.to_numpy() for name, own in gains.groupby(column) if name in names]
    if len(groups) > 1 and max(map(len, groups)) > 1:
        statistic, p = stats.kruskal(*groups)
        detail = f"Kruskal–Wallis test of the observers' sensitivities, by {column}"
        yield Check(column, float(statistic), detail, p=float(p), flagged=bool(p < LEVEL))


def thresholds(table: pd.DataFrame, curves: pd.DataFrame) -> Iterator[Check]:
    """What the curve says at the setting where each staircase ended."""
    for row in table.to_dict("records"):
        curve = curves[(curves["reference"] == row["reference"]) & (curves["codec"] == row["codec"])]
        axis = next((name for name in ("bpp", "level") if name in row and curve[name].notna().any()), None)
        value, detail = np.nan, "no curve covers this threshold"
        if axis and curve[axis].min() <= row[axis] <= curve[axis].max():
            curve = curve.sort_values(axis)
            value, low, high = (
                float(np.interp(row[axis], curve[axis], curve[name])) for name in ("jnd", "low", "high")
            )
            detail = f"at {axis} {row[axis]:g}, the curve gives {value:.2f} JND ({low:.2f} to {high:.2f})"
        yield Check(f"threshold: {row['threshold']}", value, detail, row["reference"], row["codec"])


def widths(at_one_jnd: pd.DataFrame) -> Iterator[Check]:
    own, spanning = at_one_jnd["own"].mean(), at_one_jnd["spanning"].mean()
    if np.isfinite(own):
        detail = f"the mean 95% width is {own:.2f} over the {len(at_one_jnd)} curves that pass 1 JND"
        yield Check("width at 1 JND", own, f"{detail} (0.27 in AIC-HDR2025)")
        detail = f"it is {spanning:.2f} once it spans the other fits that are about as good"
        yield Check("width at 1 JND, across models", spanning, detail)


def lapses(rate: float) -> Iterator[Check]:
    yield Check(
        "lapses", rate, f"the fit takes {rate:.1%} of the answers for slips, which could go either way"
    )


def _ratio_tests(
    name: str, searches: list[Search], fits: Callable[[Search], tuple[Fitted, Fitted]], looser: str
) -> Iterator[Check]:
    def test(statistic: float, freedom: float) -> Check:
        p = stats.chi2.sf(statistic, freedom) if freedom >= 0.5 else np.nan
        detail = f"against {looser}: χ² = {statistic:.1f} on {max(freedom, 0):.0f} degrees of freedom"
        return Check(name, statistic, detail, p=p, freedom=freedom)

    return _overall_and_each(searches, np.array([one.likelihood_ratio(*fits(one)) for one in searches]), test)


def _overall_and_each(searches: list[Search], figures: Floats, test: Callable[..., Check]) -> Iterator[Check]:
    """The figures add up over references. One is flagged only if the whole is, to curb false alarms."""
    whole, each = test(*figures.sum(axis=0)), [test(*own) for own in figures]
    # The sum finds a small misfit everywhere, and the least p a large one in a single reference.
    p = np.minimum(2 * np.fmin(whole.p, len(each) * np.fmin.reduce([own.p for own in each])), 1)
    yield replace(whole, p=p, flagged=bool(p < LEVEL))
    for one, own in zip(searches, each, strict=True):
        yield replace(own, reference=one.reference, flagged=bool(p < LEVEL and own.p < _REFERENCE_LEVEL))


def _boosted_below_plain(search: Search) -> Iterator[Check]:
    """Boosting multiplies d by γ₁ + γ₂d, which should nowhere be under 1."""
    model, peak = search.best.model, search.best.peak
    for ladder in search.sound_ladders:
        base, rate, gain, square = model.terms[ladder.codec]
        factors = pack_stimuli([Stimulus(base, rate, gain, square, position=at) for at in ladder.positions()])
        values = peak.values(factors)
        if gain != ZERO and values.min() < 1:
            p = stats.norm.cdf(((values - 1) / peak.standard_error(factors)).min())
            detail = f"boosting would shrink some distortions, to {values.min():.2f} times their plain size"
            yield Check("boosted below plain", values.min(), detail, search.reference, ladder.codec, float(p))
