"""A learned guess at how an image's score and size rise with a codec's quality.

The curve is a Gaussian process. Its mean is linear in the image's features, and its covariance is that of
the errors on held-out images, so each encode corrects both the height and the slope of the rest.
benchmarks/encode_fit.py fits the constants.
"""

import json
import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from typing import Any, Self

import numpy as np

from noticeable.corpus.features import Values, features_of
from noticeable.imaging.codecs import CODECS, Codec
from noticeable.imaging.image import Image
from noticeable.metrics.metric import Metric
from noticeable.metrics.registry import METRICS

LOG_SIZE = "log size"
"""The measure that is the logarithm of an encode's bytes."""
GUESSED_METRICS = ("ssimulacra2", "ssimulacra2-exact")

# Other metrics, once `opened`, lie near a line in the straightened score. This is its height at
# `USUAL_SCORE`, and its slope. benchmarks/encode_metrics.py fits them.
_LINES = {
    "butteraugli": (-0.9, 1.17),
    "butteraugli-3norm": (-0.08, 1.17),
    "ssimulacra1": (3.87, 1.33),
    "psnr-y": (39.17, 10.48),
    "psnr-hvs": (38.19, 11.48),
    "iw-psnr": (42.62, 11.63),
    "ssim": (4.28, 1.93),
    "ms-ssim": (6.05, 2.33),
    "iw-ssim": (5.63, 2.32),
    "vmaf": (-1.98, 1.24),
    "vmaf-neg": (-2.21, 1.12),
    "hdr-vdp-2": (-3.64, 0.38),
    "hdr-vdp-3": (2.08, 2.62),
}
USUAL_SCORE = 80
# How far an image's line is from that, in straightened units: by its height, and by its slope.
_LINE_DOUBT = 0.25

# Between the fitted qualities a curve wiggles by this much, and the wiggles are this many settings long.
_WIGGLE = {"score": 0.02, "size": 0.01}
_WIGGLE_LENGTH = 4
_ABOVE_EVERY_SCORE = 102
_MOST_DECIBELS, _LEAST_LOSS = 100, 1e-6
# The logistic curve of this steepness is within 0.01 of the normal distribution.
_STEEPNESS = 1.702

Constants = Mapping[str, Any]


def straightened(score: float) -> float:
    """SSIMULACRA 2 on a scale where an image's errors are about as large at every quality."""
    return -math.log(max(_ABOVE_EVERY_SCORE - score, 1))


def opened(metric: Metric, signed: float) -> float:
    """A score, signed so that higher is better, with the crowd near the best possible one spread out."""
    best = metric.highest if metric.higher_is_better else -metric.lowest
    return min(signed, _MOST_DECIBELS) if best == math.inf else -math.log(max(best - signed, _LEAST_LOSS))


@dataclass(frozen=True)
class Guess:
    """A belief about a measure at each distinct quality, on the scale that `warp` puts it on."""

    mean: Values
    covariance: Values
    warp: Callable[[float], float] = float

    def merit(self, seen: Mapping[int, float], target: float, window: float) -> Values:
        """For each place, larger the likelier its measure is to lie from `target` to `window` above it."""
        places = list(seen)
        shared = self.covariance[places]
        gains = np.linalg.solve(shared[:, places], shared)
        mean = self.mean + (np.array([*map(self.warp, seen.values())]) - self.mean[places]) @ gains
        spread = np.sqrt(np.maximum(self.covariance.diagonal() - (gains * shared).sum(axis=0), 1e-12))
        if not window:
            return np.asarray(-np.abs(self.warp(target) - mean))
        low, high = (_STEEPNESS * (self.warp(end) - mean) / spread for end in (target, target + window))
        # The logarithm of the chance, which still ranks places where it is next to nothing.
        return np.asarray(
            np.log1p(-np.exp(low - high - 1e-9)) - np.logaddexp(0, low) - np.logaddexp(0, -high)
        )


@dataclass(frozen=True)
class Guesser:
    """The guesses for one image."""

    features: Values
    pixels: int
    constants: Constants

    @classmethod
    def of(cls, image: Image, constants: Constants | None = None) -> Self:
        return cls(features_of(image), image.width * image.height, constants or _fitted())

    def guess(self, codec: Codec, measure: str) -> Guess | None:
        """`measure` is `LOG_SIZE`, or a metric, signed so that higher is better. None if unlearned."""
        fitted = self.constants["codecs"].get(codec.name)
        # A study may give an encoder of its own the name of one of ours.
        if not fitted or type(codec) is not type(CODECS[codec.name]):
            return None
        base = measure.partition("@")[0]
        if base not in (LOG_SIZE, *GUESSED_METRICS, *_LINES):
            return None
        kind, knots = "size" if measure == LOG_SIZE else "score", fitted["qualities"]
        # An image unlike any seen gets the guess for the nearest that were.
        features = np.clip(self.features, self.constants["lowest"], self.constants["highest"])
        at_knots = np.maximum.accumulate(np.append(features, 1) @ np.array(fitted[kind]["weights"]))
        qualities = np.array(codec.distinct_qualities)
        between = np.array([np.interp(qualities, knots, unit) for unit in np.eye(len(knots))])
        errors = np.array(fitted[kind]["errors"]) @ between
        apart = np.abs(qualities[:, None] - qualities)
        covariance = errors.T @ errors + _WIGGLE[kind] ** 2 * np.exp(-apart / _WIGGLE_LENGTH)
        if kind == "size":
            return Guess(at_knots @ between + math.log(self.pixels), covariance)
        mean = at_knots @ between
        if measure in GUESSED_METRICS:
            return Guess(mean, covariance, straightened)
        from_usual = mean - straightened(USUAL_SCORE)
        covariance += _LINE_DOUBT**2 * (1 + np.outer(from_usual, from_usual))
        if base in GUESSED_METRICS:
            return Guess(mean, covariance, straightened)
        height, slope = _LINES[base]
        return Guess(
            from_usual, covariance, lambda signed: (opened(METRICS[measure], signed) - height) / slope
        )


@cache
def _fitted() -> Constants:
    constants: Constants = json.loads(files(__package__).joinpath("guess.json").read_bytes())
    return constants
