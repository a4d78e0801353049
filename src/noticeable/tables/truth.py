"""The true scale that simulated observers answer from."""

import pandas as pd

from noticeable.support.errors import InputError
from noticeable.tables.names import ORIGINAL
from noticeable.tables.read import TableSource, read_table

_KEY = ["reference", "condition"]


def read_truth(source: TableSource, conditions: pd.DataFrame) -> pd.DataFrame:
    """A `jnd` for each of `conditions`. An original that is not listed is 0."""
    table = read_table(source, [*_KEY, "jnd"])
    table.require(*_KEY, "jnd")
    given = pd.DataFrame({**{key: table.text(key) for key in _KEY}, "jnd": table.numbers("jnd")})
    table.refuse_where(given.duplicated(_KEY), "condition", "is listed twice for its reference. Keep one row")
    truth = conditions[_KEY].merge(given, how="left", on=_KEY)
    truth.loc[truth["jnd"].isna() & (truth["condition"] == ORIGINAL), "jnd"] = 0.0
    if not (missing := truth[truth["jnd"].isna()]).empty:
        raise InputError(
            f"{table.origin}: no jnd for {len(missing)} of the study's conditions, first "
            f"{missing['condition'].iloc[0]} of {missing['reference'].iloc[0]}. "
            "`noticeable report` lists them all in conditions.tsv."
        )
    return truth
