"""`noticeable backup`."""

from pathlib import Path
from typing import Annotated

import typer

from noticeable.cli.options import StudyArgument
from noticeable.cli.output import JsonFlag, print_rows


def backup(
    study: StudyArgument,
    copy: Annotated[Path, typer.Argument(help="A new folder, which will be a study like the first.")],
    as_json: JsonFlag = False,
) -> None:
    """Copy a study, even while observers are answering."""
    from noticeable.workflows import backup as workflow

    print_rows([workflow.backup(study, copy)], as_json=as_json)
