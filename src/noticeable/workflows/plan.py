"""What a study of a given size would show, before anyone spends the hours."""

import math

import pandas as pd

from noticeable.support.errors import InputError
from noticeable.support.progress import OnProgress, ignore_progress
from noticeable.validation.correlations import FEWEST_CONDITIONS
from noticeable.validation.plan import plan_table

_REFERENCES_PER_CATEGORY = 7
_MOST_ANSWERS, _MOST_ENCODES = 200_000, 20_000


def plan(
    *,
    hours: float = 5,
    pace: float = 7.5,
    references: int = 50,
    conditions: int = 12,
    categories: int | None = None,
    studies: int = 3,
    seed: int = 0,
    on_progress: OnProgress = ignore_progress,
) -> pd.DataFrame:
    """For each scope: the 95% interval's `width` and the `ceiling` to expect, and two chances.

    `chance_of_telling` is that a metric whose true SROCC is 0.85 gets an interval above 0.70.
    `chance_of_catching` is that one category whose true SROCC is −0.5 is called inverted.
    `pace` is in seconds per answer, and `conditions` counts each reference's encodes.
    """
    categories = max(references // _REFERENCES_PER_CATEGORY, 1) if categories is None else categories
    if not (
        0 < hours < math.inf and pace > 0 and 1 <= categories <= references and studies >= 1 and seed >= 0
    ):
        raise InputError(
            "hours, pace and studies must be above 0, and categories from 1 to the number of references."
        )
    if conditions < FEWEST_CONDITIONS:
        raise InputError(
            f"a correlation needs at least {FEWEST_CONDITIONS} conditions per reference, not {conditions}."
        )
    answers, encodes = int(min(3600 * hours / pace, _MOST_ANSWERS + 1)), references * conditions
    if answers < 1.25 * encodes:
        raise InputError(
            f"{hours:g} hours give {answers} answers, too few to link all {encodes} encodes to their "
            "originals. Plan more hours, or fewer references or conditions."
        )
    if answers > _MOST_ANSWERS or encodes > _MOST_ENCODES:
        raise InputError(
            f"plans go up to {_MOST_ANSWERS:,} answers and {_MOST_ENCODES:,} encodes. Plan a part of the "
            "study."
        )
    return plan_table(
        answers, references, conditions, categories, studies=studies, seed=seed, on_progress=on_progress
    )
