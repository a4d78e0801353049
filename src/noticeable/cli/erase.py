"""`noticeable erase`."""

from typing import Annotated

import typer

from noticeable.cli.options import StudyArgument
from noticeable.cli.output import JsonFlag, print_rows, remark


def erase(
    study: StudyArgument,
    observer: Annotated[str, typer.Argument(help="Their id, link, code, or id on Prolific or MTurk.")],
    as_json: JsonFlag = False,
) -> None:
    """Erase one observer and all their answers, for good."""
    from noticeable.workflows import observers as workflow

    print_rows([workflow.erase(study, observer)], as_json=as_json)
    remark(f"The report held their answers, and is removed. Make it again: noticeable report {study}")
