"""The thresholds that a verdict reads."""

from typing import Self

from pydantic import Field, model_validator

from noticeable.support.strict import StrictModel


class Thresholds(StrictModel):
    collapsed_top: float = Field(
        default=0.40, gt=0, description="Collapsed: the interval's top is below this."
    )
    tracks_bottom: float = Field(default=0.70, description="Tracks: the interval's bottom is above this.")
    estimate: float = Field(default=0.775, description="Tracks from this estimate on; struggles below it.")
    struggles_top: float = Field(
        default=0.85, le=1, description="Struggles: the interval's top is below this."
    )

    @model_validator(mode="after")
    def _check_order(self) -> Self:
        if not self.collapsed_top <= self.tracks_bottom <= self.estimate <= self.struggles_top:
            raise ValueError(
                "the thresholds must rise: collapsed_top, tracks_bottom, estimate, struggles_top."
            )
        return self
