"""How often a calibration's intervals hold the truth, in simulation and on public data in NOTICEABLE_DATA."""

import os
import sys
from pathlib import Path

import numpy as np
import pandas as pd
from simulated_corpora import SHAPES, SHIFTS, corpus, judged

from noticeable.calibration.bands import fit_points
from noticeable.calibration.fit_profile import samples_of
from noticeable.calibration.profile import Curve
from noticeable.calibration.values import OFFSET, WIDTH
from noticeable.workflows.calibrate import calibrate

SLOPES = {"photo": 0.04, "line art": 0.08, "text": 0.06}


def width_coverage(recipe, clips):
    """The share of new clips within the unclamped width."""
    width, curve = recipe.values[WIDTH], recipe.measured.curve
    centre = clips.get(width.details["around"], np.interp(clips["mos"], curve.human, curve.score))
    return np.mean(np.abs(clips["vmaf"] - centre) <= width.unclamped / 2)


def recipe_trials(runs, sources, *, predicted=False, **design):
    """A row per run and class: the offset's error, whether its interval covers, and the width's coverage."""
    rng, rows = np.random.default_rng(0), []
    for _ in range(runs):
        table = corpus(rng, sources, **design)
        recipes = calibrate(table if predicted else table.drop(columns="predicted_vmaf")).recipes
        for name, new in corpus(rng, 300, **design).groupby("content_class"):
            offset, (low, high) = (value := recipes[name].values[OFFSET]).unclamped, value.interval
            covered = low <= SHIFTS[name] <= high
            rows.append((name, offset - SHIFTS[name], covered, width_coverage(recipes[name], new)))
    return pd.DataFrame(rows, columns=["class", "error", "covered", "width_coverage"])


def curves_of(table, metric, answers=None):
    """A profile's curves by category, without waiting for verdicts."""
    samples = samples_of(table.assign(score=table[metric]), -1, answers)
    return {name: Curve(metric, name, True, "", points) for name, points in fit_points(samples, -1).items()}


def held_out_jnd(known, new, metric="ssimulacra2"):
    return within_bands(curves_of(known, metric), new)


def within_bands(curves, new):
    """For each new encode within the measured scores: whether the band holds its JND, and how wide it is."""
    found = []
    for category, score, jnd in new[["category", curves[None].metric, "jnd"]].itertuples(index=False):
        estimate = curves[category].jnd(score)
        if not estimate.outside:
            found.append((estimate.low <= max(jnd, 0) <= estimate.high, estimate.high - estimate.low))
    return found


def profile_trials(runs, references, **design):
    rng = np.random.default_rng(0)
    tables = ([judged(rng, count, SLOPES, **design) for count in (references, 10)] for _ in range(runs))
    return np.mean([one for known, new in tables for one in held_out_jnd(known, new)], axis=0)


def few_sources(runs, sources):
    """Each run's coverage, from so few sources that differ by more than one source's clips do."""
    rng, found = np.random.default_rng(0), []
    for _ in range(runs):
        known, new = (corpus(rng, count, clips=36, shifts={"ugc": 0}) for count in (sources, 100))
        found.append(width_coverage(calibrate(known.drop(columns="predicted_vmaf")).recipes["ugc"], new))
    return found


def simulated(runs):
    for shape, clips in [*((shape, 6) for shape in SHAPES), ("convex", 1)]:
        few, many = (
            recipe_trials(*size, shape=shape, clips=clips) for size in ((runs, 30), (runs // 4, 1000))
        )
        print(
            f"{shape}, {clips} clips a source: the interval covers {few['covered'].mean():.1%} with 30 "
            f"sources; largest bias {many.groupby('class')['error'].mean().abs().max():.2f} with 1,000; the "
            f"width covers {few['width_coverage'].mean():.1%} and {many['width_coverage'].mean():.1%}",
            flush=True,
        )
    covered = recipe_trials(runs // 2, 30, predicted=True)["width_coverage"].mean()
    print(f"The width around predicted_vmaf covers {covered:.1%} with 30 sources")
    for label, design in {
        "references differ most": {},
        "noise is most": {"between": 0.05, "noise": 0.5},
    }.items():
        shares = [
            f"{profile_trials(runs // 2, count, **design)[0]:.1%} with {count}" for count in (1, 3, 7, 30)
        ]
        print(
            f"A profile's band, where {label}, covers {', '.join(shares)} references a category", flush=True
        )
    for sources in (4, 5, 9):
        found = few_sources(runs, sources)
        print(f"{sources} sources: the width covers {np.mean(found):.1%} ± {np.std(found):.1%}")


def public(folder):
    for name, source in (("avt-nvc.csv", "source"), ("avt-hdr.csv", "src")):
        table = pd.read_csv(folder / name).dropna(subset="vmaf")
        width = calibrate(table).recipes["ugc"].values[WIDTH]
        refitted = [
            width_coverage(calibrate(table.drop(new.index)).recipes["ugc"], new)
            for _, new in table.groupby(source)
        ]
        print(
            f"{name}: width {width.unclamped:.1f} covers {np.mean(refitted):.1%} of a source left out of the "
            f"whole calibration ({width.details['unclamped_coverage']:.1%} as reported; by source "
            f"{np.sort(refitted).round(2)}); 3.5 covers {width.details['coverage']:.1%}"
        )
    table = pd.read_csv(folder / "aic-hdr2025-metrics.csv").rename(columns={"source": "reference"})
    table, shares = table.assign(category=""), {}
    for metric in table.columns[7:-1]:
        table[metric] *= -np.sign(table[metric].corr(table["jnd"], method="spearman"))
        folds = [held_out_jnd(table.drop(new.index), new, metric) for _, new in table.groupby("reference")]
        shares[metric] = np.mean([one for fold in folds for one in fold], axis=0)
    for metric in ("SSIMULACRA 2", "HDR-VDP-2"):
        print(f"AIC-HDR2025, {metric}: covers {shares[metric][0]:.1%}, {shares[metric][1]:.1f} JND wide")
    covered = np.array(list(shares.values()))[:, 0]
    print(f"All {len(covered)} metrics: {covered.mean():.1%} ({covered.min():.1%} to {covered.max():.1%})")


if __name__ == "__main__":
    simulated(int(sys.argv[1]) if len(sys.argv) > 1 else 200)
    public(Path(os.environ["NOTICEABLE_DATA"], "scores"))
