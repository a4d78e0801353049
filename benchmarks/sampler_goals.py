"""How well each design's simulated answers serve a Davidson scale, which assumes no order."""

import numpy as np
import pandas as pd
from sampler_truths import KEY, accuracy, bent_ladders, made_ladders, run_study

import noticeable as nt

DESIGNS = {
    "validation": {"goal": "validation"},
    "scale": {"goal": "scale"},
    "fixed": {"strategy": "fixed"},
    "asap": {"strategy": "asap"},
    "random": {"strategy": "random"},
}


def measure(seed, **design):
    truth = (made_ladders, bent_ladders)[seed % 2](np.random.default_rng(seed))
    sampler, answers = run_study(truth, 2400, seed=seed, ties=0.2, **design)
    both = truth.merge(nt.scale(answers, resamples=0).table[[*KEY, "jnd"]], on=KEY, suffixes=("_true", ""))
    pairs = both.merge(both, on=["reference", "level"]).query("codec_x < codec_y")
    right = (pairs["jnd_x"] > pairs["jnd_y"]) == (pairs["jnd_true_x"] > pairs["jnd_true_y"])
    original = (answers[["a", "b"]] == "original").any(axis=1)
    ranks = both.groupby("reference")[["jnd", "jnd_true"]].rank()
    return {
        "within": ranks["jnd"].corr(ranks["jnd_true"]),
        "pooled": both["jnd"].corr(both["jnd_true"], method="spearman"),
        "same level in order": right.mean(),
        "ladder RMSE": accuracy(sampler.estimate(), truth)[0],
        "cross-codec": (~original & (answers["a"].str[:2] != answers["b"].str[:2])).mean(),
        "original": original.mean(),
        "fewest": answers["reference"].value_counts().min(),
    }


if __name__ == "__main__":
    rows = {
        name: pd.DataFrame([measure(seed, **design) for seed in range(100, 108)]).mean()
        for name, design in DESIGNS.items()
    }
    print(pd.DataFrame(rows).T.round(3).to_string())
