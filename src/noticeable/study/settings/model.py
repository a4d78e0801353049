"""All of a study's settings, and what follows from them."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any, Literal, Self

from pydantic import Field, model_validator

from noticeable.corpus.frames import ImageSettings
from noticeable.corpus.ladder import LevelSettings
from noticeable.corpus.review import GUIDE, GUIDE_METRIC
from noticeable.corpus.supplied import Supplied
from noticeable.imaging.codecs import CODECS, Codec
from noticeable.imaging.codecs.command import CommandCodec, Commands
from noticeable.imaging.viewing import DEFAULT_VIEWING, Viewing
from noticeable.metrics.metric import Measure
from noticeable.metrics.registry import ALL, METRICS, get_metric
from noticeable.study.settings.asking import Aic3Settings, QuestionSettings, RatingSettings, StaircaseSettings
from noticeable.study.settings.audience import CrowdSettings, ServerSettings, TextSettings
from noticeable.study.settings.defaults import defaults_for
from noticeable.support.strict import StrictModel
from noticeable.validation.thresholds import Thresholds

FORMAT = 1
# The other columns of a study's tables.
_TAKEN_NAMES = {
    *(
        "reference",
        "condition",
        "category",
        "codec",
        "level",
        "setting",
        "target",
        "bytes",
        "width",
        "height",
    ),
    *("crop_left", "crop_top", "luminance_scale", "viewing", "encoder", "stimulus", "same_as", "path", GUIDE),
    *("jnd", "mos", "low", "high", "status", "simulated", "flashes", ALL),
}


class ViewingSettings(StrictModel):
    peak: float = Field(default=DEFAULT_VIEWING.peak, description="The display's peak, in cd/m².")
    black: float = Field(default=DEFAULT_VIEWING.black, description="Its black, in cd/m².")
    white: float = Field(default=DEFAULT_VIEWING.white, description="The white of an SDR image, in cd/m².")
    ambient: float = Field(default=DEFAULT_VIEWING.ambient, description="The light on the screen, in lux.")
    pixels_per_degree: float = Field(
        default=DEFAULT_VIEWING.pixels_per_degree, description="Image pixels in one degree of view."
    )

    @model_validator(mode="after")
    def _check(self) -> Self:
        self.described()
        return self

    def described(self) -> Viewing:
        return Viewing(**self.model_dump())

    def __str__(self) -> str:
        return str(self.described())


class ReportSettings(StrictModel):
    synthetic_votes: int = Field(
        default=200,
        ge=1,
        description="Votes for the milder level of each same-codec pair, in the inflated bound.",
    )


class Kind(StrictModel):
    """The settings that other settings' defaults depend on."""

    format: int = Field(default=FORMAT, description="The version of this file's layout. Leave it as it is.")
    title: str = Field(default="Noticeable study", description="Shown on the pages and in the report.")
    protocol: Literal["pair", "aic3", "rating", "staircase"] = Field(
        default="pair", description="pair, aic3, rating or staircase."
    )
    mode: Literal["solo", "crowd"] = Field(
        default="solo", description="solo: one trusted observer. crowd: many, who are qualified and graded."
    )
    images: ImageSettings = ImageSettings()
    encoders: dict[str, Commands] = Field(default={}, description="Further codecs, each a pair of commands.")

    @classmethod
    def of(cls, values: Mapping[str, Any], origin: str) -> "Kind":
        return Kind.checked({key: values[key] for key in values.keys() & Kind.model_fields}, origin)

    def defaults(self) -> dict[str, Any]:
        return defaults_for(
            self.protocol,
            crowd=self.is_crowd,
            hdr=self.images.is_hdr,
            hdr_bits=self.images.hdr_bits,
            plug_ins=self._plug_ins(None),
        )

    @property
    def is_crowd(self) -> bool:
        return self.mode == "crowd"

    def codecs(self, folder: Path | None = None) -> dict[str, Codec]:
        """Ours and the study's own, whose commands run in `folder`."""
        return CODECS | self._plug_ins(folder)

    def _plug_ins(self, folder: Path | None) -> dict[str, Codec]:
        return {name: CommandCodec(name, commands, folder=folder) for name, commands in self.encoders.items()}


