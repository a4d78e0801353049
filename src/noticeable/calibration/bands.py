"""Curves from a score to JND, each with the band in which a new reference's encodes fall."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from noticeable.calibration.conformal import source_quantile
from noticeable.calibration.curves import Curves, Line, Sample
from noticeable.calibration.profile import COVERAGE, Points
from noticeable.calibration.sources import student_factor
from noticeable.support.arrays import Floats

# The other categories' errors count as this many references of a category's own.
_BORROWED = 2
_MOST_WORTH = 4
# The band at 0 JND is at least this share of its mean width.
_NARROWEST = 0.25
# A curve that rises by less says nothing.
_LEAST_RISE = 0.05


def fit_points(samples: Mapping[str, Sample], sign: int) -> dict[str | None, Points | str]:
    """Each category's points and those of all together, or why there are none."""
    groups = [*samples, None] if samples else []
    if sum(one.sources.count for one in samples.values()) < 2:
        return dict.fromkeys(groups, "one reference cannot say how others would differ")
    if len({end for one in samples.values() for end in one.span}) < 2:
        return dict.fromkeys(groups, "all the scores are equal")
    curves = Curves(samples)
    apart = {name: _Errors.of(one, curves.held_out(name)) for name, one in samples.items()}
    together = _Errors.joined(
        [_Errors.of(one, curves.held_out(name, pooled=True)) for name, one in samples.items()]
    )
    spread = _Spread.of(_Errors.joined(list(apart.values())))
    found = {None: _points(curves.fitted(None), _Spread.of(together), together, None, sign)}
    by_category: dict[str | None, Points | str] = {}
    for name, own in apart.items():
        others = [errors for other, errors in apart.items() if other != name]
        by_category[name] = _points(
            curves.fitted(name), spread, own, _Errors.joined(others) if others else None, sign
        )
    return by_category | found


@dataclass(frozen=True)
class _Errors:
    """Of the JND predicted for references that the curve never saw. A reference's rows together weigh 1."""

    predicted: Floats
    size: Floats
    # The mean error of the row's reference.
    shared: Floats
    weight: Floats

    @classmethod
    def of(cls, sample: Sample, predicted: Floats) -> "_Errors":
        sources, predicted = sample.sources, predicted.clip(0)
        errors = (sample.human[None] if sample.draws is None else sample.draws) - predicted
        shared = np.hstack([(sources.sums(one) / sources.sums())[sources.block, 0] for one in errors])
        draws = len(errors)
        weight = np.tile(sources.weight / draws, draws)
        return cls(np.tile(predicted, draws), np.abs(errors).ravel(), shared, weight)

    @classmethod
    def joined(cls, parts: list["_Errors"]) -> "_Errors":
        return cls(*np.hstack([[one.predicted, one.size, one.shared, one.weight] for one in parts]))

    @property
    def references(self) -> int:
        return round(float(self.weight.sum()))

    @property
    def worth(self) -> float:
        """How many independent errors a reference is worth: more than one, if its encodes err apart."""
        shared = self.weight @ self.shared**2 / (self.weight @ self.size**2 + 1e-12)
        return float(1 / np.clip(shared, 1 / _MOST_WORTH, 1))


@dataclass(frozen=True)
class _Spread:
    """The mean error as a line in the predicted JND: images differ more where they are worse."""

    least: float
    growth: float

    @classmethod
    def of(cls, errors: _Errors) -> "_Spread":
        size, predicted = errors.size.mean() + 1e-9, errors.predicted - errors.predicted.mean()
        slope = predicted @ errors.size / (predicted @ predicted + 1e-9)
        growth = np.clip(slope, 0, (1 - _NARROWEST) * size / (errors.predicted.mean() + 1e-9))
        return cls(size - growth * errors.predicted.mean(), growth)

    def at(self, jnd: Floats) -> Floats:
        return self.least + self.growth * jnd

    def reach(self, errors: _Errors) -> float:
        """The multiple of the mean error that holds 90% of these."""
        return source_quantile(errors.size / self.at(errors.predicted), errors.weight, COVERAGE)


def _points(line: Line, spread: _Spread, own: _Errors, others: _Errors | None, sign: int) -> Points | str:
    jnd = line.human.clip(0)
    if np.ptp(jnd) < _LEAST_RISE:
        return "the JND does not rise as the score gets worse"
    borrowed = min(others.references, _BORROWED) if others else 0
    reaches = np.array([spread.reach(own), spread.reach(others or own)])
    reach = np.sqrt(np.average(reaches**2, weights=[own.references, borrowed]))
    # A category has too few references for a conformal guarantee, so Student's t allows for their number.
    freedom = (own.references + borrowed - 1) * own.worth
    half = spread.at(jnd) * reach * student_factor((1 + COVERAGE) / 2, freedom)
    jnd, low, high = np.maximum.accumulate([jnd, (jnd - half).clip(0), jnd + half], axis=1).round(4).tolist()
    return Points(score=(sign * line.score + 0.0).tolist(), jnd=jnd, low=low, high=high)
