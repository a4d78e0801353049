"""`noticeable score`."""

from pathlib import Path
from typing import Annotated

import typer

from noticeable.cli.output import JsonFlag, print_rows


def score(
    original: Annotated[Path, typer.Argument(help="The pristine image.")],
    encoded: Annotated[list[Path], typer.Argument(help="One or more encodes of it, of the same size.")],
    metric: Annotated[
        list[str] | None,
        typer.Option(help="ssimulacra2 (the default) or ssimulacra2-exact. Repeat it for several."),
    ] = None,
    as_json: JsonFlag = False,
) -> None:
    """Score encodes against their original."""
    from noticeable.workflows.score import score_files

    print_rows(score_files(original, encoded, metric or ["ssimulacra2"]), as_json=as_json)
