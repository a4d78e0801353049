"""What a study's answers say of each encode's JND, given a metric's scores.

A scale gives each encode a value of its own, and with few answers its prior draws long ladders in, or
unanimous answers stretch them. A curve through such values inherits that. Here the prior is a regression on
the metric, fitted to the answers themselves, so a curve through its draws does not: they are plausible
values (Mislevy 1991).
"""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

from noticeable.scaling.fit import Evidence
from noticeable.scaling.free import davidson_of
from noticeable.support.arrays import Floats, Indices
from noticeable.tables.names import KEY, ORIGINAL
from noticeable.validation.features import CURVE, SHARED_BLOCKS, WIDE, Features, build_features, padded, slots
from noticeable.validation.observations import Answers, Approximation, Normal
from noticeable.validation.posterior import draw_scales

_DRAWS = 200
# An anchor is held to within 0.01 JND.
_ANCHOR_PRECISION = 1e4


@dataclass(frozen=True)
class Judged:
    # Grouped by reference, with `category`, `codec`, `level`, `bpp`, and as `anchor` any known JND.
    encodes: pd.DataFrame
    answers: pd.DataFrame

    def plausible_jnd(self, badness: "pd.Series[float]") -> Floats:
        """A row per draw and a column per encode. `badness` is a metric's score, larger for worse."""
        features = build_features(self.encodes, badness)
        with threadpool_limits(1):
            if self._boosted:
                features = _unboosting(features, next(draw_scales([features], self._boosted, _DRAWS, 0)))
            return next(draw_scales([features], self._plain, _DRAWS, 0))

    @cached_property
    def _boosted(self) -> Answers | None:
        rows = self._usable[self._usable["protocol"] == "boosted"]
        return self._counted(rows) if len(rows) else None

    @cached_property
    def _plain(self) -> "_Anchored":
        answers = self._counted(self._usable[self._usable["protocol"] != "boosted"])
        anchors, present = self.encodes["anchor"].to_numpy(float), slots(self.encodes)
        firmness = padded(_ANCHOR_PRECISION * np.isfinite(anchors), present)
        precision = firmness[..., None] * np.eye(present.shape[1])
        return _Anchored(
            answers.first(), Normal(precision, firmness * padded(np.nan_to_num(anchors), present))
        )

    @cached_property
    def _usable(self) -> pd.DataFrame:
        """The answers between these encodes and their originals."""
        rows = self.answers[self.answers["reference"].isin(self.encodes["reference"])]
        a, b = ((self._rows(rows, side) >= 0) | (rows[side] == ORIGINAL) for side in "ab")
        return rows[a & b]

    def _rows(self, answers: pd.DataFrame, side: str) -> Indices:
        """Which encode each answer has on that side, or -1."""
        keys = pd.MultiIndex.from_frame(self.encodes[KEY])
        return keys.get_indexer(pd.MultiIndex.from_frame(answers[["reference", side]]))

    def _counted(self, rows: pd.DataFrame) -> Answers:
        _, model = davidson_of(Evidence(rows, self.encodes))
        present = slots(self.encodes)
        cells = rows.groupby(["reference", "a", "b", "better"], observed=True)["weight"].sum().reset_index()
        # The original's slot is the one after the last.
        slot = np.append(np.nonzero(present)[1], present.shape[1])
        a, b = (slot[self._rows(cells, side)] for side in "ab")
        chosen, other = np.where(cells["better"] == "b", [b, a], [a, b])
        reference = pd.Index(self.encodes["reference"].unique()).get_indexer(pd.Index(cells["reference"]))
        tie, counts = (cells["better"] == "tie").to_numpy(), cells["weight"].to_numpy(float)
        return Answers(
            model.likelihood, (len(present), present.shape[1]), reference, chosen, other, tie, counts
        )


def _unboosting(features: Features, boosted: Floats) -> Features:
    """As in AIC-3, boosted answers place the encodes, and plain ones only say how much JND that is."""
    size = padded(boosted.mean(axis=0), features.present) / np.sqrt(np.mean(boosted**2))
    by_category = [size * (features.category == one)[:, None] for one in range(features.categories)]
    block = np.array([WIDE, CURVE, *(SHARED_BLOCKS + np.arange(features.categories))])
    return replace(features, design=np.stack([size, size**2 / 4, *by_category], axis=-1), block=block)


@dataclass(frozen=True)
class _Anchored:
    answers: Approximation
    anchors: Normal

    def first(self) -> "_Anchored":
        return self

    @property
    def normal(self) -> Normal:
        free = self.answers.normal
        return Normal(free.precision + self.anchors.precision, free.pull + self.anchors.pull)

    def refined(self, mean: Floats, covariance: Floats) -> "_Anchored":
        return _Anchored(self.answers.refined(mean, covariance), self.anchors)
