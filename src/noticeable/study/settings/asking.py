"""The settings of the protocols: what is asked, how often, and how it is shown."""

from typing import Annotated, Literal, Self

from pydantic import Field, field_validator, model_validator

from noticeable.sampling.goals import GOALS, get_goal
from noticeable.sampling.registry import STRATEGIES, checked_strategy
from noticeable.support.strict import StrictModel

Label = Annotated[str, Field(min_length=1, max_length=80)]


class QuestionSettings(StrictModel):
    answers_per_reference: int = Field(
        default=48,
        ge=1,
        description="An adaptive study is done at this many answers per reference. Raise it to go on.",
    )
    quota: int = Field(
        default=1, ge=1, description="A fixed design is done when each batch has been kept this many times."
    )
    batch: int = Field(default=120, ge=2, description="The most questions in a batch.")
    sampler: str = Field(default="ladder", description=f"How pairs are chosen: {', '.join(STRATEGIES)}.")
    goal: str = Field(
        default="validation", description=f"What the ladder sampler spends answers on: {', '.join(GOALS)}."
    )
    training: int = Field(default=4, ge=0, description="Practice trials at the start. They enter no result.")
    trap_every: int = Field(
        default=12,
        ge=0,
        description="One trial in this many has an obvious answer; 0 for none.",
    )
    repeat_share: float = Field(
        default=0.08, ge=0, le=0.5, description="The share of trials that are asked again."
    )
    break_after_minutes: float = Field(default=45, gt=0, description="Judging time between breaks.")

    @field_validator("sampler")
    @classmethod
    def _check_sampler(cls, name: str) -> str:
        return checked_strategy(name)

    @field_validator("goal")
    @classmethod
    def _check_goal(cls, name: str) -> str:
        get_goal(name)
        return name

    @field_validator("trap_every")
    @classmethod
    def _leave_room_for_questions(cls, every: int) -> int:
        if every in (1, 2):
            raise ValueError("must be 3 or more, to leave room for questions, or 0 for no traps.")
        return every


class Aic3Settings(StrictModel):
    design: Literal["fixed", "adaptive"] = Field(
        default="fixed", description="fixed: batches of mirrored questions. adaptive: the sampler chooses."
    )
    plain: bool = Field(default=True, description="Ask plain triplets.")
    boosted: bool = Field(default=True, description="Ask boosted triplets, which flicker.")
    cross_codec_share: float = Field(default=0.2, ge=0, le=0.5, description="Of a fixed design's questions.")
    traps: int = Field(default=10, ge=0, description="Per fixed batch: the original against the worst level.")
    bias_questions: int = Field(default=5, ge=0, description="Per fixed plain batch: one image twice.")
    keep_from: float = Field(
        default=0.7, ge=0, le=1, description="The least mean of accuracy and consistency in a crowd's batch."
    )
    plain_seconds: float = Field(default=30, gt=0, description="The time for a plain triplet.")
    fewest_toggles: int = Field(default=1, ge=0, description="Looks at the original before a plain answer.")
    toggles_per_second: float = Field(default=2, gt=0, le=3, description="At most.")
    zoom: int = Field(default=2, ge=1, le=8, description="A boosted image shows a crop, enlarged this much.")
    amplification: float = Field(default=2, ge=1, le=10, description="A boosted image's error, times this.")
    flicker_ms: float = Field(default=100, ge=30, description="How long each of the two images stays.")
    flicker_seconds: float = Field(default=8, gt=0, description="How long they alternate.")
    blank_seconds: float = Field(default=3, ge=0, description="The time left to answer after that.")
    flash_check: bool = Field(
        default=True, description="Never flicker an image that exceeds WCAG 2.3.1's flash thresholds."
    )

    @model_validator(mode="after")
    def _ask_something(self) -> Self:
        if not (self.plain or self.boosted):
            raise ValueError("plain or boosted must be true.")
        return self


class RatingSettings(StrictModel):
    labels: list[Label] = Field(
        default=["Bad", "Poor", "Fair", "Good", "Excellent"],
        min_length=3,
        max_length=9,
        description="The scale, from 1, the worst, upwards.",
    )


class StaircaseSettings(StrictModel):
    labels: tuple[Label, Label, Label, Label] = Field(
        default=("No difference", "I notice it", "I dislike it", "I hate it"),
        description="The answers 1 to 4.",
    )
    down: tuple[Annotated[int, Field(ge=1, le=5)], ...] = Field(
        default=(3, 2, 1),
        min_length=3,
        max_length=3,
        description="For notice, dislike and hate: milder answers in a row before a step to a worse level.",
    )
    first_step: int = Field(default=4, ge=1, description="In levels. It halves at each reversal, down to 1.")
    reversals: int = Field(default=8, ge=2, description="A staircase ends after this many.")
    averaged: int = Field(default=6, ge=1, description="The last this many reversals give the threshold.")

    @model_validator(mode="after")
    def _average_what_there_is(self) -> Self:
        if self.averaged > self.reversals:
            raise ValueError(f"averaged is {self.averaged}, and there are only {self.reversals} reversals.")
        return self
