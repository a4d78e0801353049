"""Simulated studies with a known truth, for the benchmarks and the tests."""

from itertools import combinations, permutations

import numpy as np
import pandas as pd
from scipy.special import ndtr

CONDITIONS = np.array(["original", *(f"{codec}_{level}" for codec in "wxyz" for level in (1, 2, 3))])


def choose(gap, rng, ties=0.2):
    """Thurstone answers where b is worse than a by `gap` JND. Equal images tie that share of the time."""
    prefers_a, chance = ndtr(0.6745 * gap), rng.random(len(gap))
    tie = np.abs(chance - prefers_a) < 2 * ties * prefers_a * (1 - prefers_a)
    return np.where(tie, "tie", np.where(chance < prefers_a, "a", "b"))


def ladder_study(rng, *, references, answers, observers=1, span=3.0, gain=0.0, taste=0.0):
    """Random pairs, `answers` per reference, on ladders that reach about `span` JND.

    Each observer sees every gap scaled by their own factor (standard deviation `gain`), and each condition
    moved by their own taste (in JND).
    """
    scale = rng.lognormal(0, 0.25, (references, 1, 1)) * rng.lognormal(0, 0.2, (references, 4, 1))
    jnd = np.insert((span * scale * [0.2, 0.55, 1]).reshape(references, 12), 0, 0, axis=1)
    seen = rng.normal(jnd * rng.normal(1, gain, (observers, 1, 1)), taste)
    reference = np.arange(references).repeat(answers)
    observer = np.arange(len(reference)) % observers
    a = rng.integers(13, size=len(reference))
    b = (a + rng.integers(1, 13, len(a))) % 13
    better = choose(seen[observer, reference, b] - seen[observer, reference, a], rng)
    rows = {
        "reference": reference,
        "a": CONDITIONS[a],
        "b": CONDITIONS[b],
        "better": better,
        "observer": observer,
    }
    truth = {
        "reference": np.arange(references).repeat(13).astype(str),
        "condition": np.tile(CONDITIONS, references),
    }
    return pd.DataFrame(rows), pd.DataFrame({**truth, "true": jnd.ravel()})


def published_hdr_values(path):
    """The encodes of `aic-hdr2025-jnd.csv`, as a conditions table with `true`."""
    table = pd.read_csv(path).query("level > 0").rename(columns={"source": "reference", "jnd": "true"})
    table["condition"] = table["codec"] + "_" + table["level"].astype(str)
    return table[["reference", "condition", "codec", "level", "bpp", "true"]]


def exponential_ladders(rng, references=2, codecs="xyz"):
    """Five bitrates per codec, on curves that follow the AIC-3 model exactly."""
    rows = []
    for reference in range(references):
        for codec in codecs:
            mildest, worst = rng.uniform(0.25, 0.6), rng.uniform(2.5, 3.5)
            for level, bpp in enumerate([2.0, 1.6, 1.2, 0.8, 0.4], start=1):
                jnd = worst * (mildest / worst) ** ((bpp - 0.4) / 1.6)
                rows.append((f"r{reference}", f"{codec}_{level}", codec, level, bpp, jnd))
    return pd.DataFrame(rows, columns=["reference", "condition", "codec", "level", "bpp", "true"])


def aic3_study(truth, rng, *, observers=24, gain=0.0, ties=0.2, boost=lambda d: 1.8 * d + 0.1 * d**2):
    """AIC-HDR2025's design, plain and boosted, with each observer answering every question.

    Each ladder's pairs are asked both ways round, the original included. A fifth as many more cross codecs
    at similar bitrates.
    """
    questions = []
    for reference, encodes in truth.groupby("reference"):
        within = [
            pair
            for _, own in encodes.groupby("codec")
            for pair in permutations(["original", *own["condition"]], 2)
        ]
        across = [(x, y) for x, y in combinations(encodes.itertuples(), 2) if x.codec != y.codec]
        across.sort(key=lambda pair: abs(np.log(pair[0].bpp / pair[1].bpp)))
        mirrored = [
            (x.condition, y.condition)[::way] for x, y in across[: len(within) // 10] for way in (1, -1)
        ]
        jnd = dict(zip(encodes["condition"], encodes["true"], strict=True), original=0.0)
        questions += [(reference, a, b, jnd[a], jnd[b]) for a, b in within + mirrored]
    asked = pd.DataFrame(questions, columns=["reference", "a", "b", "a_jnd", "b_jnd"])
    asked = asked.merge(pd.DataFrame({"protocol": ["plain", "boosted"]}), how="cross")
    asked = asked.merge(pd.DataFrame({"observer": range(observers)}), how="cross")
    a, b = (
        np.where(asked["protocol"] == "boosted", boost(jnd), jnd)
        for jnd in (asked.pop("a_jnd"), asked.pop("b_jnd"))
    )
    return asked.assign(better=choose((b - a) * rng.normal(1, gain, observers)[asked["observer"]], rng, ties))


def against_truth(fit, truth):
    """The encodes' fitted values, with their `error` and whether the interval `covers` the truth."""
    table = (
        fit.table.merge(truth[["reference", "condition", "true"]])
        .query("condition != 'original'")
        .dropna(subset="jnd")
    )
    return table.assign(
        error=table["jnd"] - table["true"], covers=table["true"].between(table["low"], table["high"])
    )
