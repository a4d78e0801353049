"""Small plots, as SVG. Their titles and legends are HTML, where any script's letters can be shown."""

import io
import warnings
from collections.abc import Iterable, Iterator, Mapping
from itertools import cycle

import numpy as np
import pandas as pd
from matplotlib import rc_context
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import LogLocator, MaxNLocator, NullLocator, StrMethodFormatter

from noticeable.metrics.metric import Measure
from noticeable.metrics.registry import METRICS
from noticeable.report.html import data_url
from noticeable.scaling.fit import OK
from noticeable.tables.names import ORIGINAL
from noticeable.validation.table import Validation

# Okabe and Ito's colours, which colour-blind readers can tell apart.
_COLOURS = ["#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#000000"]
_INK, _FAINT = "#444444", "#e4e4e4"
_MOST_VECTOR_DOTS = 2000
_LABELS = {"jnd": "JND from the original", "boosted_jnd": "boosted JND", "mos": "opinion score"}


def colours_for(names: Iterable[str]) -> dict[str, str]:
    return dict(zip(sorted(set(names)), cycle(_COLOURS), strict=False))


def scatter(
    result: Validation,
    metric: str,
    members: "pd.Series[bool]",
    colours: Mapping[str, str],
    *,
    simulated: bool,
) -> str:
    """Score against the human scale, on the axes of all the encodes, so that groups can be compared."""
    figure, (axes,) = _figure(1, simulated=simulated)
    human = result.encodes["human"] * (-1 if result.human_negated else 1)
    points = pd.DataFrame({"score": result.scores[metric], "human": human})
    shades = [colours.get(codec, _COLOURS[0]) for codec in result.encodes.loc[members, "codec"]]
    crowded = len(shades) > _MOST_VECTOR_DOTS
    axes.scatter(
        points["score"][members], points["human"][members], 16, shades, alpha=0.8, lw=0, rasterized=crowded
    )
    axes.update_datalim(points.agg(["min", "max"]).to_numpy())
    axes.autoscale_view()
    axes.set_xlabel(METRICS[metric].title if metric in METRICS else "score")
    axes.set_ylabel(result.human_label, parse_math=False)
    axes.yaxis.set_inverted(not result.human_negated)
    if not result.higher_is_better[metric]:
        axes.invert_xaxis()
    return _svg(figure)


def rate_distortion(
    references: Iterable[pd.DataFrame],
    value: str,
    metric: Measure,
    colours: Mapping[str, str],
    *,
    rate: str,
    simulated: bool,
) -> Iterator[str]:
    """Each reference's codecs by people's `value` and by the metric, with better upwards in both.

    `rate` is "bpp" or "level". One figure is drawn again and again, since making its axes takes longest.
    """
    figure, (human, machine) = _figure(2, simulated=simulated)
    lines = {
        (codec, axes): axes.plot([], [], "o-", color=colour, ms=3.5, lw=1.3)[0]
        for codec, colour in colours.items()
        for axes in (human, machine)
    }
    bars = {codec: human.plot([], [], color=colour, alpha=0.25, lw=1)[0] for codec, colour in colours.items()}
    for axes, label, rises in (
        (human, _LABELS[value], value == "mos"),
        (machine, metric.title, metric.higher_is_better),
    ):
        _rate_axis(axes, rate)
        axes.set_ylabel(label, parse_math=False)
        axes.yaxis.set_inverted(not rises)
    for encodes in references:
        ordered = encodes.sort_values(rate)
        for codec in colours:
            ladder = ordered.loc[ordered["codec"] == codec, [rate, value, "low", "high", metric.name]]
            x, seen, low, high, score = ladder.to_numpy(float, na_value=np.nan).T
            lines[codec, human].set_data(x, seen)
            lines[codec, machine].set_data(x, score)
            bars[codec].set_data(x.repeat(3), np.column_stack([low, high, x * np.nan]).ravel())
        for axes in (human, machine):
            axes.relim()
            axes.autoscale()
        yield _svg(figure)


def _rate_axis(axes: Axes, rate: str) -> None:
    if rate == "level":
        axes.set_xlabel("level")
        axes.xaxis.set_major_locator(MaxNLocator(6, integer=True))
        axes.invert_xaxis()
        return
    axes.set(xscale="log", xlabel="bits per pixel")
    axes.xaxis.set_major_locator(LogLocator(subs=(1, 2, 5)))
    axes.xaxis.set_major_formatter(StrMethodFormatter("{x:g}"))
    axes.xaxis.set_minor_locator(NullLocator())


