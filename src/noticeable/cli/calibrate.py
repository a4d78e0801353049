"""`noticeable calibrate`."""

from pathlib import Path
from typing import Annotated

import typer

from noticeable.cli.options import ColumnOption, parse_columns
from noticeable.cli.output import JsonFlag, print_rows, remark, rows_of, show_progress
from noticeable.support.errors import InputError


def calibrate(
    sources: Annotated[
        list[Path], typer.Argument(help="Tables with `mos`; or a study's folder, or a table with `jnd`.")
    ],
    output: Annotated[
        Path | None, typer.Option("--output", "-o", help="The JSON file. Without it, nothing is written.")
    ] = None,
    page: Annotated[Path | None, typer.Option(help="The report page. Default: beside -o.")] = None,
    column: ColumnOption = None,
    classes: Annotated[
        list[str] | None,
        typer.Option("--class", metavar="[CATEGORY=]CLASS", help="A category's class; alone, the rest's."),
    ] = None,
    mos_range: Annotated[
        str | None, typer.Option(metavar="WORST:BEST", help="The opinion scores' scale. Default: 1:5.")
    ] = None,
    target_vmaf: Annotated[
        float | None, typer.Option(help="Where offsets are measured. Default: 93.")
    ] = None,
    one_experiment: Annotated[
        bool, typer.Option("--one-experiment", help="All the tables' scores are on one scale.")
    ] = False,
    clips: Annotated[
        Path | None, typer.Option(help="The folder of the clips to measure. Default: the table's.")
    ] = None,
    metric: Annotated[
        list[str] | None,
        typer.Option(help="For a profile: a known name, COLUMN:higher or COLUMN:lower. Default: all known."),
    ] = None,
    hdr: Annotated[bool | None, typer.Option("--hdr/--sdr", help="What a JND table's images were.")] = None,
    seed: Annotated[int, typer.Option(help="One seed gives one result.")] = 0,
    as_json: JsonFlag = False,
) -> None:
    """Turn opinion scores into vmaf-tune's recipes, or a study's JND scale into a profile."""
    from noticeable.calibration.recipes import Recipes
    from noticeable.report.calibration_words import profile_rows, recipe_rows
    from noticeable.workflows import calibrate as workflow

    with show_progress() as on_progress:
        result = workflow.calibrate(
            sources,
            output,
            page=page,
            columns=parse_columns(column),
            classes=_parse_classes(classes or []),
            mos_range=mos_range,
            target_vmaf=target_vmaf,
            one_experiment=one_experiment,
            clips_folder=clips,
            metrics=metric,
            hdr=hdr,
            seed=seed,
            on_progress=on_progress,
        )
    if as_json:
        rows = rows_of(result.table)
    else:
        rows = recipe_rows(result) if isinstance(result, Recipes) else profile_rows(result.profile)
    print_rows(rows, as_json=as_json)
    for note in result.notes:
        remark(note)
    if output:
        remark(f"Wrote {output}. Report: {page or workflow.page_beside(output)}")


def _parse_classes(options: list[str]) -> dict[str, str] | None:
    classes: dict[str, str] = {}
    for option in options:
        category, _, name = (option if "=" in option else f"*={option}").rpartition("=")
        if classes.setdefault(category, name) != name:
            raise InputError(f"--class {option}: those rows already have the class {classes[category]}.")
    return classes or None
