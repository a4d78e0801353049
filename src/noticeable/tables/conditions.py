"""Tables with a row per condition: descriptions, known values and thresholds."""

from collections.abc import Mapping

import pandas as pd

from noticeable.support.errors import InputError
from noticeable.tables.layouts.parts import conditions_in, optional_text
from noticeable.tables.names import KEY, ORIGINAL
from noticeable.tables.read import TableSource, read_table
from noticeable.tables.table import Table

FACTS = ["category", "codec", "level", "bpp"]


def read_conditions(source: TableSource) -> pd.DataFrame:
    return conditions_of(read_table(source, [*KEY, *FACTS])).reset_index(drop=True)


def conditions_of(table: Table) -> pd.DataFrame:
    """`reference`, `condition`, and whichever of the `FACTS` the table has."""
    rows = _keyed(table)
    for name, cells in optional_text(table, category="category", codec="codec").items():
        rows[name] = cells.astype("str").where(cells != "")
    rows = rows.assign(
        **{name: table.numbers(name, optional=True) for name in ("level", "bpp") if table.has(name)}
    )
    if "bpp" in rows:
        table.refuse_where((rows["bpp"] <= 0) & (rows["condition"] != ORIGINAL), "bpp", "is not above 0")
    return rows


def read_values(source: TableSource) -> pd.DataFrame:
    """A known `jnd` for each listed condition."""
    table = read_table(source, [*KEY, "jnd"])
    table.require(*KEY, "jnd")
    return _keyed(table).assign(jnd=table.numbers("jnd"))


def read_anchors(source: TableSource) -> Mapping[str, Mapping[str, float]]:
    return {
        str(reference): dict(zip(rows["condition"], rows["jnd"], strict=True))
        for reference, rows in read_values(source).groupby("reference")
    }


def read_truth(source: TableSource, conditions: pd.DataFrame) -> pd.DataFrame:
    """A `jnd` for each of a study's `conditions`. An original that is not listed is 0."""
    truth = conditions[KEY].merge(read_values(source), how="left", on=KEY)
    truth.loc[truth["jnd"].isna() & (truth["condition"] == ORIGINAL), "jnd"] = 0.0
    if not (missing := truth[truth["jnd"].isna()]).empty:
        raise InputError(
            f"the truth has no jnd for {len(missing)} of the study's conditions, first "
            f"{missing['condition'].iloc[0]} of {missing['reference'].iloc[0]}. "
            "`noticeable report` lists them all in conditions.tsv."
        )
    return truth


def read_thresholds(source: TableSource) -> pd.DataFrame:
    """Where staircases ended: `reference`, `codec`, the `threshold`'s name, and its `bpp` or `level`."""
    names = ["reference", "codec", "threshold"]
    table = read_table(source, [*names, "bpp", "level"])
    table.require(*names, "level" if table.has("level") else "bpp")
    rows = pd.DataFrame({name: table.text(name).astype("str") for name in names})
    return rows.assign(**{name: table.numbers(name) for name in ("bpp", "level") if table.has(name)})


def _keyed(table: Table) -> pd.DataFrame:
    table.require(*KEY)
    rows = pd.DataFrame(
        {"reference": table.text("reference"), "condition": conditions_in(table, "condition")}
    )
    table.refuse_where(rows.duplicated(), "condition", "is listed twice for its reference. Keep one row")
    return rows.astype("str")
