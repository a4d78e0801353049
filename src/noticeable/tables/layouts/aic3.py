"""JPEG AIC-3 response files, whose `response` names the more distorted side."""

import re

import pandas as pd

from noticeable.tables.layouts.parts import SIDES, Layout, Request, ladder_columns, optional_text, other_side
from noticeable.tables.table import Table, respell

_METHODS = {"PTC": "plain", "BTC": "boosted", "plain": "plain", "boosted": "boosted"}


def _read(table: Table, request: Request) -> pd.DataFrame:
    table.require("img_num", "codec_left", "codec_right", "response", "method")
    if table.has("dlevel_pivot"):
        complaint = "is not 0. Only triplets whose pivot is the original can be scaled"
        table.refuse_where(table.numbers("dlevel_pivot") != 0, "dlevel_pivot", complaint)
    side = table.choices("response", SIDES)
    rows = {
        "reference": _number_in(table, "img_num"),
        "better": side if request.chosen == "better" else other_side(side),
    }
    for ours, theirs in (("a", "left"), ("b", "right")):
        level = table.numbers(f"dlevel_{theirs}")
        rows |= ladder_columns(ours, _number_in(table, f"codec_{theirs}"), level, level == 0)
    rows["protocol"] = table.choices("method", _METHODS)
    if table.has("is_trap"):
        rows["kind"] = respell(table.flags("is_trap"), lambda trap: "trap" if trap else "question")
    return pd.DataFrame(rows | optional_text(table, observer="worker", batch="assignment"))


def _number_in(table: Table, column: str) -> pd.Series:
    """A file that went through pandas may say 6.0, where the other protocol's file says 6."""
    return respell(table.text(column), lambda name: re.sub(r"^(\d+)\.0$", r"\1", name))


AIC3 = Layout(
    marks=("dlevel_left", "dlevel_right"),
    others=(
        *("img_num", "codec_left", "codec_right", "response", "method"),
        *("dlevel_pivot", "is_trap", "worker", "assignment"),
    ),
    read=_read,
)
