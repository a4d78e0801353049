"""`noticeable convert`."""

from pathlib import Path
from typing import Annotated

import typer

from noticeable.cli.options import LuminanceScaleOption, ViewingOption, parse_viewing
from noticeable.cli.output import JsonFlag, print_rows


def convert(
    source: Annotated[Path, typer.Argument(help="Any image that can be read.")],
    target: Annotated[Path, typer.Argument(help="The .png, .avif or .jxl to write, without loss.")],
    to: Annotated[
        str | None, typer.Option(metavar="pq|hlg|sdr", help="Rec. 2100, or the BT.2390 tone map to sRGB.")
    ] = None,
    bits: Annotated[int | None, typer.Option(help="8, 10, 12 or 16. Default: what the image needs.")] = None,
    viewing: ViewingOption = None,
    luminance_scale: LuminanceScaleOption = None,
    as_json: JsonFlag = False,
) -> None:
    """Write an image in another format or HDR encoding, with its colour tags."""
    from noticeable.workflows import images

    row = images.convert(
        source, target, to=to, bits=bits, viewing=parse_viewing(viewing), luminance_scale=luminance_scale
    )
    print_rows([row], as_json=as_json)
