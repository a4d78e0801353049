"""From the corrected correlation and its interval to a verdict."""

from dataclasses import dataclass

import numpy as np

from noticeable.validation.groups import Corrected
from noticeable.validation.thresholds import Thresholds

GUESSING = "the answers cannot be told from guessing"
NO_BETTER_THAN_LEVEL = "no better than the level and bitrate on cross-codec answers so far"
BAD_VERDICTS = ("inverted", "collapsed", "struggles")

# Beyond this many times the study so far, more of the same is no practical advice.
_MOST_GROWTH = 20
_LEAST_GROWTH = 1.2


@dataclass(frozen=True)
class Verdict:
    verdict: str
    reason: str
    # For an undecided one: how many times the answers per reference, and the references, would decide it.
    answers_factor: float = np.nan
    references_factor: float = np.nan


def judge(corrected: Corrected, thresholds: Thresholds, *, lead: float) -> Verdict:
    """The first rule that fits wins. Guessing is ruled out before.

    `lead` is above 1 if the metric beats the level-and-bitrate baseline, and NaN if that cannot be tested.
    """
    low, high = corrected.interval
    if high < 0:
        return Verdict("inverted", "it prefers the images that people find worse")
    if high < thresholds.collapsed_top:
        return Verdict("collapsed", "it says little about which image is better")
    if corrected.value < thresholds.estimate:
        if high < thresholds.struggles_top:
            return Verdict("struggles", "it often gets the order wrong")
        reason = f"it may struggle, but the interval reaches above {thresholds.struggles_top:g}"
        return _undecided(reason, _growth_to_clear(corrected, thresholds.struggles_top, end=1))
    narrow_enough = low > thresholds.tracks_bottom
    growth = (1.0, 1.0) if narrow_enough else _growth_to_clear(corrected, thresholds.tracks_bottom, end=0)
    if lead <= 1:
        for_baseline = 1 / lead**2 if lead > 0 else np.inf
        return _undecided(NO_BETTER_THAN_LEVEL, (max(growth[0], for_baseline), max(growth[1], for_baseline)))
    if not narrow_enough:
        return _undecided(
            f"it may track, but the interval reaches below {thresholds.tracks_bottom:g}", growth
        )
    return Verdict("tracks", "it orders the images much as people do")


def _undecided(reason: str, growth: tuple[float, float]) -> Verdict:
    factors = [max(factor, _LEAST_GROWTH) if factor <= _MOST_GROWTH else np.nan for factor in growth]
    return Verdict("undecided", reason, *factors)


def _growth_to_clear(corrected: Corrected, threshold: float, *, end: int) -> tuple[float, float]:
    """By answers and by references. If the estimate holds, the interval shrinks with the root of either."""
    ends = threshold, corrected.interval[end], corrected.these_images[end]
    room, whole, noise = ((one - corrected.value) ** 2 for one in ends)
    # More answers about the same references shrink the noise alone.
    left_for_noise = room - max(whole - noise, 0)
    return noise / left_for_noise if left_for_noise > 0 else np.inf, whole / room if room else np.inf
