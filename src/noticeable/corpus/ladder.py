"""One codec's encodes of one reference, from the mildest to the worst."""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cache
from typing import Self

from pydantic import Field, model_validator

from noticeable.corpus.frames import Frame, ImageSettings, as_shown, frame_of
from noticeable.corpus.guess import LOG_SIZE, Guesser
from noticeable.corpus.search import SettingSearch
from noticeable.imaging.codecs import Codec
from noticeable.imaging.image import Image
from noticeable.imaging.viewing import Viewing
from noticeable.metrics.registry import METRICS, get_metric
from noticeable.support.errors import unknown_name
from noticeable.support.strict import StrictModel

Targets = dict[str, list[int | float]]

# A dozen ladders for each core wait to be scored. Larger ones wait as PNGs alone, and are decoded again.
_MOST_PIXELS_HELD = 4_000_000


class LevelSettings(StrictModel):
    by: str = Field(
        default="quality", description='What the numbers below are: "quality", "bpp", or a metric\'s name.'
    )
    codecs: Targets = Field(default={}, description="Each codec's levels. Level 1 is the mildest.")
    references: dict[str, Targets] = Field(default={}, description="Other levels for single references.")

    @model_validator(mode="after")
    def _check_measure(self) -> Self:
        if self.by not in ["quality", "bpp", *METRICS]:
            plain = (name for name in METRICS if "@" not in name)
            raise ValueError(unknown_name("measure of levels", self.by, ["quality", "bpp", *plain]))
        if not self.codecs:
            raise ValueError(f"levels by {self.by} need their targets under [levels.codecs].")
        return self

    def check_targets(self, known: Mapping[str, Codec]) -> None:
        for ladders in (self.codecs, *self.references.values()):
            for name, targets in ladders.items():
                if name not in known or name not in self.codecs:
                    raise ValueError(unknown_name("codec", name, self.codecs if name in known else known))
                if not targets or len(set(targets)) < len(targets):
                    raise ValueError(f"{name} needs one or more levels, all different.")
                if self.by == "quality" and any(target not in known[name].qualities for target in targets):
                    raise ValueError(f"each quality of {name} is {known[name].quality_range}, not {targets}.")
                if self.by == "bpp" and min(targets) <= 0:
                    raise ValueError(f"{name}'s bitrates must be above 0, not {targets}.")

    def targets(self, codec: Codec, reference: str) -> list[float]:
        """The codec's targets, mildest first."""
        targets = self.references.get(reference, {}).get(codec.name, self.codecs[codec.name])
        if self.by == "quality":
            higher_is_milder = codec.qualities.step > 0
        else:
            higher_is_milder = self.by == "bpp" or get_metric(self.by).higher_is_better
        return sorted(map(float, targets), reverse=higher_is_milder)


@dataclass(frozen=True)
class Rung:
    level: int
    target: float
    quality: int
    size: int
    frame: Frame
    encoder: str


@dataclass(frozen=True)
class Ladder:
    """A ladder to be made. It holds all that this takes, so any machine can do it."""

    original: Frame
    codec: Codec
    by: str
    targets: list[float]
    images: ImageSettings
    viewing: Viewing

    def encode(self) -> list[Rung]:
        original = self.original.image()

        @cache
        def encoded(quality: int) -> bytes:
            return self.codec.encode(original, quality, bits=self.images.bits)

        def decoded(quality: int) -> Image:
            return as_shown(self.codec.decode(encoded(quality), original), self.images)

        quality_for = self._quality_finder(original, encoded, decoded)
        is_small = len(self.targets) * original.width * original.height <= _MOST_PIXELS_HELD
        rungs = []
        for level, target in enumerate(self.targets, start=1):
            quality = quality_for(target)
            shown = decoded(quality)
            frame = frame_of(shown).holding(shown) if is_small else frame_of(shown)
            rungs.append(Rung(level, target, quality, len(encoded(quality)), frame, self.codec.describe()))
        return rungs

    def _quality_finder(
        self, original: Image, encoded: Callable[[int], bytes], decoded: Callable[[int], Image]
    ) -> Callable[[float], int]:
        if self.by == "quality":
            return round
        settings = self.codec.distinct_qualities
        guess = Guesser.of(original).guess(self.codec, LOG_SIZE if self.by == "bpp" else self.by)
        if self.by == "bpp":
            # The logarithm of the size is close to straight in the quality, which the search likes.
            by_size = SettingSearch(lambda quality: math.log(len(encoded(quality))), settings, guess)
            return lambda bpp: by_size.nearest(math.log(bpp * original.width * original.height / 8))
        metric = get_metric(self.by)
        score = metric.scorer(original, threads=1, viewing=self.viewing)
        sign = 1 if metric.higher_is_better else -1
        by_score = SettingSearch(lambda quality: sign * score(decoded(quality)), settings, guess)
        return lambda target: by_score.nearest(sign * target)
