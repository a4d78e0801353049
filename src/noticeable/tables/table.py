"""A table that was read, and the checked conversion of its columns."""

import re
from collections.abc import Mapping
from typing import NoReturn, TypeVar

import numpy as np
import pandas as pd

from noticeable.support.errors import InputError

Meaning = TypeVar("Meaning")

_NO_NUMBER = ["", "na", "n/a", "#n/a", "nan", "null", "none", "-"]
_FLAGS = dict.fromkeys(["1", "true", "yes", "t", "y"], True) | dict.fromkeys(
    ["0", "false", "no", "f", "n", ""], False
)


def header_key(text: str) -> str:
    """What is left of a header or a label when case, spacing and joining marks are ignored."""
    return re.sub(r"[\s_\-'’\"]", "", text.casefold())


class Table:
    """Cells keep their spelling until a column is asked for as text, numbers or choices."""

    def __init__(
        self,
        frame: pd.DataFrame,
        origin: str,
        headers: list[str],
        *,
        unit: str,
        decimal_comma_expected: bool = False,
    ) -> None:
        self.origin = origin
        self.headers = headers
        self._unit = unit
        self._decimal_comma_expected = decimal_comma_expected
        cells = {name: _tidy(column) for name, column in frame.items()}
        filled = pd.DataFrame(
            {name: one.notna() & (one != "") for name, one in cells.items()}, index=frame.index
        )
        self._frame = pd.DataFrame(cells, index=frame.index)[filled.any(axis=1)]

    @property
    def columns(self) -> list[str]:
        return list(self._frame.columns)

    def has(self, *columns: str) -> bool:
        return all(column in self._frame for column in columns)

    def require(self, *columns: str, hint: str = "") -> None:
        if missing := [column for column in columns if not self.has(column)]:
            hint = hint or f"It needs {', '.join(columns)}."
            raise InputError(
                f"{self.origin}: no column {' or '.join(map(repr, missing))}; its headers are "
                f"{', '.join(self.headers)}. {hint}"
            )
        if self._frame.empty:
            raise InputError(f"{self.origin}: it has a header and no rows.")

    def text(self, column: str, *, optional: bool = False) -> "pd.Series[str]":
        """Identifiers: `007` and `NA` stay as they are."""
        cells = self._frame[column]
        if pd.api.types.is_float_dtype(cells) and (cells.dropna() % 1 == 0).all():
            cells = cells.astype("Int64")
        text = cells.astype("str").fillna("")
        if not optional:
            self.refuse_where(text == "", column, "is empty. Fill it in, or remove the row")
        return text

    def numbers(self, column: str, *, optional: bool = False) -> "pd.Series[float]":
        """With `optional`, an empty cell is NaN."""
        cells = self._frame[column]
        missing = cells.isna()
        if not pd.api.types.is_numeric_dtype(cells):
            missing |= cells.str.lower().isin(_NO_NUMBER)
            cells = pd.to_numeric(self._with_decimal_points(column).str.replace("−", "-"), errors="coerce")
        numbers = cells.astype(float)
        self.refuse_where(~(numbers.abs() < np.inf) & ~(missing & optional), column, "is not a number")
        return numbers

    def choices(self, column: str, meanings: Mapping[str, Meaning]) -> pd.Series:
        """Look each cell up in `meanings`, whatever its case and spacing."""
        by_key = {header_key(label): meaning for label, meaning in meanings.items()}
        codes, spellings = pd.factorize(self.text(column, optional=True))
        keys = [header_key(re.sub(r"[.,]0+$", "", spelling)) for spelling in spellings]
        known = np.array([key in by_key for key in keys], dtype=bool)
        allowed = ", ".join(filter(None, meanings))
        self.refuse_where(pd.Series(~known[codes], self._frame.index), column, f"is not one of: {allowed}")
        return pd.Series([by_key[key] for key in keys]).take(codes).set_axis(self._frame.index)

    def flags(self, column: str) -> "pd.Series[bool]":
        return self.choices(column, _FLAGS).astype(bool)

    def refuse_where(self, bad: "pd.Series[bool]", column: str, complaint: str) -> None:
        if bad.any():
            self._refuse(bad[bad].index, column, complaint)

    def _refuse(self, rows: pd.Index, column: str, complaint: str) -> NoReturn:
        value = self._frame[column].loc[rows[0]]
        shown = "" if pd.isna(value) or value == "" else f" {str(value)!r}"
        more = f" (and {len(rows) - 1} more like it)" if len(rows) > 1 else ""
        raise InputError(f"{self.origin}, {self._unit} {rows[0]}{more}: {column}{shown} {complaint}.")

    def _with_decimal_points(self, column: str) -> "pd.Series[str]":
        cells = self._frame[column].fillna("")
        comma = cells.str.contains(",", regex=False)
        if not comma.any():
            return cells
        could_be_thousands = cells[comma].str.fullmatch(r"[-+]?[1-9]\d{0,2},\d{3}").all()
        if cells.str.contains(".", regex=False).any() or (
            could_be_thousands and not self._decimal_comma_expected
        ):
            complaint = (
                "has a comma that may not be a decimal mark. Use decimal points and no thousands marks"
            )
            self._refuse(comma[comma].index, column, complaint)
        return cells.str.replace(",", ".")


def _tidy(cells: pd.Series) -> pd.Series:
    return cells if pd.api.types.is_numeric_dtype(cells) else cells.astype("str").str.strip()
