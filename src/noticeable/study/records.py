"""The rows that the trial service works on, and its refusals."""

from dataclasses import dataclass
from typing import Literal, NamedTuple

from noticeable.sampling.question import Question
from noticeable.support.errors import InputError

Stage = Literal["training", "qualifier", "main"]


class NotFoundError(InputError):
    """No such session, trial or observer."""


class ConflictError(InputError):
    """The request contradicts what the study already holds."""


class RefusedError(InputError):
    """The study does not admit this observer or display."""


class ChangingError(InputError):
    """Another process is changing the study. The request may be sent again."""


class WrongReplyError(InputError):
    """The answer is not one that the trial offers."""


class Item(NamedTuple):
    """What a trial shows: `a` on the left, or alone."""

    kind: str
    reference: str
    a: str
    b: str | None = None
    track: str | None = None


@dataclass(frozen=True)
class Session:
    session: str
    observer: str
    flicker: bool
    simulated: bool
    paused: bool = False


@dataclass(frozen=True)
class Batch:
    """`state` is "open" until it ends as "kept", "dropped" by screening, or "failed" on obvious trials."""

    batch: int
    observer: str
    stage: Stage
    protocol: str
    design: int | None
    size: int
    answered: int
    failed: int
    state: str
    active_at: float


@dataclass(frozen=True)
class Trial:
    trial: str
    batch: int
    session: str
    stage: Stage
    protocol: str
    kind: str
    reference: str
    a: str
    b: str | None
    track: str | None
    position: float

    @property
    def item(self) -> Item:
        return Item(self.kind, self.reference, self.a, self.b, self.track)

    @property
    def question(self) -> Question:
        return Question(self.reference, self.a, self.b or self.a)


class Outcome(NamedTuple):
    """A reply as it is stored. One with a `fault` is kept, and counts for nothing."""

    better: str | None
    rating: int | None
    fault: str | None
