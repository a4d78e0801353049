"""The search for an encoder setting: the one nearest a target, or the lowest that reaches it."""

import math
from collections.abc import Callable, Sequence

import numpy as np

from noticeable.corpus.guess import Guess

# A guess that has missed this often does not know the image, and halving takes over.
_MOST_GUESSES = 5
_NEIGHBOURS = 2
# Files can grow again at the very bottom of a dial, so an exact search looks here before it goes lower.
_LOWEST_STEADY_PLACE = 5


class SettingSearch:
    """Searches a row of settings for a measure that mostly rises along it, and measures each one once.

    A `guess` only chooses what to measure next. Every answer rests on measurements.
    """

    def __init__(
        self, measure: Callable[[int], float], settings: Sequence[int], guess: Guess | None = None
    ) -> None:
        self._measure, self._settings, self._guess = measure, settings, guess
        # By place in the row.
        self._seen: dict[int, float] = {}
        # By target: how wide its bracket was before each step.
        self._gaps: dict[float, list[int]] = {}

    def nearest(self, target: float) -> int:
        """The best setting tried by the time that two neighbours enclose the target, or the row ends."""
        while self.step(target):
            pass
        # A dial that we have a guess for is one of ours. A plug-in's may be declared the wrong way round.
        if not self._guess and self._runs_backwards(target):
            last = len(self._settings) - 1
            self._settings, self._gaps = self._settings[::-1], {}
            self._seen = {last - place: value for place, value in self._seen.items()}
            while self.step(target):
                pass
        values = [self._seen[place] for place in sorted(self._seen)]
        if values != sorted(values):
            # The measure has been seen to fall, so a setting just outside the bracket may be nearer.
            below, above = self._bracket(target)
            for place in range(
                max(below - _NEIGHBOURS, 0), min(above + _NEIGHBOURS + 1, len(self._settings))
            ):
                self._at(place)
        best = min(self._seen, key=lambda place: (abs(self._seen[place] - target), place))
        return self._settings[best]

    def step(self, target: float, window: float = 0) -> bool:
        """Measure one more setting on the way to `target`, unless the search is settled."""
        if self.is_settled(target, window):
            return False
        below, above = self._bracket(target)
        gaps = self._gaps.setdefault(target, [])
        if self._guess and len(gaps) < _MOST_GUESSES:
            merit = self._guess.merit(self._seen, target, window)
            first = (
                _LOWEST_STEADY_PLACE
                if below < 0 and above > _LOWEST_STEADY_PLACE and not window
                else below + 1
            )
            place = first + int(np.argmax(merit[first:above]))
        else:
            # Interpolation creeps along a curved measure, so halve whenever it has not.
            shrinking = not gaps or 2 * (above - below) <= gaps[-1]
            share = self._share(below, above, target + window / 2) if shrinking else 0.5
            place = min(max(below + round(share * (above - below)), below + 1), above - 1)
        gaps.append(above - below)
        self._at(place)
        return True

    def is_settled(self, target: float, window: float = 0) -> bool:
        """Whether the lowest setting to reach `target` passes it by under `window`, or has none below."""
        below, above = self._bracket(target)
        return above - below <= 1 or self._seen.get(above, math.inf) < target + window

    def last_miss(self, target: float) -> int | None:
        """The setting that fell short, above which the search would go on."""
        below, _ = self._bracket(target)
        return self._settings[below] if below >= 0 else None

    def _at(self, place: int) -> float:
        if place not in self._seen:
            self._seen[place] = self._measure(self._settings[place])
        return self._seen[place]

    def _runs_backwards(self, target: float) -> bool:
        """Whether the search ran off the row, whose first setting then proves better than its last."""
        (below, above), last = self._bracket(target), len(self._settings) - 1
        # A dial's very ends can misbehave, so they are not asked if the first two settings tried rose.
        tried = [self._seen[place] for place in sorted(list(self._seen)[:2])]
        return (below < 0 or above > last) and tried[0] >= tried[-1] and self._at(0) > self._at(last)

    def _share(self, below: int, above: int, aim: float) -> float:
        rise = self._seen.get(above, math.inf) - self._seen.get(below, -math.inf)
        return (aim - self._seen[below]) / rise if math.isfinite(rise) else 0.5

    def _bracket(self, target: float) -> tuple[int, int]:
        reached = (place for place, value in self._seen.items() if value >= target)
        above = min(reached, default=len(self._settings))
        return max((place for place in self._seen if place < above), default=-1), above
