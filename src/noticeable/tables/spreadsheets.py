"""Text that a spreadsheet would run as a formula gets a leading apostrophe, which reading takes off."""

import re
from typing import Any

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from noticeable.tables.table import NUMBER

# Text that already looks guarded is guarded again, so that every name comes back as it was.
_FORMULA = r"'*[ \t\r\n]*[=+\-@]"


def guard(table: pd.DataFrame) -> pd.DataFrame:
    guarded = table.copy(deep=False)
    for position, (_, cells) in enumerate(table.items()):
        if not pd.api.types.is_numeric_dtype(cells) and cells.astype("str").str.match(_FORMULA).any():
            guarded.isetitem(position, cells.astype(object).map(_guard_cell).array)
    return guarded.rename(columns=_guard_cell)


def unguard(text: str) -> str:
    return text[1:] if re.match(f"'{_FORMULA}", text) else text


def unguard_column(column: pa.ChunkedArray) -> pa.ChunkedArray:
    coded = pa.types.is_dictionary(column.type)
    spellings = (chunk.dictionary if coded else chunk for chunk in column.chunks)
    if not any(pc.any(pc.starts_with(chunk, "'")).as_py() for chunk in spellings):
        return column
    return pc.replace_substring_regex(column.cast(pa.large_string()), f"^'({_FORMULA})", r"\1")


def _guard_cell(cell: Any) -> Any:
    is_formula = isinstance(cell, str) and re.match(_FORMULA, cell) and not re.fullmatch(NUMBER, cell)
    return f"'{cell}" if is_formula else cell
