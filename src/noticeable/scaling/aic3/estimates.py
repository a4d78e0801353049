"""One reference's values and curves, with intervals that span every fit in contention."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np
import pandas as pd

from noticeable.scaling.aic3.design import Ladder
from noticeable.scaling.aic3.search import Fitted, Search
from noticeable.scaling.fit import NO_MAXIMUM, NOT_IDENTIFIED, OK, Options
from noticeable.scaling.intervals import Z95, Estimator, Interval, posterior_interval
from noticeable.scaling.problem import ZERO
from noticeable.scaling.solver import refit
from noticeable.support.arrays import Floats

_CURVE_POINTS = 100
_BEYOND_ANY_ANSWERS = 20
_LOOSE_SHARE = np.log(2) / Z95


@dataclass(frozen=True)
class Estimates:
    table: pd.DataFrame
    curves: pd.DataFrame
    parameters: pd.DataFrame
    # Per curve that passes 1 JND: the width there by the model alone, and across the fits in contention.
    widths: pd.DataFrame
    # Per condition of a sound ladder: whether its free value lies inside the curve's own interval.
    inside: "pd.Series[bool]"


def estimate(search: Search, options: Options, scatter: float, *, offset_is_rival: bool) -> Estimates:
    """`scatter` is how far a single condition lies off its curve."""
    ladders, size = search.design.ladders, search.best.model.size
    curve_rates = [(one, np.linspace(one.rates[0], one.rates[-1], _CURVE_POINTS)) for one in ladders]
    crossings = [
        (one, rate) for one in search.sound_ladders if len(rate := _rate_at_one_jnd(search.best, one))
    ]
    on_curves, at_one = (
        slice(size, size + _CURVE_POINTS * len(ladders)),
        slice(size + _CURVE_POINTS * len(ladders), None),
    )

    def estimator(fits: Sequence[Fitted]) -> Estimator:
        model, peak = fits[0].model, fits[0].peak
        outputs = model.plain(
            [point for ladder, rates in curve_rates + crossings for point in model.along(ladder, rates)]
        )
        again = partial(refit, [one.peak for one in fits], outputs)
        return Estimator(
            peak.values(outputs), peak.standard_error(outputs), search.design.tally.sample, again, True
        )

    main = estimator(search.peaks)
    own = spanning = options.interval(main, search.reference)
    # A value that is uncertain by a whole JND, and could be twice as large, rests on the prior or on nothing.
    disputed = main.standard_error > np.maximum(_LOOSE_SHARE * main.values, 1)
    for rival in search.rivals(with_offset=offset_is_rival):
        other = estimator([rival])
        spanning = spanning.spanning(options.interval(other, search.reference))
        disputed |= np.abs(other.values - main.values) > main.standard_error
    # A named way of resampling is given as published; the default tells the whole truth.
    shown = spanning if options.intervals == "auto" else own

    table = _table(search, main.values[:size], shown, disputed[:size])
    if scatter and options.intervals == "auto":
        _widen(table, search, Z95 * scatter)
    if not options.prior:
        _blank_unbounded(search, table)
    free, curve = table["free_jnd"], own if options.resamples else posterior_interval(main)
    inside = free.between(curve.low[:size], curve.high[:size])[search.sound]
    curves = (
        pd.concat(_curve_keys(search, ladder, rates) for ladder, rates in curve_rates)
        .reset_index(drop=True)
        .assign(jnd=main.values[on_curves], low=shown.low[on_curves], high=shown.high[on_curves])
    )
    curves.loc[curves["codec"].isin(_without_plain_answers(search)), ["jnd", "low", "high"]] = np.nan
    widths = pd.DataFrame(
        {"own": (own.high - own.low)[at_one], "spanning": (spanning.high - spanning.low)[at_one]}
    )
    parameters = pd.DataFrame([_parameters(search, ladder) for ladder in ladders]).assign(
        intervals=own.method
    )
    gamma1, gamma2 = (parameters[name].to_numpy().repeat(_CURVE_POINTS) for name in ("gamma1", "gamma2"))
    curves["boosted_jnd"] = (gamma1 + gamma2 * curves["jnd"]) * curves["jnd"]
    return Estimates(table, curves, parameters, widths, inside)


def _rate_at_one_jnd(fit: Fitted, ladder: Ladder) -> Floats:
    """The rate where the curve passes 1 JND, if that is within the ladder."""
    base, rate = fit.peak.parameters[fit.model.terms[ladder.codec][:2]]
    return np.array([ladder.centre + ladder.span * base / rate] if 2 * abs(base) < abs(rate) else [])


def _without_plain_answers(search: Search) -> list[str]:
    """The codecs whose plain curve would be the prior's alone."""
    plain = search.design.plain_answers
    return [ladder.codec for ladder in search.design.ladders if not plain[ladder.conditions].any()]


