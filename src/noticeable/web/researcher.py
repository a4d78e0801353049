"""The dashboard, and the report so far."""

import threading
from pathlib import Path

from fastapi import APIRouter, HTTPException
from fastapi.responses import FileResponse, HTMLResponse

from noticeable.study import answers
from noticeable.study.folder import Study

# The report carries its own styles and pictures, and runs no script.
_POLICY = {
    "Content-Security-Policy": "default-src 'self'; img-src data:; style-src 'unsafe-inline'; "
    "frame-ancestors 'self'"
}


def researcher_routes(study: Study) -> APIRouter:
    routes = APIRouter(include_in_schema=False)
    writing = threading.Lock()
    written_at: object = None

    def current_report() -> Path:
        # Imported here, so that the observer's page does not wait for Matplotlib.
        from noticeable.workflows.report import write_report

        nonlocal written_at
        with writing:
            if (revision := answers.revision(study)) != written_at or not study.report_folder.exists():
                write_report(study.folder)
                written_at = revision
        return study.report_folder

    @routes.get("/dashboard")
    def dashboard() -> HTMLResponse:
        from noticeable.report.dashboard import dashboard_page

        return HTMLResponse(dashboard_page(study), headers=_POLICY)

    @routes.get("/report/")
    def report() -> FileResponse:
        return FileResponse(current_report() / "index.html", headers=_POLICY)

    @routes.get("/report/{name}.tsv")
    def export(name: str) -> FileResponse:
        for file in current_report().glob("*.tsv"):
            if file.stem == name:
                return FileResponse(file, media_type="text/tab-separated-values", filename=file.name)
        raise HTTPException(404, "The report has no such table.")

    return routes
