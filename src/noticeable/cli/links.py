"""`noticeable links`."""

from typing import Annotated

import typer

from noticeable.cli.options import DEFAULT_HOST, DEFAULT_PORT, StudyArgument
from noticeable.cli.output import JsonFlag, print_rows, rows_of


def links(
    study: StudyArgument,
    count: Annotated[int, typer.Option(help="How many new observers to invite.")] = 1,
    laboratory: Annotated[str | None, typer.Option(help="The laboratory that they belong to.")] = None,
    address: Annotated[
        str, typer.Option(help="Where the study is served, if study.toml has no server.address.")
    ] = f"http://{DEFAULT_HOST}:{DEFAULT_PORT}",
    as_json: JsonFlag = False,
) -> None:
    """Make personal links to a crowd study. Each resumes on any device."""
    from noticeable.workflows.observers import invite

    print_rows(rows_of(invite(study, count, laboratory=laboratory, address=address)), as_json=as_json)
