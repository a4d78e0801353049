"""The contact sheet's routes. None is a coroutine, so their work stays off the event loop."""

from typing import Annotated

from fastapi import APIRouter, Path, Response
from fastapi.responses import HTMLResponse
from pydantic import Field

from noticeable.study import curation
from noticeable.study.observations import Count
from noticeable.study.service import Service
from noticeable.support.strict import StrictModel

# The researcher's pages carry their own styles. Scripts come only from this server's files.
POLICY = {
    "Content-Security-Policy": "default-src 'self'; img-src 'self' data:; style-src 'unsafe-inline'; "
    "frame-ancestors 'self'"
}
# A frame is named by its content.
_KEEP = {"Cache-Control": "private, max-age=3600"}


class Choice(StrictModel):
    reference: str
    accepted: bool | None = None
    category: Annotated[str, Field(max_length=200)] | None = None


class Corner(StrictModel):
    reference: str
    left: Count
    top: Count


def reference_routes(service: Service) -> APIRouter:
    """The pages are imported on first use, so that the observer's page does not wait for the statistics."""
    study, routes = service.study, APIRouter(prefix="/references")

    @routes.get("")
    def sheet() -> HTMLResponse:
        from noticeable.report.contact_sheet import contact_sheet

        return HTMLResponse(contact_sheet(study), headers=POLICY)

    @routes.get("/one")
    def one(reference: str) -> HTMLResponse:
        from noticeable.report.contact_sheet import reference_page

        return HTMLResponse(reference_page(study, reference), headers=POLICY)

    @routes.get("/frames/{stimulus}")
    def frame(stimulus: Annotated[str, Path(pattern="^[0-9a-f]{64}$")], small: bool = False) -> Response:
        from noticeable.report.contact_sheet import frame_preview

        content, media_type = frame_preview(study, stimulus, small=small)
        return Response(content, media_type=media_type, headers=_KEEP)

    @routes.post("/choice", status_code=204)
    def choose(choice: Choice) -> None:
        # One transaction: a choice that leaves nothing to ask is undone.
        with study.database.transaction():
            curation.choose(study, choice.reference, accepted=choice.accepted, category=choice.category)
            service.reload()

    @routes.post("/crop", status_code=204)
    def crop(corner: Corner) -> None:
        curation.recrop(study, corner.reference, corner.left, corner.top)
        service.reload()

    return routes
