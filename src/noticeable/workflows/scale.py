"""From anyone's answers to a scale."""

from collections.abc import Mapping
from numbers import Integral

import pandas as pd

from noticeable.scaling.fit import Fit, Options
from noticeable.scaling.intervals import METHODS
from noticeable.scaling.models import get_model, scale_answers
from noticeable.scaling.screening import screening_rule
from noticeable.support.errors import InputError, unknown_name
from noticeable.tables.answers import load_answers
from noticeable.tables.conditions import read_anchors, read_conditions, read_thresholds
from noticeable.tables.layouts.parts import Request
from noticeable.tables.read import TableSource, TableSources

# With fewer, the 2.5th percentile is just the lowest draw.
_FEWEST_RESAMPLES = 20


def read_answers(
    *sources: TableSource, columns: Mapping[str, str] | None = None, chosen: str | None = None
) -> pd.DataFrame:
    """Read comparisons or ratings, in our layout, JPEG AIC-3's, pwcmp's or squintly's, as one table.

    `columns` maps our headers to the files'. `chosen` says whether a `choice` column names the "better"
    or the "worse" side.
    """
    answers = load_answers(sources, columns=columns, request=Request(chosen))
    # Plain text is easier to work with than the categoricals that keep a large fit small.
    return answers.astype(dict.fromkeys(answers.select_dtypes("category").columns, "str"))


def scale(
    answers: TableSources,
    conditions: TableSource | None = None,
    model: str = "auto",
    prior: bool = True,
    screen: str | bool = "auto",
    intervals: str = "auto",
    resamples: int = 1000,
    seed: int = 0,
    *,
    lapses: bool = False,
    anchors: TableSource | None = None,
    thresholds: TableSource | None = None,
    columns: Mapping[str, str] | None = None,
    chosen: str | None = None,
) -> Fit:
    """Scale answers, given as tables or files, with 95% intervals and the checks that qualify them.

    `prior=False` is plain maximum likelihood, and `resamples=0` skips the intervals. `anchors` holds
    conditions of known `jnd`, and `thresholds` staircase results to set beside `aic3` curves. With
    `lapses`, that model also learns how often observers slip, as in a study's report.
    """
    rule = screening_rule(screen)
    if intervals not in METHODS:
        raise InputError(unknown_name("kind of interval", intervals, METHODS))
    if not isinstance(seed, Integral) or seed < 0 or (resamples and resamples < _FEWEST_RESAMPLES):
        raise InputError(f"seed must be 0 or more, and resamples 0 or at least {_FEWEST_RESAMPLES}.")
    wants_ratings = model != "auto" and get_model(model).needs_ratings
    return scale_answers(
        load_answers(answers, columns=columns, request=Request(chosen, ratings=wants_ratings)),
        None if conditions is None else read_conditions(conditions),
        Options(prior, intervals, resamples, seed, lapses),
        model=model,
        screen=rule,
        anchors={} if anchors is None else read_anchors(anchors),
        thresholds=pd.DataFrame() if thresholds is None else read_thresholds(thresholds),
    )
