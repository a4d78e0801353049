"""The report page: one file that needs nothing else."""

from importlib.metadata import version

import numpy as np
import pandas as pd

from noticeable.report import plots
from noticeable.report.html import render
from noticeable.report.pictures import disagreement_pictures
from noticeable.report.results import Results
from noticeable.report.summary import confirmation, findings, headline
from noticeable.report.validation_page import verdict_sections
from noticeable.scaling.comparisons import fitted_rows
from noticeable.scaling.observers import answer_checks, traps_passed
from noticeable.study.folder import Study
from noticeable.tables.names import KEY

# Beyond this, a page is too long to read; the tables still hold every reference.
_MOST_CURVES = 60
# Fewer traps than this say little; passing less than this share of them casts doubt on the rest.
_FEWEST_TRAPS, _DOUBTFUL_TRAP_SHARE = 5, 0.7
_DIFFICULTY = {"under 0.5": 0.5, "0.5 to 1": 1, "1 to 2": 2, "2 to 3": 3, "3 or more": np.inf}
_VIEWING = ["display", "laboratory", "ambient_light", "distance_cm", "mm_per_pixel", "pixel_ratio", "gamut"]


def report_page(study: Study, results: Results, exports: list[str]) -> str:
    scaled, first = results.scaled, results.metrics[0]
    colours = plots.colours_for(scaled["codec"])
    by_reference = dict(list(scaled.groupby("reference")))
    worst_first = results.validation.rows(first.name, "reference").sort_values("corrected", kind="stable")
    worst_first = worst_first[worst_first["group"].isin(list(by_reference))]
    curves = [
        (row, plots.rate_distortion(by_reference[row["group"]], first, colours, simulated=results.simulated))
        for row in worst_first.head(_MOST_CURVES).to_dict("records")
    ]
    return render(
        "report.html",
        results=results,
        title=results.settings.title,
        simulated=results.simulated,
        summary=summary(results),
        **verdict_sections(results.validation, simulated=results.simulated),
        curves=curves,
        curves_left_out=len(worst_first) - len(curves),
        disagreements=disagreement_pictures(study, results, first),
        checks=answer_checks(results.responses),
        difficulty=_difficulty(results),
        viewing=_viewing_conditions(results.responses),
        exports=exports,
        version=version("noticeable"),
    )


def summary(results: Results) -> list[str]:
    """The result in plain words, the headline first."""
    if results.validation.table.empty:
        return ["No pairs have been judged yet."]
    sentences = [headline(results.validation, simulated=results.simulated)]
    traps = traps_passed(results.responses)
    if traps.out_of >= _FEWEST_TRAPS and traps.share < _DOUBTFUL_TRAP_SHARE:
        sentences.append(
            "Check the answers before blaming the metric: the original was chosen over its worst encode in "
            f"only {traps.hits:.0f} of {traps.out_of} traps."
        )
    if earlier := results.earlier_thresholds:
        now = results.settings.verdict.model_dump()
        moved = [f"{name} from {was:g} to {now[name]:g}" for name, was in earlier if was != now[name]]
        sentences.append(f"The verdict's thresholds were changed after the first answer: {', '.join(moved)}.")
    return [*sentences, *findings(results.validation), *confirmation(results.validation)]


def _difficulty(results: Results) -> dict[str, float]:
    """The share of the questions at each distance on the fitted scale."""
    answers = fitted_rows(results.responses)
    jnd = results.scale.set_index(KEY)["jnd"]
    a, b = (jnd.reindex(pd.MultiIndex.from_frame(answers[["reference", side]])).to_numpy() for side in "ab")
    counts, _ = np.histogram(np.abs(a - b), [0, *_DIFFICULTY.values()])
    return dict(zip(_DIFFICULTY, counts / max(counts.sum(), 1), strict=True))


def _viewing_conditions(responses: pd.DataFrame) -> pd.DataFrame:
    recorded = fitted_rows(responses)[_VIEWING].dropna(axis=1, how="all").round(3)
    if recorded.empty:
        return recorded
    return recorded.astype("str").fillna("–").value_counts().rename("answers").reset_index()
