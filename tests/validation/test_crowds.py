import numpy as np
import pandas as pd
import pytest
from builders import ladders, simulated_answers

import noticeable as nt


@pytest.fixture(scope="module")
def study():
    rng, truth = np.random.default_rng(0), ladders(4)
    truth["jnd"] = truth["level"] * rng.uniform(0.5, 1.2, len(truth))
    truth = truth.assign(**{name: truth["jnd"] + rng.normal(0, 0.5, len(truth)) for name in ("m", "other")})
    answers = simulated_answers(truth, 120, 0)
    return truth, answers.assign(observer=rng.integers(0, 60, len(answers)))


def within(truth, answers, *metrics):
    table = nt.validate(truth, [f"{name}:lower" for name in metrics or ["m"]], answers=answers).table
    return table.query("scope == 'within' and metric == 'm'").iloc[0]


def test_an_observer_who_says_the_same_four_times_adds_no_precision(study):
    truth, answers = study
    echoed = pd.concat([answers] * 4, ignore_index=True)
    strangers = echoed.assign(observer=range(len(echoed)))
    once, echo, many = (within(truth, one)["ceiling"] for one in (answers, echoed, strangers))
    assert abs(echo - once) < (many - once) / 2


def test_a_grades_weight_is_no_repeat_and_other_metrics_change_nothing(study):
    truth, answers = study
    strangers = answers.assign(observer=range(len(answers)), weight=np.resize([1.6, 0.4], len(answers)))
    alone, beside = within(truth, strangers), within(truth, strangers, "other", "m")
    assert np.isnan(alone["repeat_agreement"])
    assert beside["corrected"] == pytest.approx(alone["corrected"])
