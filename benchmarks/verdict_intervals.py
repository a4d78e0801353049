"""How often the validation table's 95% intervals cover, in simulated studies.

The true value is what such studies measure on average: over new references where the interval speaks
of those, and over new answers about the same references where it speaks of these images only.
"""

import random

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

from noticeable.sampling.balanced import BalancedPairs
from noticeable.sampling.simulated import SimulatedObserver, truth_from_levels
from noticeable.scaling.comparisons import gather
from noticeable.scaling.free import learn_davidson
from noticeable.validation.correlations import Paired, average, correlate

STUDIES = 200
METRIC_NOISE = {"perfect": 0, "fair": 1, "unrelated": 1000}


def draw_references(count, rng):
    rows = [(str(r), f"{c}_{level}", c, level) for r in range(count) for c in "wxyz" for level in (1, 2, 3)]
    conditions = pd.DataFrame(rows, columns=["reference", "condition", "codec", "level"])
    truth = conditions.merge(truth_from_levels(conditions, rng))
    return truth.assign(**{name: rng.normal(truth["jnd"], sd) for name, sd in METRIC_NOISE.items()})


def run_study(truth, rng):
    jnd = truth.set_index(["reference", "condition"])["jnd"].to_dict()
    pairs, observer = BalancedPairs(truth, random.Random(rng.random())), SimulatedObserver(rng)
    rows = []
    for _ in range(4 * len(truth)):
        reference, a, b = question = pairs.ask()
        pairs.tell(question)
        rows.append((*question, observer.better(jnd.get((reference, a), 0), jnd.get((reference, b), 0)), 1))
    comparisons = gather(pd.DataFrame(rows, columns=["reference", "a", "b", "better", "weight"]))
    model = learn_davidson(comparisons)
    scales = [model.scale(one) for one in comparisons]
    for metric in METRIC_NOISE:
        scores = truth[metric].to_numpy().reshape(-1, 12)
        paired = [
            Paired(scores[int(one.reference)], one.jnd[1:], one.draws(200, rng)[:, 1:]) for one in scales
        ]
        for scope, found in (
            ("within", average([correlate([one]) for one in paired])),
            ("pooled", correlate(paired)),
        ):
            for name, estimate in (("srocc", found.srocc), ("plcc", found.plcc)):
                yield metric, scope, name, estimate.value, *estimate.interval


def main():
    rng = np.random.default_rng(0)
    rows = []
    for references in (1, 3, 7):
        for study in range(STUDIES):
            batch = 0 if references >= 5 else study // 40
            if references >= 5 or study % 40 == 0:
                truth = draw_references(references, rng)
            rows += [(references, batch, *row) for row in run_study(truth, rng)]
    keys = ["references", "metric", "scope", "statistic"]
    table = pd.DataFrame(rows, columns=[keys[0], "batch", *keys[1:], "value", "low", "high"])
    true = table.groupby([*keys, "batch"])["value"].transform("mean")
    table["covered"] = true.between(table["low"], table["high"])
    table["falsely_negative"] = (table["high"] < 0) & (true >= 0)
    summary = table.groupby(keys)[["value", "covered", "falsely_negative"]].mean().unstack("statistic")
    print(summary.round(3).to_string())


if __name__ == "__main__":
    with threadpool_limits(1):
        main()
