"""One codec's encodes of one reference, from the mildest to the worst."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from typing import Self

import numpy as np
from numpy.typing import NDArray
from pydantic import Field, model_validator

from noticeable.corpus.search import SettingSearch
from noticeable.imaging.codecs import CODECS, Codec, get_codec
from noticeable.imaging.read import from_array
from noticeable.metrics.registry import METRICS, get_metric
from noticeable.support.errors import unknown_name
from noticeable.support.strict import StrictModel


class LevelSettings(StrictModel):
    by: str = Field(
        default="quality", description='What the numbers below are: "quality", "bpp", or a metric\'s name.'
    )
    codecs: dict[str, list[int | float]] = Field(
        default={name: [*codec.default_qualities] for name, codec in CODECS.items()},
        min_length=1,
        description="Each codec's levels. Level 1 is the mildest.",
    )

    @model_validator(mode="after")
    def _check_targets(self) -> Self:
        if self.by not in (measures := ["quality", "bpp", *METRICS]):
            raise ValueError(unknown_name("measure of levels", self.by, measures))
        if self.by != "quality" and "codecs" not in self.model_fields_set:
            raise ValueError(f"levels by {self.by} need their targets under [levels.codecs].")
        for name, targets in self.codecs.items():
            codec = get_codec(name)
            if not targets or len(set(targets)) < len(targets):
                raise ValueError(f"{name} needs one or more levels, all different.")
            qualities = range(codec.lowest_quality, codec.highest_quality + 1)
            if self.by == "quality" and any(target not in qualities for target in targets):
                raise ValueError(
                    f"{name}'s qualities are whole numbers from {qualities[0]} to {qualities[-1]}, "
                    f"not {targets}."
                )
            if self.by == "bpp" and min(targets) <= 0:
                raise ValueError(f"{name}'s bitrates must be above 0, not {targets}.")
        return self

    def targets(self, codec: str) -> list[float]:
        """The codec's targets, mildest first."""
        higher_is_milder = self.by not in METRICS or get_metric(self.by).higher_is_better
        return sorted(map(float, self.codecs[codec]), reverse=higher_is_milder)


@dataclass(frozen=True)
class Rung:
    level: int
    target: float
    quality: int
    size: int
    decoded: NDArray[np.uint8]


def encode_ladder(original: NDArray[np.uint8], codec: Codec, levels: LevelSettings) -> list[Rung]:
    @cache
    def encode(quality: int) -> bytes:
        return codec.encode(original, quality)

    quality_for = _quality_finder(original, codec, levels.by, encode)
    rungs = []
    for level, target in enumerate(levels.targets(codec.name), start=1):
        quality = quality_for(target)
        rungs.append(Rung(level, target, quality, len(encode(quality)), codec.decode(encode(quality))))
    return rungs


def _quality_finder(
    original: NDArray[np.uint8], codec: Codec, by: str, encode: Callable[[int], bytes]
) -> Callable[[float], int]:
    if by == "quality":
        return round
    bounds = codec.lowest_quality, codec.highest_quality
    if by == "bpp":
        # The logarithm of the size is close to straight in the quality, which the search likes.
        by_size = SettingSearch(lambda quality: math.log(len(encode(quality))), *bounds)
        return lambda bpp: by_size.nearest(math.log(bpp * original.shape[0] * original.shape[1] / 8))
    metric = get_metric(by)
    score = metric.scorer(from_array(original), threads=1)
    sign = 1 if metric.higher_is_better else -1
    by_score = SettingSearch(lambda quality: sign * score(from_array(codec.decode(encode(quality)))), *bounds)
    return lambda target: by_score.nearest(sign * target)
