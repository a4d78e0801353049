"""`noticeable scale`."""

from pathlib import Path
from typing import Annotated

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


def scale(
    answers: Annotated[
        list[Path], typer.Argument(help="Files of comparisons or ratings, in any known layout.")
    ],
    model: Annotated[
        str, typer.Option(help="thurstone, davidson, ladder, aic3, ratings or unified.")
    ] = "auto",
    conditions: Annotated[
        Path | None, typer.Option(help="A table with each condition's codec, level or bpp.")
    ] = None,
    output: OutputOption = None,
    page: PageOption = None,
    column: ColumnOption = None,
    chosen: ChosenOption = None,
    prior: Annotated[bool, typer.Option(help="Without the weak prior, plain maximum likelihood.")] = True,
    screen: ScreenOption = "auto",
    intervals: Annotated[
        str, typer.Option(help="auto, or resample answers, questions or observers.")
    ] = "auto",
    resamples: Annotated[int, typer.Option(help="0 skips the intervals.")] = 1000,
    seed: Annotated[int, typer.Option(help="One seed gives one result.")] = 0,
    lapses: Annotated[
        bool, typer.Option("--lapses", help="Let aic3 learn how often observers slip.")
    ] = False,
    anchors: Annotated[Path | None, typer.Option(help="A table of conditions whose jnd is known.")] = None,
    thresholds: Annotated[
        Path | None, typer.Option(help="Staircase thresholds to set beside aic3 curves.")
    ] = None,
    as_json: JsonFlag = False,
) -> None:
    """Scale comparisons or ratings, with 95% intervals, model checks and a report page."""
    from noticeable.workflows import scale as workflow
    from noticeable.workflows.save import SCALE_TABLES, Outputs, save_scale

    outputs = Outputs(output, page, "scale", SCALE_TABLES, inputs=[*answers, conditions, anchors, thresholds])
    fit = workflow.scale(
        answers,
        conditions,
        model=model,
        prior=prior,
        screen=screen,
        intervals=intervals,
        resamples=resamples,
        seed=seed,
        lapses=lapses,
        anchors=anchors,
        thresholds=thresholds,
        columns=parse_columns(column),
        chosen=chosen,
    )
    save_scale(fit, outputs)
    print_rows(rows_of(fit.table), as_json=as_json, decimals=3)
    for note in fit.notes:
        remark(note)
    remark(f"Model: {fit.model}. Report: {outputs.page}")
