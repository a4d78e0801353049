"""The saving on people's own answers, replayed.

Half the observers form a pool. A strategy may ask only about pairs for which the pool still holds an
answer, and gets one of those at random, without replacement. Its scale is compared with the Thurstone
scale of the other half.

    python benchmarks/sampler_replay.py DATA [SPLITS]
"""

import sys
from itertools import combinations
from pathlib import Path

import numpy as np
import pandas as pd
from sampler_truths import KEY, accuracy, answers_needed, plain_fit

import noticeable as nt
from noticeable.sampling.question import Question

BUDGET = 48
BASELINES = ["asap", "random"]
BASELINE_BUDGETS = [24, 48, 72, 96, 144, 192, 288]


def studies(data):
    """Of JPEG AI's answers, those within its own ladder: the other codecs are barely asked about."""
    folder = Path(data) / "answers"
    yield "light fields", nt.read_answers(folder / "pwcmp-lightfield.csv")
    for name, file in (("JPEG AI, boosted", "btc"), ("JPEG AI, plain", "ptc")):
        answers = nt.read_answers(folder / f"jpeg-ai-sdr25-{file}.csv.gz").query("kind != 'bias' and a != b")
        yield name, answers[answers["a_codec"].isin(["0", "6"]) & answers["b_codec"].isin(["0", "6"])]


def split(answers, rng):
    """The pool, and the held-out observers' scale."""
    observers = rng.permutation(np.sort(answers["observer"].unique()))
    if answers.groupby("reference")["observer"].nunique().min() < len(observers) / 2:
        # People saw different references, so each reference's own observers are halved.
        place = answers["observer"].map({name: index for index, name in enumerate(observers)})
        pooled = place.groupby(answers["reference"]).rank(method="dense") % 2 == 0
    else:
        pooled = answers["observer"].isin(observers[::2])
    held_out = plain_fit(answers[~pooled]).query("condition != 'original'").dropna(subset="jnd")
    return answers[pooled], held_out[[*KEY, "codec", "level", "jnd"]]


def replay(pool, held_out, each, rng, **options):
    """`each` answers per reference from the pool, in the order in which the strategy asks for them."""
    left = {}
    for reference, a, b, better in rng.permutation(pool[["reference", "a", "b", "better"]].to_numpy()):
        question = Question(reference, a, b)
        left.setdefault(question.unordered(), []).append((question, better))
    sampler = nt.Sampler(held_out.drop(columns="jnd"), seed=int(rng.integers(2**31)), **options)
    for reference, names in held_out.groupby("reference")["condition"]:
        for pair in combinations(sorted(["original", *names]), 2):
            if (reference, *pair) not in left:
                sampler.exclude((reference, *pair))
    rows = []
    for _ in range(each * held_out["reference"].nunique()):
        asked = sampler.ask().unordered()
        question, better = left[asked].pop()
        sampler.tell(question, better)
        rows.append((*question, better))
        if not left[asked]:
            sampler.exclude(asked)
    return sampler, pd.DataFrame(rows, columns=["reference", "a", "b", "better"])


def errors(answers, rng):
    pool, held_out = split(answers, rng)
    references = held_out["reference"].nunique()
    found = {
        ("ladder", BUDGET): accuracy(replay(pool, held_out, BUDGET, rng)[0].estimate(), held_out)[0],
        ("whole pool", 0): accuracy(plain_fit(pool), held_out)[0],
    }
    for strategy in BASELINES:
        asked = replay(pool, held_out, max(BASELINE_BUDGETS), rng, strategy=strategy)[1]
        for each in BASELINE_BUDGETS:
            found[strategy, each] = accuracy(plain_fit(asked[: each * references]), held_out)[0]
    return pd.Series(found)


if __name__ == "__main__":
    splits = int(sys.argv[2]) if len(sys.argv) > 2 else 10
    for name, answers in studies(sys.argv[1]):
        mean = pd.DataFrame([errors(answers, np.random.default_rng(seed)) for seed in range(splits)]).mean()
        print(f"{name}: ladder {mean['ladder', BUDGET]:.3f}, whole pool {mean['whole pool', 0]:.3f}")
        for strategy in BASELINES:
            needed = answers_needed(mean[strategy], mean["ladder", BUDGET], BUDGET)
            print(f"  {strategy} {mean[strategy].round(3).to_dict()} needs {needed}", flush=True)
