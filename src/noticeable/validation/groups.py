"""The rows of the validation table, and the figures of one set of scores for each."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
from scipy import stats

from noticeable.support.arrays import Floats, Indices, Mask
from noticeable.validation.correlations import (
    FEWEST_CONDITIONS,
    FEWEST_TO_GENERALISE,
    Compared,
    Correlations,
    average,
    can_correlate,
    jackknife_error,
    spearman,
)
from noticeable.validation.human import Human, Measured

ALL = "all"
CROSS_CODEC = "cross-codec"
RANGE = "range"

# How many posterior draws the pooled jackknife is averaged over.
_JACKKNIFED_DRAWS = 8
_T_QUANTILES = (np.arange(100) + 0.5) / 100


@dataclass(frozen=True)
class Group:
    scope: str
    name: str
    members: Mask
    # One correlation over all members, or the mean of each reference's own.
    pooled: bool


@dataclass(frozen=True)
class Corrected:
    """An SROCC with the noise-free scale."""

    value: float
    # For new references of this kind where there are enough, and for these very ones.
    interval: tuple[float, float]
    these_images: tuple[float, float]


def groups_of(human: Human) -> Iterator[Group]:
    encodes = human.encodes
    everything = np.ones(len(encodes), bool)
    has_ladders = bool(
        (encodes.groupby("reference")["reference"].transform("size") >= FEWEST_CONDITIONS).mean() >= 0.25
    )

    def by(column: str) -> list[tuple[str, Mask]]:
        return [
            (name, (encodes[column] == name).to_numpy()) for name in sorted(encodes[column].dropna().unique())
        ]

    has_ladders |= not human.pooled
    if human.pooled:
        yield Group("pooled", ALL, everything, pooled=True)
    if has_ladders:
        yield Group("within", ALL, everything, pooled=False)
    yield from (Group("category", *one, pooled=not has_ladders) for one in by("category"))
    if encodes["codec"].nunique() > 1:
        if has_ladders:
            parts = by("category") if encodes["category"].nunique() > 1 else []
            yield from (Group(CROSS_CODEC, *one, pooled=False) for one in [(ALL, everything), *parts])
        if human.pooled:
            yield from (Group("codec", *one, pooled=True) for one in by("codec"))
    if human.pooled and human.in_jnd:
        below = human.measured.values < 1
        yield from (
            Group(RANGE, *one, pooled=True) for one in [("below 1 JND", below), ("above 1 JND", ~below)]
        )
    if has_ladders:
        yield from (Group("reference", *one, pooled=False) for one in by("reference"))


class Scored:
    """One metric's scores of the encodes, turned so that larger is worse. A missing score is NaN."""

    def __init__(self, human: Human, scores: Floats) -> None:
        self.scores = scores
        self.known = np.isfinite(scores)
        self._values = human.measured.values
        self.owner = pd.factorize(human.encodes["reference"])[0]
        self._codec = pd.factorize(human.encodes["codec"].fillna(human.encodes["condition"]))[0]

    def parts(self, group: Group) -> list[Indices]:
        """The sets of encodes whose correlations the group averages."""
        if group.pooled:
            rows = np.flatnonzero(group.members & self.known)
            return [rows] if can_correlate(self._values[rows]) else []
        parts = [rows for rows in self._by_reference if group.members[rows[0]]]
        return [rows for rows in parts if np.ptp(self._codec[rows])] if group.scope == CROSS_CODEC else parts

    def codecs(self, group: Group, rows: Indices) -> Indices | None:
        return self._codec[rows] if group.scope == CROSS_CODEC else None

    @cached_property
    def _by_reference(self) -> list[Indices]:
        rows = np.flatnonzero(self.known)
        parts = np.split(rows, np.flatnonzero(np.diff(self.owner[rows])) + 1)
        return [part for part in parts if can_correlate(self._values[part])]


class AgainstMeasured:
    """Correlations with a measured scale. Each reference's is worked out once."""

    def __init__(self, scored: Scored, measured: Measured) -> None:
        self._scored, self._measured = scored, measured
        self._compared: dict[bytes, Compared] = {}
        self._found: dict[tuple[bool, bytes], Correlations] = {}

    def __call__(self, group: Group) -> Correlations | None:
        parts = [rows for rows in self._scored.parts(group) if np.ptp(self._measured.values[rows])]
        return average([self._one(group, rows) for rows in parts]) if parts else None

    def _one(self, group: Group, rows: Indices) -> Correlations:
        scored, which = self._scored, rows.tobytes()
        if which not in self._compared:
            human = Measured(self._measured.values[rows], self._measured.draws[:, rows])
            self._compared[which] = Compared(scored.scores[rows], human, scored.owner[rows])
        if (key := (group.scope == CROSS_CODEC, which)) not in self._found:
            self._found[key] = self._compared[which].correlate(scored.codecs(group, rows))
        return self._found[key]


class AgainstDraws:
    """SROCC with posterior draws of the noise-free scale."""

    def __init__(self, scored: Scored, draws: Floats) -> None:
        self._scored, self._draws = scored, draws
        self._found: dict[tuple[bool, bytes], Floats] = {}

    def median(self, group: Group) -> float:
        each = self._each(group)
        return float(np.median(each.mean(axis=0))) if len(each) else np.nan

    def corrected(self, group: Group) -> Corrected | None:
        each = self._each(group)
        if not len(each):
            return None
        these = anew = each.mean(axis=0)
        references, variance = len(each), float(each.var(axis=0).mean())
        error = np.sqrt(variance / max(references - 1, 1))
        # Only the part of that variance which these references' own answers show is a small sample's. The
        # rest is the model's, and learned from the whole study (Satterthwaite 1946).
        own_share = float(each.mean(axis=1).var()) / variance if variance else 1.0
        if group.pooled:
            (rows,), scored = self._scored.parts(group), self._scored
            some = self._draws[:: max(len(self._draws) // _JACKKNIFED_DRAWS, 1), rows]
            references = len(np.unique(scored.owner[rows]))
            error, own_share = jackknife_error(scored.scores[rows], some, scored.owner[rows]), 1.0
        if references >= FEWEST_TO_GENERALISE:
            # Other references would give another mean. Student's t allows for how few these are.
            freedom = (references - 1) / max(own_share, 0.1) ** 2
            anew = these + error * stats.t.ppf(_T_QUANTILES, freedom)[:, None]
        return Corrected(float(np.median(these)), _central(anew), _central(these))

    def _each(self, group: Group) -> Floats:
        """A row per reference, or one for a pooled group, and a column per draw."""
        each = []
        for rows in self._scored.parts(group):
            if (key := (group.scope == CROSS_CODEC, rows.tobytes())) not in self._found:
                codecs = self._scored.codecs(group, rows)
                self._found[key] = spearman(self._scored.scores[rows], self._draws[:, rows], codecs)
            each.append(self._found[key])
        return np.array(each)


def _central(draws: Floats) -> tuple[float, float]:
    low, high = np.clip(np.percentile(draws, [2.5, 97.5]), -1, 1)
    return float(low), float(high)
