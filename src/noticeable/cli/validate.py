"""`noticeable validate`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from noticeable.cli.options import (
    ChosenOption,
    ColumnOption,
    OutputOption,
    PageOption,
    ScreenOption,
    parse_columns,
)
from noticeable.cli.output import JsonFlag, print_rows, remark, rows_of
from noticeable.support.errors import InputError

if TYPE_CHECKING:
    import pandas as pd

_SHOWN = [
    "metric",
    "scope",
    "group",
    "n",
    "srocc",
    "plcc",
    "ceiling",
    "corrected",
    "corrected_low",
    "corrected_high",
]


def validate(
    table: Annotated[Path, typer.Argument(help="A row per condition, with a column per metric.")],
    more_answers: Annotated[list[Path] | None, typer.Argument(hidden=True)] = None,
    metric: Annotated[
        list[str] | None, typer.Option(help="A known name, COLUMN:higher or COLUMN:lower.")
    ] = None,
    answers: Annotated[list[Path] | None, typer.Option(help="One or more files of raw answers.")] = None,
    human: Annotated[
        str | None, typer.Option(help="A finished scale: COLUMN:lower or COLUMN:higher.")
    ] = None,
    noise_free: Annotated[
        bool, typer.Option("--noise-free", help="Take the finished scale as exact.")
    ] = False,
    output: OutputOption = None,
    page: PageOption = None,
    column: ColumnOption = None,
    chosen: ChosenOption = None,
    screen: ScreenOption = "auto",
    synthetic_votes: Annotated[
        int, typer.Option(help="Votes per same-codec pair in the inflated bound.")
    ] = 200,
    seed: Annotated[int, typer.Option(help="One seed gives one result.")] = 0,
    as_json: JsonFlag = False,
) -> None:
    """Judge metrics against raw answers or a finished scale, with verdicts and a report page."""
    from noticeable.workflows import validate as workflow
    from noticeable.workflows.save import VALIDATION_TABLES, Outputs, save_validation

    if more_answers and not answers:
        raise InputError(f"{more_answers[0]}: give one table, and files of answers after --answers.")
    files = [*(answers or ()), *(more_answers or ())]
    outputs = Outputs(output, page, "validation", VALIDATION_TABLES, inputs=[table, *files])
    result = workflow.validate(
        table,
        metric or (),
        answers=files or None,
        human=human,
        noise_free=noise_free,
        screen=screen,
        synthetic_votes=synthetic_votes,
        seed=seed,
        columns=parse_columns(column),
        chosen=chosen,
    )
    save_validation(result, outputs)
    print_validation(result.table, as_json=as_json)
    for note in result.notes:
        remark(note)
    remark(f"Report: {outputs.page}")


def print_validation(table: "pd.DataFrame", *, as_json: bool) -> None:
    """In full as JSON; for the eye, the main columns without the single references."""
    if not as_json:
        shown = [name for name in (*_SHOWN, "verdict", "simulated", "reason") if name in table]
        table = table.loc[table["scope"] != "reference", shown].dropna(axis=1, how="all")
    print_rows(rows_of(table), as_json=as_json, decimals=3)
