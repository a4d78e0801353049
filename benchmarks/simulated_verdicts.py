"""Families of truths and of metrics with a known agreement, for the verdict's benchmark and tests."""

import numpy as np
import pandas as pd
from scipy import stats
from scipy.special import ndtr

from noticeable.sampling.sampler import Sampler

CATEGORIES = 7


def conditions_table(references=50):
    rows = [
        (f"r{reference:02}", f"{codec}_{level}", f"c{reference % CATEGORIES}", codec, level)
        for reference in range(references)
        for codec in "wxyz"
        for level in (1, 2, 3)
    ]
    return pd.DataFrame(rows, columns=["reference", "condition", "category", "codec", "level"])


def _per(table, keys, rng):
    """A standard normal number per group, for each row."""
    group = table.groupby(keys).ngroup().to_numpy()
    return rng.standard_normal(group.max() + 1)[group]


def _multiplied(table, rng, span=2.5):
    factors = 0.3 * _per(table, "reference", rng) + 0.25 * _per(table, ["reference", "codec"], rng)
    return span * (table["level"] / 3) ** 1.2 * np.exp(factors + 0.12 * rng.standard_normal(len(table)))


def _added(table, rng):
    effects = 0.3 * _per(table, "reference", rng) + 0.35 * _per(table, ["reference", "codec"], rng)
    return np.abs(table["level"] - 0.3 + 0.2 * _per(table, "codec", rng) + rng.normal(effects, 0.3))


def _steps(table, rng):
    """Each codec's ladder climbs by its own random steps."""
    return pd.Series(rng.gamma(2, 0.6, len(table))).groupby([table["reference"], table["codec"]]).cumsum()


TRUTHS = {
    "multiplied": _multiplied,
    "added": _added,
    "random steps": _steps,
    "long ladders": lambda table, rng: _multiplied(table, rng, span=5),
    "shuffled": lambda table, rng: (
        _multiplied(table, rng, 3).groupby(table["reference"]).transform(rng.permutation)
    ),
}


def _codec_and_content(table, size, rng):
    """Wrong about codecs, shifted by content, and saturating."""
    error = (
        _per(table, "codec", rng) + _per(table, ["reference", "codec"], rng) + rng.normal(0, 0.5, len(table))
    )
    return np.tanh((table["true"] + 0.6 * _per(table, "reference", rng) + size * error) / 4)


# Each gives a metric's scores, larger for worse, from the size of its error.
ERRORS = {
    "noise": lambda table, size, rng: table["true"] + size * rng.standard_normal(len(table)),
    "ratio": lambda table, size, rng: np.log(table["true"]) + size * rng.standard_normal(len(table)),
    "outliers": lambda table, size, rng: table["true"] + size * rng.standard_t(2, len(table)),
    "codec and content": _codec_and_content,
}


def true_within(table, scores):
    ranks = pd.DataFrame({"score": scores, "true": table["true"]}).groupby(table["reference"]).rank()
    return stats.pearsonr(*(ranks[name].to_numpy().reshape(-1, 12) for name in ranks), axis=1).statistic


def metric_with(table, srocc, family, rng):
    """Scores whose true SROCC within references is about `srocc`."""
    seed, low, high = rng.integers(2**31), -6.0, 5.0

    def scores(size):
        return ERRORS[family](table, size, np.random.default_rng(seed))

    for _ in range(12 if abs(srocc) < 1 else 0):
        middle = (low + high) / 2
        low, high = (
            (middle, high)
            if true_within(table, scores(np.exp(middle))).mean() > abs(srocc)
            else (low, middle)
        )
    return (1 if srocc >= 0 else -1) * scores(np.exp(low) if abs(srocc) < 1 else 0)


def run_study(table, rng, answers_per_reference=48, strategy="ladder", lapses=0.02):
    """The answers of a simulated Thurstone observer to the sampler's questions."""
    jnd = table.set_index(["reference", "condition"])["true"].to_dict()
    sampler = Sampler(
        table.drop(columns="true"), goal="validation", strategy=strategy, seed=int(rng.integers(2**31))
    )
    rows = []
    for chance in rng.random(answers_per_reference * table["reference"].nunique()):
        reference, a, b = question = sampler.ask()
        prefers_a = lapses / 2 + (1 - lapses) * ndtr(
            0.6745 * (jnd.get((reference, b), 0) - jnd.get((reference, a), 0))
        )
        rows.append((reference, a, b, "a" if chance < prefers_a else "b"))
        sampler.tell(question, better=rows[-1][-1])
    return pd.DataFrame(rows, columns=["reference", "a", "b", "better"])