def _table(search: Search, values: Floats, interval: Interval, disputed: np.ndarray) -> pd.DataFrame:
    design, size = search.design, len(values)
    apart = search.apart.peak.values()
    plain, boosted = design.plain_answers > 0, design.boosted_answers > 0
    doubtful = ~search.sound | disputed
    doubtful[0] = False
    table = pd.DataFrame(
        {
            "reference": search.reference,
            "condition": design.comparisons.conditions,
            "jnd": values,
            "low": interval.low[:size],
            "high": interval.high[:size],
            "status": np.where(doubtful, NOT_IDENTIFIED, OK),
            "free_jnd": search.free.peak.values()[:size],
            "plain_jnd": np.where(plain, apart[:size], np.nan),
            "boosted_jnd": np.where(boosted, apart[size : 2 * size], np.nan),
        }
    )
    unmeasured = _without_plain_answers(search)
    for ladder in design.ladders:
        if ladder.codec in unmeasured:
            table.loc[ladder.conditions.tolist(), ["jnd", "low", "high", "free_jnd"]] = np.nan
    return table


def _widen(table: pd.DataFrame, search: Search, margin: float) -> None:
    measured = table.drop(index=[0, *search.design.anchors])
    below, above = (np.hypot(measured[end] - measured["jnd"], margin) for end in ("low", "high"))
    table.loc[measured.index, "low"] = np.maximum(measured["jnd"] - below, 0)
    table.loc[measured.index, "high"] = measured["jnd"] + above


def _blank_unbounded(search: Search, table: pd.DataFrame) -> None:
    """With no win or tie ever going against a ladder's order, its likelihood rises without end."""
    linked = search.design.comparisons.linked_to(np.array([0]), both_ways=True)
    for ladder in search.sound_ladders:
        rows = ladder.conditions.tolist()
        if not linked[ladder.conditions].any() and table.loc[rows, "jnd"].max() > _BEYOND_ANY_ANSWERS:
            table.loc[rows, ["jnd", "low", "high"]] = np.nan
            table.loc[rows, "status"] = NO_MAXIMUM


def _curve_keys(search: Search, ladder: Ladder, rates: Floats) -> pd.DataFrame:
    axis = {"bpp": rates, "level": np.nan} if ladder.has_bitrates else {"bpp": np.nan, "level": -rates}
    status = NOT_IDENTIFIED if ladder.codec in search.design.thin else OK
    return pd.DataFrame({"reference": search.reference, "codec": ladder.codec, **axis, "status": status})


def _parameters(search: Search, ladder: Ladder) -> dict[str, object]:
    terms, peak = search.best.model.terms[ladder.codec], search.best.peak
    base, rate, gamma1, gamma2 = peak.parameters[terms]
    beta, values = rate / ladder.span, peak.values()
    boosted = terms[2] != ZERO
    return {
        "reference": search.reference,
        "codec": ladder.codec,
        "rate": "bpp" if ladder.has_bitrates else "minus level",
        "alpha": np.exp(min(base + beta * ladder.centre, 700)),
        "beta": beta,
        "gamma1": gamma1 if boosted else np.nan,
        "gamma2": gamma2 if boosted else np.nan,
        "boosted_below_plain": bool(
            (values[search.best.model.size + ladder.conditions] < values[ladder.conditions]).any()
        ),
        "status": NOT_IDENTIFIED if ladder.codec in search.design.thin else OK,
        "loglik": search.best.loglik,
    }
