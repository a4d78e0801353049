"""The search for the encoder setting that comes nearest a target."""

from collections.abc import Callable


class SettingSearch:
    """Searches whole numbers for a measure that mostly rises with them, and measures each one once."""

    def __init__(self, measure: Callable[[int], float], lowest: int, highest: int) -> None:
        self._measure = measure
        self._lowest, self._highest = lowest, highest
        self._seen: dict[int, float] = {}

    def nearest(self, target: float) -> int:
        """The best setting tried by the time that two neighbours enclose the target, or the range ends."""
        previous_gap = None
        while True:
            below, above = self._bracket(target)
            gap = above - below
            if gap <= 1:
                return min(self._seen, key=lambda setting: (abs(self._seen[setting] - target), setting))
            share = 0.5
            # Interpolation creeps along a curved measure, so halve whenever it has not.
            shrinking = previous_gap is None or 2 * gap <= previous_gap
            if shrinking and below in self._seen and above in self._seen:
                share = (target - self._seen[below]) / (self._seen[above] - self._seen[below])
            setting = min(max(below + round(share * gap), below + 1), above - 1)
            self._seen[setting] = self._measure(setting)
            previous_gap = gap

    def _bracket(self, target: float) -> tuple[int, int]:
        reached = (setting for setting, value in self._seen.items() if value >= target)
        above = min(reached, default=self._highest + 1)
        return max((setting for setting in self._seen if setting < above), default=self._lowest - 1), above
