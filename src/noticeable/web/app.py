"""The web application: its routes and error replies."""

import logging
from pathlib import Path

from fastapi import Depends, FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import FileResponse, JSONResponse, RedirectResponse
from fastapi.staticfiles import StaticFiles

from noticeable.study.database import StorageError
from noticeable.study.records import ChangingError, NotFoundError, RefusedError, WrongReplyError
from noticeable.study.service import Service
from noticeable.support.errors import InputError
from noticeable.web import access, mturk
from noticeable.web.guard import Guard
from noticeable.web.observer import image_route, observer_routes
from noticeable.web.researcher import researcher_routes

_STATIC = Path(__file__).with_name("static")
_LARGEST_BODY_BYTES = 64 << 10
_STATUS = {NotFoundError: 404, RefusedError: 403, WrongReplyError: 422, StorageError: 503, ChangingError: 503}


def create_app(service: Service, *, local_only: bool) -> FastAPI:
    study = service.study

    async def researcher_only(request: Request) -> None:
        access.require_researcher(study, request)

    # The interactive documentation pages load scripts from other sites; /openapi.json stays.
    # A redirect for a missing slash would lead from a proxy's HTTPS to plain HTTP.
    app = FastAPI(
        title="Noticeable",
        docs_url=None,
        redoc_url=None,
        redirect_slashes=False,
        max_body_size=_LARGEST_BODY_BYTES,
        # A request's path holds its observer's only key, so no collector is told of it.
        telemetry={"tracing": False, "metrics": False, "logs": False, "auto_configure": False},
    )
    app.add_middleware(Guard, local_only=local_only, address=study.settings.server.address)
    app.routes.insert(0, image_route(service))
    app.include_router(observer_routes(service))
    app.include_router(researcher_routes(service), dependencies=[Depends(researcher_only)])
    app.mount("/static", StaticFiles(directory=_STATIC))

    @app.get("/", include_in_schema=False)
    def observer_page(request: Request) -> Response:
        if study.settings.is_crowd and mturk.is_framed_task(request):
            return mturk.task_page(study.settings.title, request)
        return FileResponse(_STATIC / "observer" / "index.html")

    @app.get("/researcher", include_in_schema=False, dependencies=[Depends(researcher_only)])
    def sign_in(request: Request) -> RedirectResponse:
        """Move the token from the address to a cookie."""
        response = RedirectResponse("/dashboard", 303)
        secure = request.headers.get("x-forwarded-proto") == "https"
        response.set_cookie(
            access.token_cookie(study), study.keys.researcher_token, httponly=True, secure=secure
        )
        return response

    @app.exception_handler(InputError)
    async def explain_refusal(request: Request, error: InputError) -> JSONResponse:
        status = _STATUS.get(type(error), 409)
        if status == 503:
            # The message names this machine's paths, so it is for the researcher's terminal.
            logging.getLogger(__name__).error("%s", error)
            return JSONResponse({"detail": "The study cannot take answers at the moment."}, status)
        return JSONResponse({"detail": str(error)}, status)

    @app.exception_handler(RequestValidationError)
    async def explain_bad_request(request: Request, error: RequestValidationError) -> JSONResponse:
        problem = error.errors()[0]
        if tuple(problem["loc"]) == ("body",) and not isinstance(problem["input"], dict):
            return JSONResponse({"detail": "Send a JSON object, with Content-Type: application/json."}, 422)
        return JSONResponse({"detail": f"{'.'.join(map(str, problem['loc']))}: {problem['msg']}"}, 422)

    return app
