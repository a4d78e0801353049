"""Is `corrected` right, and are the verdicts? Simulated studies of 50 references and 2,400 answers.

Each study has one family of truth and six metrics: a perfect one, two level-only ones, one that is truly
better than that by 0.08, one of some other strength and kind of error, and one that is inverted in a single
category. Usage: verdict_accuracy.py [STUDIES [FIRST_SEED]]
"""

import sys

import numpy as np
import pandas as pd
from scipy import stats
from simulated_verdicts import ERRORS, TRUTHS, conditions_table, metric_with, run_study, true_within

from noticeable.scaling.fit import Evidence, Options
from noticeable.scaling.free import free_scales
from noticeable.tables.names import KEY
from noticeable.validation.guessing import GuessingTest
from noticeable.validation.human import human_from_answers
from noticeable.validation.table import Validator
from noticeable.validation.thresholds import Thresholds
from noticeable.validation.verdict import BAD_VERDICTS

STRENGTHS = (0.95, 0.85, -0.9, 0.7, 0.3, 0.9, 0.0, 0.5, -0.5)
INVERSIONS = (-0.5, -0.3, -0.5)
SCOPES = ("pooled", "within", "category")


def one_study(number):
    rng = np.random.default_rng(number)
    family, error = list(TRUTHS)[number % len(TRUTHS)], list(ERRORS)[number % len(ERRORS)]
    table = conditions_table().assign(bpp=np.nan)
    table["true"] = TRUTHS[family](table, rng)
    odd = table["category"] == "c1"
    table.loc[odd, "true"] *= 2.5 / table[odd].groupby("reference")["true"].transform(np.ptp)
    scores = table[KEY].assign(perfect=np.log(table["true"]), level=table["level"].astype(float))
    scores["noisy level"] = rng.normal(scores["level"], 0.05)
    scores["other"] = metric_with(table, STRENGTHS[number % len(STRENGTHS)], error, rng)
    scores["better"] = metric_with(
        table, min(true_within(table, scores["level"]).mean() + 0.08, 1), error, rng
    )
    scores["inverted"] = metric_with(table, 0.85, error, rng)
    wrong = metric_with(table[odd], inversion := INVERSIONS[number % len(INVERSIONS)], error, rng)
    scores.loc[odd, "inverted"] = stats.zscore(wrong) * scores["inverted"].std() + scores["inverted"].mean()

    evidence = Evidence(run_study(table, rng).assign(observer="", protocol="pair", weight=1.0), table)
    validator = Validator(human_from_answers(evidence, None, rng), evidence, Thresholds(), scopes=SCOPES)
    found = validator.validate(scores.set_index(KEY), dict.fromkeys(scores.columns[2:], False)).table
    category = table["category"].to_numpy()[::12]

    def true_value(row):
        if row["scope"] == "pooled":
            return stats.spearmanr(scores[row["metric"]], table["true"]).statistic
        return true_within(table, scores[row["metric"]])[
            (row["group"] == "all") | (category == row["group"])
        ].mean()

    return found.assign(
        true=found.apply(true_value, axis=1), study=number, family=family, inversion=inversion, errs=error
    )


def guesser_is_named(number):
    table = conditions_table().assign(true=0.0)
    answers = run_study(table, np.random.default_rng(number)).assign(observer="", protocol="pair", weight=1.0)
    return GuessingTest(free_scales(Evidence(answers, table), Options()), table).could_be_guessing()


def summarise(rows):
    rows = rows.assign(
        error=rows["corrected"] - rows["true"],
        covers=rows["true"]
        .between(rows["corrected_low"], rows["corrected_high"])
        .where(rows["true"] <= 0.95),
    ).astype({"covers": float})
    rows["size"] = rows["error"].abs()
    figures = {"bias": ("error", "mean"), "mean_error": ("size", "mean"), "coverage": ("covers", "mean")}
    print(rows.groupby("scope").agg(**figures, rows=("error", "size")).round(3))
    rows["band"] = pd.cut(rows["true"], [-1, -0.4, 0.4, 0.8, 0.95, 1.001])
    for key in ("family", "errs", "band"):
        print(rows.groupby([key, "scope"]).agg(**figures).unstack().round(3).to_string())

    # For new references, the truth is the mean over all that the study drew alike.
    alike = rows.query("metric in ('level', 'other') and scope == 'category' and group != 'c1'")
    anew = alike.groupby(["study", "metric"])["true"].transform("mean")
    print(
        "A category's interval covers new references in "
        f"{anew.between(alike['corrected_low'], alike['corrected_high']).mean():.1%}"
    )

    def studies_with(metric, verdicts):
        own = rows[rows["metric"] == metric]
        return (
            f"{own.loc[own['verdict'].isin(verdicts), 'study'].nunique()} of {own['study'].nunique()} studies"
        )

    print("A perfect metric struggles or worse, in any row:", studies_with("perfect", BAD_VERDICTS))
    print("A level-only metric tracks, in any row:", studies_with("level", ["tracks"]))
    print("The same with its ties broken at random:", studies_with("noisy level", ["tracks"]))
    perfect = rows[rows["metric"] == "perfect"]
    print(
        "A perfect metric tracks:",
        (perfect["verdict"] == "tracks").groupby(perfect["scope"]).mean().round(2).to_dict(),
    )
    odd = rows.query("metric == 'inverted' and group == 'c1'")
    print("Called inverted:", (odd["verdict"] == "inverted").groupby(odd["inversion"]).agg(["sum", "size"]))
    within = rows[rows["scope"] == "within"].pivot(
        index="study", columns="metric", values=["true", "corrected"]
    )
    lead = within.xs("better", axis=1, level=1) - within.xs("level", axis=1, level=1)
    lead = lead[lead["true"] > 0.075]
    print(
        f"The better metric ranks above the level in {(lead['corrected'] > 0).sum()} of {len(lead)} studies"
    )


if __name__ == "__main__":
    studies, first = (*map(int, sys.argv[1:]), 0, 0)[:2]
    numbers = range(first, first + (studies or 100))
    summarise(pd.concat(map(one_study, numbers), ignore_index=True))
    print(f"A guessing observer is named in {sum(map(guesser_is_named, numbers))} of {len(numbers)} studies")
