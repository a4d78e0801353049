"""Small plots, as SVG. Their titles and legends are HTML, where any script's letters can be shown."""

import io
from collections.abc import Iterable, Mapping
from itertools import cycle

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import LogLocator, MaxNLocator, NullLocator, StrMethodFormatter

from noticeable.metrics.registry import Metric
from noticeable.report.html import data_url

# Okabe and Ito's colours, which colour-blind readers can tell apart.
_COLOURS = ["#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#000000"]
_INK, _FAINT = "#444444", "#e4e4e4"
_JND_LABEL = "JND from the original"


def colours_for(names: Iterable[str]) -> dict[str, str]:
    return dict(zip(sorted(set(names)), cycle(_COLOURS), strict=False))


def scatter(
    points: pd.DataFrame,
    everything: pd.DataFrame,
    metric: Metric,
    colours: Mapping[str, str],
    *,
    simulated: bool,
) -> str:
    """Score against JND, on the axes of `everything`, so that the categories can be compared."""
    figure, (axes,) = _figure(1, simulated=simulated)
    axes.scatter(points[metric.name], points["jnd"], s=16, c=points["codec"].map(colours), alpha=0.8, lw=0)
    axes.update_datalim(everything[[metric.name, "jnd"]].agg(["min", "max"]).to_numpy())
    axes.autoscale_view()
    axes.set(xlabel=metric.title, ylabel=_JND_LABEL)
    axes.invert_yaxis()
    if not metric.higher_is_better:
        axes.invert_xaxis()
    return _svg(figure)


def rate_distortion(
    encodes: pd.DataFrame, metric: Metric, colours: Mapping[str, str], *, simulated: bool
) -> str:
    """One reference's codecs by the observer and by the metric, with better upwards in both."""
    figure, (human, machine) = _figure(2, simulated=simulated)
    for codec, ladder in encodes.sort_values("bpp").groupby("codec"):
        colour = colours[str(codec)]
        human.vlines(ladder["bpp"], ladder["low"], ladder["high"], color=colour, alpha=0.25, lw=1)
        for axes, column in ((human, "jnd"), (machine, metric.name)):
            axes.plot(ladder["bpp"], ladder[column], "o-", color=colour, ms=3.5, lw=1.3)
    for axes, label in ((human, _JND_LABEL), (machine, metric.title)):
        axes.set(xscale="log", xlabel="bits per pixel", ylabel=label)
        axes.xaxis.set_major_locator(LogLocator(subs=(1, 2, 5)))
        axes.xaxis.set_major_formatter(StrMethodFormatter("{x:g}"))
        axes.xaxis.set_minor_locator(NullLocator())
    human.invert_yaxis()
    if not metric.higher_is_better:
        machine.invert_yaxis()
    return _svg(figure)


def _figure(panels: int, *, simulated: bool) -> tuple[Figure, list[Axes]]:
    figure = Figure(figsize=(3.3 * panels, 2.7))
    all_axes = []
    for panel in range(panels):
        # Placed by hand: automatic layout would double the time that a report takes.
        axes = figure.add_axes(((panel + 0.19) / panels, 0.18, 0.77 / panels, 0.78))
        axes.spines[["top", "right"]].set_visible(False)
        axes.tick_params(colors=_INK, labelsize=9)
        axes.grid(color=_FAINT, lw=0.6)
        axes.set_axisbelow(True)
        for axis in (axes.xaxis, axes.yaxis):
            axis.set_major_locator(MaxNLocator(5, steps=[1, 2, 5, 10]))
        all_axes.append(axes)
    if simulated:
        corner = all_axes[0].transAxes
        all_axes[0].text(0.98, 0.03, "simulated", transform=corner, ha="right", color="#9a3412", size=9)
    return figure, all_axes


def _svg(figure: Figure) -> str:
    buffer = io.BytesIO()
    figure.savefig(buffer, format="svg", metadata=dict.fromkeys(["Creator", "Date", "Format", "Type"]))
    return data_url("image/svg+xml", buffer.getvalue())
