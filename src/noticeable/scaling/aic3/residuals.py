"""How far each question's answers lie from the fit."""

import numpy as np
import pandas as pd
from scipy.special import rel_entr

from noticeable.scaling.aic3.search import Search
from noticeable.support.arrays import Floats

_SIMULATIONS = 200


def residuals(search: Search) -> pd.DataFrame:
    """A row per question, with the share of its answers for `a` and its deviance residual."""
    tally, names = search.design.tally, np.array(search.design.comparisons.conditions)
    cells = tally.cells
    _, first, question = np.unique(tally.sample.question_of_cell, return_index=True, return_inverse=True)
    a_chosen = cells.chosen < cells.other
    answers = np.bincount(question, tally.counts)
    observed = np.bincount(question, tally.counts * np.where(cells.tie, 0.5, a_chosen)) / answers
    fitted = np.clip(
        np.where(a_chosen, search.chosen_chance, 1 - search.chosen_chance)[first], 1e-12, 1 - 1e-12
    )
    a, b = np.minimum(cells.chosen, cells.other)[first], np.maximum(cells.chosen, cells.other)[first]
    return pd.DataFrame(
        {
            "reference": search.reference,
            "protocol": np.where(a >= len(names), "boosted", "plain"),
            "a": names[a % len(names)],
            "b": names[b % len(names)],
            "answers": answers,
            "observed": observed,
            "fitted": fitted,
            "residual": np.sign(observed - fitted)
            * np.sqrt(_deviance(answers / search.dispersion, observed, fitted)),
        }
    )


def expected_deviance(search: Search, questions: pd.DataFrame) -> tuple[float, float]:
    """The deviance's mean and variance under the model. Simulated: χ² fails on lopsided questions."""
    answers = np.maximum(np.rint(questions["answers"].to_numpy() / search.dispersion), 1).astype(np.int64)
    fitted, rng = questions["fitted"].to_numpy(), np.random.default_rng(0)
    observed = rng.binomial(answers, fitted, (_SIMULATIONS, len(answers))) / answers
    totals = _deviance(answers, observed, fitted).sum(axis=1)
    return float(np.mean(totals)) - search.best.peak.effective_parameters, float(np.var(totals))


def _deviance(answers: np.ndarray, observed: np.ndarray, fitted: Floats) -> Floats:
    return np.asarray(
        np.maximum(2 * answers * (rel_entr(observed, fitted) + rel_entr(1 - observed, 1 - fitted)), 0)
    )
