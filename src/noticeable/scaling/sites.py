"""Whether laboratories, or displays, saw the same images alike.

Each site gets one number against the joint scale: a gain on every gap for comparisons, an offset for
ratings. Whole observers are left out for its interval, and dealt among the sites at random for the test.
"""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.sparse import csr_array
from scipy.special import stdtrit

from noticeable.scaling.likelihoods import PROBIT_PER_JND, log_chance
from noticeable.support.arrays import Floats, Indices
from noticeable.tables.names import KEY

LEVEL = 0.005
_PERMUTATIONS = 1999
_MOST_SITES = 12
# One observer's answers are taken in runs of this many, where there is nobody else to compare with.
_RUN = 20
_LOG_GAINS = np.linspace(-2.5, 2.5, 101)
_LAPSES = 0.02


@dataclass(frozen=True)
class Sites:
    # `site`, `observers`, `answers`, and the `effect` with its `low` and `high`.
    table: pd.DataFrame
    p: float

    @property
    def differ(self) -> bool:
        return self.p < LEVEL


def compare_gains(answers: pd.DataFrame, column: str) -> Sites | None:
    """`answers` have the `gap` in JND by which the scale puts b behind a. The joint gain is 1."""
    if (rows := _at_sites(answers[answers["gap"].notna()], column, ["reference"])) is None:
        return None
    share = rows["better"].map({"a": 1.0, "tie": 0.5, "b": 0.0}).to_numpy(float)
    gaps, gap = np.unique(np.concatenate([rows["gap"], -rows["gap"]]).round(3), return_inverse=True)
    votes = np.concatenate([share * rows["weight"], (1 - share) * rows["weight"]])
    loglik = log_chance(PROBIT_PER_JND * np.outer(gaps, np.exp(_LOG_GAINS)), _LAPSES)
    sites = _compare(rows, csr_array((votes, (np.tile(rows["unit"], 2), gap))) @ loglik, _LOG_GAINS)
    sites.table[["effect", "low", "high"]] = np.exp(sites.table[["effect", "low", "high"]].clip(-5, 5))
    return sites


def compare_offsets(ratings: pd.DataFrame, column: str) -> Sites | None:
    """`ratings` have their `residual` from the opinion score. The joint offset is 0."""
    if (rows := _at_sites(ratings, column, KEY)) is None:
        return None
    offsets = np.linspace(-1.1, 1.1, 23) * max(rows["residual"].abs().max(), 1)
    weight, pull = (
        np.bincount(rows["unit"], one) for one in (rows["weight"], rows["weight"] * rows["residual"])
    )
    return _compare(rows, np.outer(pull, offsets) - np.outer(weight, offsets**2 / 2), offsets)


def _at_sites(answers: pd.DataFrame, column: str, seen: list[str]) -> pd.DataFrame | None:
    """The answers of the largest sites, each with its `site` and the `unit` that it is resampled with.

    What only one site has `seen` is left out: the joint scale is that site's own there, and cannot differ.
    """
    site = answers[column].astype("str").replace("", None)
    site = site.where(site.groupby([answers[name] for name in seen]).transform("nunique") > 1)
    names = site.value_counts().index[:_MOST_SITES]
    if len(names) < 2:
        return None
    rows = answers.assign(site=site)[site.isin(names)]
    own = rows.groupby("site").cumcount() // _RUN if rows["observer"].nunique() == 1 else rows["observer"]
    return rows.assign(unit=rows.groupby(["site", own]).ngroup())


def _compare(rows: pd.DataFrame, logliks: Floats, grid: Floats) -> Sites:
    """`logliks` has a row per unit, and a column per effect on the `grid`."""
    site, names = pd.factorize(rows.groupby("unit")["site"].first(), sort=True)
    joint, found = _peak(logliks.sum(axis=0), grid)[0], []
    for number, name in enumerate(names):
        own, there = logliks[site == number], rows["site"] == name
        effect, margin = float(_peak(own.sum(axis=0), grid)[0] - joint), np.nan
        if len(own) > 1:
            left_out = _peak(own.sum(axis=0) - own, grid)[0]
            margin = stdtrit(len(own) - 1, 0.975) * np.sqrt((len(own) - 1) * left_out.var())
        found.append(
            (
                name,
                rows.loc[there, "observer"].nunique(),
                there.sum(),
                effect,
                effect - margin,
                effect + margin,
            )
        )

    def fit_apart(labels: Indices) -> float:
        return float(_peak((np.arange(len(names))[:, None] == labels) @ logliks, grid)[1].sum())

    rng, observed = np.random.default_rng(0), fit_apart(site)
    as_good = sum(fit_apart(rng.permutation(site)) >= observed - 1e-7 for _ in range(_PERMUTATIONS))
    table = pd.DataFrame(found, columns=["site", "observers", "answers", "effect", "low", "high"])
    return Sites(table, (1 + as_good) / (1 + _PERMUTATIONS) if len(site) > len(names) else np.nan)


def _peak(curves: Floats, grid: Floats) -> tuple[Floats, Floats]:
    """Where each curve is highest and how high, by a parabola through its three best points."""
    middle = np.clip(curves.argmax(axis=-1), 1, len(grid) - 2)
    around = np.take_along_axis(curves, np.asarray(middle)[..., None] + np.arange(-1, 2), axis=-1)
    before, top, after = np.moveaxis(around, -1, 0)
    slope, bend = (after - before) / 2, np.maximum(2 * top - before - after, 1e-12)
    step = np.clip(slope / bend, -1, 1)
    return grid[middle] + step * (grid[1] - grid[0]), top + step * slope - step**2 * bend / 2
