"""What is recorded about how an answer was given."""

from typing import Annotated, Literal

from pydantic import Field

from noticeable.support.strict import StrictModel

Choice = Literal["left", "right", "tie"]
Amount = Annotated[float, Field(ge=0)]
Count = Annotated[int, Field(ge=0, lt=2**31)]
Label = Annotated[str, Field(max_length=200)]


class Viewing(StrictModel):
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
    pixel_ratio: Amount | None = None
    viewport_width: Count | None = None
    viewport_height: Count | None = None
    screen_width: Count | None = None
    screen_height: Count | None = None
    gamut: Literal["srgb", "p3", "rec2020"] | None = None
    dynamic_range: Literal["standard", "high"] | None = None
    refresh_hz: Amount | None = None
    input: Literal["keyboard", "mouse", "touch", "pen"] | None = None
