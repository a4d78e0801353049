"""Rising curves from a score to a human value: one per group, each pulled towards that of all the rows.

The common curve is a penalised linear spline (Eilers and Marx 1996). A group departs from it under a
Gaussian prior that is worth about one source, and is then made monotone. A fit needs only sums over blocks
of sources, so a resample or a held-out fit costs the same at any number of rows.
"""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from noticeable.calibration.sources import Sources
from noticeable.support.arrays import Floats

_KNOTS = 24
# In rows. It smooths over a tenth of the range at 100 rows, and less with more.
_STIFFNESS = 90.0
# The correlation that the prior assumes between the errors of one source's rows.
_SHARED_ERROR = 0.5
_MOST_FREEDOM = 1e4


@dataclass(frozen=True)
class Sample:
    score: Floats
    human: Floats
    sources: Sources
    # Where `human` is the mean of draws of the true values, a row for each of those.
    draws: Floats | None = None

    @property
    def span(self) -> tuple[float, float]:
        return float(self.score.min()), float(self.score.max())


@dataclass(frozen=True)
class Line:
    """Curves over one span of scores: `human` has a column per score, and perhaps a row per curve."""

    score: Floats
    human: Floats

    def at(self, score: float) -> Floats:
        return np.asarray(self.human @ _hats(self.score, np.array([score]))[0])

    def reaching(self, human: Floats) -> Floats:
        """The score at which each curve reaches its `human`, or the nearer end of the span."""
        rise = np.maximum(np.diff(self.human), 1e-12)
        passed = np.clip((human[..., None] - self.human[..., :-1]) / rise, 0, 1)
        return np.asarray(self.score[0] + passed @ np.diff(self.score))


class Curves:
    """The group None is all the rows together. The scores must not all be equal."""

    def __init__(self, samples: Mapping[str, Sample]) -> None:
        self.samples = samples
        self._knots = _knots(np.concatenate([one.score for one in samples.values()]))
        self._penalty = _bending(self._knots)
        self._by_block = {name: self._sums(one) for name, one in samples.items()}
        self._all = np.sum([sums.sum(axis=0) for sums in self._by_block.values()], axis=0)
        self._common = self._smooth(self._all)
        rows = sum(len(one.score) for one in samples.values())
        per_source = rows / sum(one.sources.count for one in samples.values())
        self._prior = _departures(self._knots, self._common) / (1 + (per_source - 1) * _SHARED_ERROR)
        self._prior = self._prior * self._freedom()

    def fitted(self, group: str | None) -> Line:
        own = self._all if group is None else self._by_block[group].sum(axis=0)
        return self._line(group, own, self._common)

    def resampled(self, rng: np.random.Generator) -> dict[str | None, Line]:
        """Every group's curve in the same resamples of sources."""
        own = {
            name: np.tensordot(one.sources.resample(rng), self._by_block[name], 1)
            for name, one in self.samples.items()
        }
        everything = np.asarray(sum(own.values()))
        common = self._smooth(everything)
        return {name: self._line(name, sums, common) for name, sums in [*own.items(), (None, everything)]}

    def held_out(self, group: str, *, inverse: bool = False, pooled: bool = False) -> Floats:
        """Each row's human value by a curve that never saw its source; with `inverse`, its score.

        With `pooled`, the curve is that of all groups together.
        """
        sample, sums = self.samples[group], self._by_block[group]
        others = self._all - sums
        own = others if pooled else sums.sum(axis=0) - sums
        line = self._line(None if pooled else group, own, self._smooth(others))
        found = np.empty(len(sample.score))
        block = sample.sources.block.astype(np.int16)
        members = np.split(np.argsort(block, kind="stable"), np.bincount(block).cumsum()[:-1])
        for rows, curve in zip(members, line.human, strict=True):
            found[rows] = (
                np.interp(sample.human[rows], curve, line.score)
                if inverse
                else np.interp(sample.score[rows], line.score, curve)
            )
        return found

    def _sums(self, sample: Sample) -> Floats:
        """Per block, the normal equations of the values at the knots: the matrix, then the right side."""
        size, sums = len(self._knots), sample.sources.sums
        place = np.interp(sample.score, self._knots, np.arange(size))
        left = np.minimum(place.astype(np.int64), size - 2)
        far = place - left
        near, knot = 1 - far, np.arange(size)
        packed = np.zeros((sample.sources.blocks, size, size + 1))
        packed[:, knot, knot] = sums(near**2, left, size) + sums(far**2, left + 1, size)
        packed[:, knot[:-1], knot[1:]] = packed[:, knot[1:], knot[:-1]] = sums(near * far, left, size - 1)
        packed[..., -1] = sums(near * sample.human, left, size) + sums(far * sample.human, left + 1, size)
        return packed

    def _smooth(self, sums: Floats) -> Floats:
        return np.asarray(np.linalg.solve(sums[..., :-1] + self._penalty, sums[..., -1:])[..., 0], float)

    def _departed(self, sums: Floats, common: Floats, prior: Floats) -> Floats:
        matrix = sums[..., :-1]
        misfit = sums[..., -1:] - matrix @ common[..., None]
        departure = prior @ np.linalg.solve(matrix @ prior + np.eye(len(prior)), misfit)
        return np.asarray(common + departure[..., 0])

    def _freedom(self) -> float:
        """Groups that differ by more than their noise are pulled less, by that ratio of variances."""
        freedom = 1.0
        squares = sum(float(one.human @ one.human) for one in self.samples.values())
        for _ in range(8):
            between, within = 0.0, squares
            for by_block in self._by_block.values():
                sums = by_block.sum(axis=0)
                curve = self._departed(sums, self._common, freedom * self._prior)
                between += (curve - self._common) @ sums[:, :-1] @ (curve - self._common)
                within += curve @ sums[:, :-1] @ curve - 2 * curve @ sums[:, -1]
            freedom = float(np.clip(between / max(within, 1e-12), 1, _MOST_FREEDOM))
        return freedom

    def _line(self, group: str | None, own: Floats, common: Floats) -> Line:
        """Cut to the scores that the group has, so that nothing is extrapolated."""
        values = _rising(self._departed(own, common, self._prior), own[..., :-1].sum(axis=-1) + 0.01)
        knots = self._knots
        low, high = knots[[0, -1]] if group is None else self.samples[group].span
        score = np.concatenate([[low], knots[(knots > low) & (knots < high)], [high]])
        return Line(score, np.maximum.accumulate(values @ _hats(knots, score).T, axis=-1))


