"""The researcher's view of a study under way."""

import threading
import time
from typing import Any

import pandas as pd

from noticeable.report.answer_sections import grade_counts
from noticeable.report.coverage import Gradebook, category_coverage, design_coverage, observer_activity
from noticeable.report.exports import EXPORTS, export_names
from noticeable.report.html import duration, render
from noticeable.scaling.observers import Share, answer_checks, without_faults
from noticeable.study import answers
from noticeable.study.folder import Study
from noticeable.study.progress import Progress, study_progress
from noticeable.validation.groups import ALL

_MOST_OBSERVERS = 100


class Dashboard:
    def __init__(self, study: Study) -> None:
        self._folder, self._settings = study.folder, study.settings
        self._gradebook, self._busy = Gradebook(), threading.Lock()

    def page(self, validation: pd.DataFrame | None) -> str:
        """`validation` is the latest report's table, if there is one."""
        settings = self._settings
        # On a connection of its own, which reads a snapshot while the observers' one goes on writing.
        with self._busy, Study(self._folder, settings) as study, study.database.transaction(write=False):
            progress, categories, designs = (
                study_progress(study),
                category_coverage(study),
                design_coverage(study),
            )
            simulated = answers.holds_simulated(study)
            crowd = self._crowd(study) if settings.is_crowd else None
            checks = {} if settings.is_crowd or settings.protocol not in ("pair", "aic3") else _checks(study)
        metric = settings.measures[0]
        own = [] if validation is None else validation[validation["metric"] == metric.name].to_dict("records")
        return render(
            "dashboard.html",
            title=settings.title,
            settings=settings,
            simulated=simulated,
            progress=progress,
            metric=metric.title,
            rows=_category_rows(categories, progress, {(row["scope"], row["group"]): row for row in own}),
            designs=designs.to_dict("records"),
            crowd=crowd,
            checks=checks,
            exports={name: EXPORTS[name] for name in export_names(settings)},
        )

    def _crowd(self, study: Study) -> dict[str, object]:
        observers, graded = observer_activity(study), self._gradebook.grades(study)
        latest = observers.head(_MOST_OBSERVERS)
        grades = (
            graded[graded["observer"].isin(latest["observer"])].groupby("observer")["grade"].agg(" ".join)
        )
        return {
            "count": len(observers),
            "statuses": observers["status"].value_counts().to_dict(),
            "observers": latest.assign(
                grades=[grades.get(name, "") for name in latest["observer"]],
                idle=time.time() - latest["active_at"],
            ).to_dict("records"),
            "grades": grade_counts(graded, self._settings.crowd.weights),
            "dropped": graded.loc[graded["reason"] != "", "reason"].value_counts().to_dict(),
        }


def _checks(study: Study) -> dict[str, Share]:
    table = study.database.table(
        """SELECT trial, reference, a, b, better, observer, protocol, kind, superseded, fault, redo_of,
                  1 AS weight FROM responses WHERE stage = 'main' ORDER BY number"""
    )
    return answer_checks(without_faults(table.astype({"superseded": bool})))


def _category_rows(
    categories: pd.DataFrame, progress: Progress, verdicts: dict[tuple[str, str], dict[Any, Any]]
) -> list[dict[Any, Any]]:
    everything = categories["references"].sum()
    rows: list[dict[Any, Any]] = [
        {"name": "All", "references": everything, "answered": progress.answered, "planned": progress.total},
        *categories.rename_axis("name").reset_index().to_dict("records"),
    ]
    keys = [("within", ALL), *(("category", name) for name in categories.index)]
    return [
        row | _outlook(verdicts.get(key), row["references"] / everything, progress.seconds_per_answer)
        for row, key in zip(rows, keys, strict=True)
    ]


def _outlook(row: dict[Any, Any] | None, share: float, pace: float | None) -> dict[str, str]:
    """`share` of the questions go to this group, so its answers take that much longer to come."""
    if row is None:
        return {"verdict": "", "outlook": "waiting for the report"}
    if row["verdict"] != "undecided":
        return {"verdict": row["verdict"], "outlook": "settled"}
    outlook = row["reason"]
    if pace and pd.notna(row["more_answers"]):
        outlook += f" (about {duration(row['more_answers'] / share * pace)} more of judging)"
    return {"verdict": row["verdict"], "outlook": outlook}
