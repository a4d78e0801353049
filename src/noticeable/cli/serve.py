"""`noticeable serve`."""

import threading
import webbrowser
from pathlib import Path
from typing import Annotated

import typer

from noticeable.cli.options import DEFAULT_HOST, DEFAULT_PORT, PortOption, StudyArgument
from noticeable.cli.output import remark


def serve(
    study: StudyArgument,
    host: Annotated[
        str, typer.Option(help="The address to listen on. With 0.0.0.0, other machines can reach the study.")
    ] = DEFAULT_HOST,
    port: PortOption = DEFAULT_PORT,
) -> None:
    """Serve the observer's page and the researcher's dashboard."""
    serve_study(study, host, port, open_browser=False)


def serve_study(study: Path, host: str, port: int, *, open_browser: bool) -> None:
    from noticeable.web.server import run_server
    from noticeable.workflows.serve import open_service

    def announce(address: str) -> None:
        print(address, flush=True)
        site = f"{public}/" if (public := service.study.settings.server.address) else address
        remark(f"Observers open {site}. Ctrl+C stops.")
        remark(
            "Your own pages (keep this link secret): "
            f"{site}researcher?token={service.study.keys.researcher_token}"
        )
        if open_browser:
            # Some launchers return only when the browser closes.
            threading.Thread(target=webbrowser.open, args=[address], daemon=True).start()

    with open_service(study) as service:
        run_server(service, host, port, announce)
