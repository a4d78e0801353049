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

_ERRORS = ("low", "high", "se", "ci", "scatter", "status")
_PRISTINE = {"reference", "ref", "original", "source"}
HEADERS = [*KEY, "source", *FACTS, *_ERRORS, "simulated"]
_WIDTH_IN_ERRORS = 2 * 1.959964


@dataclass(frozen=True)
class Scores:
    conditions: pd.DataFrame
    # The asked-for columns, by reference and condition. The originals' rows are left out.
    values: pd.DataFrame
    # The human values' standard `error` and `scatter`, as far as the table has them.
    errors: pd.DataFrame
    # Whether it is a scale of ours whose errors cannot be told apart into the two.
    entangled: bool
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
    conditions = _one_category_each(table, conditions_of(table))
    pristine = conditions["condition"] == ORIGINAL
    if finished and "codec" in conditions:
        pristine |= conditions["codec"].str.lower().isin(_PRISTINE)
    encodes, index = table.where(~pristine), pd.MultiIndex.from_frame(conditions.loc[~pristine, KEY])
    values = pd.DataFrame({name: scores_in(encodes, header[name]) for name in names})
    errors = pd.DataFrame(index=values.index)
    if finished and (error := _standard_errors(encodes)) is not None:
        errors["error"] = error
        if table.has("scatter"):
            errors["scatter"] = encodes.numbers("scatter", optional=True).fillna(error)
    entangled = table.has("status", "low") and not table.has("scatter")
    simulated = table.has("simulated") and bool(table.flags("simulated").any())
    return Scores(
        conditions.reset_index(drop=True),
        values.set_axis(index),
        errors.set_axis(index),
        entangled,
        simulated,
    )


def scores_in(table: Table, column: str) -> "pd.Series[float]":
    """They may be missing, or infinite, as the PSNR of equal pictures is."""
    scores, missing = table.numbers_and_gaps(column)
    table.refuse_where(scores.isna() & ~missing, column, "is not a number")
    return scores


def _one_category_each(table: Table, conditions: pd.DataFrame) -> pd.DataFrame:
    if "category" not in conditions:
        return conditions
    first = conditions.groupby("reference")["category"].transform("first")
    complaint = (
        "differs from that of its reference's other rows. A category is a kind of content; a kind of "
        "damage is a `codec`"
    )
    table.refuse_where(
        conditions["category"].notna() & (conditions["category"] != first), "category", complaint
    )
    return conditions.assign(category=first)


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
