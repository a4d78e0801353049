import numpy as np
import pytest
from builders import ladders, simulated_answers
from scipy.sparse.csgraph import connected_components
from scipy.special import ndtr

import noticeable as nt
from noticeable.sampling import asap
from noticeable.sampling.gain import explained
from noticeable.sampling.simulated import SimulatedObserver


@pytest.mark.parametrize(("gap", "variance"), [(0.0, 0.1), (1.5, 1.0), (-4.0, 3.0)])
def test_the_expected_fall_in_variance_matches_integration(gap, variance):
    grid = np.linspace(-20, 20, 8001)
    prior = np.exp(-((grid - gap) ** 2) / (2 * variance))
    chance = 0.01 + 0.98 * ndtr(0.67449 * grid)
    left = sum(
        (prior * one).sum() / prior.sum() * np.cov(grid, aweights=prior * one, ddof=0)
        for one in (chance, 1 - chance)
    )
    assert explained(gap, variance) * variance**2 == pytest.approx(variance - left, rel=1e-4)


def test_asaps_posterior_and_gains_match_importance_sampling():
    wins = np.array([[0, 3, 1, 0], [1, 0, 2, 0], [0, 1, 0, 0], [0, 0, 1, 0]], dtype=float)
    draws = np.random.default_rng(0).normal(0, 0.5**0.5, (100_000, 4))
    weights = np.prod(ndtr(draws[:, :, None] - draws[:, None]) ** wins, axis=(1, 2))
    assert asap.posterior(wins)[0] == pytest.approx(np.average(draws, 0, weights), abs=0.03)
    gains = asap.information_gains(wins, np.tril(np.ones((4, 4), bool), -1))
    # The pair with the most answers teaches least, and one with the barely seen condition most.
    assert gains[1, 0] == gains[gains > 0].min()
    assert gains.max() == gains[3].max()


def test_each_of_asaps_batches_is_a_spanning_tree():
    sampler = nt.Sampler(ladders(1), strategy="asap")
    names = ["original", *ladders(1)["condition"]]
    for _ in range(4):
        links = np.zeros((13, 13))
        for _ in range(12):
            question = sampler.ask()
            sampler.tell(question, "a")
            links[names.index(question.a), names.index(question.b)] = 1
        assert connected_components(links, directed=False)[0] == 1


def test_the_fixed_design_spreads_evenly_whatever_the_answers():
    answers, other = (simulated_answers(ladders(8).assign(jnd=jnd), 48, 0) for jnd in (1.0, np.arange(96.0)))
    assert answers[["reference", "a", "b"]].equals(other[["reference", "a", "b"]])
    assert set(answers["reference"].value_counts()) == {48}
    assert not answers.duplicated(["reference", "a", "b"]).any()
    assert (answers["a"].str[0] != answers["b"].str[0]).mean() > 0.8
    assert 0.1 < (answers[["a", "b"]] == "original").any(axis=1).mean() < 0.2


def test_a_simulated_observer_prefers_the_image_that_is_one_jnd_better_three_times_in_four():
    observer = SimulatedObserver(np.random.default_rng(0), lapses=0)
    worth = {"a": 1, "tie": 0.5, "b": 0}
    assert np.mean([worth[observer.better(2, 3)] for _ in range(20_000)]) == pytest.approx(0.75, abs=0.01)
