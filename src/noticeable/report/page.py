"""The report page: one file that needs nothing else."""

from collections.abc import Iterator, Mapping
from importlib.metadata import version
from typing import Any

import pandas as pd

from noticeable.report import plots
from noticeable.report.answer_sections import answer_sections, checks_of
from noticeable.report.chart import Chart
from noticeable.report.exports import EXPORTS
from noticeable.report.html import render
from noticeable.report.pictures import disagreement_pictures
from noticeable.report.results import Results
from noticeable.report.scale_page import scale_sections
from noticeable.report.summary import confirmation, findings, headline
from noticeable.report.validation_page import verdict_sections
from noticeable.scaling.intervals import FEWEST_OBSERVERS, effective_observers
from noticeable.study.folder import Study

# Beyond this, a page is too long to read; the tables still hold every reference.
_MOST_CURVES = 60
# Fewer traps than this say little; passing less than this share of them casts doubt on the rest.
_FEWEST_TRAPS, _DOUBTFUL_TRAP_SHARE = 5, 0.7


def report_page(study: Study, results: Results, tables: Mapping[str, pd.DataFrame]) -> str:
    """`tables` are the exports."""
    fit, conditions = results.fit, results.conditions
    colours = plots.colours_for(conditions["codec"].dropna())
    curves = list(_curves(results, colours))
    return render(
        "report.html",
        results=results,
        settings=results.settings,
        title=results.settings.title,
        simulated=results.simulated,
        summary=summary(results),
        observers=results.counted["observer"].nunique(),
        **verdict_sections(results.validation, colours),
        **answer_sections(results),
        scale=scale_sections(fit, colours) if fit and fit.model == "aic3" else None,
        thresholds=tables.get("codec-thresholds.tsv"),
        curves=curves,
        curves_left_out=results.scaled["reference"].nunique() - len(curves),
        disagreements=disagreement_pictures(study, results, results.metrics[0]) if fit else [],
        exports={name: EXPORTS[name] for name, table in tables.items() if len(table)},
        version=version("noticeable"),
    )


def summary(results: Results) -> list[str]:
    """The result in plain words, the headline first."""
    if results.validation.table.empty:
        return [_why_nothing(results)]
    sentences = [headline(results.validation, simulated=results.simulated)]
    traps = checks_of(results)["Traps passed"]
    if traps.out_of >= _FEWEST_TRAPS and traps.share < _DOUBTFUL_TRAP_SHARE:
        sentences.append(
            f"Check the answers before blaming the metric: only {traps.hits:.0f} of {traps.out_of} traps, "
            "whose answer is obvious, were passed."
        )
    if earlier := results.earlier_thresholds:
        now = results.settings.verdict.model_dump()
        moved = [f"{name} from {was:g} to {now[name]:g}" for name, was in earlier if was != now[name]]
        sentences.append(f"The verdict's thresholds were changed after the first answer: {', '.join(moved)}.")
    if results.fit and results.fit.checks.get("flagged", pd.Series()).any():
        sentences.append(
            "The scale's model does not fit in every respect: see its checks. No verdict uses it."
        )
    alone = (
        effective_observers(results.counted.groupby("observer")["weight"].sum().to_numpy(float))
        < FEWEST_OBSERVERS
    )
    return [*sentences, *findings(results.validation), *(confirmation(results.validation) if alone else ())]


def _why_nothing(results: Results) -> str:
    if not results.batches["answers"].sum():
        return f"No {'images have been rated' if results.value == 'mos' else 'pairs have been judged'} yet."
    cause = (
        "Screening has kept no answers" if results.counted.empty else "The answers place no encode on a scale"
    )
    return f"{'Simulated: ' if results.simulated else ''}{cause} so far."


def _curves(results: Results, colours: Mapping[str, str]) -> Iterator[tuple[dict[Any, Any], list[Chart]]]:
    """Each reference's row of the validation table and its plot, the least agreement first."""
    first, rate = results.metrics[0], "bpp" if results.scaled["bpp"].notna().all() else "level"
    by_reference = dict(list(results.scaled.dropna(subset=["codec", rate]).groupby("reference")))
    rows = results.validation.rows(first.name, "reference").sort_values("corrected", kind="stable")
    rows = rows[rows["group"].isin(list(by_reference))].head(_MOST_CURVES)
    for row in rows.to_dict("records"):
        yield row, plots.rate_distortion(by_reference[row["group"]], results.value, first, colours, rate=rate)
