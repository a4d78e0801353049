"""Arguments that several commands share."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from noticeable.support.errors import InputError

if TYPE_CHECKING:
    from noticeable.imaging.viewing import Viewing

DEFAULT_HOST = "127.0.0.1"
DEFAULT_PORT = 8765

StudyArgument = Annotated[Path, typer.Argument(help="The study's folder.")]
PortOption = Annotated[int, typer.Option(min=0, max=65535, help="The port to listen on; 0 picks a free one.")]
OutputOption = Annotated[
    Path | None, typer.Option("--output", "-o", help="The table's file. The other tables go beside it.")
]
PageOption = Annotated[Path | None, typer.Option(help="The report page. Default: beside -o, or else here.")]
ScreenOption = Annotated[str, typer.Option(help="Batch screening: auto, aic3, otsu or none.")]
ColumnOption = Annotated[
    list[str] | None,
    typer.Option("--column", metavar="OURS=THEIRS", help="Read our column from another header."),
]
ChosenOption = Annotated[
    str | None,
    typer.Option(metavar="better|worse", help="Which side the answers name, if the file does not say."),
]
ClusterOption = Annotated[
    str | None, typer.Option(metavar="ADDRESS", help="A Dask scheduler whose workers do the work.")
]
ViewingOption = Annotated[
    str | None,
    typer.Option(help="The display and room, such as peak=1000,black=0.005,ambient=5,pixels_per_degree=52."),
]
LuminanceScaleOption = Annotated[
    float | None, typer.Option(help="The cd/m² of the value 1 in EXR and Radiance files.")
]


def parse_viewing(option: str | None) -> "Viewing":
    from noticeable.imaging.viewing import Viewing

    return Viewing.parse(option or "")


def parse_columns(options: list[str] | None) -> dict[str, str]:
    columns = {}
    for option in options or ():
        ours, _, theirs = option.partition("=")
        if not ours or not theirs:
            raise InputError(f"--column {option}: give our name and the file's, such as observer=subject_id.")
        columns[ours] = theirs
    return columns
