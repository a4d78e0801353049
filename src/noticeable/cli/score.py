"""`noticeable score`."""

from pathlib import Path
from typing import Annotated

import typer

from noticeable.cli.options import (
    ClusterOption,
    ColumnOption,
    LuminanceScaleOption,
    ViewingOption,
    parse_columns,
    parse_viewing,
)
from noticeable.cli.output import JsonFlag, print_rows
from noticeable.support.errors import InputError


def score(
    original: Annotated[Path | None, typer.Argument(help="The pristine image, or clip.")] = None,
    encoded: Annotated[list[Path] | None, typer.Argument(help="One or more encodes of it.")] = None,
    metric: Annotated[
        list[str] | None,
        typer.Option(
            help="A name from `noticeable metrics`, or all. Default: ssimulacra2. Repeat it for several."
        ),
    ] = None,
    viewing: ViewingOption = None,
    luminance_scale: LuminanceScaleOption = None,
    maps: Annotated[Path | None, typer.Option(help="A folder for Butteraugli's difference maps.")] = None,
    profile: Annotated[Path | None, typer.Option(help="A JND profile, to add each encode's JND.")] = None,
    category: Annotated[str | None, typer.Option(help="The profile's category that the image is of.")] = None,
    manifest: Annotated[Path | None, typer.Option(help="A table of many pairs, in place of files.")] = None,
    output: Annotated[Path | None, typer.Option("--output", "-o", help="The manifest's scores.")] = None,
    column: ColumnOption = None,
    cluster: ClusterOption = None,
    as_json: JsonFlag = False,
) -> None:
    """Score encodes against their original."""
    if manifest is not None:
        if original or maps or profile or category or output is None:
            raise InputError("--manifest needs -o FILE, and takes no images, --maps or --profile.")
        from noticeable.cli.score_manifest import score_table

        score_table(
            manifest,
            output,
            metrics=metric or ["ssimulacra2"],
            viewing=parse_viewing(viewing),
            luminance_scale=luminance_scale,
            columns=parse_columns(column),
            cluster=cluster,
            as_json=as_json,
        )
        return
    if original is None or not encoded:
        raise InputError("give an original and one or more encodes, or --manifest TABLE -o FILE.")
    if output or column or cluster or (category and not profile):
        raise InputError("-o, --column and --cluster go with --manifest, and --category with --profile.")
    if maps is not None:
        from noticeable.metrics.vmaf.clips import is_clip

        if is_clip(original):
            raise InputError(f"{original}: it is a clip, and maps are of still images. Leave out --maps.")
    if profile is None:
        from noticeable.workflows.score import score_files

        rows = score_files(
            original, encoded, metric or [], viewing=parse_viewing(viewing), luminance_scale=luminance_scale
        )
    else:
        from noticeable.workflows.score_to_jnd import score_with_jnd

        rows = score_with_jnd(
            original,
            encoded,
            metric or [],
            profile=profile,
            category=category,
            viewing=parse_viewing(viewing) if viewing else None,
            luminance_scale=luminance_scale,
        )
    if maps is not None:
        from noticeable.workflows.images import write_difference_maps

        for row, path in zip(
            rows, write_difference_maps(original, encoded, maps, luminance_scale), strict=True
        ):
            row["map"] = str(path)
    print_rows(rows, as_json=as_json)
