"""The researcher's routes: the dashboard, the report so far with its exports, and the contact sheet."""

from functools import cache
from typing import TYPE_CHECKING

from fastapi import APIRouter, HTTPException
from fastapi.responses import FileResponse, HTMLResponse, RedirectResponse

from noticeable.study.service import Service
from noticeable.web.references import POLICY, reference_routes
from noticeable.workflows.live_report import LiveReport

if TYPE_CHECKING:
    from noticeable.report.dashboard import Dashboard


def researcher_routes(service: Service) -> APIRouter:
    """The report's modules are imported on first use, so that the observer's page does not wait for them."""
    study = service.study
    routes = APIRouter(include_in_schema=False)
    routes.include_router(reference_routes(service))
    live = LiveReport(study)

    @cache
    def board() -> "Dashboard":
        from noticeable.report.dashboard import Dashboard

        return Dashboard(study)

    @routes.get("/dashboard")
    def dashboard() -> HTMLResponse:
        return HTMLResponse(board().page(live.validation), headers=POLICY)

    @routes.get("/report")
    def report_folder() -> RedirectResponse:
        return RedirectResponse("/report/")

    @routes.get("/report/")
    def report() -> HTMLResponse:
        return HTMLResponse((live.folder() / "index.html").read_bytes(), headers=POLICY)

    @routes.get("/report/{name}")
    def export(name: str) -> FileResponse:
        from noticeable.report.exports import export_names

        if name not in export_names(study.settings):
            raise HTTPException(404, "The report has no such table.")
        return FileResponse(live.folder() / name, filename=name)

    return routes
