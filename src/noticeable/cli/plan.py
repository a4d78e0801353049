"""`noticeable plan`."""

from typing import Annotated

import typer

from noticeable.cli.output import JsonFlag, print_rows, remark, rows_of, show_progress


def plan(
    hours: Annotated[float, typer.Option(help="Hours of judging.")] = 5,
    pace: Annotated[float, typer.Option(help="Seconds per answer. People take from 4 to 14.")] = 7.5,
    references: Annotated[int, typer.Option(help="How many images.")] = 50,
    conditions: Annotated[int, typer.Option(help="Encodes of each.")] = 12,
    categories: Annotated[int | None, typer.Option(help="Default: one per 7 references.")] = None,
    studies: Annotated[int, typer.Option(help="Simulated studies to average over.")] = 3,
    seed: Annotated[int, typer.Option(help="One seed gives one result.")] = 0,
    as_json: JsonFlag = False,
) -> None:
    """Say what a budget buys: interval widths, the ceiling, and the chances of a verdict."""
    from noticeable.workflows import plan as workflow

    with show_progress() as on_progress:
        table = workflow.plan(
            hours=hours,
            pace=pace,
            references=references,
            conditions=conditions,
            categories=categories,
            studies=studies,
            seed=seed,
            on_progress=on_progress,
        )
    print_rows(rows_of(table), as_json=as_json, decimals=2)
    remark(
        "From simulated studies on ladders that reach about 3 JND.\n"
        "width: of the corrected SROCC's 95% interval, for a metric whose true SROCC is 0.85.\n"
        "ceiling: the SROCC that a perfect metric would measure, uncorrected.\n"
        "chance_of_telling: that this metric's interval lies above 0.70.\n"
        "chance_of_catching: that one category with a true SROCC of -0.5 is called inverted."
    )
