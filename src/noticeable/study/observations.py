"""What an observer's page sends: answers, and how they were given."""

from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from noticeable.support.strict import StrictModel

# "skip" says that the time ran out.
Choice = Literal["left", "right", "tie", "skip"]
Amount = Annotated[float, Field(ge=0)]
Count = Annotated[int, Field(ge=0, lt=2**31)]
Label = Annotated[str, Field(max_length=200)]


class Seating(StrictModel):
    """One session's viewing conditions."""

    mm_per_pixel: Annotated[float, Field(gt=0)] | None = None
    distance_cm: Annotated[float, Field(gt=0)] | None = None
    ambient_light: Literal["dark", "dim", "office", "bright"] | None = None
    laboratory: Label | None = None
    display: Label | None = None


class Telemetry(StrictModel):
    """What the page measured during one trial."""

    response_ms: Amount | None = None
    left_ms: Amount | None = None
    right_ms: Amount | None = None
    original_ms: Amount | None = None
    hidden_ms: Amount | None = None
    toggles: Count | None = None
    pans: Count | None = None
    phases_ms: Annotated[list[Amount], Field(max_length=2000)] | None = None
    pixel_ratio: Amount | None = None
    viewport_width: Count | None = None
    viewport_height: Count | None = None
    screen_width: Count | None = None
    screen_height: Count | None = None
    gamut: Literal["srgb", "p3", "rec2020"] | None = None
    dynamic_range: Literal["standard", "high"] | None = None
    refresh_hz: Amount | None = None
    input: Literal["keyboard", "mouse", "touch", "pen"] | None = None


class Reply(StrictModel):
    """An observer's answer: a `choice` between two images, or a `rating` of one."""

    choice: Choice | None = None
    rating: Annotated[int, Field(strict=True)] | None = None
    telemetry: Telemetry = Telemetry()

    @model_validator(mode="after")
    def _give_one(self) -> Self:
        if (self.choice is None) == (self.rating is None):
            raise ValueError("give either a choice or a rating.")
        return self


class DisplayProof(StrictModel):
    """What an observer read in the picture that only a display with HDR headroom shows."""

    check: Label
    digits: Label


class Arrival(StrictModel):
    """What a session starts with. A solo study needs none of it."""

    viewing: Seating = Seating()
    link: Label | None = Field(default=None, description="The token of a personal link.")
    participant: Annotated[str, Field(pattern=r"\S", max_length=200)] | None = Field(
        default=None, description="The id from Prolific or MTurk. Only a keyed hash of it is stored."
    )
    consent: bool = False
    flicker: bool | None = Field(
        default=None, description="Whether boosted trials may be asked; by default, as last time."
    )
    dynamic_range: Literal["standard", "high"] | None = None
    display: DisplayProof | None = None
    simulated: bool = Field(default=False, description="For the researcher's own scripts.")
