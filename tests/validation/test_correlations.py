import numpy as np
import pandas as pd
import pytest
from builders import ladders, simulated_answers

import noticeable as nt
from noticeable.sampling.simulated import truth_from_levels
from noticeable.scaling.fit import Evidence, Options
from noticeable.scaling.free import free_scales, learn_davidson
from noticeable.validation.correlations import Paired, correlate
from noticeable.validation.table import validation_table


def noise_free(scores, human):
    scores, human = np.asarray(scores, float), np.asarray(human, float)
    return Paired(scores, human, human[None])


@pytest.mark.parametrize(
    ("metric", "srocc", "plcc"), [("HDR-VDP-2", 0.946, 0.936), ("SSIMULACRA 2", 0.895, 0.906)]
)
def test_the_published_figures_of_aic_hdr2025(data, metric, srocc, plcc):
    table = pd.read_csv(data / "scores/aic-hdr2025-metrics.csv")
    for sign in (1, -1):
        found = correlate([noise_free(-sign * table[metric], table["jnd"])])
        assert found.srocc.value == pytest.approx(sign * srocc, abs=0.001)
        assert found.plcc.value == pytest.approx(sign * plcc, abs=0.001)


def test_the_logistic_straightens_a_curved_metric():
    scores = np.linspace(-4, 4, 30)
    found = correlate([noise_free(scores, 1 / (1 + np.exp(-3 * (scores - 1))))])
    assert found.pearson < 0.91
    assert found.plcc.value == pytest.approx(1, abs=1e-6)
    assert found.rmse < 1e-3


def test_constant_or_too_few_values_give_no_correlation():
    assert correlate([noise_free([1, 1, 1], [1, 2, 3])]) is None
    assert correlate([noise_free([1, 2], [1, 2])]) is None


def test_the_pooled_interval_counts_references_and_not_conditions():
    rng = np.random.default_rng(0)
    centres = rng.multivariate_normal([0, 0], [[1, 0.6], [0.6, 1]], 10)
    clustered = [noise_free(*(centre + rng.normal(0, 0.01, (50, 2))).T) for centre in centres]
    low, high = correlate(clustered).srocc.interval
    assert high - low > 0.5


def validate(truth, answers, **higher_is_better):
    evidence = Evidence(answers, truth)
    model = learn_davidson(free_scales(evidence, Options()))
    table = validation_table(evidence, model, higher_is_better, synthetic_votes=200)
    return table.set_index(["metric", "scope", "group"]).sort_index()


def test_direction_scope_and_synthetic_votes():
    conditions = pd.concat([ladders(6, "many"), ladders(2, "few")], ignore_index=True)
    truth = conditions.merge(truth_from_levels(conditions, np.random.default_rng(0)))
    truth = truth.assign(perfect=truth["jnd"], backwards=truth["jnd"], warped=-np.exp(truth["jnd"]))
    answers = simulated_answers(truth, 48, 0)
    table = validate(truth, answers, perfect=False, backwards=True, warped=True, level=False)
    perfect = table.loc["perfect"]
    assert set(perfect["verdict"]) == {"undecided"}
    assert 0.65 < perfect.loc[("within", "all"), "srocc"] < 0.9
    assert table.loc["warped", "srocc"].tolist() == pytest.approx(perfect["srocc"].tolist())
    assert table.loc["backwards", "plcc"].tolist() == pytest.approx((-perfect["plcc"]).tolist(), abs=1e-4)
    assert set(table.loc["backwards"].drop("reference")["verdict"]) == {"inverted"}
    assert perfect.loc["category", "interval_for"].to_dict() == {
        "few": "these images only",
        "many": "new images",
    }
    level = table.loc["level", "within", "all"]
    assert level["srocc_synthetic"] > level["srocc"] + 0.1


def test_guessing_is_undecided_whatever_the_metric_does():
    truth = ladders(6).assign(jnd=0.0)
    answers = simulated_answers(truth, 48, 1)
    # A metric that is the exact opposite of the noise.
    unlucky = truth[["reference", "condition"]].merge(nt.scale(answers).table)["jnd"]
    table = validate(truth.assign(unlucky=unlucky), answers, unlucky=True)
    assert table["srocc"].max() < -0.99
    assert set(table["verdict"]) == {"undecided"}
    assert table["reason"].str.contains("guessing").all()
