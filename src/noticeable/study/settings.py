"""`study.toml`: what the researcher edits."""

from collections.abc import MutableMapping
from pathlib import Path
from typing import Any, Literal

import tomlkit
from pydantic import BaseModel, Field, field_validator
from tomlkit.exceptions import TOMLKitError

from noticeable.corpus.crop import ImageSettings
from noticeable.corpus.ladder import LevelSettings
from noticeable.corpus.review import GUIDE_METRIC
from noticeable.metrics.registry import METRICS, get_metric
from noticeable.sampling.goals import GOALS, get_goal
from noticeable.sampling.registry import STRATEGIES, get_strategy
from noticeable.support.atomic import write_atomically
from noticeable.support.errors import InputError
from noticeable.support.strict import StrictModel
from noticeable.validation.thresholds import Thresholds

FORMAT = 1


class QuestionSettings(StrictModel):
    answers_per_reference: int = Field(
        default=48,
        ge=1,
        description="The study is done at this many answers per reference. Raise it to go on.",
    )
    sampler: str = Field(default="ladder", description=f"How pairs are chosen: {', '.join(STRATEGIES)}.")
    goal: str = Field(
        default="validation", description=f"What the ladder sampler spends answers on: {', '.join(GOALS)}."
    )
    training: int = Field(default=4, ge=0, description="Practice pairs at the start. They enter no result.")
    trap_every: int = Field(
        default=12,
        ge=0,
        description="One pair in this many is the original against the worst level; 0 for none.",
    )
    repeat_share: float = Field(
        default=0.08, ge=0, le=0.5, description="The share of pairs that are asked again."
    )
    break_after_minutes: float = Field(default=45, gt=0, description="Judging time between breaks.")

    @field_validator("sampler")
    @classmethod
    def _check_sampler(cls, name: str) -> str:
        get_strategy(name)
        return name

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


class ReportSettings(StrictModel):
    synthetic_votes: int = Field(
        default=200,
        ge=1,
        description="Votes for the milder level of each same-codec pair, in the inflated bound.",
    )


class Settings(StrictModel):
    format: int = Field(default=FORMAT, description="The version of this file's layout. Leave it as it is.")
    title: str = Field(default="Noticeable study", description="Shown on the pages and in the report.")
    protocol: Literal["pair"] = Field(
        default="pair", description="Two encodes: which is closer to the original?"
    )
    mode: Literal["solo"] = Field(default="solo", description="One trusted observer.")
    metrics: list[str] = Field(
        default=["ssimulacra2", "ssimulacra2-exact"], min_length=1, description="The metrics to validate."
    )
    images: ImageSettings = ImageSettings()
    levels: LevelSettings = LevelSettings()
    questions: QuestionSettings = QuestionSettings()
    verdict: Thresholds = Thresholds()
    report: ReportSettings = ReportSettings()

    @field_validator("metrics")
    @classmethod
    def _check_metrics(cls, names: list[str]) -> list[str]:
        return list(dict.fromkeys(get_metric(name).name for name in names))

    @property
    def scored_metrics(self) -> list[str]:
        """The metrics under test, and those that `prepare` needs for its own checks."""
        needed = [*self.metrics, GUIDE_METRIC, self.levels.by]
        return [name for name in dict.fromkeys(needed) if name in METRICS]

    @property
    def recipe(self) -> str:
        """All that decides a reference's pixels, as text that is equal when they would be."""
        ladders = [(codec, self.levels.targets(codec)) for codec in sorted(self.levels.codecs)]
        return repr((self.images.crop, self.images.background, self.levels.by, ladders))


def read_settings(path: Path) -> Settings:
    values = _read_document(path).unwrap()
    if isinstance(version := values.get("format"), int) and version > FORMAT:
        raise InputError(f"{path}: format {version} is newer than this version reads. Upgrade Noticeable.")
    return Settings.checked(values, str(path))


def write_settings(path: Path, settings: Settings) -> None:
    """Spell out every value, so that a later default changes no study. The user's comments stay."""
    document = _read_document(path) if path.exists() else tomlkit.document()
    _fill(document, settings)
    write_atomically(path, tomlkit.dumps(document).encode())


def _read_document(path: Path) -> tomlkit.TOMLDocument:
    try:
        return tomlkit.parse(path.read_text(encoding="utf-8-sig"))
    except (TOMLKitError, UnicodeDecodeError) as error:
        raise InputError(f"{path}: not valid UTF-8 TOML ({error}). Correct it and try again.") from None


def _fill(table: MutableMapping[str, Any], model: BaseModel) -> None:
    for key, value in model.model_dump(mode="json").items():
        if isinstance(section := getattr(model, key), BaseModel):
            if key not in table:
                table[key] = tomlkit.table()
            _fill(table[key], section)
        elif key not in table and not isinstance(table, tomlkit.items.InlineTable):
            table[key] = tomlkit.item(value).comment(type(model).model_fields[key].description or "")
        elif table.get(key) != value:
            table[key] = value
