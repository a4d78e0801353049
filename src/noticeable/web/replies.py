"""What the observer's routes send. Nothing here names a codec, a level, a trap or a repeat."""

from typing import Literal

from pydantic import BaseModel, Field

from noticeable.study.assignment import Ending
from noticeable.study.observations import Seating
from noticeable.study.progress import Progress
from noticeable.study.records import Stage


class Triplets(BaseModel):
    plain: bool
    boosted: bool
    plain_seconds: float
    fewest_toggles: int
    toggles_per_second: float
    flicker_ms: float
    flicker_seconds: float
    blank_seconds: float


class Overview(BaseModel):
    title: str
    protocol: str
    mode: str
    hdr: bool
    instructions: str
    break_after_minutes: float
    simulated: bool
    consent: str | None = Field(description="In a crowd study, the text to agree to.")
    open_link: bool
    aic3: Triplets | None
    labels: list[str] | None = Field(description="Of the ratings 1, 2, … in a rating or staircase study.")
    progress: Progress | None = Field(description="In a solo study only, as are `categories` and `viewing`.")
    categories: dict[str, int] | None
    viewing: Seating | None


class DisplayCheck(BaseModel):
    check: str
    image: str


class SessionStarted(BaseModel):
    session: str
    link: str | None = Field(description="In a crowd study, the token of the observer's personal link.")


class TrialToShow(BaseModel):
    trial: str
    protocol: str
    ask: str
    stage: Stage
    training: bool
    undo: bool
    width: int
    height: int
    images: dict[str, str]


class CurrentTrial(TrialToShow):
    next: TrialToShow | None
    progress: Progress


class Done(BaseModel):
    """A solo study that is complete sends only `done`. After "paused", a new session goes on."""

    done: Literal[True] = True
    ending: Ending | None = None
    code: str | None = None
    tally: int | None = None


class Stored(BaseModel):
    stored: Literal[True] = True
    progress: Progress
    feedback: dict[str, str | bool] | None = Field(description="In training: `closer`, or `undamaged`.")
    fault: str | None = Field(description="Why the answer does not count. Its question comes again.")


class Redo(BaseModel):
    trial: str
