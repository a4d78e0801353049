from concurrent.futures import ThreadPoolExecutor
from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from builders import ladders
from sampler_truths import accuracy, made_ladders, plain_fit, run_study, shuffled

import noticeable as nt
from noticeable.sampling.registry import STRATEGIES


def sequence(conditions, count=60, **options):
    sampler, asked = nt.Sampler(conditions, **options), []
    for index in range(count):
        asked.append(sampler.ask())
        sampler.tell(asked[-1], better=("a", "b", "tie")[index % 3])
    return asked


def test_half_the_simulated_answers_match_asap_with_a_plain_fit():
    truth = made_ladders(np.random.default_rng(0), 24)
    error, coverage = accuracy(run_study(truth, 24 * 48)[0].estimate(), truth)
    assert error < accuracy(plain_fit(run_study(truth, 24 * 96, strategy="asap")[1]), truth)[0]
    assert coverage > 0.9


def test_shuffled_ladders_cost_nothing_against_asap():
    rng = np.random.default_rng(0)
    truth = shuffled(made_ladders(rng, 30), rng)
    error, coverage = accuracy(run_study(truth, 30 * 48)[0].estimate(), truth)
    assert error < accuracy(plain_fit(run_study(truth, 30 * 48, strategy="asap")[1]), truth)[0]
    assert coverage > 0.9


def test_validation_crosses_codecs_and_gives_every_reference_its_own_scale():
    truth = made_ladders(np.random.default_rng(1), 12)
    answers = run_study(truth, 12 * 48, goal="validation")[1]
    original = (answers[["a", "b"]] == "original").any(axis=1)
    assert 0.05 < original.mean() < 0.2
    assert (answers["a"].str[:2] != answers["b"].str[:2])[~original].mean() > 0.85
    assert answers["reference"].value_counts().min() >= 42
    assert (plain_fit(answers)["status"] == "ok").all()
    assert 0.3 < (answers["a"] == "original")[original].mean() < 0.7


def test_answers_go_to_the_reference_that_is_least_known():
    sampler = nt.Sampler(ladders(8))
    for reference in range(1, 8):
        for pair in list(combinations(["original", *ladders(1)["condition"]], 2)) * 3:
            sampler.tell((f"all{reference}", *pair), "tie")
    sampler.catch_up()
    references = [sampler.ask().reference for _ in range(40)]
    # As often as its rest allows.
    assert references.count("all0") == 10


@pytest.mark.parametrize("strategy", STRATEGIES)
def test_one_seed_gives_one_sequence_and_references_rest(strategy):
    asked = sequence(ladders(3), strategy=strategy)
    assert asked == sequence(ladders(3), strategy=strategy) != sequence(ladders(3), strategy=strategy, seed=1)
    references = pd.Series([question.reference for question in asked])
    assert (references != references.shift()).all()


def test_only_names_codecs_and_levels_matter(tmp_path):
    conditions = ladders(3)
    originals = conditions[["reference"]].drop_duplicates().assign(condition="original")
    scored = pd.concat([conditions.assign(vmaf=range(36), bpp=1.0), originals]).sample(frac=1, random_state=0)
    scored.to_csv(tmp_path / "conditions.csv", index=False)
    names_alone = conditions[["reference", "condition"]]
    assert sequence(conditions) == sequence(tmp_path / "conditions.csv") == sequence(names_alone)


@pytest.mark.parametrize("strategy", ["ladder", "fixed"])
def test_every_answer_is_linked_to_the_original_even_when_questions_are_abandoned(strategy):
    sampler, rng, linked = nt.Sampler(ladders(1), strategy=strategy), np.random.default_rng(0), {"original"}
    while len(linked) < 13:
        question = sampler.ask()
        assert len({question.a, question.b} & linked) == 1
        if rng.random() < 0.5:
            sampler.tell(question, "a")
            linked |= {question.a, question.b}


def test_observers_at_once_get_different_questions_and_may_answer_in_any_order():
    sampler = nt.Sampler(ladders(4))
    with ThreadPoolExecutor(4) as pool:
        for _ in range(5):
            out = list(pool.map(lambda _: sampler.ask(), range(16)))
            assert len({question.unordered() for question in out}) == 16
            assert len({question.reference for question in out}) == 4
            list(pool.map(lambda question: sampler.tell(question, "tie"), out[::-1]))
    assert sampler.estimate()["jnd"].abs().max() < 1e-6


def test_an_abandoned_question_comes_back():
    sampler = nt.Sampler(ladders(1)[:2])
    for pair in [("original", "w_1"), ("original", "w_2")]:
        sampler.tell(("all0", *pair), "tie")
    abandoned, later = sampler.ask().unordered(), []
    for _ in range(280):
        later.append(sampler.ask().unordered())
        sampler.tell(later[-1], "tie")
    assert abandoned not in later[:200]
    assert abandoned in later[200:]


