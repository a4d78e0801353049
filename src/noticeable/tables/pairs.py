"""Tables that say which encodes to score against which originals."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass

import pandas as pd

from noticeable.tables.names import KEY, ORIGINAL
from noticeable.tables.read import TableSource, read_batches
from noticeable.tables.table import Table

FILES = ["path", "sha256", "original", "original_sha256"]
_NAMES = [*KEY, "distorted", "category", "codec", "setting"]
_NUMBERS = ["level", "bpp"]
_LAYOUTS = (
    "It needs reference, condition and path, with a row for each original, or else the paths reference "
    "and distorted. Name other headers with --column OURS=THEIRS."
)


@dataclass(frozen=True)
class Pairs:
    """A part of such a table. The frames are indexed by the rows' numbers."""

    table: Table
    # Each encode's `reference`, its `condition` where there is one, and the `FILES`.
    encodes: pd.DataFrame
    # The `reference`, `path` and `sha256` of the originals that have rows of their own.
    originals: pd.DataFrame
    # What the results repeat about each encode.
    facts: pd.DataFrame


def read_pairs(source: TableSource, columns: Mapping[str, str]) -> Iterator[Pairs]:
    for table in read_batches(source, [*_NAMES, *_NUMBERS, *FILES], columns=columns):
        if len(table.row_numbers):
            yield _pairs_in(table)


def _pairs_in(table: Table) -> Pairs:
    cells = pd.DataFrame({name: table.names(name) for name in (*_NAMES, *FILES) if table.has(name)})
    facts = cells[[name for name in _NAMES if table.has(name)]]
    if table.has("distorted") and not table.has("path"):
        table.require("reference", "distorted", hint=_LAYOUTS)
        cells = cells.assign(path=cells["distorted"], original=cells["reference"])
    else:
        table.require(
            "reference", "path", "original" if table.has("original") else "condition", hint=_LAYOUTS
        )
    for key in KEY:
        if table.has(key):
            table.refuse_where(cells[key].isna(), key, "is empty. Fill it in, or remove the row")
    cells = cells.reindex(columns=[*KEY, *FILES]).astype("str")
    pristine = cells["condition"].str.lower() == ORIGINAL
    numbers = {
        name: table.where(~pristine).numbers(name, optional=True) for name in _NUMBERS if table.has(name)
    }
    return Pairs(
        table,
        cells[~pristine],
        cells.loc[pristine, ["reference", "path", "sha256"]],
        facts[~pristine].assign(**numbers),
    )
