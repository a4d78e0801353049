import pandas as pd
from builders import votes

from noticeable.validation.disagreements import worst_disagreements


def test_only_pairs_that_both_the_answers_and_the_scale_hold_against_the_metric_are_shown():
    scaled = pd.DataFrame(
        {"reference": "r", "condition": list("wxyz"), "m": [90, 70, 60, 10], "jnd": [2, 1, 0.5, 9]}
    )
    answers = votes(("w", "x", "b", 1), ("y", "w", "a", 2), ("y", "w", "b", 1), ("z", "w", "a", 1))
    worst = worst_disagreements(scaled, answers, "m", higher_is_better=True)
    assert worst[["chosen", "other", "wins", "answers"]].to_numpy().tolist() == [["y", "w", 2, 3]]
    assert worst_disagreements(scaled, answers, "m", higher_is_better=False).empty