def _knots(scores: Floats) -> Floats:
    """Halfway between even in score and even in rank: many metrics crowd near their best value."""
    steps = np.unique(np.quantile(scores, np.linspace(0, 1, 65)))
    blend = (np.linspace(0, 1, len(steps)) + (steps - steps[0]) / np.ptp(steps)) / 2
    return np.interp(np.linspace(0, 1, _KNOTS), blend, steps)


def _hats(knots: Floats, scores: Floats) -> Floats:
    """The matrix that interpolates values at the knots."""
    return np.column_stack([np.interp(scores, knots, unit) for unit in np.eye(len(knots))])


def _bending(knots: Floats) -> Floats:
    """A straight line is all but free. The small terms keep the equations solvable whatever is held out."""
    gaps, rises = np.diff(knots)[:, None], np.diff(np.eye(len(knots)), axis=0)
    bends = np.diff(rises / gaps, axis=0) * np.sqrt(gaps[1:] * gaps[:-1])
    return np.asarray(_STIFFNESS * bends.T @ bends + 1e-6 * rises.T @ rises + 1e-9 * np.eye(len(knots)))


def _departures(knots: Floats, common: Floats) -> Floats:
    """How groups may differ, as a covariance: by a shift in score, in human value, and smoothly."""
    slope = np.gradient(common, knots)
    slope /= np.sqrt(np.mean(slope**2)) or 1
    place = np.linspace(0, 1, len(knots))
    apart = 6 * np.abs(place[:, None] - place)
    # Matérn's 3/2 kernel is as rough as the spline, so a group can undo the common curve's wiggles.
    return np.asarray(np.outer(slope, slope) + 1 + (1 + apart) * np.exp(-apart) / 2)


def _rising(values: Floats, weights: Floats) -> Floats:
    """Isotonic regression of every row at once, by its min-max formula."""
    rows, weights = np.atleast_2d(values.copy(), weights)
    falling = (np.diff(rows) < 0).any(axis=1)
    own, weights = rows[falling], weights[falling]
    best = np.full_like(own, -np.inf)
    for start in range(own.shape[1]):
        means = (own * weights)[:, start:].cumsum(axis=1) / weights[:, start:].cumsum(axis=1)
        best[:, start:] = np.maximum(best[:, start:], np.minimum.accumulate(means[:, ::-1], axis=1)[:, ::-1])
    rows[falling] = best
    return rows.reshape(values.shape)
