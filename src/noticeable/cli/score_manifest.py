"""`noticeable score --manifest`."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING

from noticeable.cli.output import remark, show_progress
from noticeable.support.errors import InputError

if TYPE_CHECKING:
    import pandas as pd

    from noticeable.imaging.viewing import Viewing


def score_table(
    manifest: Path,
    output: Path,
    *,
    metrics: list[str],
    viewing: "Viewing",
    luminance_scale: float | None,
    columns: dict[str, str],
    cluster: str | None,
    as_json: bool,
) -> None:
    from noticeable.support.isolation import start_early

    if cluster is None:
        start_early("noticeable.corpus.pair_scores", "noticeable.metrics.compiled")
    from noticeable.tables.write import json_rows
    from noticeable.workflows.score_manifest import score_manifest

    before = "[\n"

    def print_json(part: "pd.DataFrame") -> None:
        # Part by part, since there may be millions.
        nonlocal before
        if as_json:
            print(before + ",\n".join(json_rows(part)), end="", file=results)
            before = ",\n"

    # The progress bars take over standard output while they show.
    results = sys.stdout
    with show_progress() as on_progress:
        scored = score_manifest(
            manifest,
            output,
            metrics=metrics,
            viewing=viewing,
            luminance_scale=luminance_scale,
            columns=columns,
            cluster=cluster,
            on_progress=on_progress,
            on_rows=print_json,
        )
    if as_json:
        print("\n]")
    if scored.failed == scored.pairs:
        raise InputError(f"every pair failed; {output} has the causes. The first: {scored.first_error}")
    resumed = f", {scored.resumed:,} of them in an earlier run" if scored.resumed else ""
    remark(f"Scored {scored.pairs - scored.failed:,} of {scored.pairs:,} pairs{resumed}: {output}")
    if scored.failed:
        remark(
            f"{scored.failed:,} failed, with their causes in the column `error`. The same command tries "
            f"only those again. The first: {scored.first_error}"
        )
