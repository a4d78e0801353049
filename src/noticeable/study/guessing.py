"""Whether a batch of ratings is likelier to come from someone who looked, or from someone who guessed.

A looker's ratings fall along each ladder, with some noise. How high they start and how fast they fall is the
looker's own affair, so the chance of a batch is averaged over many lookers. A guesser's do not depend on the
image. Only levels enter: screening by a metric would favour that metric.
"""

from collections import Counter
from collections.abc import Sequence
from functools import cache
from itertools import product
from math import lgamma, log

import numpy as np
import pandas as pd
from scipy.special import ndtr

from noticeable.support.arrays import Floats
from noticeable.tables.names import KEY, ORIGINAL

# The lookers, on a scale from 0, the worst rating, to 1, the best: the original's rating, the drop to the
# ladder's top, the fall along it, and the noise, which includes how ladders differ.
_STARTS = (0.6, 0.75, 0.9, 1.05, 1.2, 1.5, 2.0)
_DROPS = (0.0, 0.2, 0.5, 1.0)
_FALLS = (0.2, 0.4, 0.6, 0.8, 1.1, 1.5, 2.0, 3.0)
_NOISES = (0.12, 0.2, 0.28, 0.36)
_LAPSES = 0.05
_PLACES = 20
# A guesser's chances for the buttons are Dirichlet with one of these: from strong favourites to none.
_EVENNESS = (2, 1000)
# Guessing must explain the ratings this many times better, since most people look.
_BENEFIT_OF_DOUBT = 2


class GuessScreen:
    """Judges a batch alone, by a Bayes factor. A server waits for it: no pandas after the start."""

    def __init__(self, conditions: pd.DataFrame, steps: int) -> None:
        level = conditions["level"].astype(float)
        ladders = level.groupby([conditions["reference"], conditions["codec"]], dropna=False)
        rungs = ladders.transform("nunique")
        # An encode that is alone on its ladder may be of any quality.
        places = np.ceil(_PLACES * ladders.rank(method="dense") / rungs.where(rungs > 1))
        placed = conditions[KEY].assign(place=places.mask(conditions["condition"] == ORIGINAL, 0)).dropna()
        self._places = {
            (reference, condition): int(place) for reference, condition, place in placed.to_numpy()
        }
        self._chances = _log_chances(steps)

    def is_guessed(self, ratings: Sequence[tuple[str, str, int]]) -> bool:
        """Each is a reference, a condition and a rating from 1, the worst."""
        cells = [(self._places[one[:2]], one[2] - 1) for one in ratings if one[:2] in self._places]
        if not cells:
            return False
        place, rating = np.transpose(cells)
        counts, steps = [*Counter(rating).values()], self._chances.shape[1]
        guessers = [
            lgamma(steps * even)
            - lgamma(steps * even + len(cells))
            + sum(lgamma(even + count) - lgamma(even) for count in counts)
            for even in _EVENNESS
        ]
        lookers = self._chances[place, rating].sum(axis=0)
        return _log_mean(np.array(guessers)) - _log_mean(lookers) > log(_BENEFIT_OF_DOUBT)


@cache
def _log_chances(steps: int) -> Floats:
    """By place on the ladder (0 for the original), rating and looker."""
    start, drop, fall, noise = np.transpose([*product(_STARTS, _DROPS, _FALLS, _NOISES)])
    place = np.linspace(0, 1, _PLACES + 1)[:, None, None]
    cuts = np.r_[-np.inf, (np.arange(1, steps) - 0.5) / (steps - 1), np.inf][:, None]
    below = ndtr((cuts - (start - drop * (place > 0) - fall * place)) / noise)
    return np.asarray(np.log((1 - _LAPSES) * np.diff(below, axis=1) + _LAPSES / steps))


def _log_mean(logs: Floats) -> float:
    return float(logs.max() + log(np.exp(logs - logs.max()).mean()))
