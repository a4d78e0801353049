"""What every scale model is given, and what it gives back."""

import hashlib
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
import pandas as pd

from noticeable.scaling.comparisons import Comparisons, gather
from noticeable.scaling.intervals import Estimator, Interval, interval
from noticeable.tables.names import ORIGINAL

OK = "ok"
NOT_CONNECTED = "not connected"
NOT_RATED = "not rated"
NO_MAXIMUM = "no finite maximum"
NOT_IDENTIFIED = "not identified"

TABLES = ("table", "parameters", "batches", "checks", "curves", "residuals", "observers")


@dataclass(frozen=True, eq=False)
class Evidence:
    """The rows that enter the fit, and what is known of the conditions."""

    comparisons: pd.DataFrame
    # `reference`, `condition`, `codec`, `level` and `bpp`; the last three may be NaN.
    conditions: pd.DataFrame
    ratings: pd.DataFrame = field(default_factory=pd.DataFrame)
    # The known JND by reference and condition.
    anchors: Mapping[str, Mapping[str, float]] = field(default_factory=dict)
    thresholds: pd.DataFrame = field(default_factory=pd.DataFrame)

    @cached_property
    def references(self) -> list[Comparisons]:
        listed = self.conditions.loc[self.conditions["condition"] == ORIGINAL, "reference"]
        # A table of images lists the originals even for a study that never showed one.
        shown = any((self.comparisons[side] == ORIGINAL).any() for side in "ab")
        return gather(self.comparisons, set(listed) if shown else ())


@dataclass(frozen=True)
class Options:
    prior: bool = True
    intervals: str = "auto"
    resamples: int = 1000
    seed: int = 0
    # Whether `aic3` learns how often observers slip.
    lapses: bool = False

    def interval(self, estimator: Estimator, reference: str) -> Interval:
        # Each reference has a stream of its own, which adding another does not move.
        stream = int.from_bytes(hashlib.sha256(reference.encode()).digest()[:8])
        return interval(
            estimator, self.intervals, self.resamples, np.random.SeedSequence([self.seed, stream])
        )


@dataclass(frozen=True)
class Fit:
    """A scale and all that qualifies it. Tables that the model does not have are empty."""

    table: pd.DataFrame
    loglik: float
    parameters: pd.DataFrame
    model: str = ""
    batches: pd.DataFrame = field(default_factory=pd.DataFrame)
    checks: pd.DataFrame = field(default_factory=pd.DataFrame)
    curves: pd.DataFrame = field(default_factory=pd.DataFrame)
    residuals: pd.DataFrame = field(default_factory=pd.DataFrame)
    observers: pd.DataFrame = field(default_factory=pd.DataFrame)
    notes: list[str] = field(default_factory=list)
    simulated: bool = False

    @property
    def tables(self) -> dict[str, pd.DataFrame]:
        return {name: getattr(self, name) for name in TABLES}
