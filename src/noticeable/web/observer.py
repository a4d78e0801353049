"""The routes behind the observer's page. Nothing here names a codec, a level, a trap or a repeat."""

from typing import Literal, get_args

from fastapi import APIRouter, Response
from pydantic import BaseModel

from noticeable.study import answers
from noticeable.study.answers import Progress
from noticeable.study.observations import Choice, Telemetry, Viewing
from noticeable.study.service import Layer, Service, Trial
from noticeable.support.strict import StrictModel


class Overview(BaseModel):
    title: str
    protocol: str
    break_after_minutes: float
    progress: Progress
    categories: dict[str, int]
    simulated: bool
    viewing: Viewing | None


class SessionRequest(StrictModel):
    viewing: Viewing = Viewing()


class SessionStarted(BaseModel):
    session: str


class TrialToShow(BaseModel):
    trial: str
    protocol: str = "pair"
    ask: str = "closer"
    training: bool
    width: int
    height: int
    images: dict[Layer, str]


class CurrentTrial(TrialToShow):
    next: TrialToShow | None
    progress: Progress


class Done(BaseModel):
    done: Literal[True] = True


class Answer(StrictModel):
    choice: Choice
    telemetry: Telemetry = Telemetry()


class Feedback(BaseModel):
    closer: Choice


class Stored(BaseModel):
    stored: Literal[True] = True
    progress: Progress
    feedback: Feedback | None


class Redo(BaseModel):
    trial: str


def observer_routes(service: Service) -> APIRouter:
    routes = APIRouter(prefix="/api")
    study = service.study

    @routes.get("/study")
    def describe_study() -> Overview:
        return Overview(
            title=study.settings.title,
            protocol=study.settings.protocol,
            break_after_minutes=study.settings.questions.break_after_minutes,
            progress=answers.progress(study),
            categories=answers.references_per_category(study),
            simulated=bool(answers.holds_simulated(study)),
            viewing=answers.latest_viewing(study),
        )

    @routes.post("/sessions")
    def start_session(request: SessionRequest) -> SessionStarted:
        """Start one sitting. Progress belongs to the observer, and carries over."""
        return SessionStarted(session=service.start_session(request.viewing))

    @routes.get("/sessions/{session}/trial")
    def current_trial(session: str) -> CurrentTrial | Done:
        """The same trial until it is answered. `next` is for preloading."""
        queue = [_to_show(trial) for trial in service.upcoming(session)]
        if not queue:
            return Done()
        following = queue[1] if len(queue) > 1 else None
        return CurrentTrial(**dict(queue[0]), next=following, progress=answers.progress(study))

    @routes.post("/trials/{trial}/answer")
    def answer_trial(trial: str, answer: Answer) -> Stored:
        """Replies once the answer is on disk. Sent again, it is stored once; another choice gets 409."""
        solution = service.answer(trial, answer.choice, answer.telemetry).training_solution
        feedback = Feedback(closer=solution) if solution else None
        return Stored(progress=answers.progress(study), feedback=feedback)

    @routes.post("/trials/{trial}/undo")
    def undo_answer(trial: str) -> Redo:
        """Keep the answer as superseded, and make its pair the current trial under a new id."""
        return Redo(trial=service.undo(trial))

    @routes.get("/trials/{trial}/images/{layer}", response_class=Response)
    def trial_image(trial: str, layer: Layer) -> Response:
        # Not a FileResponse, whose ETag and date would tell which frames are the same file.
        return Response(service.frame(trial, layer).read_bytes(), media_type="image/png")

    return routes


def _to_show(trial: Trial) -> TrialToShow:
    return TrialToShow(
        trial=trial.trial,
        training=trial.kind == "training",
        width=trial.width,
        height=trial.height,
        images={layer: f"/api/trials/{trial.trial}/images/{layer}" for layer in get_args(Layer)},
    )
