"""`noticeable encode`."""

from pathlib import Path
from typing import Annotated, Any

import typer

from noticeable.cli.options import LuminanceScaleOption, ViewingOption, parse_viewing
from noticeable.cli.output import JsonFlag, print_rows, remark, show_progress
from noticeable.support.errors import InputError

# Notes have gone to standard error by then, and the rest would make the lines too long.
_ONLY_IN_JSON = ("lossless_bytes", "luminance_scale", "note")


def encode(
    images: Annotated[list[Path], typer.Argument(help="One or more images.")],
    target: Annotated[
        list[str],
        typer.Option(metavar="NAME=VALUE", help="Such as ssimulacra2=85, butteraugli=1.5 or jnd=1."),
    ],
    output: Annotated[Path, typer.Option("--output", "-o", help="The folder for the results.")],
    codec: Annotated[
        list[str] | None,
        typer.Option(help="jpeg, webp, avif, jxl or png. Default: all. Repeat it for several."),
    ] = None,
    profile: Annotated[Path | None, typer.Option(help="A JND profile, for a target in JND.")] = None,
    category: Annotated[
        str | None, typer.Option(help="The profile's category that the images are of.")
    ] = None,
    metric: Annotated[str | None, typer.Option(help="The profile's metric. Default: its first.")] = None,
    bits: Annotated[
        int | None, typer.Option(help="At most 8, 10, 12 or 16. Default: each image's own.")
    ] = None,
    within: Annotated[
        float | None,
        typer.Option(help="Stop this close to the target. Default: 2 for ssimulacra2, and else 0."),
    ] = None,
    exhaustive: Annotated[bool, typer.Option("--exhaustive", help="Try every setting. It is slow.")] = False,
    viewing: ViewingOption = None,
    luminance_scale: LuminanceScaleOption = None,
    as_json: JsonFlag = False,
) -> None:
    """Write the smallest file that meets a target. Exits 1 if, for some image, nothing does."""
    from noticeable.workflows.encode import Request, allowed_codecs, encode_files
    from noticeable.workflows.encode_target import aim_for

    if len(target) > 1:
        raise InputError(f"give one --target, not {' and '.join(target)}.")
    seen = parse_viewing(viewing) if viewing else None
    aim = aim_for(target[0], profile=profile, category=category, metric=metric, within=within, viewing=seen)
    request = Request(aim, allowed_codecs(codec or ()), bits, exhaustive, luminance_scale)
    with show_progress() as on_progress:
        results = encode_files(images, output, request, on_progress)
    errors = [result.error for result in results if result.error]
    if len(errors) < len(results):
        rows = [result.row() for result in results]
        print_rows(rows if as_json else [_for_terminal(row) for row in rows], as_json=as_json)
    for error in errors:
        remark(f"Error: {error}")
    if not all(result.path for result in results):
        raise typer.Exit(2 if errors else 1)


def _for_terminal(row: dict[str, Any]) -> dict[str, Any]:
    encodes = ", ".join(f"{codec} {count}" for codec, count in row["encodes"].items())
    return {key: value for key, value in row.items() if key not in _ONLY_IN_JSON} | {"encodes": encodes}
