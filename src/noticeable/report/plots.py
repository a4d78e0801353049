"""The charts of scales and verdicts. Their titles and legends are in the pages."""

from collections.abc import Iterable, Mapping
from itertools import cycle

import numpy as np
import pandas as pd

from noticeable.metrics.metric import Measure
from noticeable.metrics.registry import METRICS
from noticeable.report.chart import Axis, Chart
from noticeable.scaling.fit import OK
from noticeable.support.arrays import Floats
from noticeable.tables.names import ORIGINAL
from noticeable.validation.table import Validation

# Okabe and Ito's colours, which colour-blind readers can tell apart.
_COLOURS = ["#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#000000"]
_LABELS = {"jnd": "JND from the original", "boosted_jnd": "boosted JND", "mos": "opinion score"}
_RATES = {"bpp": "bits per pixel", "level": "level"}
_USUAL_RESIDUAL = 2


def colours_for(names: Iterable[str]) -> dict[str, str]:
    return dict(zip(sorted(set(names)), cycle(_COLOURS), strict=False))


def scatter(result: Validation, metric: str, members: "pd.Series[bool]", colours: Mapping[str, str]) -> Chart:
    """Score against the human scale, on the axes of all the encodes, so that groups can be compared."""
    scores, human = result.scores[metric], result.encodes["human"] * (-1 if result.human_negated else 1)
    title = METRICS[metric].title if metric in METRICS else "score"
    chart = Chart(
        Axis.around(title, scores, rising=result.higher_is_better[metric]),
        Axis.around(result.human_label, human, rising=result.human_negated),
    )
    shades = result.encodes["codec"].astype(object).map(lambda codec: colours.get(codec, _COLOURS[0]))
    for colour in shades[members].unique():
        own = members & (shades == colour)
        chart.dots(scores[own], human[own], colour)
    return chart


def rate_distortion(
    encodes: pd.DataFrame, value: str, metric: Measure, colours: Mapping[str, str], *, rate: str
) -> list[Chart]:
    """One reference's codecs by people's `value` and by the metric, with better upwards in both.

    `rate` is "bpp" or "level".
    """
    across = Axis.around(
        _RATES[rate], _numbers(encodes, rate), rising=rate == "bpp", kind="log" if rate == "bpp" else "whole"
    )
    seen = Axis.around(_LABELS[value], _numbers(encodes, value, "low", "high"), rising=value == "mos")
    scored = Axis.around(metric.title, _numbers(encodes, metric.name), rising=metric.higher_is_better)
    human, machine = Chart(across, seen), Chart(across, scored)
    for codec, ladder in encodes.sort_values(rate).groupby("codec"):
        _draw_ladder(human, colours[str(codec)], *_numbers(ladder, rate, value, "low", "high"))
        _draw_ladder(machine, colours[str(codec)], *_numbers(ladder, rate, metric.name))
    return [human, machine]


def scale_values(rows: pd.DataFrame, colours: Mapping[str, str]) -> Chart:
    """One reference's values with their intervals: a line per ladder, or else a bar per condition."""
    value, label = ("mos", "opinion score") if "mos" in rows else ("jnd", "JND")
    rows = rows.dropna(subset=value)
    encodes = rows[rows["condition"] != ORIGINAL]
    if len(encodes) and encodes.reindex(columns=["codec", "level"]).notna().all(axis=None):
        across = Axis.around("level", _numbers(encodes, "level"), kind="whole")
        chart = Chart(across, Axis.around(label, _numbers(encodes, value, "low", "high")))
        for codec, ladder in encodes.sort_values("level").groupby("codec"):
            _draw_ladder(chart, colours[str(codec)], *_numbers(ladder, "level", value, "low", "high"))
        return chart
    values, rank = _numbers(rows.sort_values(value), value, "low", "high"), np.arange(len(rows))
    across = Axis.around("conditions, in the order of their values", rank, kind="none")
    chart = Chart(across, Axis.around(label, values))
    chart.bars(rank, values[1], values[2], _COLOURS[0])
    chart.dots(rank, values[0], _COLOURS[0])
    return chart


def aic3_fit(
    rows: pd.DataFrame, curves: pd.DataFrame, residuals: pd.DataFrame, colours: Mapping[str, str]
) -> list[Chart]:
    """One reference: the curves with the free values, boosted against plain, and the residuals."""
    rate = "bpp" if curves["bpp"].notna().any() else "level"
    if (sound := curves["status"] == OK).any():
        curves = curves[sound]
    rows = rows[rows["codec"].isin(curves["codec"])]

    def axis(label: str, of_curves: list[str], of_rows: str) -> Axis:
        return Axis.around(label, np.append(_numbers(curves, *of_curves), _numbers(rows, of_rows)))

    fit = Chart(axis(_RATES[rate], [rate], rate), axis(_LABELS["jnd"], ["jnd", "low", "high"], "free_jnd"))
    boosting = Chart(
        axis("plain JND", ["jnd"], "plain_jnd"), axis("boosted JND", ["boosted_jnd"], "boosted_jnd")
    )
    equal = [max(boosting.across.start, boosting.up.start), min(boosting.across.end, boosting.up.end)]
    if equal[0] < equal[1]:
        boosting.line("guide", equal, equal)
    for codec, curve in curves.groupby("codec"):
        colour, own = colours[str(codec)], rows[rows["codec"] == codec]
        x, jnd, low, high, boosted = _numbers(curve, rate, "jnd", "low", "high", "boosted_jnd")
        own_x, free, own_plain, own_boosted = _numbers(own, rate, "free_jnd", "plain_jnd", "boosted_jnd")
        fit.band(x, low, high, colour)
        fit.line("ladder", x, jnd, colour)
        fit.dots(own_x, free, colour)
        boosting.line("ladder", jnd, boosted, colour)
        boosting.dots(own_plain, own_boosted, colour)
    return [fit, boosting, _misfit(residuals)]


def _misfit(residuals: pd.DataFrame) -> Chart:
    usual = [-_USUAL_RESIDUAL, _USUAL_RESIDUAL]
    across = Axis.around("fitted share of the answers", residuals["fitted"])
    chart = Chart(across, Axis.around("deviance residual", np.append(residuals["residual"], usual)))
    chart.band([across.start, across.end], usual[:1] * 2, usual[1:] * 2, "#888888")
    for protocol, own in residuals.groupby("protocol"):
        chart.dots(own["fitted"], own["residual"], style="dots" if protocol == "boosted" else "dots pale")
    return chart


def _draw_ladder(chart: Chart, colour: str, x: Floats, y: Floats, *interval: Floats) -> None:
    if interval:
        chart.bars(x, interval[0], interval[1], colour)
    chart.line("ladder", x, y, colour)
    chart.dots(x, y, colour)


def _numbers(table: pd.DataFrame, *columns: str) -> Floats:
    """A row per column."""
    return np.array([table[name].to_numpy(float, na_value=np.nan) for name in columns])
