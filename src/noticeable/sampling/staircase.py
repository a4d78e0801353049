"""Levitt's (1971) transformed up-down staircase, on a ladder whose rung 0 is the mildest."""

from dataclasses import dataclass, field

THRESHOLDS = ("notice", "dislike", "hate")

FOUND, UNFINISHED = "found", "unfinished"
BEFORE_MILDEST, BEYOND_WORST = "before the mildest level", "beyond the worst level"

# Pushing past an end of the ladder this many times in a row shows that the threshold is not on it.
_MOST_PUSHES = 3


@dataclass
class Staircase:
    """Steps to a worse rung after `down` answers in a row short of the threshold, and back after one past it.

    It settles where 0.5^(1/down) of the answers fall short: 79.4, 70.7 and 50% for 3, 2 and 1.
    """

    rungs: int
    down: int
    step: int
    reversals: int
    averaged: int
    rung: int = 0
    _turns: list[int] = field(default_factory=list)
    _direction: int = 0
    _short: int = 0
    _pushes: int = 0

    def tell(self, reached: bool) -> None:
        """Whether the answer at the current rung reached the threshold."""
        self._short = 0 if reached else self._short + 1
        if reached or self._short == self.down:
            self._short = 0
            self._move(-1 if reached else 1)

    @property
    def status(self) -> str:
        if len(self._turns) >= self.reversals:
            return FOUND
        if self._pushes >= _MOST_PUSHES:
            return BEYOND_WORST if self._direction > 0 else BEFORE_MILDEST
        return UNFINISHED

    @property
    def turns(self) -> list[int]:
        """The rungs whose mean is the threshold."""
        return self._turns[-self.averaged :] if self.status == FOUND else []

    def _move(self, direction: int) -> None:
        if direction == -self._direction:
            self._turns.append(self.rung)
            self.step = max(self.step // 2, 1)
        target = min(max(self.rung + direction * self.step, 0), self.rungs - 1)
        self._pushes = self._pushes + 1 if target == self.rung else 0
        self.rung, self._direction = target, direction
