"""The researcher's view of a study under way."""

from typing import Any

import pandas as pd

from noticeable.report.html import duration, render
from noticeable.scaling.comparisons import fitted_rows
from noticeable.scaling.observers import answer_checks
from noticeable.study.folder import Study
from noticeable.study.progress import references_per_category, study_progress
from noticeable.study.responses import responses_table
from noticeable.validation.groups import ALL


def dashboard_page(study: Study, validation: pd.DataFrame | None) -> str:
    """`validation` is the latest report's table, if there is one."""
    with study.database.transaction(write=False):
        responses = responses_table(study)
        progress = study_progress(study)
        references = references_per_category(study)
    answered = fitted_rows(responses)["category"].value_counts()
    each = study.settings.questions.answers_per_reference
    metric, everything = study.settings.measures[0], sum(references.values())
    verdicts = {}
    if validation is not None:
        own = validation[validation["metric"] == metric.name].to_dict("records")
        verdicts = {(row["scope"], row["group"]): row for row in own}
    groups = [("within", ALL, "All", everything, progress.answered)]
    groups += [("category", name, name, count, answered.get(name, 0)) for name, count in references.items()]
    rows = [
        {
            "name": label,
            "references": count,
            "answered": given,
            "planned": count * each,
            **_outlook(verdicts.get((scope, name)), count / everything, progress.seconds_per_answer),
        }
        for scope, name, label, count, given in groups
    ]
    return render(
        "dashboard.html",
        title=study.settings.title,
        simulated=responses["simulated"].any(),
        progress=progress,
        metric=metric.title,
        rows=rows,
        checks=answer_checks(responses),
    )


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
