"""Our optional columns, which a file of any layout may carry."""

from collections.abc import Collection

import pandas as pd

from noticeable.tables.layouts.parts import optional_text
from noticeable.tables.table import Table

_TEXT = ("observer", "batch", "laboratory", "display", "redo_of")
_FLAGS = ("superseded", "simulated")
_KINDS = {"": "question", **{kind: kind for kind in ("question", "repeat", "trap", "bias", "training")}}
OPTIONAL = (*_TEXT, *_FLAGS, "kind", "weight")


def optional_columns(table: Table, taken: Collection[str]) -> pd.DataFrame:
    """`taken` are those that the layout has filled, or uses with another meaning."""
    wanted = [name for name in OPTIONAL if table.has(name) and name not in taken]
    columns = optional_text(table, **{name: name for name in wanted if name in _TEXT})
    columns |= {name: table.flags(name) for name in wanted if name in _FLAGS}
    if "kind" in wanted:
        columns["kind"] = table.choices("kind", _KINDS)
    if "weight" in wanted:
        columns["weight"] = table.numbers("weight", optional=True).fillna(1.0)
        table.refuse_where(columns["weight"] < 0, "weight", "is negative")
    return pd.DataFrame(columns)
