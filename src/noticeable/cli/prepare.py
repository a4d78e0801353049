"""`noticeable prepare`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from noticeable.cli.options import (
    ClusterOption,
    ColumnOption,
    LuminanceScaleOption,
    StudyArgument,
    ViewingOption,
    parse_columns,
    parse_viewing,
)
from noticeable.cli.output import JsonFlag, print_rows, remark, rows_of, show_progress
from noticeable.support.errors import InputError

if TYPE_CHECKING:
    from noticeable.workflows.prepare import Prepared


def prepare(
    source: Annotated[
        Path, typer.Argument(help="A folder of images, whose sub-folders are categories, or a manifest.")
    ],
    study: StudyArgument,
    protocol: Annotated[str | None, typer.Option(help="pair, aic3, rating or staircase.")] = None,
    mode: Annotated[str | None, typer.Option(help="solo or crowd.")] = None,
    metric: Annotated[
        list[str] | None,
        typer.Option(help="A metric to add: a name, all, or a manifest's COLUMN:higher or COLUMN:lower."),
    ] = None,
    crop: Annotated[str | None, typer.Option(help="The crop in pixels, such as 640x512.")] = None,
    levels: Annotated[
        str | None,
        typer.Option(help="Every codec's levels: quality=90,70,40 or bpp=2,1,0.5 or ssimulacra2=88,70,50."),
    ] = None,
    viewing: ViewingOption = None,
    luminance_scale: LuminanceScaleOption = None,
    factor: Annotated[
        list[str] | None, typer.Option(metavar="COLUMN=NUMBER", help="Multiply a manifest's scores.")
    ] = None,
    column: ColumnOption = None,
    cluster: ClusterOption = None,
    as_json: JsonFlag = False,
) -> None:
    """Crop, encode and score images, or take in a manifest's. Run it again to carry on, or to add more."""
    from noticeable.support.crashes import reporting_crashes
    from noticeable.workflows import prepare as workflow

    with reporting_crashes(), show_progress() as on_progress:
        prepared = workflow.prepare(
            source,
            study,
            protocol=protocol,
            mode=mode,
            metrics=metric or (),
            crop=_parse_crop(crop) if crop else None,
            levels=_parse_levels(levels) if levels else None,
            viewing=parse_viewing(viewing) if viewing else None,
            luminance_scale=luminance_scale,
            factors=dict(map(_parse_factor, factor or ())),
            columns=parse_columns(column),
            cluster=cluster,
            on_progress=on_progress,
        )
    print_rows(rows_of(prepared.table), as_json=as_json, decimals=1)
    remark_on(prepared)


def remark_on(prepared: "Prepared") -> None:
    for note in prepared.notes:
        remark(note)
    usable = prepared.table[prepared.table["conditions"] > 0]
    counts = ", ".join(f"{category} {count}" for category, count in usable.groupby("category").size().items())
    remark(f"Ready: {usable['conditions'].sum()} conditions. References per category: {counts}.")


def _parse_crop(text: str) -> tuple[int, int]:
    try:
        width, height = map(int, text.lower().replace("×", "x").split("x"))
    except ValueError:
        raise InputError(f"--crop {text}: give a width and a height, such as 640x512.") from None
    return width, height


def _parse_factor(text: str) -> tuple[str, float]:
    column, _, number = text.rpartition("=")
    try:
        return column, float(number)
    except ValueError:
        raise InputError(f"--factor {text}: give a column and a number, such as ssim2=100.") from None


def _parse_levels(text: str) -> tuple[str, list[float]]:
    by, _, targets = text.partition("=")
    try:
        return by, [float(target) for target in targets.split(",")]
    except ValueError:
        raise InputError(f"--levels {text}: give a measure and its targets, such as bpp=2,1,0.5.") from None
