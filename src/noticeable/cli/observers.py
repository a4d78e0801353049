"""`noticeable observers`."""

from typing import Annotated

import typer

from noticeable.cli.options import StudyArgument
from noticeable.cli.output import JsonFlag, print_rows, rows_of


def observers(
    study: StudyArgument,
    names: Annotated[
        list[str] | None, typer.Argument(help="Only these: ids, links, codes, or Prolific's or MTurk's ids.")
    ] = None,
    as_json: JsonFlag = False,
) -> None:
    """List the observers, with their batches, grades and completion codes."""
    from noticeable.workflows.observers import list_observers

    print_rows(rows_of(list_observers(study, names or ())), as_json=as_json)
