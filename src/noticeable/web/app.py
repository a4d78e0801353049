"""The web application: its routes, headers and error replies."""

from pathlib import Path

from fastapi import Depends, FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import FileResponse, JSONResponse
from fastapi.staticfiles import StaticFiles
from starlette.middleware.base import RequestResponseEndpoint

from noticeable.study.database import StorageError
from noticeable.study.service import NotFoundError, Service
from noticeable.support.errors import InputError
from noticeable.web import guard
from noticeable.web.observer import observer_routes
from noticeable.web.researcher import researcher_routes

_STATIC = Path(__file__).with_name("static")
_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; img-src 'self' blob: data:; frame-ancestors 'self'",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-store",
}
_STATUS = {NotFoundError: 404, StorageError: 503}


def create_app(service: Service, *, local_only: bool) -> FastAPI:
    guards = [guard.refuse_other_sites, *([guard.require_local_name] if local_only else [])]
    # The interactive documentation pages load scripts from other sites; /openapi.json stays.
    app = FastAPI(title="Noticeable", docs_url=None, redoc_url=None, dependencies=[*map(Depends, guards)])
    app.include_router(observer_routes(service))
    app.include_router(researcher_routes(service.study), dependencies=[Depends(guard.require_researcher)])
    app.mount("/static", StaticFiles(directory=_STATIC))

    @app.get("/", include_in_schema=False)
    def observer_page() -> FileResponse:
        return FileResponse(_STATIC / "observer" / "index.html")

    @app.middleware("http")
    async def add_headers(request: Request, call_next: RequestResponseEndpoint) -> Response:
        response = await call_next(request)
        for name, value in _HEADERS.items():
            response.headers.setdefault(name, value)
        return response

    @app.exception_handler(InputError)
    def explain_refusal(request: Request, error: InputError) -> JSONResponse:
        return JSONResponse({"detail": str(error)}, _STATUS.get(type(error), 409))

    @app.exception_handler(RequestValidationError)
    def explain_bad_request(request: Request, error: RequestValidationError) -> JSONResponse:
        problem = error.errors()[0]
        return JSONResponse({"detail": f"{'.'.join(map(str, problem['loc']))}: {problem['msg']}"}, 422)

    return app
