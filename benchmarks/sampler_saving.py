"""How many simulated answers ASAP with a plain fit needs to match the sampler's 48 per reference.

python benchmarks/sampler_saving.py DATA [FAMILY]...
"""

import sys
from functools import partial

import numpy as np
import pandas as pd
from sampler_truths import (
    accuracy,
    answers_needed,
    bent_ladders,
    cut_to_twelve,
    made_ladders,
    partly_shuffled,
    plain_fit,
    published_tables,
    run_study,
    shuffled,
)

BUDGET = 48
ASAP_BUDGETS = [36, 48, 96, 144]
# Each family is run until about this many references have been simulated, and at least four times.
REFERENCES = 80
# The sampler's constants were chosen on lower seeds.
FIRST_SEED = 200


def families(data):
    """By name: what makes a truth, and the observer's lapses."""
    made = {
        "regular": made_ladders,
        "varied": partial(made_ladders, power=1, spread=(0.4, 0.3, 0.15)),
        "short": partial(made_ladders, span=1.5, noise=0.15),
        "long": partial(made_ladders, span=5, power=0.7),
        "2 codecs, 6 levels": partial(made_ladders, codecs=2, levels=6),
        "own steps": bent_ladders,
        "a fifth shuffled": lambda rng: partly_shuffled(made_ladders(rng), rng),
        "shuffled": lambda rng: shuffled(made_ladders(rng), rng),
        "shuffled, long": lambda rng: shuffled(made_ladders(rng, span=5), rng),
        "shuffled, 5 references": lambda rng: shuffled(made_ladders(rng, 5), rng),
    }
    for name, table in published_tables(data).items():
        made[name] = lambda _, table=table: table
        made[f"{name}, 12 encodes"] = partial(cut_to_twelve, table)
    return {name: (make, 0.02) for name, make in made.items()} | {"10% lapses": (made_ladders, 0.1)}


def errors(truth, seed, lapses):
    references = truth["reference"].nunique()
    sampler, _ = run_study(truth, BUDGET * references, seed=seed, lapses=lapses)
    found = dict(zip(("ladder", "coverage"), accuracy(sampler.estimate(), truth), strict=True))
    _, asked = run_study(truth, max(ASAP_BUDGETS) * references, seed=seed, lapses=lapses, strategy="asap")
    return found | {each: accuracy(plain_fit(asked[: each * references]), truth)[0] for each in ASAP_BUDGETS}


if __name__ == "__main__":
    for name, (make, lapses) in families(sys.argv[1]).items():
        if name in (sys.argv[2:] or [name]):
            studies = max(round(REFERENCES / make(np.random.default_rng(0))["reference"].nunique()), 4)
            seeds = range(FIRST_SEED, FIRST_SEED + studies)
            mean = pd.DataFrame([errors(make(np.random.default_rng(s)), s, lapses) for s in seeds]).mean()
            needed = answers_needed(mean[ASAP_BUDGETS], mean["ladder"], BUDGET)
            print(f"{name} ({studies} studies)", mean.round(3).to_dict(), "ASAP needs", needed, flush=True)
