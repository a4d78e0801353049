"""A conditions table with metric scores, and perhaps a finished human scale."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd

from noticeable.support.errors import InputError, unknown_name
from noticeable.tables.conditions import FACTS, conditions_of
from noticeable.tables.names import KEY, ORIGINAL
from noticeable.tables.read import TableSource, read_table
from noticeable.tables.table import Table, header_key

_ERRORS = ("low", "high", "se", "ci")
HEADERS = [*KEY, "source", *FACTS, *_ERRORS, "simulated"]
_WIDTH_IN_ERRORS = 2 * 1.959964


@dataclass(frozen=True)
class Scores:
    conditions: pd.DataFrame
    # The asked-for columns, by reference and condition. The originals' rows are left out.
    values: pd.DataFrame
    # The human values' standard errors, if the table has them.
    errors: "pd.Series[float] | None"
    simulated: bool


def read_scores(
    source: TableSource,
    names: Collection[str],
    *,
    columns: Mapping[str, str],
    shared: Collection[str],
    finished: bool,
) -> Scores:
    """A finished scale needs no names for its rows. `shared` mappings may be meant for another file."""
    ours = {header_key(name): name for name in HEADERS}
    header = {name: ours.setdefault(header_key(name), name) for name in names}
    table = read_table(source, list(ours.values()), columns=columns, optional=shared)
    for name in names:
        if not table.has(header[name]):
            raise InputError(f"{table.origin}: {unknown_name('column', name, table.headers)}")
    if not table.has("reference") and table.has("source"):
        table = table.with_column("reference", table.text("source"))
    for key in KEY if finished else ():
        if not table.has(key):
            table = table.with_column(key, table.row_names())
    conditions = conditions_of(table)
    encodes = table.where(conditions["condition"] != ORIGINAL)
    index = pd.MultiIndex.from_frame(conditions.loc[conditions["condition"] != ORIGINAL, KEY])
    values = pd.DataFrame({name: encodes.numbers(header[name], optional=True) for name in names}).set_axis(
        index
    )
    errors = _standard_errors(encodes) if finished else None
    simulated = table.has("simulated") and bool(table.flags("simulated").any())
    return Scores(
        conditions.reset_index(drop=True),
        values,
        None if errors is None else errors.set_axis(index),
        simulated,
    )


def _standard_errors(table: Table) -> "pd.Series[float] | None":
    """From `se`, from the ends of a 95% interval, or from `ci`, its half width."""
    if table.has("se"):
        column, errors = "se", table.numbers("se", optional=True)
    elif table.has("low", "high"):
        low, high = (table.numbers(end, optional=True) for end in ("low", "high"))
        column, errors = "high", (high - low) / _WIDTH_IN_ERRORS
    elif table.has("ci"):
        column, errors = "ci", 2 * table.numbers("ci", optional=True) / _WIDTH_IN_ERRORS
    else:
        return None
    table.refuse_where(errors < 0, column, "gives a negative error")
    return errors if np.isfinite(errors).any() else None
