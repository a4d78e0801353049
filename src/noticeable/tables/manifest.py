"""A conditions table that names each image's file."""

from collections.abc import Collection, Mapping
from pathlib import Path

import pandas as pd

from noticeable.support.errors import InputError
from noticeable.support.fetch import locate
from noticeable.tables.conditions import FACTS, conditions_of
from noticeable.tables.names import KEY, ORIGINAL
from noticeable.tables.read import read_table
from noticeable.tables.scores import scores_in
from noticeable.tables.table import Table

COLUMNS = [*KEY, *FACTS, "setting", "bytes", "path", "sha256"]


def read_manifest(
    path: Path, *, required: Collection[str], optional: Collection[str], columns: Mapping[str, str]
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Every one of `COLUMNS`, with `path` located; and the `required` and `optional` scores, row for row."""
    table = read_table(path, [*dict.fromkeys([*COLUMNS, *required, *optional])], columns=columns)
    table.require(*KEY, "path")
    table.require(*required, hint="It was declared as a metric.")
    rows = conditions_of(table)
    for name in ("setting", "sha256"):
        if table.has(name):
            rows[name] = table.text(name, optional=True).astype("str").replace("", None)
    if table.has("bytes"):
        rows["bytes"] = table.counts("bytes")
    rows["path"] = [locate(cell, path.parent) for cell in table.text("path")]
    rows = rows.reindex(columns=COLUMNS).astype({"category": "str", "codec": "str", "sha256": "str"})
    _check(table, rows)
    rows["category"] = rows.groupby("reference")["category"].transform("first")
    names = [name for name in (*required, *optional) if table.has(name)]
    # An original's own score is of no use, whatever the cell holds.
    encodes = table.where(rows["condition"] != ORIGINAL)
    scores = pd.DataFrame({name: scores_in(encodes, name) for name in names}, index=rows.index)
    return rows, scores


def _check(table: Table, rows: pd.DataFrame) -> None:
    is_original = rows["condition"] == ORIGINAL
    if is_original.all():
        raise InputError(f"{table.origin}: it lists no encodes. To have images encoded, give their folder.")
    has_original = is_original.groupby(rows["reference"]).transform("any")
    table.refuse_where(~has_original, "reference", f"has no row for its condition `{ORIGINAL}`. Add one")
    torn = rows.groupby("reference")["category"].transform("nunique") > 1
    table.refuse_where(torn, "reference", "is in more than one category. Give its rows one")
    for name in filter(table.has, ("category", "codec")):
        # Taken as written, `JPEG` beside `jpeg` would split one ladder in two.
        first = rows[name].groupby(rows[name].str.normalize("NFKC").str.casefold()).transform("first")
        respelt = first.notna() & (rows[name] != first)
        table.refuse_where(respelt, name, "differs from an earlier row's only in case. Spell them alike")
    if table.has("level"):
        level = rows["level"]
        odd = ~is_original & level.notna() & ((level < 1) | (level % 1 != 0))
        table.refuse_where(odd, "level", "is not a whole number from 1, the mildest")
