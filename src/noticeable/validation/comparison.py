"""Which metrics differ significantly, pair by pair."""

from collections.abc import Mapping
from itertools import combinations

import numpy as np
import pandas as pd
from scipy.special import ndtr, stdtr, stdtrit

from noticeable.support.arrays import Floats
from noticeable.validation.correlations import FEWEST_TO_GENERALISE, can_correlate, spearman
from noticeable.validation.human import Human

_RESAMPLES = 4000
PAIR_COLUMNS = [
    *("metric", "other", "n", "pooled_difference", "mrr_z", "mrr_p"),
    *("within_difference", "within_low", "within_high", "within_p"),
]


def compare_metrics(human: Human, scores: Mapping[str, Floats]) -> pd.DataFrame:
    """Differences of SROCC with the measured scale, on the conditions that both metrics score.

    `mrr_p` takes the conditions as independent, as papers do. `within_p` resamples references, and is the
    one to trust. Both have Holm's correction.
    """
    references = [np.asarray(rows) for rows in human.encodes.groupby("reference").indices.values()]
    references = [rows for rows in references if len(rows) > 2]
    values, cache = human.measured.values, dict[tuple[str, bytes], float]()

    def srocc(name: str, rows: np.ndarray) -> float:
        if (key := (name, rows.tobytes())) not in cache:
            usable = can_correlate(values[rows])
            cache[key] = float(spearman(scores[name][rows], values[rows])) if usable else np.nan
        return cache[key]

    rows = []
    for first, second in combinations(scores, 2):
        both = np.isfinite(scores[first]) & np.isfinite(scores[second])
        common = np.flatnonzero(both)
        row: dict[str, object] = {"metric": first, "other": second, "n": len(common)}
        if human.pooled and len(common) > 3:
            one, other = srocc(first, common), srocc(second, common)
            z = meng_rosenthal_rubin(
                one, other, float(spearman(scores[first][common], scores[second][common])), len(common)
            )
            row |= {"pooled_difference": one - other, "mrr_z": z, "mrr_p": 2 * ndtr(-abs(z))}
        leads = np.array([srocc(first, own[both[own]]) - srocc(second, own[both[own]]) for own in references])
        rows.append(row | _resampled(leads[np.isfinite(leads)]))
    table = pd.DataFrame(rows, columns=PAIR_COLUMNS)
    return table.assign(**{name: holm(table[name].to_numpy(float)) for name in ("mrr_p", "within_p")})


def meng_rosenthal_rubin(first: float, second: float, mutual: float, count: int) -> float:
    """The z of two correlations with one variable, given the predictors' own (Meng et al. 1992)."""
    first, second, mutual = np.clip([first, second, mutual], -1 + 1e-12, 1 - 1e-12)
    mean_square = (first**2 + second**2) / 2
    share = min((1 - mutual) / (2 * (1 - mean_square)), 1)
    inflation = (1 - share * mean_square) / (1 - mean_square)
    return float(
        (np.arctanh(first) - np.arctanh(second)) * np.sqrt((count - 3) / (2 * (1 - mutual) * inflation))
    )


def holm(p_values: Floats) -> Floats:
    """Holm's step-down correction. NaN stays NaN, and counts as no test."""
    order = np.argsort(p_values)[: np.isfinite(p_values).sum()]
    corrected = np.full(len(p_values), np.nan)
    corrected[order] = np.minimum(np.maximum.accumulate(p_values[order] * np.arange(len(order), 0, -1)), 1)
    return corrected


def _resampled(leads: Floats) -> dict[str, object]:
    if len(leads) < FEWEST_TO_GENERALISE:
        return {"within_difference": leads.mean() if len(leads) else np.nan}
    means = np.random.default_rng(0).choice(leads, (_RESAMPLES, len(leads))).mean(axis=1)
    # Read through Student's t, since plain percentiles of a few references are too narrow.
    error = max(float(means.std()) * np.sqrt(len(leads) / (len(leads) - 1)), 1e-12)
    margin, mean = error * stdtrit(len(leads) - 1, 0.975), leads.mean()
    return {
        "within_difference": mean,
        "within_low": mean - margin,
        "within_high": mean + margin,
        "within_p": 2 * stdtr(len(leads) - 1, -abs(mean) / error),
    }
