"""Our own answers table, which `--column` can map any long table onto."""

import pandas as pd

from noticeable.support.errors import InputError
from noticeable.tables.layouts.parts import (
    SIDES,
    TIES,
    Layout,
    Request,
    conditions_in,
    optional_text,
    other_side,
)
from noticeable.tables.layouts.ratings import long_ratings
from noticeable.tables.table import Table

_NEUTRAL_HEADERS = ("choice", "chosen", "response", "selected", "answer")
_PROTOCOLS = {
    "": "pair",
    "pair": "pair",
    "plain": "plain",
    "boosted": "boosted",
    "ptc": "plain",
    "btc": "boosted",
}
_SIDES = {**SIDES, "1": "a", "2": "b"}


def _read(table: Table, request: Request) -> pd.DataFrame:
    table.require(
        "reference", "a", "b", hint="Name the right one with --column, as in --column reference=image."
    )
    rated = table.text("rating", optional=True) != "" if table.has("condition", "rating") else None
    if rated is None or not rated.any():
        return _comparisons(table, request)
    return pd.concat([_comparisons(table.where(~rated), request), long_ratings(table.where(rated), request)])


def _comparisons(table: Table, request: Request) -> pd.DataFrame:
    rows = {
        "reference": table.text("reference"),
        "a": conditions_in(table, "a"),
        "b": conditions_in(table, "b"),
    }
    rows["better"] = _better(table, request)
    rows |= optional_text(table, a_codec="a_codec", b_codec="b_codec")
    if table.has("protocol"):
        rows["protocol"] = table.choices("protocol", _PROTOCOLS)
    rows |= {
        column: table.numbers(column, optional=True)
        for column in ("a_level", "b_level", "a_bpp", "b_bpp")
        if table.has(column)
    }
    return pd.DataFrame(rows)


def _better(table: Table, request: Request) -> pd.Series:
    if table.has("better"):
        if request.chosen == "worse":
            raise InputError(
                f"{table.origin}: its column `better` contradicts --chosen worse. "
                "If that column names the worse side, pass --column choice=better as well."
            )
        return _chosen_side(table, "better")
    if table.has("worse"):
        return other_side(_chosen_side(table, "worse"))
    column = next(filter(table.has, _NEUTRAL_HEADERS), None)
    if column is None:
        table.require(
            "better", hint="Name the answers' column with --column choice=HEADER, and add --chosen."
        )
    if column is None or request.chosen is None:
        raise InputError(
            f"{table.origin}: it does not say whether `{column}` is the better side or the worse. "
            'Say which with --chosen better or --chosen worse (in Python, chosen="better").'
        )
    side = _chosen_side(table, column)
    return side if request.chosen == "better" else other_side(side)


def _chosen_side(table: Table, column: str) -> pd.Series:
    """A choice names a side, or else one of its row's conditions."""
    if set(table.text(column).unique()) <= {"a", "b", "tie"}:
        return table.choices(column, _SIDES)
    label, a, b = (table.text(name).astype("str") for name in (column, "a", "b"))
    by_name = table.look_up(column, TIES).astype("str").mask(label == a, "a").mask(label == b, "b")
    if by_name.isna().any():
        return table.choices(column, _SIDES)
    by_side = table.look_up(column, _SIDES).astype("str")
    if by_side.notna().all():
        complaint = "could name a side or a condition. Write left or right there"
        table.refuse_where(by_side != by_name, column, complaint)
    return by_name.astype("category")


OWN = Layout(
    marks=("a", "b"),
    others=(
        "reference",
        "better",
        "worse",
        *_NEUTRAL_HEADERS,
        "protocol",
        "a_codec",
        "b_codec",
        "a_level",
        "b_level",
        "a_bpp",
        "b_bpp",
    ),
    read=_read,
)
