import numpy as np
import pandas as pd
import pytest
from simulated_studies import against_truth, aic3_study, exponential_ladders, published_hdr_values

import noticeable as nt


@pytest.fixture(scope="module")
def public(data):
    return nt.read_answers(*(data / f"answers/jpeg-ai-sdr25-{method}.csv.gz" for method in ("btc", "ptc")))


@pytest.fixture(scope="module")
def truth():
    return exponential_ladders(np.random.default_rng(0))


def fired(fit):
    return set(fit.checks.loc[fit.checks["flagged"], "check"])


def test_the_public_answers_give_the_expected_batches_and_the_highest_peaks(data, public):
    answers = public.query("a_codec in ('0', '6') and b_codec in ('0', '6')")
    fit = nt.scale(answers, prior=False, screen="aic3", resamples=0)
    batches = pd.read_csv(data / "expected/jpeg-ai-sdr25-batches.csv").set_index("assignment")
    ours = fit.batches.set_index("batch").loc[batches.index]
    assert len(fit.batches) == len(batches) == 698
    for column in ("accuracy", "consistency", "score", "kept"):
        assert ours[column].astype(float).tolist() == pytest.approx(batches[column], abs=1e-6)
    expected = pd.read_csv(data / "expected/jpeg-ai-sdr25-aic3.csv", dtype={"img_num": str})
    values = fit.table.set_index(["reference", "level"])["jnd"]
    loglik = fit.parameters.set_index("reference")["loglik"]
    assert len(expected) == 50
    for row in expected.itertuples():
        assert values[row.img_num, row.dlevel] == pytest.approx(row.jnd, abs=0.02)
        assert loglik[row.img_num] >= row.loglik - 0.0005, "the expected figure has three decimals"


def test_what_the_public_answers_leave_open_is_marked_and_spanned(public):
    fit = nt.scale(public, resamples=200)
    table = fit.table.set_index(["reference", "condition"])
    assert set(table.loc[table["codec"].isin(list("12345")), "status"]) == {"not identified"}
    assert [table.loc[(source, "6_1"), "status"] for source in "69"] == ["not identified"] * 2
    assert table.loc[("6", "6_1"), "low"] < 0.14 < 0.58 < table.loc[("6", "6_1"), "high"]
    assert table.loc[("10", "6_10"), "status"] == "ok"
    assert fired(fit) >= {"rival peak", "plain offset", "boosted below plain", "curve shape", "deviance"}
    widths = fit.checks.set_index("check")["value"]
    assert widths["width at 1 JND, across models"] > widths["width at 1 JND"] > 0


def test_the_published_hdr_values_are_recovered_from_simulated_answers(data):
    published = published_hdr_values(data / "scores/aic-hdr2025-jnd.csv")
    answers = aic3_study(published, np.random.default_rng(0))
    assert answers["protocol"].value_counts().to_dict() == {"plain": 720 * 24, "boosted": 720 * 24}
    found = against_truth(nt.scale(answers, published, resamples=300), published)
    assert len(found) == 100
    assert (found["error"] ** 2).mean() ** 0.5 < 0.25
    assert found["covers"].mean() > 0.85


def test_parameters_curves_and_bands(truth):
    fit = nt.scale(aic3_study(truth, np.random.default_rng(1), observers=200), truth, resamples=100)
    assert against_truth(fit, truth)["error"].abs().max() < 0.2
    assert fit.parameters["gamma1"].mean() == pytest.approx(1.8, abs=0.15)
    assert set(fit.table["status"]) == {"ok"}
    assert set(fit.curves.groupby(["reference", "codec"]).size()) == {100}
    assert (fit.curves["jnd"].between(fit.curves["low"], fit.curves["high"], inclusive="neither")).all()
    for table in (fit.table, fit.curves):
        rows = table.merge(fit.parameters, on=["reference", "codec"])
        assert rows["jnd"].tolist() == pytest.approx(rows["alpha"] * np.exp(-rows["beta"] * rows["bpp"]))
    assert fit.residuals["residual"].std() == pytest.approx(1, abs=0.15)
    not_sure = fit.checks.query("check == 'not sure'").set_index("group")["value"]
    assert not_sure["dropped"] > not_sure["third answer"] > not_sure["split"] == 0


def test_checks_seldom_fire_on_data_that_follows_the_model(truth):
    rng = np.random.default_rng(2)
    assert sum(bool(fired(nt.scale(aic3_study(truth, rng), truth, resamples=0))) for _ in range(20)) <= 2


def test_checks_fire_on_another_curve_or_another_boosting(truth):
    rng = np.random.default_rng(3)
    straight = nt.scale(aic3_study(truth.assign(true=3.3 - 1.5 * truth["bpp"]), rng), truth, resamples=0)
    assert fired(straight) >= {"curve shape", "deviance"}
    assert straight.checks.query("check == 'held-out level'")["value"].max() < 0
    stepped = aic3_study(truth, rng, boost=lambda d: d + 3 * (d > 0.8) + 0.5 * (d > 0))
    assert "quadratic boosting" in fired(nt.scale(stepped, truth, resamples=0))


def test_boosting_is_kept_rising(truth):
    answers = aic3_study(truth, np.random.default_rng(4), boost=lambda d: 3 * d - 0.7 * d**2)
    curves = nt.scale(answers, truth, resamples=0).curves.sort_values("jnd")
    assert curves.groupby(["reference", "codec"])["boosted_jnd"].is_monotonic_increasing.all()


