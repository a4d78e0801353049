"""The pages of recipes and of a JND profile."""

from importlib.metadata import version
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from noticeable.calibration.measured import Measured
from noticeable.calibration.profile import LANDMARKS, MetricProfile, shown_category
from noticeable.calibration.recipes import CLASSES, Recipes
from noticeable.calibration.values import DOMINANCE, LIMITS, SALIENCY, SALIENCY_CUTS, SINGLE_RUNG, Value
from noticeable.report.calibration_words import score_words, value_words
from noticeable.report.chart import Axis, Chart
from noticeable.report.html import render
from noticeable.support.arrays import Floats

if TYPE_CHECKING:
    from noticeable.calibration.fit_profile import Fitted

_MOST_DOTS = 400


def recipes_page(result: Recipes) -> str:
    values = [value for recipe in result.recipes.values() for value in recipe.values.values()]
    return render(
        "recipes.html",
        result=result,
        title="Content-class recipes",
        simulated=result.simulated,
        loaded=CLASSES,
        values=values,
        words=value_words,
        gauge=_gauge,
        charts={
            name: _opinion_chart(recipe.measured, result.target)
            for name, recipe in result.recipes.items()
            if recipe.measured
        },
        version=version("noticeable"),
    )


def profile_page(result: "Fitted") -> str:
    profile = result.profile
    return render(
        "profile.html",
        profile=profile,
        title=f"JND profile: {profile.contents.source}",
        simulated=profile.simulated,
        landmarks=LANDMARKS,
        words=score_words,
        shown=shown_category,
        charts={metric.name: _jnd_charts(metric, result.encodes) for metric in profile.contents.metrics},
    )


def _gauge(key: str, value: Value) -> dict[str, object] | None:
    """Where the value and its interval lie among the clamps or the cut points, from 0 to 120."""
    if value.unclamped is None or value.evidence == "proxy":
        return None
    ends = value.interval or (value.unclamped, value.unclamped)
    marks = {**LIMITS, SALIENCY: tuple(SALIENCY_CUTS.values()), SINGLE_RUNG: (DOMINANCE,)}[key]
    spanned = [0, *ends, *marks, 0 if key in LIMITS else 1]
    axis = Axis(key, min(spanned), max(spanned))
    parts: dict[str, ArrayLike] = {"value": value.unclamped, "ends": ends, "marks": marks, "zero": 0}
    return {name: np.round(120 * axis.share(part), 1).tolist() for name, part in parts.items()}


def _opinion_chart(measured: Measured, target: float) -> Chart:
    overall = measured.overall
    chart = Chart(
        Axis("VMAF", min(overall.score[0], target), max(overall.score[-1], 100)), Axis("opinion score", 1, 5)
    )
    chart.line("guide", [target, target], [1, 5])
    _draw_some(chart, measured.sample.score, measured.sample.human)
    chart.line("common", overall.score, overall.human)
    chart.line("curve", measured.curve.score, measured.curve.human)
    return chart


def _jnd_charts(metric: MetricProfile, encodes: pd.DataFrame) -> dict[str | None, Chart]:
    """On shared axes, so that categories can be compared, with better to the left."""
    encodes = encodes[np.isfinite(encodes[metric.name] + encodes["jnd"])]
    if encodes.empty:
        return {}
    scores, jnd = encodes[metric.name], encodes["jnd"]
    across = Axis(metric.name, *sorted([scores.min(), scores.max()], reverse=metric.higher_is_better))
    ends = [one.points.jnd[-1] for one in (metric.overall, *metric.categories.values()) if one.points]
    up = Axis("JND from the original", min(jnd.min(), 0), 1.05 * max(jnd.max(), 1, *ends))
    charts = {}
    for category, mapped in [*metric.categories.items(), (None, metric.overall)]:
        charts[category] = chart = Chart(across, up)
        if points := mapped.points:
            chart.band(points.score, points.low, points.high)
        chart.line("guide", [across.start, across.end], [1, 1])
        own = encodes if category is None else encodes[encodes["category"] == category]
        _draw_some(chart, own[metric.name].to_numpy(), own["jnd"].to_numpy())
        if points:
            chart.line("curve", points.score, points.jnd)
    return charts


def _draw_some(chart: Chart, x: Floats, y: Floats) -> None:
    """A random few, since more would hide the curve."""
    shown = np.random.default_rng(0).choice(len(x), min(len(x), _MOST_DOTS), replace=False)
    chart.dots(x[shown], y[shown], style="dots pale")
