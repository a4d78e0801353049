"""Learning how large the `ladder` model's effects are, by average-information REML (Gilmour et al. 1995)."""

from typing import NamedTuple

import numpy as np

from noticeable.scaling.ladder_prior import IRREGULAR, starting_log_variances
from noticeable.support.arrays import Floats

# Of each log variance: an effect may well be three times larger or smaller than it starts.
_PRIOR_SD = 2.5
# Of the log of the factor on one reference's irregular variances, and that guess's worth in references.
_IRREGULARITY_SD, _IRREGULARITY_WEIGHT = 0.4, 2.0
_LONGEST_STEP = 0.7
# In JND, and as a share. Answers that never contradict each other would push the effects up without end.
_LARGEST_SD = (3.0, 1.0)
# Of the starting size. Sparse answers often fail to see an effect, and intervals would then leave it out.
_LEAST_SHARE = 0.75


class Lesson(NamedTuple):
    """What some answers say of the log variances: a quadratic that peaks where information·x = shift."""

    information: Floats
    shift: Floats


class Variances:
    """The lessons are kept as a sum, so that one reference's can be replaced without visiting the rest."""

    def __init__(self, effects: dict[str, tuple[float, float]]) -> None:
        self.logs = starting_log_variances(effects)
        self.values = np.exp(self.logs)
        self._information = np.eye(len(self.logs)) / _PRIOR_SD**2
        self._shift = self.logs / _PRIOR_SD**2
        self._largest = 2 * np.log(_LARGEST_SD).repeat(len(effects))
        self._smallest = self.logs + 2 * np.log(_LEAST_SHARE)
        self._last_step: Floats = np.zeros(len(self.logs))

    @property
    def uncertainty(self) -> Floats:
        """The covariance of the log variances."""
        return np.asarray(np.linalg.inv(self._information), dtype=float)

    def lesson(self, bases: Floats, pull: Floats, stiffness: Floats) -> Lesson:
        """`pull` and `stiffness` are the log evidence's slope and curvature in the prior's mean."""
        moves = self.moves(bases, pull)
        expected = self.values * (bases.reshape(len(bases), -1) @ stiffness.ravel())
        information = moves @ stiffness @ moves.T / 2
        return Lesson(information, (moves @ pull - expected) / 2 + information @ self.logs)

    def moves(self, bases: Floats, pull: Floats) -> Floats:
        """Each effect's share of the distance from the prior's mean to the posterior's."""
        return np.asarray(self.values[:, None] * (bases @ pull))

    def replace(self, old: Lesson | None, new: Lesson) -> None:
        self._information += new.information - (old.information if old else 0)
        self._shift += new.shift - (old.shift if old else 0)

    def step(self, pace: float) -> float:
        """Move towards the peak of the lessons, and say how far off it was, in standard errors."""
        slope = self._shift - self._information @ self.logs
        free = np.where(slope > 0, self.logs < self._largest, self.logs > self._smallest)
        step = np.zeros(len(slope))
        step[free] = np.linalg.solve(self._information[np.ix_(free, free)], slope[free])
        distance = float(np.sqrt(abs(step @ slope)))
        step *= pace / max(float(np.abs(step).max()) / _LONGEST_STEP, 1)
        # A step that turns back has overshot.
        self._last_step = step / 2 if step @ self._last_step < 0 else step
        self.logs = np.clip(self.logs + self._last_step, self._smallest, self._largest)
        self.values = np.exp(self.logs)
        return distance


class Irregularities:
    """Each reference has a factor on its irregular variances. How far those factors spread is learned too."""

    def __init__(self) -> None:
        # Of the factors' logs.
        self._variance = _IRREGULARITY_SD**2

    def step(self, before: float, lesson: Lesson, logs: Floats) -> tuple[float, float]:
        """A reference's log factor after one step on its own lesson, and the variance of that."""
        slope = float(IRREGULAR @ (lesson.shift - lesson.information @ logs)) - before / self._variance
        information = abs(float(IRREGULAR @ lesson.information @ IRREGULAR))
        # The true curvature is at most twice the average information, so this step never overshoots.
        step = slope / (2 * information + 1 / self._variance)
        return before + min(max(step, -_LONGEST_STEP), _LONGEST_STEP), 1 / (information + 1 / self._variance)

    def learn(self, found: Floats, pace: float) -> None:
        """From each reference's last step: the squares, over how much the answers determine."""
        logs, variances = found.T
        determined = float(np.maximum(1 - variances / self._variance, 0).sum()) + _IRREGULARITY_WEIGHT
        squares = float(logs @ logs) + _IRREGULARITY_WEIGHT * _IRREGULARITY_SD**2
        self._variance += pace / 2 * (min(squares / determined, _PRIOR_SD**2) - self._variance)
