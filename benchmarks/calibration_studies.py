"""What a profile from a sparse, simulated study reads, and how often its band holds new references.

python benchmarks/calibration_studies.py [RUNS]

Each curve is read at the scores that a curve through the true values has at 1, 2 and 3 JND.
"""

import sys

import numpy as np
import pandas as pd
from calibration_accuracy import curves_of, within_bands
from simulated_studies import aic3_study, exponential_ladders
from simulated_verdicts import ERRORS, TRUTHS, conditions_table, metric_with, run_study

import noticeable as nt
from noticeable.calibration.judged import Judged

METRIC = "ssimulacra2"
READ_AT = (1, 2, 3)


def curves_from_answers(encodes, answers):
    return curves_of(encodes.assign(jnd=0.0), METRIC, Judged(encodes, nt.read_answers(answers)))


def trial(table, answers):
    """`table` has the judged references and new ones."""
    table = table.assign(jnd=table["true"], anchor=np.nan, bpp=table.get("bpp", np.nan))
    is_judged = table["reference"].isin(answers["reference"])
    encodes = table[is_judged]
    scale = nt.scale(answers, encodes.drop(columns="jnd"), screen=False, resamples=0).table
    scaled = encodes.drop(columns="jnd").merge(scale[["reference", "condition", "jnd"]])
    true, fitted = curves_of(encodes, METRIC)[None], curves_from_answers(encodes, answers)
    row = {"covered": np.mean(within_bands(fitted, table[~is_judged]), axis=0)[0]}
    for name, curve in (("answers", fitted[None]), ("scale", curves_of(scaled, METRIC)[None])):
        for jnd in READ_AT:
            if (score := true.score(jnd).value) is not None:
                row[f"{name} at {jnd}"] = curve.jnd(score).value
    return row


def pairs(truth, errors, rng):
    """28 references at 48 answers each, in seven categories; a metric whose SROCC is 0.9."""
    table = conditions_table(98)
    table["true"] = TRUTHS[truth](table, rng)
    table[METRIC] = -metric_with(table, 0.9, errors, rng)
    return trial(table, run_study(table[: 28 * 12], rng))


def triplets(share, rng):
    """Ten references, and one answer to this share of AIC-HDR2025's questions."""
    table = exponential_ladders(rng, 40).assign(category="")
    table[METRIC] = -table["true"] * rng.lognormal(0, 0.25, len(table))
    return trial(table, aic3_study(table[:150], rng, observers=1).sample(frac=share, random_state=rng))


if __name__ == "__main__":
    runs = int(sys.argv[1]) if len(sys.argv) > 1 else 8
    rng, errors = np.random.default_rng(0), [*ERRORS] * runs
    rows = [{"study": name, **pairs(name, one, rng)} for name in TRUTHS for one in errors[:runs]]
    rng = np.random.default_rng(1)
    rows += [{"study": f"aic3, {share:.0%}", **triplets(share, rng)} for share in (0.25, 1) * runs]
    print(pd.DataFrame(rows).groupby("study").agg(["mean", "std"]).round(2).to_string())
