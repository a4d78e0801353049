"""The dashboard, and the report so far."""

from fastapi import APIRouter, HTTPException
from fastapi.responses import FileResponse, HTMLResponse

from noticeable.study.service import Service
from noticeable.workflows.live_report import LiveReport

# The report carries its own styles and pictures, and runs no script.
_POLICY = {
    "Content-Security-Policy": "default-src 'self'; img-src data:; style-src 'unsafe-inline'; "
    "frame-ancestors 'self'"
}


def researcher_routes(service: Service) -> APIRouter:
    study = service.study
    routes = APIRouter(include_in_schema=False)
    live = LiveReport(study)

    @routes.get("/dashboard")
    def dashboard() -> HTMLResponse:
        # Imported here, so that the observer's page does not wait for SciPy's statistics.
        from noticeable.report.dashboard import dashboard_page

        return HTMLResponse(dashboard_page(study, live.validation), headers=_POLICY)

    @routes.get("/report/")
    def report() -> FileResponse:
        return FileResponse(live.folder() / "index.html", headers=_POLICY)

    @routes.get("/report/{name}.tsv")
    def export(name: str) -> FileResponse:
        for file in live.folder().glob("*.tsv"):
            if file.stem == name:
                return FileResponse(file, media_type="text/tab-separated-values", filename=file.name)
        raise HTTPException(404, "The report has no such table.")

    return routes
