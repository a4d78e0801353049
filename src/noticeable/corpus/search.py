"""The search for the encoder setting that comes nearest a target."""

from collections.abc import Callable, Sequence


class SettingSearch:
    """Searches a row of settings for a measure that mostly rises along it, and measures each one once."""

    def __init__(self, measure: Callable[[int], float], settings: Sequence[int]) -> None:
        self._measure, self._settings = measure, settings
        # By place in the row.
        self._seen: dict[int, float] = {}

    def nearest(self, target: float) -> int:
        """The best setting tried by the time that two neighbours enclose the target, or the row ends."""
        previous_gap = None
        while True:
            below, above = self._bracket(target)
            gap = above - below
            if gap <= 1:
                best = min(self._seen, key=lambda place: (abs(self._seen[place] - target), place))
                return self._settings[best]
            share = 0.5
            # Interpolation creeps along a curved measure, so halve whenever it has not.
            shrinking = previous_gap is None or 2 * gap <= previous_gap
            if shrinking and below in self._seen and above in self._seen:
                share = (target - self._seen[below]) / (self._seen[above] - self._seen[below])
            place = min(max(below + round(share * gap), below + 1), above - 1)
            self._seen[place] = self._measure(self._settings[place])
            previous_gap = gap

    def _bracket(self, target: float) -> tuple[int, int]:
        reached = (place for place, value in self._seen.items() if value >= target)
        above = min(reached, default=len(self._settings))
        return max((place for place in self._seen if place < above), default=-1), above
