"""`noticeable report`."""

from noticeable.cli.options import StudyArgument
from noticeable.cli.output import JsonFlag, remark
from noticeable.cli.validate import print_validation


def report(study: StudyArgument, as_json: JsonFlag = False) -> None:
    """Write the report page and the tables to STUDY/report."""
    from noticeable.workflows.report import write_report

    written = write_report(study)
    print_validation(written.validation, as_json=as_json)
    for sentence in written.summary:
        remark(sentence)
    remark(f"Report: {written.page}")
