"""Whether answers can be told from guessing, with no metric and no assumed order."""

import numpy as np
from scipy.sparse import coo_array

from noticeable.scaling.comparisons import Tally

_COIN_TOSS_STUDIES = 999


def guessing_statistics(tally: Tally, rng: np.random.Generator) -> np.ndarray:
    """How unevenly the conditions win: first as answered, then with a coin tossed for every answer.

    The statistics of several references add up, and `guessing_p_value` reads the sum.
    """
    cells = tally.cells
    decided = cells.tie == 0
    counts = np.rint(tally.counts[decided]).astype(np.int64)
    columns = np.tile(np.arange(len(counts)), 2)
    ends = np.concatenate([cells.chosen[decided], cells.other[decided]])
    size = ends.max(initial=0) + 1
    signs = coo_array((np.repeat([1, -1], len(counts)), (ends, columns)), shape=(size, len(counts))).tocsr()
    tossed = 2 * rng.binomial(counts, 0.5, (_COIN_TOSS_STUDIES, len(counts))) - counts
    net_wins = signs @ np.vstack([counts, tossed]).T
    shown = np.maximum(abs(signs) @ counts, 1)
    return np.asarray((net_wins**2 / shown[:, None]).sum(axis=0))


def guessing_p_value(statistics: np.ndarray) -> float:
    return float(np.mean(statistics >= statistics[0] - 1e-9))
