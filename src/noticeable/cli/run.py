"""`noticeable run`."""

from pathlib import Path
from typing import Annotated

import typer

from noticeable.cli.options import DEFAULT_HOST, DEFAULT_PORT, PortOption
from noticeable.cli.output import remark, show_progress
from noticeable.cli.prepare import remark_on
from noticeable.cli.serve import serve_study


def run(
    source: Annotated[
        Path | None, typer.Argument(help="A folder of images, or a manifest. Default: built-in samples.")
    ] = None,
    study: Annotated[Path | None, typer.Argument(help="The study's folder. Default: ./SOURCE-study.")] = None,
    port: PortOption = DEFAULT_PORT,
    browser: Annotated[bool, typer.Option(help="Open the page in the browser.")] = True,
) -> None:
    """Prepare a study, then serve it and open its page."""
    from noticeable.support.crashes import reporting_crashes
    from noticeable.workflows.prepare import prepare, prepare_samples

    study = study or Path(f"{source.resolve().name if source else 'sample'}-study")
    remark(f"Preparing the study in {study}")
    with reporting_crashes(), show_progress() as on_progress:
        if source:
            prepared = prepare(source, study, on_progress=on_progress)
        else:
            prepared = prepare_samples(study, on_progress=on_progress)
    for reference, note in prepared.table[["reference", "note"]].to_numpy():
        if note:
            remark(f"{reference}: {note}")
    remark_on(prepared)
    serve_study(study, DEFAULT_HOST, port, open_browser=browser)
