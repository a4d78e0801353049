"""AIC-HDR2025 again, with simulated observers: does the fit recover it, and do the checks fire when due?

Needs NOTICEABLE_DATA, for `scores/aic-hdr2025-jnd.csv`.
"""

import os
from pathlib import Path

import numpy as np
import pandas as pd
from simulated_studies import against_truth, aic3_study, published_hdr_values

import noticeable as nt


def bent(truth, shape):
    """The same ends of each ladder, joined by another curve of the bitrate."""

    def one_ladder(ladder):
        ends = ladder["bpp"].max(), ladder["bpp"].min()
        along = (shape(ladder["bpp"], *ends) - shape(ends[0], *ends)) / (
            shape(ends[1], *ends) - shape(ends[0], *ends)
        )
        return ladder.assign(true=ladder["true"].min() + along * np.ptp(ladder["true"]))

    return pd.concat(one_ladder(ladder) for _, ladder in truth.groupby(["reference", "codec"]))


def coverage_off_the_curve(truths):
    rng = np.random.default_rng(1)
    for name, truth in truths.items():
        fits = [nt.scale(aic3_study(truth, rng), truth, resamples=200) for _ in range(3)]
        covers = pd.concat(against_truth(fit, truth) for fit in fits)["covers"].mean()
        print(f"{name}: the default intervals cover {covers:.0%}", flush=True)


def main():
    truth = published_hdr_values(Path(os.environ["NOTICEABLE_DATA"], "scores/aic-hdr2025-jnd.csv"))
    rng = np.random.default_rng(0)

    for intervals in ("auto", "answers"):
        fits = [nt.scale(aic3_study(truth, rng), truth, intervals=intervals) for _ in range(5)]
        found = pd.concat(against_truth(fit, truth) for fit in fits)
        width = np.mean([fit.checks.set_index("check").loc["width at 1 JND", "value"] for fit in fits])
        print(
            f"intervals={intervals}: RMSE {(found['error'] ** 2).mean() ** 0.5:.3f} JND, bias "
            f"{found['error'].mean():+.3f}, coverage {found['covers'].mean():.1%}, width at 1 JND "
            f"{width:.2f} (published: 0.27)"
        )

    step = bent(truth, lambda bpp, high, low: np.tanh(4 * (bpp - (high + low) / 2) / (high - low)))
    cases = {
        "the model": (truth, {}, 50),
        "the model, no ties": (truth, {"ties": 0}, 25),
        "the model, many ties": (truth, {"ties": 0.45}, 25),
        "the model, observers' sensitivity ±15%": (truth, {"gain": 0.15}, 25),
        "straight curves": (bent(truth, lambda bpp, high, low: bpp), {}, 10),
        "power-law curves": (bent(truth, lambda bpp, high, low: 1 / bpp), {}, 10),
        "S-shaped curves": (step, {}, 10),
        "boosting with a knee": (truth, {"boost": lambda d: np.minimum(3 * d, 2.2 + 0.8 * d)}, 10),
    }
    coverage_off_the_curve({name: case[0] for name, case in cases.items() if name.endswith("curves")})
    for name, (values, options, studies) in cases.items():
        fits = [nt.scale(aic3_study(values, rng, **options), values, resamples=0) for _ in range(studies)]
        fired = [set(fit.checks.loc[fit.checks["flagged"], "check"]) for fit in fits]
        counts = pd.Series([check for checks in fired for check in checks]).value_counts().to_dict()
        print(f"{name}: checks fired in {sum(map(bool, fired))} of {studies} studies {counts}", flush=True)


if __name__ == "__main__":
    main()
