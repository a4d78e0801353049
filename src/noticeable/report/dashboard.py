"""The researcher's view of a study under way."""

from noticeable.report.html import render
from noticeable.scaling.comparisons import fitted_rows
from noticeable.scaling.observers import answer_checks
from noticeable.study import answers
from noticeable.study.folder import Study


def dashboard_page(study: Study) -> str:
    with study.database.transaction(write=False):
        responses = answers.responses_table(study)
        progress = answers.progress(study)
        references = answers.references_per_category(study)
    answered = fitted_rows(responses)["category"].value_counts()
    each = study.settings.questions.answers_per_reference
    return render(
        "dashboard.html",
        title=study.settings.title,
        simulated=responses["simulated"].any(),
        progress=progress,
        categories=[(name, count, answered.get(name, 0), count * each) for name, count in references.items()],
        checks=answer_checks(responses),
    )
