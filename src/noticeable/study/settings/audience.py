"""The settings about observers: what they are told, and how they connect, qualify and are graded."""

from typing import Annotated, Self
from urllib.parse import urlsplit

from pydantic import Field, field_validator, model_validator

from noticeable.support.strict import StrictModel

Share = Annotated[float, Field(ge=0, le=1)]
Weight = Annotated[float, Field(ge=0)]

_CONSENT = (
    "You will compare pictures, to help research on image quality. We record your answers, how long they "
    "take, and facts about your screen. We store neither your name nor your network address. The answers may "
    "be published under a random number. You may stop at any time, and ask us to erase them."
)


class TextSettings(StrictModel):
    instructions: str = Field(
        default="", description="Plain text, shown before the page's own account of the controls."
    )
    consent: str = Field(default=_CONSENT, min_length=1, description="Plain text that a crowd must agree to.")


class Anchor(StrictModel):
    reference: str
    condition: str
    jnd: float = Field(gt=0)


class CrowdSettings(StrictModel):
    open_link: bool = Field(default=True, description="Admit people who have no personal link.")
    batches_per_observer: int = Field(default=2, ge=1, description="At most.")
    qualifier_trials: int = Field(default=8, ge=0, description="Obvious pairs before the first batch.")
    qualifier_pass: int = Field(default=6, ge=0, description="How many of them must be right.")
    qualifier_retries: int = Field(default=1, ge=0, description="Further tries after a failure.")
    failed_traps: int = Field(
        default=2, ge=1, description="A batch, and its observer's part, ends at this many."
    )
    too_fast_ms: float = Field(default=600, ge=0, description="A quicker answer lowers the grade.")
    grade_from: tuple[Share, Share, Share, Share] = Field(
        default=(0.85, 0.7, 0.5, 0.25), description="The least score for A, B, C and D."
    )
    weights: tuple[Weight, Weight, Weight, Weight, Weight] = Field(
        default=(1.5, 1, 0.5, 0, 0), description="Of A, B, C, D and F, before they are scaled to a mean of 1."
    )
    hold_minutes: float = Field(
        default=15, gt=0, description="An idle batch is offered to others after this."
    )
    completion_code: str = Field(
        default="", description='One code for all, as Prolific wants; "" for one each.'
    )
    early_exit_code: str = Field(default="", description="For those who fail the qualifier or the traps.")
    anchors: list[Anchor] = Field(
        default=[], description="Conditions of known JND, each as {reference = …, condition = …, jnd = …}."
    )
    anchors_per_batch: int = Field(default=4, ge=0, description="Extra questions on an anchor in each batch.")

    @model_validator(mode="after")
    def _check_marks(self) -> Self:
        if self.qualifier_trials and self.qualifier_pass > self.qualifier_trials:
            raise ValueError(f"nobody can get {self.qualifier_pass} of {self.qualifier_trials} trials right.")
        if sorted(self.grade_from, reverse=True) != list(self.grade_from):
            raise ValueError("grade_from must fall from A to D.")
        return self


class ServerSettings(StrictModel):
    address: str = Field(
        default="",
        description='The address that observers use through a proxy, such as "https://study.example".',
    )
    sessions_per_minute: int = Field(default=120, ge=1, description="New sessions from one network address.")

    @field_validator("address")
    @classmethod
    def _check_address(cls, address: str) -> str:
        parts = urlsplit(address)
        if address and (parts.scheme not in ("http", "https") or not parts.netloc or parts.path.strip("/")):
            raise ValueError(f'give a whole site, such as "https://study.example", not {address!r}.')
        # As a browser writes it in a request's origin.
        return address.rstrip("/").lower().removesuffix(":443" if parts.scheme == "https" else ":80")
