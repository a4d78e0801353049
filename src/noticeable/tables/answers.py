"""Answers and ratings from any layout, as one table."""

import logging
from collections.abc import Collection, Mapping

import numpy as np
import pandas as pd
from pandas.api.types import union_categoricals
from scipy.special import bdtr

from noticeable.support.errors import InputError, unknown_name
from noticeable.tables.layouts.aic3 import AIC3
from noticeable.tables.layouts.optional import OPTIONAL, optional_columns
from noticeable.tables.layouts.own import OWN
from noticeable.tables.layouts.parts import SKIP, Layout, Request
from noticeable.tables.layouts.pwcmp import PWCMP_LEVELS, PWCMP_NAMES
from noticeable.tables.layouts.ratings import LONG_RATINGS
from noticeable.tables.layouts.squintly import SQUINTLY
from noticeable.tables.layouts.wide import WIDE_RATINGS
from noticeable.tables.names import ORIGINAL
from noticeable.tables.read import TableSource, TableSources, read_table
from noticeable.tables.table import respell

# The first whose marks a file has is its layout.
LAYOUTS = (OWN, AIC3, SQUINTLY, PWCMP_LEVELS, PWCMP_NAMES, LONG_RATINGS, WIDE_RATINGS)

HEADERS = list(
    dict.fromkeys(name for layout in LAYOUTS for name in (*layout.marks, *layout.others, *OPTIONAL))
)
_DEFAULTS = {
    "observer": "",
    "protocol": "pair",
    "kind": "question",
    "weight": 1.0,
    "superseded": False,
    "simulated": False,
}
_LEADING = ["reference", "a", "b", "better", "condition", "rating", "observer", "batch"]
_BACKWARDS_LEVEL = 0.005


def load_answers(
    sources: TableSources,
    *,
    columns: Mapping[str, str] | None = None,
    optional: Collection[str] = (),
    request: Request,
) -> pd.DataFrame:
    """Text columns are categorical. A row has either `a`, `b` and `better`, or `condition` and `rating`."""
    sources = sources if isinstance(sources, list | tuple) else (sources,)
    if not sources:
        raise InputError("no answers were given. Name one or more files.")
    if request.chosen not in (None, "better", "worse"):
        raise InputError(f"--chosen: {unknown_name('side', request.chosen, ['better', 'worse'])}")
    parts = [_load_one(source, columns, optional, request) for source in sources]
    names = sorted({name: None for part in parts for name in part.columns}, key=_place)
    answers = pd.DataFrame({name: _joined(parts, name) for name in names}, copy=False)
    if answers["simulated"].nunique() > 1:
        raise InputError(
            "some answers are simulated and some are not, and the two never mix. Scale them apart."
        )
    return answers


def same_text(first: pd.Series, second: pd.Series) -> "pd.Series[bool]":
    """Compare two categoricals row by row, whatever their categories."""
    first, second = first.astype("category"), second.astype("category")
    return first.cat.codes.eq(second.cat.set_categories(first.cat.categories).cat.codes) & first.notna()


def _layout_of(headers: set[str]) -> Layout:
    return next(layout for layout in LAYOUTS if headers.issuperset(layout.marks))


def _load_one(
    source: TableSource, columns: Mapping[str, str] | None, optional: Collection[str], request: Request
) -> pd.DataFrame:
    table = read_table(
        source,
        HEADERS,
        columns=columns,
        optional=optional,
        wanted=lambda found: None if (layout := _layout_of(found)) is WIDE_RATINGS else _wanted(layout),
    )
    layout = _layout_of(set(table.columns))
    rows = layout.read(table, request)
    # Rows carry their line numbers, which the optional columns are matched by.
    more = optional_columns(table, taken=[*rows.columns, *layout.others])
    rows = (rows if more.empty else rows.join(more)).reset_index(drop=True)
    for name, default in _DEFAULTS.items():
        rows[name] = _filled(rows[name], default) if name in rows else _constant(default, len(rows))
    if "better" not in rows:
        return rows
    if skipped := int((rows["better"] == SKIP).sum()):
        logging.getLogger(__name__).info("%s: left out %d skipped questions.", table.origin, skipped)
        rows = rows[rows["better"] != SKIP].reset_index(drop=True)
    if (twice := same_text(rows["a"], rows["b"]) & (rows["kind"] != "training")).any():
        rows["kind"] = (
            rows["kind"].cat.set_categories(sorted({"bias", *rows["kind"].unique()})).mask(twice, "bias")
        )
    _refuse_backwards(rows, table.origin)
    return rows


def _wanted(layout: Layout) -> set[str]:
    return {*layout.marks, *layout.others, *OPTIONAL, "condition", "rating"}


def _refuse_backwards(rows: pd.DataFrame, origin: str) -> None:
    """An original that mostly loses means that the file's answers name the other side."""
    on_left, on_right = rows["a"] == ORIGINAL, rows["b"] == ORIGINAL
    telling = (on_left != on_right) & rows["better"].isin(["a", "b"]) & ~rows["superseded"]
    won = on_left == (rows["better"] == "a")
    for protocol in rows["protocol"].unique():
        among = telling & (rows["protocol"] == protocol)
        for noun, counted in (("traps", among & (rows["kind"] == "trap")), ("answers that show it", among)):
            wins, total = int((won & counted).sum()), int(counted.sum())
            if total and wins < 0.4 * total and bdtr(wins, total, 0.5) < _BACKWARDS_LEVEL:
                raise InputError(
                    f"{origin}: the direction seems to be backwards: the original is the worse image in "
                    f"{total - wins} of {total} {protocol} {noun}. Say whether the chosen side is the "
                    "better or the worse with --chosen (and --column choice=better, if the header is "
                    "`better`)."
                )


def _place(name: str) -> int:
    return _LEADING.index(name) if name in _LEADING else len(_LEADING)


def _constant(value: object, length: int) -> pd.Series:
    if isinstance(value, str):
        return pd.Series(pd.Categorical.from_codes(np.zeros(length, np.int8), pd.Index([value], dtype="str")))
    return pd.Series(np.full(length, value))


def _filled(cells: pd.Series, default: object) -> pd.Series:
    if isinstance(default, str):
        return respell(cells, lambda cell: cell if isinstance(cell, str) else default)
    return cells.where(cells.notna(), _constant(default, len(cells))).astype(type(default))


def _joined(parts: list[pd.DataFrame], name: str) -> pd.Series:
    """One column of all the files. Missing text is "", and a missing number NaN."""
    if all(pd.api.types.is_numeric_dtype(part[name]) for part in parts if name in part):
        return pd.concat([part.get(name, _constant(np.nan, len(part))) for part in parts], ignore_index=True)
    cells = [_filled(part[name], "") if name in part else _constant("", len(part)) for part in parts]
    return pd.Series(union_categoricals(cells))
