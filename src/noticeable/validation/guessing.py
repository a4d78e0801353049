"""Whether answers can be told from guessing, with no metric. It holds however the questions were chosen."""

from collections.abc import Collection, Sequence

import numpy as np
import pandas as pd
from scipy import stats

from noticeable.scaling.free import FreeModel, FreeScale, ties_and_wins
from noticeable.scaling.likelihoods import Davidson
from noticeable.tables.names import KEY, ORIGINAL

# Each of the two tests passes a guesser this often at most.
_LEVEL, _LEVEL_IN_A_PART = 0.005, 0.05
_SPREADS_IN_JND = (0.4, 0.8, 1.6)


class GuessingTest:
    """Answers are no guesses if they follow the levels, either way, or if some scale explains them far
    better than a coin does. Both tests add up over references.
    """

    def __init__(self, scales: Sequence[FreeScale], conditions: pd.DataFrame) -> None:
        ties, wins = ties_and_wins(scales)
        # The coin's own best ν, for both sides of the comparison.
        likelihood = Davidson(2 * ties / max(wins, 0.5))
        levels = conditions.set_index(KEY)["level"].astype(float).to_dict()
        rows = {}
        for scale in scales:
            answers, tally = scale.comparisons, scale.tally
            coin = likelihood.loglik(tally.cells, tally.counts, np.zeros(len(answers.conditions)))
            level = np.array(
                [
                    0 if name == ORIGINAL else levels.get((answers.reference, name), np.nan)
                    for name in answers.conditions
                ]
            )
            step = (level[answers.other] - level[answers.chosen])[~answers.tie]
            weight = answers.weight[~answers.tie]
            odds = [FreeModel(likelihood, sd).log_evidence(scale) - coin for sd in _SPREADS_IN_JND]
            rows[answers.reference] = [weight[step > 0].sum().round(), weight[step < 0].sum().round(), *odds]
        self._table = pd.DataFrame(rows).T

    def could_be_guessing(self, references: Collection[str] | None = None) -> bool:
        """In the whole study, or in a part, which is held to less: someone who can see was looking."""
        rows = self._table if references is None else self._table[self._table.index.isin(list(references))]
        milder, harsher, *log_odds = rows.sum()
        level, odds = (_LEVEL, len(log_odds) / _LEVEL) if references is None else (_LEVEL_IN_A_PART, 1)
        follows_levels = 2 * stats.binom.cdf(min(milder, harsher), milder + harsher, 0.5) < level
        return not (follows_levels or max(log_odds) > np.log(odds))


class SpreadTest:
    """Ratings are no guesses if a reference's opinion scores differ by more than their errors allow."""

    def __init__(self, encodes: pd.DataFrame) -> None:
        """`encodes` has the `human` values and their `error`."""
        reference, precision = encodes["reference"], encodes["error"] ** -2.0
        total, weight = (
            one.groupby(reference).transform("sum") for one in (precision * encodes["human"], precision)
        )
        squares = (precision * (encodes["human"] - total / weight) ** 2).groupby(reference)
        self._table = pd.DataFrame({"squares": squares.sum(), "freedom": squares.size() - 1})

    def could_be_guessing(self, references: Collection[str] | None = None) -> bool:
        rows = self._table if references is None else self._table[self._table.index.isin(list(references))]
        squares, freedom = rows.sum()
        return not stats.chi2.sf(squares, freedom) < (_LEVEL if references is None else _LEVEL_IN_A_PART)
