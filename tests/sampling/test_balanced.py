import random

import numpy as np
import pytest
from builders import ladders, simulated_answers

from noticeable.sampling.balanced import BalancedPairs
from noticeable.sampling.simulated import SimulatedObserver
from noticeable.scaling.comparisons import gather


def test_every_answer_is_linked_to_the_original_even_when_questions_are_abandoned():
    rng = random.Random(0)
    pairs = BalancedPairs(ladders(1), rng)
    linked = {"original"}
    while len(linked) < 13:
        question = pairs.ask()
        assert len({question.a, question.b} & linked) == 1
        if rng.random() < 0.5:
            pairs.tell(question)
            linked |= {question.a, question.b}


def test_questions_spread_evenly_and_cross_codecs():
    truth = ladders(8).assign(jnd=1.0)
    assert [len(one.conditions) for one in gather(simulated_answers(truth, 12, 0))] == [13] * 8
    answers = simulated_answers(truth, 48, 0)
    assert set(answers["reference"].value_counts()) == {48}
    assert not answers.duplicated(["reference", "a", "b"]).any()
    assert (answers["reference"] != answers["reference"].shift()).all()
    assert (answers["a"].str[0] != answers["b"].str[0]).mean() > 0.8
    assert 0.1 < (answers[["a", "b"]] == "original").any(axis=1).mean() < 0.2


def test_a_simulated_observer_prefers_the_image_that_is_one_jnd_better_three_times_in_four():
    observer = SimulatedObserver(np.random.default_rng(0), lapses=0)
    worth = {"a": 1, "tie": 0.5, "b": 0}
    assert np.mean([worth[observer.better(2, 3)] for _ in range(20_000)]) == pytest.approx(0.75, abs=0.01)