def scale_values(rows: pd.DataFrame, colours: Mapping[str, str], *, simulated: bool) -> str:
    """One reference's values with their intervals: a line per ladder, or else a bar per condition."""
    value, label = ("mos", "opinion score") if "mos" in rows else ("jnd", "JND")
    rows = rows.dropna(subset=value)
    figure, (axes,) = _figure(1, simulated=simulated)
    encodes = rows[rows["condition"] != ORIGINAL]
    if (
        {"codec", "level"} <= set(rows)
        and len(encodes)
        and encodes[["codec", "level"]].notna().all(axis=None)
    ):
        for codec, ladder in encodes.groupby("codec"):
            axes.vlines(
                ladder["level"], ladder["low"], ladder["high"], color=colours[str(codec)], alpha=0.3, lw=1.5
            )
            axes.plot(ladder["level"], ladder[value], "o-", color=colours[str(codec)], ms=3.5, lw=1.3)
        axes.set(xlabel="level", ylabel=label)
        axes.xaxis.set_major_locator(MaxNLocator(6, integer=True))
    else:
        rows, rank = rows.sort_values(value), range(1, len(rows) + 1)
        axes.vlines(rank, rows["low"], rows["high"], color=_COLOURS[0], alpha=0.3, lw=1.5)
        axes.plot(rank, rows[value], "o", color=_COLOURS[0], ms=3.5)
        axes.set(xlabel="conditions, in the order of their values", ylabel=label, xticks=[])
    return _svg(figure)


def aic3_fit(
    rows: pd.DataFrame,
    curves: pd.DataFrame,
    residuals: pd.DataFrame,
    colours: Mapping[str, str],
    *,
    simulated: bool,
) -> str:
    """One reference: the curves with the free values, boosted against plain, and the residuals."""
    figure, (fit, boosting, misfit) = _figure(3, simulated=simulated)
    axis = "bpp" if curves["bpp"].notna().any() else "level"
    any_sound = (curves["status"] == OK).any()
    for codec, curve in curves.groupby("codec"):
        colour, own = colours[str(codec)], rows[rows["codec"] == codec]
        if curve["status"].iloc[0] == OK or not any_sound:
            fit.fill_between(curve[axis], curve["low"], curve["high"], color=colour, alpha=0.15, lw=0)
            fit.plot(curve[axis], curve["jnd"], color=colour, lw=1.4)
            fit.plot(own[axis], own["free_jnd"], "o", color=colour, ms=3.5)
            boosting.plot(own["plain_jnd"], own["boosted_jnd"], "o", color=colour, ms=3.5)
            boosting.plot(curve["jnd"], curve["boosted_jnd"], color=colour, lw=1.4)
    fit.set(xlabel="bits per pixel" if axis == "bpp" else "level", ylabel=_LABELS["jnd"])
    boosting.axline((0, 0), slope=1, color="#999999", lw=0.8, ls=":")
    boosting.set(xlabel="plain JND", ylabel="boosted JND")
    for protocol, own in residuals.groupby("protocol"):
        misfit.plot(
            own["fitted"],
            own["residual"],
            "o",
            color=_INK,
            ms=3.5,
            alpha=0.6,
            mfc=_INK if protocol == "boosted" else "none",
        )
    misfit.axhspan(-2, 2, color=_FAINT, alpha=0.5, lw=0)
    misfit.set(xlabel="fitted share of the answers", ylabel="deviance residual")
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
        axes.set_title("", y=1)
        axes.xaxis.set_label_coords(0.5, -0.13)
        axes.yaxis.set_label_coords(-0.16, 0.5)
        for axis in (axes.xaxis, axes.yaxis):
            axis.set_major_locator(MaxNLocator(7, steps=[1, 2, 5, 10]))
        all_axes.append(axes)
    if simulated:
        corner = all_axes[0].transAxes
        all_axes[0].text(0.98, 0.03, "simulated", transform=corner, ha="right", color="#9a3412", size=9)
    return figure, all_axes


def _svg(figure: Figure) -> str:
    buffer = io.BytesIO()
    # Letters as text, and not as outlines, halve the size.
    with rc_context({"svg.fonttype": "none", "svg.hashsalt": "noticeable"}), warnings.catch_warnings():
        # The browser draws the letters, from fonts that Matplotlib does not have.
        warnings.filterwarnings("ignore", "Glyph .* missing from|Matplotlib currently does not support")
        figure.savefig(buffer, format="svg", metadata=dict.fromkeys(["Creator", "Date", "Format", "Type"]))
    return data_url("image/svg+xml", buffer.getvalue())
