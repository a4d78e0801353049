import json

import numpy as np
import pandas as pd
import pytest
from builders import votes
from simulated_studies import against_truth, ladder_study

import noticeable as nt


@pytest.fixture(scope="module")
def sparse():
    return ladder_study(np.random.default_rng(0), references=20, answers=48)


def values(fit):
    return fit.table.set_index(["reference", "condition"])["jnd"]


def test_the_prior_cuts_the_error_of_sparse_simulated_answers_and_still_covers(sparse):
    answers, truth = sparse
    ladder, free = (against_truth(nt.scale(answers, model=model), truth) for model in ("ladder", "thurstone"))
    assert ladder["error"].std() < 0.65 * free["error"].std()
    assert ladder["covers"].mean() > 0.9


def test_many_answers_overrule_the_prior_and_no_order_is_forced():
    answers, _ = ladder_study(np.random.default_rng(1), references=6, answers=8000)
    odd = answers["reference"] == 0
    answers.loc[odd, ["a", "b"]] = answers.loc[odd, ["a", "b"]].replace({"w_1": "w_3", "w_3": "w_1"})
    ladder, free = (values(nt.scale(answers, model=model)) for model in ("ladder", "thurstone"))
    assert ladder["0", "w_1"] > ladder["0", "w_3"] + 1
    assert (ladder - free).abs().mean() < 0.07


def test_a_few_irregular_references_cost_the_regular_ones_little():
    answers, truth = ladder_study(np.random.default_rng(3), references=30, answers=100)
    odd, swap = answers["reference"] < 5, {"w_1": "x_3", "x_3": "w_1", "y_1": "y_3", "y_3": "y_1"}
    mixed = answers.copy()
    mixed.loc[odd, ["a", "b"]] = answers.loc[odd, ["a", "b"]].replace(swap)
    regular = truth[truth["reference"].astype(int) >= 5]
    alone, beside, free = (
        against_truth(nt.scale(table, model=model), regular)["error"].std()
        for table, model in ((answers[~odd], "ladder"), (mixed, "ladder"), (mixed, "thurstone"))
    )
    assert beside < alone + 0.4 * (free - alone)


def test_only_the_order_of_levels_counts_and_not_its_direction(sparse):
    answers, truth = sparse
    conditions = truth.query("condition != 'original'")
    relabelled = conditions.assign(level=conditions["condition"].str[-1].map({"1": 90, "2": 85, "3": 2.5}))
    expected = values(nt.scale(answers, model="ladder"))
    assert (values(nt.scale(answers, relabelled, model="ladder")) - expected).abs().max() < 1e-6


def test_conditions_without_codec_or_level_are_shared_by_name():
    # One study's errors go together, through the shared values, so coverage takes several.
    studies = [
        [table.replace(r"^(.)_", r"\1", regex=True) for table in ladder_study(rng, references=20, answers=48)]
        for rng in map(np.random.default_rng, range(5))
    ]
    ladder, free = (
        pd.concat(against_truth(nt.scale(answers, model=model), truth) for answers, truth in studies)
        for model in ("ladder", "thurstone")
    )
    assert ladder["error"].std() < 0.8 * free["error"].std()
    assert ladder["covers"].mean() > 0.9


def test_references_without_an_original_start_at_their_first_condition(sparse):
    answers, truth = sparse
    fit = nt.scale(answers[(answers[["a", "b"]] != "original").all(axis=1)], model="ladder")
    assert (values(fit).xs("w_1", level=1) == 0).all()
    zero = truth["reference"].map(truth.query("condition == 'w_1'").set_index("reference")["true"])
    assert against_truth(fit, truth.assign(true=truth["true"] - zero))["covers"].mean() > 0.9


def test_an_anchor_holds_and_draws_its_ladder_along(sparse):
    answers, _ = sparse
    anchors = pd.DataFrame({"reference": ["3"], "condition": ["w_3"], "jnd": [6.0]})
    fit = nt.scale(answers, model="ladder", anchors=anchors)
    assert fit.table.query("reference == '3' and condition == 'w_3'")[
        ["jnd", "low", "high"]
    ].to_numpy().tolist() == [[6, 6, 6]]
    assert values(fit)["3", "w_2"] > values(nt.scale(answers, model="ladder"))["3", "w_2"] + 0.3


def test_a_weight_of_two_is_an_answer_given_twice(sparse):
    answers, _ = sparse
    weighted, twice = (
        nt.scale(one, model="ladder") for one in (answers.assign(weight=2.0), pd.concat([answers] * 2))
    )
    pd.testing.assert_frame_equal(weighted.table, twice.table)


def test_the_prior_gives_no_number_to_what_is_not_connected():
    answers = pd.concat(
        [
            votes(("original", "w_1", "a", 3), ("w_2", "w_3", "a", 3)),
            votes(("original", "w_2", "a", 3), ("w_2", "w_3", "a", 3), reference="s"),
        ]
    )
    table = nt.scale(answers, model="ladder").table
    lost = table[table["jnd"].isna()]
    assert lost[["reference", "condition"]].to_numpy().tolist() == [["r", "w_2"], ["r", "w_3"]]
    assert (lost["status"] == "not connected").all()


@pytest.mark.parametrize("observers", [5, 20])
def test_intervals_widen_where_observers_differ(observers):
    answers, _ = ladder_study(
        np.random.default_rng(2), references=4, answers=3000, observers=observers, gain=0.4
    )
    apart, as_one = (
        nt.scale(one, model="ladder", resamples=100).table for one in (answers, answers.assign(observer=0))
    )
    assert (apart["high"] - apart["low"]).mean() > 1.15 * (as_one["high"] - as_one["low"]).mean()


def test_resampling_never_hides_the_priors_pull(sparse):
    resampled, default = (
        nt.scale(sparse[0], model="ladder", intervals=kind, resamples=50).table
        for kind in ("questions", "auto")
    )
    assert (resampled["low"] <= default["low"]).all()
    assert (resampled["high"] >= default["high"]).all()


def test_answers_that_never_contradict_give_a_bounded_scale_and_say_so(sparse):
    answers = sparse[0].query("reference < 5")
    a, b = (answers[side].replace("original", "_0").str[::-1] for side in "ab")
    fit = nt.scale(answers.assign(better=np.where(a < b, "a", "b")), model="ladder")
    assert fit.table["jnd"].between(0, 50).all()
    assert any("only the prior" in note for note in fit.notes)
    assert not any("only the prior" in note for note in nt.scale(answers, model="ladder").notes)


def test_the_command_line(sparse, command, tmp_path):
    sparse[0].query("reference < 3").to_csv(tmp_path / "answers.csv")
    arguments = ["scale", tmp_path / "answers.csv", "--model", "ladder", "-o", tmp_path / "scale.csv"]
    code, out, err = command(*arguments, "--json")
    assert (code, len(json.loads(out))) == (0, 39)
    assert "only knows the level" in err
    code, _, err = command(*arguments, "--no-prior")
    assert code == 2
    assert "--model thurstone" in err
