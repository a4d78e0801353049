import numpy as np
import pandas as pd
import pytest
from scipy.special import ndtr

from noticeable.sampling.staircase import UNFINISHED, Staircase
from noticeable.scaling.sites import compare_gains, compare_offsets
from noticeable.scaling.thresholds import median_threshold, run_interval


def two_laboratories(rng, each=100):
    observer = np.arange(24).repeat(each)
    laboratory = np.where(observer < 12, "north", "south")
    return pd.DataFrame(
        {"observer": observer, "laboratory": laboratory, "weight": 1.0, "reference": "r", "condition": "c"}
    ), rng.normal(size=24)[observer]


@pytest.mark.parametrize(("ratio", "differ"), [(1, False), (2, True)])
def test_a_laboratory_that_sees_more_is_found_and_observers_who_differ_are_no_alarm(ratio, differ):
    rng = np.random.default_rng(0)
    answers, own = two_laboratories(rng, 400)
    gap, gain = rng.uniform(-2, 2, len(own)), np.exp(0.3 * own) * np.where(answers["observer"] < 12, ratio, 1)
    better = np.where(rng.random(len(gap)) < ndtr(0.6745 * gain * gap), "a", "b")
    sites = compare_gains(answers.assign(gap=gap, better=better), "laboratory")
    north, south = sites.table["effect"]
    assert sites.differ == differ
    assert north / south == pytest.approx(ratio, rel=0.25)
    # Twelve observers who differ by 30% leave about ±20%; their 4,800 answers alone would say ±6%.
    assert (sites.table["high"] / sites.table["effect"]).between(1.1, 1.4).all()


def test_a_laboratory_that_rates_higher_is_found():
    rng = np.random.default_rng(0)
    ratings, own = two_laboratories(rng)
    ratings["residual"] = 0.2 * own + rng.normal(size=len(own)) + 0.6 * (ratings["observer"] < 12)
    sites = compare_offsets(ratings, "laboratory")
    means = ratings.groupby("laboratory")["residual"].mean()
    assert sites.table["effect"].to_numpy() == pytest.approx(means - means.mean())
    assert sites.differ
    assert compare_offsets(ratings.assign(laboratory="north"), "laboratory") is None
    assert compare_offsets(ratings.assign(condition=ratings["laboratory"]), "laboratory") is None


@pytest.mark.parametrize(
    ("levels", "median"),
    [([3, 4, 5, np.inf, np.inf], 5), ([3, 4, np.inf, np.inf, np.inf], np.inf), ([-np.inf, 2, 4, 9], 3)],
)
def test_a_run_that_left_its_ladder_counts_as_beyond_that_end(levels, median):
    runs = pd.DataFrame({"level": levels, "weight": 1.0, "reference": "r", "observer": range(len(levels))})
    found = median_threshold(runs.assign(low=runs["level"] - 1, high=runs["level"] + 1))
    assert found.level == median
    assert np.isinf([found.low, found.high]).any()


@pytest.mark.parametrize(("down", "z"), [(3, -0.82), (1, 0)])
def test_one_runs_interval_covers_the_level_that_it_seeks(down, z):
    rng, covered, widths = np.random.default_rng(0), [], []
    for _ in range(150):
        run, centre, seen = Staircase(20, down, 4, 8, 6), rng.uniform(7, 14), []
        while run.status == UNFINISHED:
            seen.append((run.rung + 1, run.rung + 1 > rng.normal(centre, 2)))
            run.tell(seen[-1][1])
        levels, reached = np.array(seen).T
        low, high = run_interval(levels, reached == 1, (1, 20), down)
        covered.append(low < centre + 2 * z < high)
        widths.append(high - low)
    assert np.mean(covered) > 0.9
    assert np.median(widths) < 10
