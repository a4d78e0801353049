"""What every way of choosing questions provides."""

from abc import ABC, abstractmethod

import numpy as np

from noticeable.sampling.goals import Goal
from noticeable.sampling.ledger import Ledger, Pair
from noticeable.support.arrays import Floats, Mask


class Strategy(ABC):
    def __init__(self, ledger: Ledger, goal: Goal, rng: np.random.Generator) -> None:
        self.ledger, self.goal, self.rng = ledger, goal, rng

    @abstractmethod
    def choose(self) -> Pair:
        """An allowed pair of an available reference."""

    def catch_up(self) -> None:  # noqa: B027
        """Take in all the answers now, where that is otherwise spread over the coming questions."""


def best_pair(reference: int, worth: Floats, choices: Mask) -> Pair:
    return Pair(reference, *divmod(int(np.where(choices, worth, -np.inf).argmax()), len(worth)))
