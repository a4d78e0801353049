"""The two layouts of pwcmp's examples. In both, the selected side is the preferred one."""

import pandas as pd

from noticeable.tables.layouts.parts import (
    TIES,
    Layout,
    Request,
    conditions_in,
    ladder_columns,
    other_side,
)
from noticeable.tables.table import Table, respell

_PRISTINE = "reference"


def _by_level(table: Table, request: Request) -> pd.DataFrame:
    table.require("scene", "dist_level1", "dist_level2", "selected")
    rows: dict[str, pd.Series] = {}
    for side, number in (("a", 1), ("b", 2)):
        codec = table.text(f"dist_type{number}")
        original = respell(codec, str.lower) == _PRISTINE
        rows |= ladder_columns(side, codec, table.numbers(f"dist_level{number}"), original)
    return _rows(table, request, rows, table.choices("selected", {"1": "a", "2": "b", **TIES}))


def _by_name(table: Table, request: Request) -> pd.DataFrame:
    table.require("scene", "is_A_selected")
    rows = {side: conditions_in(table, f"condition_{side.upper()}", also_original=_PRISTINE) for side in "ab"}
    meanings = {"1": "a", "0": "b", "true": "a", "false": "b", "0.5": "tie", **TIES}
    return _rows(table, request, rows, table.choices("is_A_selected", meanings))


def _rows(
    table: Table, request: Request, conditions: dict[str, pd.Series], selected: pd.Series
) -> pd.DataFrame:
    better = other_side(selected) if request.chosen == "worse" else selected
    return pd.DataFrame({"reference": table.text("scene"), **conditions, "better": better})


PWCMP_LEVELS = Layout(
    ("dist_type1", "dist_type2"), ("scene", "dist_level1", "dist_level2", "selected"), _by_level
)
PWCMP_NAMES = Layout(("condition_A", "condition_B"), ("scene", "is_A_selected"), _by_name)
