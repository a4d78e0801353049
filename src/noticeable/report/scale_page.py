"""The page of a scale: its values or curves, its checks and its observers."""

from collections.abc import Iterator
from importlib.metadata import version

import pandas as pd

from noticeable.report import plots
from noticeable.report.chart import Chart
from noticeable.report.html import render
from noticeable.scaling.aic3.checks import ALL
from noticeable.scaling.fit import Fit

# Beyond these, a page is too long to read; the tables hold everything.
_MOST_PLOTS = 30
_MOST_ROWS = 500


def scale_page(fit: Fit) -> str:
    table = fit.table
    colours = plots.colours_for(table["codec"].dropna() if "codec" in table else [])
    tables = {name: one.drop(columns="simulated", errors="ignore") for name, one in fit.tables.items()}
    if "agreement_with_others" in fit.observers:
        tables["observers"] = tables["observers"].sort_values("agreement_with_others")
    if not fit.batches.empty:
        tables["batches"] = tables["batches"].sort_values("score")
    return render(
        "scale.html",
        fit=fit,
        title=f"Scale: {fit.model}",
        simulated=fit.simulated,
        scale=scale_sections(fit, colours),
        tables={name: one.dropna(axis=1, how="all") for name, one in tables.items()},
        most_rows=_MOST_ROWS,
        version=version("noticeable"),
    )


def scale_sections(fit: Fit, colours: dict[str, str]) -> dict[str, object]:
    """What the macros of `scale_parts.html` need."""
    checks = fit.checks
    return {
        "fit": fit,
        "references": fit.table["reference"].nunique(),
        "colours": colours,
        "figures": list(_figures(fit, colours)),
        "main_checks": checks if checks.empty else checks[_speaks_for_the_study(checks)],
    }


def _speaks_for_the_study(checks: pd.DataFrame) -> "pd.Series[bool]":
    """The overall rows, and those of the checks that have none."""
    overall = checks["reference"] == ALL
    return overall | ~checks["check"].isin(checks.loc[overall, "check"])


def _figures(fit: Fit, colours: dict[str, str]) -> Iterator[tuple[str, list[Chart]]]:
    for reference in fit.table["reference"].unique()[:_MOST_PLOTS]:
        rows = fit.table[fit.table["reference"] == reference]
        if fit.curves.empty:
            yield reference, [plots.scale_values(rows, colours)]
        elif not (curves := fit.curves[fit.curves["reference"] == reference]).empty:
            residuals = fit.residuals[fit.residuals["reference"] == reference]
            yield reference, plots.aic3_fit(rows, curves, residuals, colours)
