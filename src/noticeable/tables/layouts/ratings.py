"""Ratings: long, with a row per rating, or wide, with a row per condition and a column per observer."""

import logging

import pandas as pd

from noticeable.support.errors import InputError
from noticeable.tables.layouts.parts import Layout, Request, conditions_in
from noticeable.tables.table import Table, header_key

# Ours first, then the headers of SUREAL's and other rating tables.
_REFERENCE = ("reference", "content", "source", "src", "scene")
_CONDITION = ("condition", "video_name", "stimulus", "video", "image", "name")
_OBSERVER = ("observer", "subject", "rater", "participant", "user")
_DESCRIPTIONS = {
    *("category", "codec", "level", "bpp", "bitrate", "setting", "quality", "qp", "width", "height", "path"),
    *(
        "isreference",
        "mos",
        "dmos",
        "mean",
        "average",
        "median",
        "std",
        "stdev",
        "sd",
        "ci",
        "ci95",
        "n",
        "id",
    ),
}
_ONE_REFERENCE = "all"
_HINT = (
    "Answers need reference, a, b and better; ratings need condition, observer and rating, or a column per "
    "observer. Name other headers with --column, as in --column a=left_image."
)


def long_ratings(table: Table, request: Request) -> pd.DataFrame:
    rating = table.numbers("rating", optional=True)
    table = table.where(rating.notna())
    rows = {**_stimuli(table), "observer": table.text(_first_of(table, _OBSERVER)), "rating": rating.dropna()}
    if table.has("simulated"):
        rows["simulated"] = table.flags("simulated")
    return pd.DataFrame(rows | table.weights())


def wide_ratings(table: Table, request: Request) -> pd.DataFrame:
    stimuli = pd.DataFrame(_stimuli(table))
    described = _DESCRIPTIONS | {header_key(name) for name in (*_REFERENCE, *_CONDITION)}
    columns = [
        name for name in table.columns if header_key(name) not in described and table.has_numbers(name)
    ]
    if len(columns) < 2 or any(map(table.has, _OBSERVER)):
        table.require("rating", hint=_HINT)
    complaint = "is listed twice, in a table that seems to have a column per observer"
    table.refuse_where(stimuli.duplicated(), _first_of(table, _CONDITION), complaint)
    wide = pd.DataFrame({name: table.numbers(name, optional=True) for name in columns})
    low, high = wide.min().quantile(0.25), wide.max().quantile(0.75)
    if (stray := (wide.min() < 2 * low - high) | (wide.max() > 2 * high - low)).any():
        raise InputError(
            f"{table.origin}: read as ratings with a column per observer, but {stray.idxmax()!r} lies far "
            "outside "
            f"the others' range, {low:g} to {high:g}. Remove that column, or its codes for missing ratings."
        )
    logging.getLogger(__name__).info("%s: read as observers: %s.", table.origin, ", ".join(columns))
    long = wide.melt(var_name="observer", value_name="rating", ignore_index=False).dropna()
    return stimuli.join(long, how="inner")


def _stimuli(table: Table) -> dict[str, pd.Series]:
    condition = conditions_in(table, _first_of(table, _CONDITION))
    header = next(filter(table.has, _REFERENCE), None)
    reference = table.text(header) if header else pd.Series(_ONE_REFERENCE, condition.index, dtype="category")
    return {"reference": reference, "condition": condition}


def _first_of(table: Table, headers: tuple[str, ...]) -> str:
    header = next(filter(table.has, headers), headers[0])
    table.require(header, hint=_HINT)
    return header


LONG_RATINGS = Layout(("rating",), (*_REFERENCE, *_CONDITION, *_OBSERVER), long_ratings)
WIDE_RATINGS = Layout((), (), wide_ratings)
