from itertools import permutations

import numpy as np
import pytest
from scipy import stats

from noticeable.validation.comparison import holm, meng_rosenthal_rubin
from noticeable.validation.correlations import Compared, fisher_interval, spearman
from noticeable.validation.human import Measured


def exact(scores, human, owner=None):
    owner = np.zeros(len(human), int) if owner is None else owner
    return Compared(scores, Measured(human, human[None]), owner).correlate()


def test_fishers_interval():
    assert fisher_interval(0.85, 300) == pytest.approx((0.815, 0.879), abs=0.0005)


def test_the_logistic_straightens_a_curved_metric_and_keeps_its_sign():
    scores = np.linspace(-4, 4, 30)
    human = 1 / (1 + np.exp(-3 * (scores - 1)))
    for sign in (1, -1):
        found = exact(sign * scores, human)
        assert abs(found.pearson) < 0.91
        assert found.plcc.value == pytest.approx(sign, abs=1e-5)
        assert found.rmse < 1e-3


def test_the_pooled_interval_counts_references_and_not_conditions():
    rng = np.random.default_rng(0)
    points = rng.multivariate_normal([0, 0], [[1, 0.6], [0.6, 1]], 10).repeat(50, axis=0) + rng.normal(
        0, 0.01, (500, 2)
    )
    low, high = exact(*points.T, np.arange(10).repeat(50)).srocc.interval
    assert high - low > 0.5


def test_the_cross_codec_correlation_uses_cross_codec_pairs_alone():
    scores, human = np.random.default_rng(1).normal(size=(2, 9))
    codec = np.arange(9) // 3
    ranks = stats.rankdata([scores, human], axis=1)
    differences = [ranks[:, i] - ranks[:, j] for i, j in permutations(range(9), 2) if codec[i] != codec[j]]
    assert spearman(scores, human, codec) == pytest.approx(np.corrcoef(np.transpose(differences))[0, 1])
    assert spearman(scores, human, np.arange(9)) == pytest.approx(stats.spearmanr(scores, human).statistic)


def test_meng_rosenthal_rubin_is_standard_normal_for_equally_good_metrics():
    rng = np.random.default_rng(2)
    samples = rng.multivariate_normal([0, 0, 0], [[1, 0.7, 0.7], [0.7, 1, 0.8], [0.7, 0.8, 1]], (3000, 100))
    z = [meng_rosenthal_rubin(*np.corrcoef(sample.T)[[0, 0, 1], [1, 2, 2]], 100) for sample in samples]
    assert (np.mean(z), np.std(z)) == pytest.approx((0, 1), abs=0.05)


def test_holm():
    corrected = holm(np.array([0.01, 0.04, np.nan, 0.03, 0.005]))
    assert corrected == pytest.approx([0.03, 0.06, np.nan, 0.06, 0.02], nan_ok=True)
