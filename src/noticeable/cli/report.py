"""`noticeable report`."""

from noticeable.cli.options import StudyArgument
from noticeable.cli.output import JsonFlag, print_rows, remark, rows_of

_SHOWN = ["metric", "scope", "group", "n", "srocc", "srocc_low", "srocc_high", "plcc", "verdict", "simulated"]


def report(study: StudyArgument, as_json: JsonFlag = False) -> None:
    """Write the report page and the tables to STUDY/report."""
    from noticeable.workflows.report import write_report

    written = write_report(study)
    table = written.validation
    if not as_json:
        table = table.loc[table["scope"] != "reference", _SHOWN]
    print_rows(rows_of(table), as_json=as_json, decimals=2)
    for sentence in written.summary:
        remark(sentence)
    remark(f"Report: {written.page}")
