import numpy as np
import pandas as pd
import pytest
from builders import votes
from simulated_studies import against_truth, ladder_study

import noticeable as nt

PAIRS = [("original", "x_1"), ("original", "x_2"), ("original", "x_3"), ("x_1", "x_2"), ("x_1", "x_3")]


def batch(name, first, mirrored, observer=None):
    """Every pair with the milder on the left, answered `first`, and then the other way round."""
    answers = votes(*((a, b, first, 1) for a, b in PAIRS), *((b, a, mirrored, 1) for a, b in PAIRS))
    return answers.assign(batch=name, observer=observer or name, protocol="plain")


def screened(batches, **options):
    return nt.scale(pd.concat(batches), model="thurstone", resamples=0, **options).batches.set_index("batch")


BATCHES = [
    batch("sharp", "a", "b"),
    batch("left", "a", "a"),
    batch("unsure", "tie", "tie"),
    batch("half", "a", "tie"),
]


def test_scores_and_the_two_rules():
    table = screened(BATCHES, screen="aic3")
    assert table["accuracy"].to_dict() == {"sharp": 1, "left": 0.5, "unsure": 0.5, "half": 0.75}
    assert table["consistency"].to_dict() == {"sharp": 1, "left": 0, "unsure": 1, "half": 0.375}
    assert set(table.index[table["kept"]]) == {"sharp", "unsure"}
    assert screened(BATCHES).loc["unsure", "reason"] == "accuracy no better than chance"


def test_otsu_cuts_in_the_gap_between_the_scores():
    table = screened([*BATCHES, batch("left too", "a", "a")], screen="otsu")
    assert set(table.index[~table["kept"]]) == {"left", "left too"}


def test_dropped_batches_leave_the_fit():
    kept, alone = (nt.scale(pd.concat(some), resamples=0).table for some in (BATCHES, BATCHES[:1]))
    pd.testing.assert_frame_equal(kept, alone)


def test_nothing_is_dropped_in_solo_mode():
    assert screened([one.assign(observer="solo") for one in BATCHES], screen="aic3")["kept"].all()


def test_screening_that_cannot_be_done_is_refused():
    with pytest.raises(nt.InputError, match="drops all 2 batches"):
        screened(BATCHES[1:3])
    with pytest.raises(nt.InputError, match="needs each answer's batch"):
        nt.scale(BATCHES[0].drop(columns="batch"), screen="aic3")


def test_observer_diagnostics():
    trap = votes(("x_3", "original", "a", 1)).assign(observer="left", kind="trap", protocol="boosted")
    answers = pd.concat(
        [
            batch("sharp", "a", "b"),
            batch("keen", "a", "b"),
            batch("wary", "a", "b"),
            batch("left", "a", "a"),
            trap,
        ]
    )
    table = nt.scale(answers, model="thurstone", screen=False, resamples=0).observers.set_index("observer")
    columns = ["left", "agreement_with_others", "agreement_with_self"]
    assert table.loc["sharp", columns].tolist() == [0.5, 1, 1]
    assert table.loc["left", [*columns, "traps_passed"]].tolist() == [1, 0.5, 0, 0]
    assert table.loc["left", "side_bias_p"] == pytest.approx(2 / 2**11)


def test_the_default_spares_equally_careful_observers_and_still_drops_the_careless():
    rng = np.random.default_rng(0)
    answers, truth = ladder_study(rng, references=1, answers=12_000, observers=200, span=2)
    answers = answers.assign(protocol="plain", batch=answers["observer"])
    assert nt.scale(answers, resamples=0).batches["kept"].all()
    published = nt.scale(answers, screen="aic3", resamples=0)
    assert against_truth(published, truth)["error"].mean() > 0.1
    assert any("stretches the scale" in note for note in published.notes)
    careless = answers["observer"] < 60
    answers.loc[careless, "better"] = rng.choice(["a", "b"], careless.sum())
    batches = nt.scale(answers, resamples=0).batches
    assert batches.loc[batches["batch"].astype(int) < 60, "kept"].mean() < 0.15


def test_a_quality_in_a_name_is_not_taken_for_a_level():
    answers = votes(("jpeg_90", "jpeg_30", "a", 5), ("original", "jpeg_30", "a", 5), ("x_1", "x_2", "b", 5))
    levels = nt.scale(answers, resamples=0).table.set_index("condition")["level"].dropna()
    assert levels.to_dict() == {"jpeg_90": 1, "jpeg_30": 2, "x_1": 1, "x_2": 2}
