"""How likely each answer is, given how far apart two images are.

Each likelihood is written once, in NumPy, as a function of the gap in JND: how much worse the other
image is. All are scaled so that, at 1 JND, the better image is chosen 75% of the time, ties split evenly.
"""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.interpolate import CubicSpline
from scipy.special import log_ndtr, ndtri

from noticeable.scaling.newton import GAP_GRID
from noticeable.scaling.problem import Cells
from noticeable.support.arrays import Floats

PROBIT_PER_JND = float(ndtri(0.75))
LOG_NU_RANGE = (-14.0, 8.0)


def log_chance(z: Floats, lapses: float) -> Floats:
    """Of a probit answer, from someone who tosses a coin that often."""
    seen = log_ndtr(z)
    return np.asarray(np.logaddexp(np.log(lapses / 2), np.log1p(-lapses) + seen) if lapses else seen)


class Likelihood(ABC):
    @abstractmethod
    def log_probabilities(self, gap: Floats) -> tuple[Floats, Floats]:
        """The log-likelihood of choosing an image that is better by `gap`, and that of a tie."""

    @cached_property
    def spline(self) -> Floats:
        """Cubic pieces by outcome, interval and power: all that the solver knows of a likelihood."""
        pieces = CubicSpline(GAP_GRID, np.column_stack(self.log_probabilities(GAP_GRID))).c
        return np.array(pieces.T, dtype=np.float64).ravel()

    def loglik(self, cells: Cells, counts: Floats, values: Floats) -> float:
        """Of the answers, with the stimuli at `values`."""
        win, tie = self.log_probabilities(values[cells.other] - values[cells.chosen])
        return float((counts[: len(win)] * np.where(cells.tie, tie, win)).sum())


@dataclass(frozen=True)
class Thurstone(Likelihood):
    """Case V (Thurstone 1927). A tie counts half each way, and the share `lapses` are tosses of a coin."""

    lapses: float = 0.0

    def log_probabilities(self, gap: Floats) -> tuple[Floats, Floats]:
        chosen, passed_over = (log_chance(sign * PROBIT_PER_JND * gap, self.lapses) for sign in (1, -1))
        return chosen, (chosen + passed_over) / 2


@dataclass(frozen=True)
class Davidson(Likelihood):
    """Bradley–Terry with ties (Davidson 1970). Ties are `nu` times as likely as a win between equals."""

    nu: float

    @property
    def theta_per_jnd(self) -> float:
        return float(2 * np.log((self.nu + np.sqrt(self.nu**2 + 12)) / 2))

    def log_probabilities(self, gap: Floats) -> tuple[Floats, Floats]:
        half = self.theta_per_jnd * gap / 2
        # ν is 0 only where nobody tied, but the spline needs a finite value all the same.
        tie = np.log(max(self.nu, 1e-100))
        # Over the likelier win's term, so that nothing overflows. Two calls of `logaddexp` take far longer.
        small = np.exp(-np.abs(half))
        total = np.abs(half) + np.log1p(small * (small + self.nu))
        return half - total, tie - total
