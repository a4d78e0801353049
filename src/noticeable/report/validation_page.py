"""The verdict tables, the significance matrix and the scatter plots, alone or as part of a study's report."""

from collections.abc import Iterator
from importlib.metadata import version

import pandas as pd

from noticeable.report import plots
from noticeable.report.chart import Chart
from noticeable.report.html import render
from noticeable.report.summary import findings, headline, overall, title_of
from noticeable.validation.table import Validation

# With more metrics than this, each gets one plot in place of one per category.
_MOST_METRICS_BY_CATEGORY = 3
_MOST_CATEGORY_PLOTS = 15
# More sources than this give way to their categories in the table of all metrics.
_MOST_COLUMNS = 10
_LEVEL = 0.05


def validation_page(result: Validation) -> str:
    colours = plots.colours_for(result.encodes["codec"].dropna())
    return render(
        "validation.html",
        title="Validation",
        simulated=result.simulated,
        summary=[headline(result, simulated=result.simulated), *findings(result), *result.notes],
        version=version("noticeable"),
        **verdict_sections(result, colours),
    )


def verdict_sections(result: Validation, colours: dict[str, str]) -> dict[str, object]:
    """What `verdicts.html` needs."""
    ranking = overall(result).sort_values(["corrected", "srocc"], ascending=False, kind="stable")
    return {
        "validation": result,
        "title_of": title_of,
        "ranking": ranking,
        "parts_of_all": _parts(result),
        "matrices": _matrices(result),
        "colours": colours,
        "scatters": dict(_scatters(result, colours)) if len(result.encodes) else {},
    }


def _parts(result: Validation) -> dict[str, pd.DataFrame]:
    """By heading, the measured SROCC with a row per metric and a column per codec, source or category."""
    parts = {}
    for heading, scope in (("Per codec", "codec"), ("Per source", "reference"), ("Per category", "category")):
        part = result.table[result.table["scope"] == scope].pivot(
            index="metric", columns="group", values="srocc"
        )
        if 1 < len(part.columns) <= _MOST_COLUMNS and not (scope == "category" and "Per source" in parts):
            parts[heading] = part
    return parts


def _scatters(result: Validation, colours: dict[str, str]) -> Iterator[tuple[str, list[tuple[str, Chart]]]]:
    category = result.encodes["category"]
    everything = pd.Series(True, category.index)
    metrics = [metric for metric in result.higher_is_better if result.scores[metric].notna().any()]

    def plot(metric: str, members: "pd.Series[bool]") -> Chart:
        return plots.scatter(result, metric, members, colours)

    if len(metrics) > _MOST_METRICS_BY_CATEGORY or category.nunique() < 2:
        yield "Each metric", [(title_of(metric), plot(metric, everything)) for metric in metrics]
        return
    names = sorted(category.dropna().unique())[:_MOST_CATEGORY_PLOTS]
    for metric in metrics:
        parts = [(name, plot(metric, category == name)) for name in names]
        yield title_of(metric), [("All categories", plot(metric, everything)), *parts]


def _matrices(result: Validation) -> dict[str, dict[tuple[str, str], int]]:
    """By test and pair: 1 where the first metric is significantly better, −1 worse, 0 neither."""
    tests = {
        "Resampling references (SROCC within references)": ("within_difference", "within_p"),
        "Meng–Rosenthal–Rubin (pooled SROCC, conditions taken as independent)": (
            "pooled_difference",
            "mrr_p",
        ),
    }
    matrices = {}
    for name, (difference, p) in tests.items():
        cells = {}
        for pair in result.comparisons.dropna(subset=p).to_dict("records"):
            sign = (1 if pair[difference] > 0 else -1) * (pair[p] < _LEVEL)
            cells[pair["metric"], pair["other"]], cells[pair["other"], pair["metric"]] = sign, -sign
        if cells:
            matrices[name] = cells
    return matrices
