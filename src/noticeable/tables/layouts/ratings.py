"""Ratings with a row each."""

import pandas as pd

from noticeable.tables.layouts.parts import Layout, Request, conditions_in
from noticeable.tables.table import Table

# Ours first, then the headers of SUREAL's and other rating tables.
REFERENCE = ("reference", "content", "source", "src", "scene")
CONDITION = ("condition", "video_name", "stimulus", "video", "image", "name")
OBSERVER = ("observer", "subject", "rater", "participant", "user")
_ONE_REFERENCE = "all"
HINT = (
    "Answers need reference, a, b and better; ratings need condition, observer and rating, or a column per "
    "observer. Name other headers with --column, as in --column a=left_image."
)


def long_ratings(table: Table, request: Request) -> pd.DataFrame:
    rating = table.numbers("rating", optional=True)
    table = table.where(rating.notna())
    rows = {**stimuli_of(table), "observer": table.text(first_of(table, OBSERVER)), "rating": rating.dropna()}
    return pd.DataFrame(rows)


def stimuli_of(table: Table) -> dict[str, pd.Series]:
    condition = conditions_in(table, first_of(table, CONDITION))
    header = next(filter(table.has, REFERENCE), None)
    reference = table.text(header) if header else pd.Series(_ONE_REFERENCE, condition.index, dtype="category")
    return {"reference": reference, "condition": condition}


def first_of(table: Table, headers: tuple[str, ...]) -> str:
    header = next(filter(table.has, headers), headers[0])
    table.require(header, hint=HINT)
    return header


LONG_RATINGS = Layout(("rating",), (*REFERENCE, *CONDITION, *OBSERVER), long_ratings)