class Settings(Kind):
    metrics: list[str] = Field(min_length=1, description='The metrics to validate, or "all".')
    supplied: dict[str, Supplied] = Field(default={}, description="The manifest's columns that are metrics.")
    viewing: ViewingSettings = ViewingSettings()
    levels: LevelSettings
    questions: QuestionSettings
    aic3: Aic3Settings
    rating: RatingSettings = RatingSettings()
    staircase: StaircaseSettings = StaircaseSettings()
    texts: TextSettings = TextSettings()
    crowd: CrowdSettings = CrowdSettings()
    server: ServerSettings = ServerSettings()
    verdict: Thresholds = Thresholds()
    report: ReportSettings = ReportSettings()

    @classmethod
    def completed(cls, values: Mapping[str, Any], origin: str) -> Self:
        """The settings of `values`, with the defaults of their kind of study."""
        merged = dict(values)
        for key, default in Kind.of(values, origin).defaults().items():
            given = merged.setdefault(key, default)
            # A measure of levels and its targets only make sense together.
            if isinstance(given, dict) and isinstance(default, dict) and not given.keys() & {"by", "codecs"}:
                merged[key] = default | given
        return cls.checked(merged, origin)

    @model_validator(mode="after")
    def _check_together(self) -> Self:
        if taken := sorted(self.supplied.keys() & _TAKEN_NAMES):
            raise ValueError(f"a study has its own column `{taken[0]}`. Rename that metric's column.")
        checks = [one.check_against for one in self.supplied.values() if one.check_against]
        for name in (*self.computed_metrics, *checks):
            get_metric(name).require_suited(hdr=self.images.is_hdr)
        codecs = self.codecs()
        self.levels.check_targets(codecs)
        for codec in map(codecs.__getitem__, self.levels.codecs):
            if self.images.bits not in codec.depths:
                raise ValueError(
                    f"{codec.name} cannot hold {self.images.bits}-bit {self.images.range.upper()}."
                )
        if self.crowd.anchors and self.protocol not in ("pair", "aic3"):
            raise ValueError(
                f"anchors are in JND, which a {self.protocol} study does not measure. Remove them."
            )
        return self

    @property
    def measures(self) -> list[Measure]:
        """The metrics under test."""
        return [self._measure(name) for name in dict.fromkeys(self.metrics) if name != ALL]

    def _measure(self, name: str) -> Measure:
        if name not in self.supplied:
            return get_metric(name)
        title = f"{METRICS[name].title if name in METRICS else name} (supplied)"
        return Measure(name, title, higher_is_better=self.supplied[name].better == "higher")

    @property
    def computed_metrics(self) -> list[str]:
        """Those under test that are not supplied, and those that `prepare` needs for its own checks."""
        ours = [name for name in self.metrics if name not in self.supplied and name != ALL]
        return [*dict.fromkeys([*ours, GUIDE_METRIC, *{self.levels.by} & METRICS.keys()])]

    @property
    def trial_protocols(self) -> list[str]:
        """The kinds of trial that the study's batches have."""
        if self.protocol != "aic3":
            return [self.protocol]
        return [name for name in ("plain", "boosted") if getattr(self.aic3, name)]

    @property
    def qualifier_protocol(self) -> str:
        """Only a choice between two images has a right answer."""
        return "plain" if self.protocol == "aic3" else "pair"

    @property
    def is_adaptive(self) -> bool:
        return self.protocol == "pair" or (self.protocol == "aic3" and self.aic3.design == "adaptive")

    def recipe(self, reference: str, *, ready_made: bool) -> str:
        """All that decides a reference's pixels, as text that is equal when they would be."""
        images = self.images
        shown = (images.background, images.range, images.luminance_scale if images.is_hdr else None)
        if ready_made:
            return repr(shown)
        codecs, by = self.codecs(), self.levels.by
        ladders = [
            (
                name,
                self.levels.targets(codecs[name], reference),
                name in self.encoders and codecs[name].describe(),
                # The settings among which its levels are sought.
                *([codecs[name].qualities] if name in self.encoders and by != "quality" else []),
            )
            for name in sorted(self.levels.codecs)
        ]
        viewing = str(self.viewing) if by in METRICS and METRICS[by].depends_on_viewing else None
        return repr((*shown, images.bits, images.crop, by, viewing, ladders))

    @property
    def boost_recipe(self) -> str:
        return repr((self.aic3.zoom, self.aic3.amplification))

    @property
    def meaning(self) -> dict[str, Any]:
        """What gives the answers their meaning, by key. None of it may change once there are any."""
        keys = {
            "aic3": ["design", "zoom", "amplification", "flicker_ms"],
            "rating": ["labels"],
            "staircase": list(StaircaseSettings.model_fields),
        }.get(self.protocol, [])
        section = self.model_dump(mode="json").get(self.protocol, {})
        return {"protocol": self.protocol, "mode": self.mode} | {
            f"{self.protocol}.{key}": section[key] for key in keys
        }
