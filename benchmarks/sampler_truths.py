"""True scales for the sampler's simulations, and a simulated observer's study of them."""

from pathlib import Path

import numpy as np
import pandas as pd

import noticeable as nt
from noticeable.sampling.simulated import SimulatedObserver

KEY = ["reference", "condition"]


def made_ladders(
    rng, references=50, codecs=4, levels=3, *, span=3.0, power=1.5, spread=(0.25, 0.2, 0.08), noise=0.0
):
    """Curves that reach about `span` JND.

    `spread` holds the log standard deviations of the reference, of the codec on it, and of the condition.
    `noise`, in JND, is added to every condition.
    """
    shape = (references, codecs, levels)
    jnd = span * (np.arange(1, levels + 1) / levels) ** power * rng.lognormal(0, 0.1, (codecs, 1))
    for depth, sd in enumerate(spread, start=1):
        jnd = jnd * rng.lognormal(0, sd, shape[:depth] + (1,) * (3 - depth))
    reference, codec, level = np.indices(shape).reshape(3, -1)
    jnd = (jnd + rng.normal(0, noise, shape)).ravel()
    return _truth([f"r{one}" for one in reference], [f"c{one}" for one in codec], level + 1, jnd)


def bent_ladders(rng, references=50):
    """Each codec on each reference climbs by steps of its own, drawn with no curve in common."""
    truth = made_ladders(rng, references)
    steps = rng.gamma(3, 1 / 3, (references, 4, 3)) * rng.uniform(0.6, 1.4, (references, 1, 1))
    return truth.assign(jnd=steps.cumsum(axis=2).ravel())


def shuffled(truth, rng):
    """The same values, dealt at random among each reference's encodes."""
    return truth.assign(jnd=truth.groupby("reference")["jnd"].transform(lambda own: rng.permutation(own)))


def partly_shuffled(truth, rng, share=0.2):
    odd = truth["reference"].isin(truth["reference"].unique()[:: round(1 / share)])
    return truth.assign(jnd=shuffled(truth, rng)["jnd"].where(odd, truth["jnd"]))


def published_tables(data):
    """Scales that people's answers gave, by name. The sources are credited in docs/sampling.md."""
    data = Path(data)
    hdr = pd.read_csv(data / "scores/aic-hdr2025-jnd.csv").query("level > 0")
    aic4 = pd.read_csv(data / "scores/aic4-jnd.csv").query("dlevel > 0")
    light = pd.read_csv(data / "expected/pwcmp-lightfield.csv").query("condition != 'Reference_0'")
    codec, level = light["condition"].str.rsplit("_", n=1, expand=True).T.to_numpy()
    return {
        "AIC-HDR2025": _truth(hdr["source"], hdr["codec"], hdr["level"], hdr["jnd"]),
        "AIC-4": _truth(aic4["img_num"], aic4["codec"], aic4["dlevel"], aic4["distortion"]),
        "light fields": _truth(light["scene"], codec, level.astype(int), -light["pwcmp_gaussian_fix0_jod"]),
    }


def cut_to_twelve(truth, rng):
    """Four of each reference's codecs, at three evenly spaced levels."""
    levels, codecs = np.sort(truth["level"].unique()), rng.permutation(truth["codec"].unique())
    kept = truth[truth["level"].isin(levels[np.rint(np.linspace(0, len(levels) - 1, 3)).astype(int)])]
    order = kept["codec"].map({codec: place for place, codec in enumerate(codecs)})
    return kept[order.groupby(kept["reference"]).rank(method="dense") <= 4]


def run_study(truth, answers, *, seed=0, lapses=0.02, ties=0.0, **options):
    """A sampler after that many simulated answers, and the answers."""
    sampler = nt.Sampler(truth.drop(columns="jnd"), seed=seed, **options)
    observer = SimulatedObserver(np.random.default_rng([seed, 1]), lapses, ties)
    jnd, rows = truth.set_index(KEY)["jnd"].to_dict(), []
    for _ in range(answers):
        reference, a, b = question = sampler.ask()
        rows.append((*question, observer.better(jnd.get((reference, a), 0), jnd.get((reference, b), 0))))
        sampler.tell(question, rows[-1][-1])
    return sampler, pd.DataFrame(rows, columns=["reference", "a", "b", "better"])


def plain_fit(answers):
    """Thurstone under the weak default prior: without any, most of these references have no finite scale."""
    return nt.scale(answers, model="thurstone", screen=False, resamples=0).table


def answers_needed(errors, target, budget):
    """In words, the multiple of `budget` at which `errors`, indexed by answers, first fall to `target`."""
    answers, logs = (
        np.log(errors.index.to_numpy(float)),
        np.log(np.minimum.accumulate(errors.to_numpy(float))),
    )
    factor = np.exp(np.interp(-np.log(target), -logs, answers)) / budget
    beyond = "over " if np.log(target) < logs[-1] else "under " if np.log(target) > logs[0] else ""
    return f"{beyond}{factor:.1f}×"


def accuracy(scale, truth):
    """The RMSE once each reference's mean error is taken out, and how often the intervals cover.

    The original counts towards the first. A condition without a number counts as its reference's mean.
    """
    originals = truth[["reference"]].drop_duplicates().assign(condition="original", jnd=0.0)
    both = pd.concat([originals, truth])[[*KEY, "jnd"]].merge(scale, "left", KEY, suffixes=("_true", ""))
    error = both["jnd"].fillna(both.groupby("reference")["jnd"].transform("mean")) - both["jnd_true"]
    centred = error - error.groupby(both["reference"]).transform("mean")
    scaled = both[(both["condition"] != "original") & both["jnd"].notna()]
    covered = scaled["jnd_true"].between(scaled["low"], scaled["high"])
    return float(np.sqrt((centred**2).mean())), float(covered.mean())


def _truth(reference, codec, level, jnd):
    columns = {"reference": reference, "codec": codec, "level": level, "jnd": jnd}
    truth = pd.DataFrame({name: np.asarray(column) for name, column in columns.items()})
    truth = truth.astype({"reference": "str", "codec": "str"})
    return truth.assign(condition=truth["codec"] + "_" + truth["level"].astype("str"))
