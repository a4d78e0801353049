import numpy as np
import pandas as pd
import pytest
from builders import votes
from simulated_studies import against_truth, ladder_study

import noticeable as nt

PLAIN = {"prior": False, "resamples": 0, "screen": False}


def jnd(fit):
    return fit.table.set_index("condition")["jnd"].to_dict()


@pytest.mark.parametrize(("name", "scenes"), [("lightfield", 14), ("tone-mapping", 5)])
def test_plain_thurstone_agrees_with_pwcmp(data, name, scenes):
    fit = nt.scale(data / f"answers/pwcmp-{name}.csv", model="thurstone", **PLAIN)
    expected = pd.read_csv(data / f"expected/pwcmp-{name}.csv").replace("Reference_0", "original")
    both = fit.table.merge(expected.rename(columns={"scene": "reference"}))
    assert (len(both), both["reference"].nunique()) == (len(expected), scenes)
    assert both["jnd"].tolist() == pytest.approx(-both["pwcmp_none_fix0_jod"], abs=0.001)


def test_plain_davidson_agrees_with_psychotools(data):
    answers = nt.read_answers(data / "answers/jpeg-ai-sdr25-ptc.csv.gz")
    fit = nt.scale(answers.query("a_codec in ('0', '6') and b_codec in ('0', '6')"), **PLAIN)
    expected = pd.read_csv(data / "expected/jpeg-ai-sdr25-davidson.csv", dtype={"img_num": str})
    theta, parameters = (
        fit.table.set_index(["reference", "condition"])["theta"],
        fit.parameters.set_index("reference"),
    )
    assert len(expected) == 30
    for row in expected.itertuples():
        own = parameters.loc[row.img_num]
        found = (
            np.log(own["nu"])
            if row.parameter == "(undecided)"
            else theta[row.img_num, f"6_{row.parameter[1:]}"]
        )
        assert found == pytest.approx(row.estimate, abs=0.001)
        assert own["loglik"] == pytest.approx(row.loglik, abs=1e-4)


@pytest.mark.parametrize("model", ["thurstone", "davidson"])
@pytest.mark.parametrize("tally", [(75, 25, 0), (60, 10, 30)])
def test_three_in_four_is_one_jnd_with_ties_split(model, tally):
    answers = votes(
        *(("original", "x", better, n) for better, n in zip(("a", "b", "tie"), tally, strict=True))
    )
    assert jnd(nt.scale(answers, model=model, **PLAIN))["x"] == pytest.approx(1, abs=1e-5)


def test_a_weight_counts_as_that_many_answers():
    answers, _ = ladder_study(np.random.default_rng(0), references=2, answers=80)
    weight = np.arange(len(answers)) % 3
    weighted, repeated = (
        nt.scale(answers.assign(weight=weight)),
        nt.scale(answers.loc[answers.index.repeat(weight)]),
    )
    pd.testing.assert_frame_equal(weighted.table, repeated.table, atol=1e-5)


@pytest.mark.parametrize("model", ["thurstone", "davidson"])
def test_unanimous_answers(model):
    answers = votes(("original", "x", "a", 20), ("original", "y", "a", 6), ("original", "y", "b", 2))
    row = nt.scale(answers, model=model).table.set_index("condition").loc["x"]
    assert 1 < row["low"] < row["jnd"] < row["high"] - 1 < 6
    assert "1 conditions won or lost every time" in nt.scale(answers, model=model).notes[0]
    plain = nt.scale(answers, model=model, prior=False)
    assert plain.table["status"].tolist() == ["ok", "no finite maximum", "ok"]
    assert plain.table["jnd"].tolist() == pytest.approx([0, np.nan, 1], nan_ok=True, abs=1e-5)
    assert "unanimous" in plain.notes[0]
    resampled = nt.scale(answers[:20], model=model, intervals="answers")
    assert resampled.table["low"].isna().tolist() == [False, True]
    assert any("no interval" in note for note in resampled.notes)


def test_nothing_but_ties():
    answers = votes(("original", "x", "tie", 9), ("x", "y", "tie", 9))
    fit = nt.scale(answers)
    assert fit.table["jnd"].abs().max() < 1e-6
    assert (fit.table["high"][1:] > 0.5).all()
    assert "Every answer is a tie, so nothing tells the conditions apart." in fit.notes
    assert nt.scale(answers, prior=False).table["status"].tolist() == ["ok", *["no finite maximum"] * 2]


def test_a_disconnected_group_gets_no_number_unless_it_is_anchored():
    answers = votes(
        ("original", "w", "a", 3), ("original", "w", "b", 1), ("x", "y", "a", 3), ("x", "y", "b", 1)
    )
    fit = nt.scale(answers, **PLAIN)
    assert fit.table["status"].tolist() == ["ok", "ok", "not connected", "not connected"]
    assert fit.table["jnd"].isna().tolist() == [False, False, True, True]
    anchors = pd.DataFrame({"reference": ["r"], "condition": ["y"], "jnd": [5.0]})
    assert jnd(nt.scale(answers, anchors=anchors, **PLAIN)) == pytest.approx(
        {"original": 0, "w": 1, "x": 4, "y": 5}
    )
    with pytest.raises(nt.InputError, match="the anchor z of r is in no answer"):
        nt.scale(answers, anchors=anchors.assign(condition="z"))


