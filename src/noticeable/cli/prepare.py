"""`noticeable prepare`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from noticeable.cli.options import StudyArgument
from noticeable.cli.output import JsonFlag, print_rows, remark, rows_of, show_progress
from noticeable.support.errors import InputError

if TYPE_CHECKING:
    from noticeable.workflows.prepare import Prepared


def prepare(
    source: Annotated[Path, typer.Argument(help="A folder of images; its sub-folders are categories.")],
    study: StudyArgument,
    protocol: Annotated[str | None, typer.Option(help="How observers are asked: pair.")] = None,
    mode: Annotated[str | None, typer.Option(help="Who observes: solo.")] = None,
    metric: Annotated[list[str] | None, typer.Option(help="A metric to add to the study's.")] = None,
    crop: Annotated[str | None, typer.Option(help="The crop in pixels, such as 640x512.")] = None,
    levels: Annotated[
        str | None,
        typer.Option(help="Every codec's levels: quality=90,70,40 or bpp=2,1,0.5 or ssimulacra2=88,70,50."),
    ] = None,
    as_json: JsonFlag = False,
) -> None:
    """Crop, encode and score a folder of images. Run it again to carry on, or to add images."""
    from noticeable.workflows import prepare as workflow

    with show_progress() as on_progress:
        prepared = workflow.prepare(
            source,
            study,
            protocol=protocol,
            mode=mode,
            metrics=metric or (),
            crop=_parse_crop(crop) if crop else None,
            levels=_parse_levels(levels) if levels else None,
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


def _parse_levels(text: str) -> tuple[str, list[float]]:
    by, _, targets = text.partition("=")
    try:
        return by, [float(target) for target in targets.split(",")]
    except ValueError:
        raise InputError(f"--levels {text}: give a measure and its targets, such as bpp=2,1,0.5.") from None
