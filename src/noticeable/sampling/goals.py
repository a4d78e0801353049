"""What the answers are for."""

from dataclasses import dataclass

import numpy as np

from noticeable.support.arrays import Floats, Mask
from noticeable.support.errors import InputError, unknown_name


@dataclass(frozen=True)
class Goal:
    # How much the gap between two levels of one codec matters, beside a gap between codecs.
    within_codec: float
    # The share of all interest that goes to the distances from the original.
    original: float
    # No reference falls below this share of the mean number of answers per encode.
    least_share: float
    # In JND: how far any condition is taken to stray from its ladder, whatever the other references say.
    doubt: float

    def interest(self, same_codec: Mask) -> Floats:
        """A weight for each gap of a reference whose condition 0 is the original, and 1 in all per encode."""
        encodes = len(same_codec) - 1
        weights = np.where(same_codec, self.within_codec, 1.0)
        weights[0] = weights[:, 0] = 0
        np.fill_diagonal(weights, 0)
        weights *= (1 - self.original) * encodes / (weights.sum() or 1)
        weights[0, 1:] = weights[1:, 0] = self.original / 2
        return weights


GOALS = {
    "scale": Goal(within_codec=1.0, original=0.25, least_share=0.5, doubt=0.0),
    # A metric is judged against a scale that assumes no order, which needs answers that the prior does not.
    "validation": Goal(within_codec=0.25, original=0.45, least_share=0.9, doubt=1.2),
}


def get_goal(name: str) -> Goal:
    if name not in GOALS:
        raise InputError(unknown_name("goal", str(name), GOALS))
    return GOALS[name]
