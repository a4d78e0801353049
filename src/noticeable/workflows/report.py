"""From a study's answers to its report."""

from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from noticeable.report.page import report_page, summary
from noticeable.report.results import analyse
from noticeable.study.folder import Study
from noticeable.support.atomic import write_atomically
from noticeable.tables.write import write_table


@dataclass(frozen=True)
class Report:
    page: Path
    summary: list[str]
    validation: pd.DataFrame
    scale: pd.DataFrame


def write_report(study: str | Path) -> Report:
    """Write `report/index.html` and the tables beside it, from the answers so far."""
    with Study.open(study) as opened:
        results = analyse(opened)
        tables = {
            "validation.tsv": results.validation.table,
            "comparisons.tsv": results.validation.comparisons,
            "scale.tsv": results.scale,
            "conditions.tsv": results.conditions.drop(columns=["stimulus", "guide"]),
            "responses.tsv": results.responses,
        }
        tables = {name: table.assign(simulated=results.simulated) for name, table in tables.items()}
        html = report_page(opened, results, list(tables))
    for name, table in tables.items():
        write_table(table, opened.report_folder / name)
    page = opened.report_folder / "index.html"
    write_atomically(page, html.encode())
    return Report(page, summary(results), tables["validation.tsv"], tables["scale.tsv"])
