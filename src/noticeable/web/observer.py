"""The routes behind the observer's page.

A session's or trial's id is its holder's only key: it cannot be guessed, and nobody else is ever sent it.
The handlers run on the event loop, since the database takes one writer at a time in any case.
"""

import secrets
from functools import partial

from fastapi import APIRouter, Request, Response
from fastapi.responses import JSONResponse
from starlette.routing import Route

from noticeable.study import answers, observers
from noticeable.study.display_check import check_picture
from noticeable.study.observations import Arrival, Reply
from noticeable.study.progress import references_per_category, study_progress
from noticeable.study.records import Trial
from noticeable.study.service import Service
from noticeable.web.access import RateLimit, require_researcher
from noticeable.web.commits import SharedCommits
from noticeable.web.replies import (
    CurrentTrial,
    DisplayCheck,
    Done,
    Overview,
    Redo,
    SessionStarted,
    Stored,
    TrialToShow,
    Triplets,
)


def observer_routes(service: Service) -> APIRouter:
    routes = APIRouter(prefix="/api")
    study = service.study
    commits = SharedCommits(study.database)
    new_sessions = RateLimit(study.settings.server.sessions_per_minute)

    @routes.get("/study")
    async def describe_study() -> Overview:
        return _overview(service)

    @routes.get("/display-check")
    async def new_display_check() -> DisplayCheck:
        """A picture whose digits show only on a display with HDR headroom. Lay it on white."""
        check = secrets.token_hex(8)
        return DisplayCheck(check=check, image=f"/api/display-check/{check}")

    @routes.get("/display-check/{check}", response_class=Response)
    async def display_check_picture(check: str) -> Response:
        return Response(check_picture(study, check), media_type="image/png")

    @routes.post("/sessions", response_model_exclude_none=True)
    async def start_session(arrival: Arrival, request: Request) -> SessionStarted:
        """Start one sitting. Progress belongs to the observer, and carries over."""
        if arrival.simulated:
            require_researcher(study, request)
        else:
            new_sessions.count(request)
        session = await commits.run(partial(service.start_session, arrival))
        link = study.keys.link_token(session.observer) if study.settings.is_crowd else None
        return SessionStarted(session=session.session, link=link)

    @routes.get("/sessions/{session}/trial", response_model=CurrentTrial | Done)
    async def current_trial(session: str) -> CurrentTrial | Response:
        """The same trial until it is answered. `next` is for preloading."""
        return await commits.run(partial(_current, service, session))

    @routes.post("/sessions/{session}/stop-flicker", status_code=204)
    async def stop_flicker(session: str) -> None:
        """From now on, the session is asked only trials that do not flicker."""
        service.stop_flicker(session)

    @routes.post("/trials/{trial}/answer")
    async def answer_trial(trial: str, reply: Reply) -> Stored:
        """Replies once the answer is on disk. Sent again, it is stored once; another answer gets 409."""
        return await commits.run(partial(_store, service, trial, reply))

    @routes.post("/trials/{trial}/undo")
    async def undo_answer(trial: str) -> Redo:
        """Keep the answer as superseded, and make its question the current trial under a new id."""
        return Redo(trial=service.undo(trial))

    return routes


def image_route(service: Service) -> Route:
    """Most requests are for images, and FastAPI's own kind of route makes them a quarter dearer."""

    async def trial_image(request: Request) -> Response:
        picture = service.picture(service.trial(request.path_params["trial"]), request.path_params["layer"])
        # Not a FileResponse, whose ETag and date would tell which frames are the same file.
        return Response(service.study.stimulus_file(picture.stimulus).read_bytes(), media_type="image/png")

    return Route("/api/trials/{trial}/images/{layer}", trial_image)


def _current(service: Service, session: str) -> CurrentTrial | Response:
    upcoming, progress = service.upcoming(session), service.progress(session)
    if queue := [_to_show(service, trial) for trial in upcoming.trials]:
        return CurrentTrial(**dict(queue[0]), next=queue[1] if len(queue) > 1 else None, progress=progress)
    study, done = service.study, Done()
    if upcoming.ending and (study.settings.is_crowd or upcoming.ending != "complete"):
        code = observers.code_for(study, observers.session(study, session).observer, upcoming.ending)
        done = Done(ending=upcoming.ending, code=code, tally=progress.tally)
    return JSONResponse(done.model_dump(exclude_none=True))


def _store(service: Service, trial_id: str, reply: Reply) -> Stored:
    trial, outcome = service.answer(trial_id, reply)
    feedback = service.protocol_of(trial).feedback(trial) if trial.stage == "training" else None
    return Stored(progress=service.progress(trial.session), feedback=feedback, fault=outcome.fault)


def _overview(service: Service) -> Overview:
    study, settings = service.study, service.study.settings
    solo = not settings.is_crowd
    asked = {
        name: name in service.protocols and name in settings.trial_protocols for name in ("plain", "boosted")
    }
    labels = {"rating": settings.rating.labels, "staircase": list(settings.staircase.labels)}
    return Overview(
        title=settings.title,
        protocol=settings.protocol,
        mode=settings.mode,
        hdr=settings.images.is_hdr,
        instructions=settings.texts.instructions,
        break_after_minutes=settings.questions.break_after_minutes,
        simulated=bool(answers.holds_simulated(study)),
        consent=None if solo else settings.texts.consent,
        open_link=solo or settings.crowd.open_link,
        aic3=Triplets(**settings.aic3.model_dump() | asked) if settings.protocol == "aic3" else None,
        labels=labels.get(settings.protocol),
        progress=study_progress(study) if solo else None,
        categories=references_per_category(study) if solo else None,
        viewing=answers.latest_seating(study) if solo else None,
    )


def _to_show(service: Service, trial: Trial) -> TrialToShow:
    protocol = service.protocol_of(trial)
    layers = protocol.layers(trial)
    picture = service.picture(trial, next(iter(layers)))
    return TrialToShow(
        trial=trial.trial,
        protocol=trial.protocol,
        ask=protocol.ask,
        stage=trial.stage,
        training=trial.stage == "training",
        undo=service.allows_undo(trial),
        width=picture.width,
        height=picture.height,
        images={layer: f"/api/trials/{trial.trial}/images/{layer}" for layer in layers},
    )