def test_the_estimate_is_the_ladder_scale_and_moves_no_question():
    truth = made_ladders(np.random.default_rng(2), 3)
    (sampler, answers), (twin, _) = (run_study(truth, 90, ties=0.2) for _ in range(2))
    columns = ["reference", "condition", "jnd", "low", "high"]
    pd.testing.assert_frame_equal(
        sampler.estimate()[columns], nt.scale(answers, model="ladder").table[columns]
    )
    assert sampler.ask() == twin.ask()


def test_only_what_is_connected_gets_a_number_and_retracting_disconnects():
    sampler = nt.Sampler(ladders(2))

    def numbered():
        table = sampler.estimate()
        assert len(table) == 26
        assert (table["jnd"].isna() == (table["status"] == "not connected")).all()
        return table.dropna(subset="jnd").query("condition != 'original'")["condition"].tolist()

    assert numbered() == []
    sampler.tell(("all0", "w_1", "x_1"), "a")
    assert numbered() == []
    sampler.tell(("all0", "x_1", "original"), "b")
    assert numbered() == ["w_1", "x_1"]
    sampler.retract(("all0", "original", "x_1"), "a")
    assert numbered() == []
    assert all("original" in sampler.ask() for _ in range(6))


@pytest.mark.parametrize("strategy", STRATEGIES)
def test_excluded_pairs_are_never_asked(strategy):
    sampler, asked = nt.Sampler(ladders(2).query("codec == 'w'"), strategy=strategy), set()
    for _ in range(12):
        question = sampler.ask()
        asked.add(question.unordered())
        sampler.tell(question, "a")
        sampler.exclude(question)
    assert len(asked) == 12
    with pytest.raises(nt.InputError, match="nothing left"):
        sampler.ask()


def test_a_condition_that_cannot_be_reached_does_not_hold_up_the_other_references():
    sampler = nt.Sampler(ladders(8).query("codec == 'w'"))
    for other in ("original", "w_1", "w_2"):
        sampler.exclude(("all0", "w_3", other))
    references = []
    for _ in range(320):
        question = sampler.ask()
        sampler.tell(question, "tie")
        references.append(question.reference)
    assert references.count("all0") < 60


@pytest.mark.parametrize("strategy", STRATEGIES)
def test_ragged_tables_and_unanimous_answers(strategy):
    rows = [("one", "only", None, None), *((7, name, None, None) for name in ("blur", "noise", "sharp"))]
    rows += [("many", f"q{level}", "jpeg", level) for level in np.linspace(0.5, 95, 15)]
    conditions = pd.DataFrame(rows, columns=["reference", "condition", "codec", "level"])
    sampler = nt.Sampler(conditions, strategy=strategy)
    for _ in range(300):
        question = sampler.ask()
        sampler.tell(
            question,
            "a" if (question.a != "original", question.a) < (question.b != "original", question.b) else "b",
        )
    encodes = sampler.estimate().query("condition != 'original'")
    assert len(encodes) == 19
    assert encodes["jnd"].between(0, 64).all()
    assert (encodes["low"] < encodes["jnd"]).all()


@pytest.mark.parametrize(
    ("misuse", "complaint"),
    [
        (lambda _: nt.Sampler(ladders(1), goal="validate"), "Did you mean 'validation'"),
        (lambda _: nt.Sampler(ladders(1), strategy="best"), "unknown sampling strategy"),
        (lambda _: nt.Sampler(ladders(1), seed=-1), "seed must be"),
        (lambda _: nt.Sampler(ladders(1).drop(columns="reference")), "reference"),
        (lambda _: nt.Sampler(pd.concat([ladders(1)] * 2)), "listed twice"),
        (lambda _: nt.Sampler(ladders(1)[:1].assign(condition="original")), "nothing to compare"),
        (lambda sampler: sampler.tell(sampler.ask(), "left"), "'a', 'b' or 'tie'"),
        (lambda sampler: sampler.tell(("all9", "w_1", "w_2"), "a"), "no reference 'all9'"),
        (lambda sampler: sampler.tell(("all0", "w_1", "w_9"), "a"), "unknown condition 'w_9'"),
        (lambda sampler: sampler.tell(("all0", "w_1", "w_1"), "a"), "with itself"),
        (lambda sampler: sampler.retract(sampler.ask(), "a"), "never told"),
    ],
)
def test_mistakes_are_named(misuse, complaint):
    with pytest.raises(nt.InputError, match=complaint):
        misuse(nt.Sampler(ladders(1)))