def test_laboratories_and_thresholds_stand_beside_the_curve(truth):
    rng = np.random.default_rng(5)
    bright = aic3_study(truth, rng, observers=12).assign(laboratory="bright")
    dim = aic3_study(truth.assign(true=0.6 * truth["true"]), rng, observers=12).assign(laboratory="dim")
    answers = pd.concat([bright, dim.assign(observer=dim["observer"] + 12)])
    answers["display"] = np.where(answers["observer"] % 2, "odd", "even")
    thresholds = pd.DataFrame(
        {"reference": "r0", "codec": "x", "threshold": ["notice", "hate"], "bpp": [1.2, 9]}
    )
    fit = nt.scale(answers, truth, resamples=0, thresholds=thresholds)
    value = fit.checks.set_index(["check", "group"])["value"].sort_index()
    assert value["laboratory", "dim"].item() / value["laboratory", "bright"].item() == pytest.approx(
        0.6, abs=0.08
    )
    assert "laboratory" in fired(fit)
    assert "display" not in fired(fit)
    assert value["threshold: notice"].item() == pytest.approx(
        fit.table.query("condition == 'x_3'")["jnd"].iloc[0], abs=0.01
    )
    assert np.isnan(value["threshold: hate"].item())


def test_an_anchor_holds_its_value(truth):
    anchors = pd.DataFrame({"reference": ["r1"], "condition": ["y_4"], "jnd": [2.5]})
    fit = nt.scale(aic3_study(truth, np.random.default_rng(6), observers=3), truth, anchors=anchors)
    row = fit.table.merge(anchors[["reference", "condition"]]).iloc[0]
    assert row[["jnd", "low", "high"]].tolist() == pytest.approx([2.5] * 3, abs=0.002)


def test_missing_bitrates_or_codecs_are_named(truth):
    answers = aic3_study(truth, np.random.default_rng(7), observers=2)
    with pytest.raises(nt.InputError, match="x_1 of r0 has no bpp"):
        nt.scale(answers, truth.iloc[1:])
    with pytest.raises(nt.InputError, match="mild of r0 lacks them"):
        nt.scale(answers.replace("x_1", "mild"))
    with pytest.raises(nt.InputError, match="none of the answers' conditions"):
        nt.scale(answers, truth.assign(reference=truth["reference"] + ".png"))


def test_unanimous_answers_give_no_silent_number(truth):
    answers = aic3_study(truth.assign(true=1000 * truth["true"]), np.random.default_rng(8), observers=3)
    encodes = nt.scale(answers, truth, prior=False).table.query("condition != 'original'")
    assert set(encodes["status"]) == {"no finite maximum"}
    assert encodes["jnd"].isna().all()


@pytest.mark.parametrize("slips", [0, 0.04])
def test_lapses_are_learned_where_there_are_any(slips):
    rng = np.random.default_rng(5)
    truth = exponential_ladders(rng, references=3)
    answers = aic3_study(truth, rng)
    slipped = rng.random(len(answers)) < slips
    answers.loc[slipped, "better"] = rng.choice(["a", "b"], slipped.sum())
    published, robust = (nt.scale(answers, truth, resamples=0, lapses=lapses) for lapses in (False, True))
    assert robust.checks.set_index("check").loc["lapses", "value"] == pytest.approx(slips, rel=0.3)
    errors = [abs(against_truth(fit, truth)["error"].mean()) for fit in (published, robust)]
    assert errors[1] < errors[0] / 2 if slips else errors[1] == errors[0]


def test_a_sparse_curve_does_not_run_off_by_calling_its_close_answers_slips():
    """Under the weak prior alone, one value here is 6 JND too large."""
    rng = np.random.default_rng(1)
    truth = exponential_ladders(rng, references=12)
    answers = aic3_study(truth, rng, observers=1)
    slipped = rng.random(len(answers)) < 0.04
    answers.loc[slipped, "better"] = rng.choice(["a", "b"], slipped.sum())
    fit = nt.scale(answers, truth, lapses=True)
    found = against_truth(fit, truth)
    assert fit.checks.set_index("check").loc["lapses", "value"] > 0
    assert (found["error"] ** 2).mean() ** 0.5 < 0.6
    assert found["error"].max() < 4
    assert found["covers"].mean() > 0.9


def test_a_large_value_that_could_be_twice_as_large_is_not_identified(truth):
    answers = aic3_study(truth.assign(true=6 * truth["true"]), np.random.default_rng(9), observers=1)
    table = nt.scale(answers, truth).table
    loose = table[(table["jnd"] > 3) & (table["high"] > 2.2 * table["jnd"])]
    assert len(loose) >= 3
    assert set(loose["status"]) == {"not identified"}


def test_intervals_hold_how_far_conditions_lie_off_their_curves():
    rng = np.random.default_rng(10)
    smooth = exponential_ladders(rng, references=3)
    rough = smooth.assign(true=smooth["true"] + rng.normal(0, 0.25, len(smooth)))
    answers = aic3_study(rough, rng, observers=60)
    fit, published = (nt.scale(answers, rough, resamples=50, intervals=way) for way in ("auto", "answers"))
    assert fit.checks.set_index("check").loc["off the curve", "value"] == pytest.approx(0.25, rel=0.3)
    assert against_truth(published, rough)["covers"].mean() < 0.75
    assert against_truth(fit, rough)["covers"].mean() > 0.9
    assert (fit.table.query("condition == 'original'")[["low", "high"]] == 0).all(axis=None)
