"""A recipe's keys, vmaf-tune's limits on them, and a value with its evidence."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal

import numpy as np

from noticeable.calibration.sources import Interval, Sources, interval
from noticeable.support.arrays import Indices, Mask

OFFSET = "target_vmaf_offset"
WIDTH = "tight_interval_max_width"
SALIENCY = "saliency_intensity"
SINGLE_RUNG = "force_single_rung"
KEYS = (OFFSET, WIDTH, SALIENCY, SINGLE_RUNG)

UGC = "ugc"
# A class with fewer rows is thin.
FEWEST_ROWS = 30
SALIENCY_CUTS = {"aggressive": 0.30, "very_aggressive": 0.55}
DOMINANCE = 0.90
NEUTRAL: dict[str, float | str | bool] = {OFFSET: 0.0, WIDTH: 3.0, SALIENCY: "default", SINGLE_RUNG: False}
LIMITS = {OFFSET: (-2.0, 2.0), WIDTH: (1.5, 3.5)}
DECIMALS = {OFFSET: 1, WIDTH: 2}
NOT_ZERO = "cannot be told from zero"

Evidence = Literal["measured", "corpus", "proxy"]


@dataclass(frozen=True)
class Value:
    value: float | str | bool
    evidence: Evidence
    # The number before clamping and rounding; for a label, the share of rows that it was read from.
    unclamped: float | None = None
    interval: Interval | None = None
    clamped: bool = False
    # Why the value should not be taken at its word.
    caveats: tuple[str, ...] = ()
    details: Mapping[str, float | str | bool | None] = field(default_factory=dict)


def neutral(key: str, evidence: Evidence, cause: str) -> Value:
    return Value(NEUTRAL[key], evidence, caveats=(f"neutral: {cause}",))


def number(key: str, raw: float, ends: Interval | None, evidence: Evidence) -> Value:
    low, high = LIMITS[key]
    caveats = ["only the cap"] * (raw > high) + ["only the floor"] * (raw < low)
    if ends is None:
        caveats.append("one source gives no interval")
    elif key == OFFSET and ends[0] <= 0 <= ends[1]:
        caveats.append(NOT_ZERO)
    # Adding zero turns −0.0 into 0.0.
    value = round(min(max(raw, low), high), DECIMALS[key]) + 0.0
    return Value(value, evidence, raw, ends, not low <= raw <= high, tuple(caveats))


def intensity(share: float) -> str:
    return next((name for name, cut in reversed(SALIENCY_CUTS.items()) if share >= cut), "default")


def label(
    key: str, hits: Mask, counted: Mask, sources: Sources, evidence: Evidence, rng: np.random.Generator
) -> Value:
    """The saliency or single-rung label, from the share of the `counted` rows that are `hits`."""
    cell: Indices = counted.astype(np.int64) + (hits & counted)
    _, missed, hit = (sources.resample(rng) @ sources.sums(None, cell, 3)).T
    share = float(hits[counted].mean())
    with np.errstate(invalid="ignore"):
        ends = interval(share, hit / (hit + missed), sources.blocks, (0, 1))
    found, *others = (
        intensity(one) if key == SALIENCY else one >= DOMINANCE for one in (share, *(ends or ()))
    )
    rivals = " or ".join(str(one).lower() for one in others if one != found)
    return Value(found, evidence, share, ends, caveats=(f"may as well be {rivals}",) if rivals else ())
