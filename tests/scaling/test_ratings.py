import numpy as np
import pandas as pd
import pytest
from simulated_studies import against_truth, ladder_study

import noticeable as nt

# Every thirteenth clip by name, from SUREAL 0.9.0's SubjectMLEModelProjectionSolver.
SUREAL_SCORES = {
    "BigBuckBunny_20_288_375.yuv": 1.32908,
    "BirdsInCage_50_288_550.yuv": 1.92375,
    "CrowdRun_80_1080_10000.yuv": 4.32258,
    "ElFuente2_50_720_3050.yuv": 2.91577,
    "FoxBird_95_1080_5800.yuv": 4.93619,
    "Seeking_50_720_2350.yuv": 3.18243,
    "Tennis_90_1080_4300.yuv": 4.60152,
}


def rate(truth, rng, observers, *, bias=0.0, noise=0.4):
    """Simulated ratings on a line from 5 at the original, falling by 0.8 per JND."""
    rows = truth.merge(pd.DataFrame({"observer": range(observers)}), how="cross")
    who = rows["observer"]
    centre = 5 - 0.8 * rows.pop("true") + rng.normal(0, bias, observers)[who]
    return rows.assign(rating=rng.normal(centre, np.broadcast_to(noise, observers)[who]))


def truth_of(references, rng):
    return ladder_study(rng, references=references, answers=1)[1]


def test_the_netflix_ratings_agree_with_sureal(data):
    fit = nt.scale(data / "answers/netflix-ratings.csv", prior=False, resamples=0)
    scores = fit.table.set_index("condition")["mos"]
    assert (fit.model, len(scores)) == ("ratings", 79)
    assert scores[list(SUREAL_SCORES)].to_dict() == pytest.approx(SUREAL_SCORES, abs=1e-4)
    observers = fit.observers.set_index("observer").loc[["1", "2", "3"]]
    assert observers["bias"].tolist() == pytest.approx([-0.19036, -0.20302, 0.24002], abs=1e-4)
    assert observers["inconsistency"].tolist() == pytest.approx([0.58239, 0.56857, 0.76718], abs=1e-4)


def test_an_erratic_observer_counts_for_little():
    rng = np.random.default_rng(0)
    truth = truth_of(4, rng)
    ratings = rate(truth, rng, 6, noise=[0.3] * 5 + [3])
    fit = nt.scale(ratings)
    both = fit.table.merge(truth).merge(
        ratings.groupby(["reference", "condition"], as_index=False)["rating"].mean()
    )
    assert (both["mos"] + 0.8 * both["true"]).std() < 0.5 * (both["rating"] + 0.8 * both["true"]).std()
    assert fit.observers["inconsistency"].idxmax() == 5


@pytest.mark.parametrize("observers", [4, 24])
def test_intervals_cover_the_mean_of_biased_observers(observers):
    rng, covered = np.random.default_rng(1), []
    for _ in range(60):
        truth = truth_of(2, rng)
        table = nt.scale(rate(truth, rng, observers, bias=0.3), resamples=200).table.merge(truth)
        covered += (5 - 0.8 * table["true"]).between(table["low"], table["high"]).tolist()
    assert 0.92 <= np.mean(covered) <= 0.99


def test_too_few_observers_give_a_message_and_not_a_false_certainty():
    rng = np.random.default_rng(2)
    truth = truth_of(1, rng)
    ratings = rate(truth, rng, 1)
    fit = nt.scale(ratings)
    assert fit.table.merge(ratings).eval("mos - rating").abs().max() < 1e-9
    assert fit.table["low"].isna().all()
    assert "no intervals" in fit.notes[0]
    with pytest.raises(nt.InputError, match="Keep the prior on"):
        nt.scale(rate(truth, rng, 3, noise=[0.1, 0.5, 1]), prior=False)


@pytest.mark.parametrize("prior", [True, False])
def test_unified_places_conditions_that_were_only_rated(prior):
    rng = np.random.default_rng(3)
    answers, truth = ladder_study(rng, references=4, answers=1500, observers=24)
    pairs = answers[(answers["reference"] < 3) & ~answers[["a", "b"]].isin(["z_3"]).any(axis=1)]
    fit = nt.scale([pairs, rate(truth, rng, 24)], prior=prior, resamples=200)
    found = against_truth(fit, truth)
    assert (fit.model, len(found)) == ("unified", 48)
    assert (found["error"] ** 2).mean() ** 0.5 < 0.2
    assert found["covers"].mean() > 0.85
    line = fit.parameters.loc[0, ["rating_at_0", "rating_per_jnd", "rating_noise"]]
    assert line.tolist() == pytest.approx([5, -0.8, 0.4], abs=0.08)
    alone = against_truth(nt.scale(pairs, model="thurstone", resamples=0), truth)
    assert found["error"].std() < alone["error"].std()


def test_unified_without_originals_or_without_a_line():
    rng = np.random.default_rng(4)
    answers, truth = ladder_study(rng, references=2, answers=1500)
    ratings = rate(truth, rng, 10)
    fit = nt.scale([one.replace("original", "a_first") for one in (answers, ratings)])
    table = fit.table
    assert "their 0 is another condition, such as a_first" in fit.notes[0]
    assert table.query("condition == 'a_first'")[["jnd", "low", "high"]].abs().max(axis=None) < 1e-9
    assert table.merge(truth).eval("jnd - true").abs().max() < 0.6
    with pytest.raises(nt.InputError, match="both rated and compared"):
        nt.scale([answers.query("reference == 0"), ratings.query("reference == '1'")])
    with pytest.raises(nt.InputError, match="unified model needs ratings"):
        nt.scale(answers, model="unified")


def test_training_rows_and_the_size_of_the_weights_change_nothing():
    rng = np.random.default_rng(5)
    ratings = rate(truth_of(1, rng), rng, 6)
    padded = pd.concat(
        [ratings.assign(kind="question", weight=100), ratings.assign(rating=1.0, kind="training")]
    )
    pd.testing.assert_frame_equal(nt.scale(padded).table, nt.scale(ratings).table)
