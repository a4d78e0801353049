"""From a study's answers to its report."""

from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from noticeable.report.exports import EXPORTS, export_tables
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
        tables = export_tables(results)
        html = report_page(opened, results, tables)
    for name in EXPORTS:
        if name in tables:
            write_table(tables[name], opened.report_folder / name)
        else:
            # An earlier run's table would pass for this one's.
            (opened.report_folder / name).unlink(missing_ok=True)
    page = opened.report_folder / "index.html"
    write_atomically(page, html.encode())
    return Report(page, summary(results), tables["validation.tsv"], tables["scale.tsv"])
