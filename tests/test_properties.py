"""What must not matter does not, on simulated studies of any shape."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from simulated_studies import aic3_study, exponential_ladders

import noticeable as nt
from noticeable.scaling.models import MODELS
from noticeable.tables.names import KEY, ORIGINAL

seeds = st.integers(0, 2**32 - 1)
# Numbers, words that pandas takes for missing, and names that hint at another codec or level.
names = st.sampled_from(["007", "7", "7.0", "NA", "null", "a", "b", "tie", "x_1", "y_9"]) | st.text(
    "aZ09_-=<é日", min_size=1, max_size=5
)
INCREASING = {
    "affine": lambda x: 1e-6 * x - 40,
    "exponential": lambda x: np.exp(8 * x),
    "saturating": np.arctan,
    "cube": lambda x: x**3,
}


def study(model, rng):
    """The conditions, and the answers that `model` takes, with some of the questions never asked."""
    truth = exponential_ladders(rng, references=2, codecs="xy")
    pairs = aic3_study(truth, rng, observers=3).sample(frac=rng.uniform(0.5, 1), random_state=rng)
    pairs = pairs if MODELS[model].joins_boosted else pairs[pairs["protocol"] == "plain"]
    rated = truth.merge(pd.DataFrame({"observer": range(4)}), how="cross")
    ratings = rated[[*KEY, "observer"]].assign(rating=rng.normal(5 - rated["true"], 0.4).round(1))
    needs = MODELS[model]
    return truth, [pairs] * needs.needs_comparisons + [ratings] * needs.needs_ratings


def with_sides_swapped(answers, rng):
    if "better" not in answers:
        return answers
    swapped = answers.assign(a=answers["b"], b=answers["a"]).replace({"better": {"a": "b", "b": "a"}})
    return answers.mask(pd.Series(rng.random(len(answers)) < 0.5, answers.index), swapped, axis=0)


def shuffled(table, rng):
    return table.sample(frac=1, random_state=rng)


def renamed(table, new_names):
    columns = table.columns.intersection(["condition", "a", "b"])
    return table.assign(**{name: table[name].map(lambda old: new_names.get(old, old)) for name in columns})


def scale_of(answers, conditions, model):
    table = nt.scale(answers, conditions, model, screen=False, resamples=0).table
    assert table["mos" if model == "ratings" else "jnd"].notna().all()
    return table


@pytest.mark.parametrize("model", MODELS)
@settings(max_examples=3)
@given(seeds, st.lists(names, min_size=10, max_size=10, unique=True))
def test_sides_names_and_the_order_of_rows_change_no_scale(model, seed, drawn):
    rng = np.random.default_rng(seed)
    conditions, answers = study(model, rng)
    new_names = dict(zip(conditions["condition"].unique(), drawn, strict=True))
    before = renamed(scale_of(answers, conditions, model), new_names)
    changed = [renamed(shuffled(with_sides_swapped(one, rng), rng), new_names) for one in reversed(answers)]
    after = scale_of(changed, renamed(shuffled(conditions, rng), new_names), model)
    assert set(after["condition"]) - {ORIGINAL} == set(drawn)
    pd.testing.assert_frame_equal(before, after, atol=1e-4)


@pytest.mark.parametrize("source", ["answers", "finished scale"])
@settings(max_examples=2)
@given(seeds, st.sampled_from(list(INCREASING)), st.booleans())
def test_a_monotone_transform_of_a_metric_changes_no_srocc(source, seed, transform, falls):
    rng = np.random.default_rng(seed)
    conditions, (answers,) = study("thurstone", rng)
    # Rounded, so that there are ties.
    score = rng.normal(-conditions["true"], 0.7).round(1)
    table = conditions.assign(plain=score, warped=INCREASING[transform](score) * (-1 if falls else 1))
    people = {"answers": answers} if source == "answers" else {"human": {"true": "lower"}}
    result = nt.validate(table, {"plain": "higher", "warped": "lower" if falls else "higher"}, **people).table
    plain, warped = (
        result[result["metric"] == name].set_index(["scope", "group"]).filter(regex="^srocc")
        for name in ("plain", "warped")
    )
    assert plain.loc[("pooled", "all"), "srocc"] > 0
    pd.testing.assert_frame_equal(plain, warped, atol=1e-12)