def test_a_listed_original_is_never_replaced_by_an_encode():
    answers = pd.concat([votes(("original", "x", "a", 2)), votes(("x", "y", "a", 2), reference="s")])
    assert any("their 0 is another condition, such as x of s" in note for note in nt.scale(answers).notes)
    conditions = pd.DataFrame({"reference": "s", "condition": ["original", "x", "y", "z"]})
    table = nt.scale(answers, conditions).table.query("reference == 's'")
    assert table["status"].tolist() == ["ok", *["not connected"] * 3]


def test_training_bias_and_superseded_rows_enter_no_fit():
    answers = votes(("original", "x", "a", 3), ("original", "x", "b", 1))
    wrong = votes(("original", "x", "b", 2))
    extra = [wrong.assign(kind="training"), wrong.assign(superseded=True), votes(("x", "x", "a", 5))]
    assert jnd(nt.scale(pd.concat([answers, *extra]), **PLAIN))["x"] == pytest.approx(1, abs=1e-5)


def test_boosted_answers_never_share_a_free_scale_with_plain_ones():
    plain = votes(("original", "x", "a", 3), ("original", "x", "b", 1)).assign(protocol="plain")
    boosted = votes(("original", "x", "a", 30)).assign(protocol="boosted")
    fit = nt.scale([plain, boosted], model="thurstone", **PLAIN)
    assert jnd(fit)["x"] == pytest.approx(1, abs=1e-5)
    assert "leaves out the 30 boosted answers" in fit.notes[0]
    with pytest.raises(nt.InputError, match="no plain ones"):
        nt.scale(boosted)


@pytest.mark.parametrize(
    ("case", "studies"),
    [
        ({"observers": 1, "answers": 48, "references": 50}, 4),
        ({"observers": 3, "answers": 900, "references": 2, "gain": 0.25, "taste": 0.3}, 60),
        ({"observers": 24, "answers": 2400, "references": 2, "gain": 0.25, "taste": 0.3}, 30),
    ],
)
def test_default_intervals_cover_simulated_truths(case, studies):
    rng = np.random.default_rng(1)
    drawn = [ladder_study(rng, **case) for _ in range(studies)]
    found = pd.concat(against_truth(nt.scale(answers, resamples=400), truth) for answers, truth in drawn)
    assert 0.92 <= found["covers"].mean() <= 0.98


@pytest.mark.parametrize("intervals", ["answers", "questions", "observers"])
def test_each_way_of_resampling_finds_the_posteriors_width_on_alike_observers(intervals):
    answers, _ = ladder_study(np.random.default_rng(2), references=2, answers=8000, observers=80)
    resampled, posterior = nt.scale(answers, intervals=intervals), nt.scale(answers.assign(observer="one"))
    widths = [(fit.table["high"] - fit.table["low"]).mean() for fit in (resampled, posterior)]
    assert widths[0] == pytest.approx(widths[1], rel=0.2)


@pytest.mark.parametrize("observers", [4, 24])
def test_one_seed_gives_one_result_whatever_the_threads_row_order_or_sides(observers, monkeypatch):
    answers, _ = ladder_study(
        np.random.default_rng(3), references=2, answers=600, observers=observers, taste=0.8
    )
    first = nt.scale(answers).table
    assert not first.equals(nt.scale(answers, seed=1).table)
    turned = answers.rename(columns={"a": "b", "b": "a"}).replace({"better": {"a": "b", "b": "a"}})
    monkeypatch.setattr("noticeable.support.parallel.available_cores", lambda: 7)
    assert first.equals(nt.scale(turned.sample(frac=1, random_state=0)).table)


@pytest.mark.parametrize("intervals", ["answers", "questions", "observers"])
def test_a_reference_with_nothing_to_scale_does_not_stop_the_resampling(intervals):
    answers = [
        votes(("original", "x", "a", 30), ("original", "x", "b", 10)),
        votes(("original", "x", "a", 5), reference="s"),
    ]
    assert nt.scale(answers, prior=False, intervals=intervals).table["status"].tolist()[1::2] == [
        "ok",
        "no finite maximum",
    ]


def test_a_second_observer_with_few_answers_does_not_blow_the_intervals_up():
    answers, _ = ladder_study(np.random.default_rng(4), references=1, answers=1000)
    fit = nt.scale(answers.assign(observer=answers.index < 20))
    pd.testing.assert_frame_equal(fit.table, nt.scale(answers).table)
    assert any("speaks for them alone" in note for note in fit.notes)
