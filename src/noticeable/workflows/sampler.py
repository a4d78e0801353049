"""Choosing questions for an experiment that runs elsewhere."""

from noticeable.sampling import sampler
from noticeable.tables.conditions import read_conditions
from noticeable.tables.read import TableSource


class Sampler(sampler.Sampler):
    """Chooses the pairs that teach most about `conditions`, a table or its file, without seeing any metric.

    `goal` is "scale" or "validation". `strategy` is "ladder", or a baseline: "asap", "random" or "fixed".
    """

    def __init__(
        self, conditions: TableSource, goal: str = "scale", seed: int = 0, *, strategy: str = "ladder"
    ) -> None:
        super().__init__(read_conditions(conditions), goal, seed, strategy=strategy)
