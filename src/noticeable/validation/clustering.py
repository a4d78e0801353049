"""How much less a crowd's answers say than as many independent ones would."""

from collections.abc import Iterable

import numpy as np
import pandas as pd
from scipy.special import ndtr

from noticeable.scaling.comparisons import Tally
from noticeable.scaling.likelihoods import PROBIT_PER_JND
from noticeable.support.arrays import Floats

# With fewer, the verdicts speak for those very observers.
_FEWEST_OBSERVERS = 20


def design_effect(fitted: Iterable[tuple[Tally, Floats]]) -> float:
    """From each reference's answers and its stimuli's values: the factor on their errors' variance.

    An observer's residuals on one stimulus are summed before they are squared, which is what resampling
    observers comes to in a linear fit (Liang and Zeger 1986).
    """
    together, apart, observers = 0.0, 0.0, set[int]()
    for tally, values in fitted:
        sample = tally.sample
        chosen, other, tie = (
            one[sample.cell] for one in (tally.cells.chosen, tally.cells.other, tally.cells.tie)
        )
        residual = sample.weight * (1 - tie / 2 - ndtr(PROBIT_PER_JND * (values[other] - values[chosen])))
        own = pd.factorize(np.tile(sample.observer, 2) * len(values) + np.concatenate([chosen, other]))[0]
        together += (np.bincount(own, np.concatenate([residual, -residual])) ** 2).sum()
        apart += 2 * (residual**2).sum()
        observers.update(np.unique(sample.observer).tolist())
    return max(together / apart, 1.0) if len(observers) >= _FEWEST_OBSERVERS and apart else 1.0
