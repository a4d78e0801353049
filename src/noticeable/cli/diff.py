"""`noticeable diff`."""

from pathlib import Path
from typing import Annotated

import typer

from noticeable.cli.output import JsonFlag, print_rows, remark, rows_of


def diff(
    old: Annotated[Path, typer.Argument(help="Recipes or a JND profile.")],
    new: Annotated[Path, typer.Argument(help="A later file of the same kind.")],
    as_json: JsonFlag = False,
) -> None:
    """List numbers that moved by more than 5% and labels that flipped, and exit 1 if there are any."""
    from noticeable.workflows import diff as workflow

    rows = rows_of(workflow.diff(old, new))
    print_rows(rows if as_json else [_in_words(row) for row in rows], as_json=as_json)
    if not rows:
        remark("No number moved by more than 5%, and no label flipped.")
    raise typer.Exit(1 if rows else 0)


def _in_words(row: dict[str, object]) -> dict[str, object]:
    return {key: f"{cell:.5g}" if isinstance(cell, float) else cell for key, cell in row.items()}
