"""A table that was read, and the checked conversion of its columns."""

import copy
import re
import unicodedata
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from typing import Any, Self

import numpy as np
import pandas as pd
import pyarrow as pa
from numpy.typing import NDArray

from noticeable.support.arrays import Indices
from noticeable.support.errors import InputError

NUMBER = r"[-+]?([0-9]+\.?[0-9]*|\.[0-9]+)([eE][-+]?[0-9]+)?"
_NO_NUMBER = ["", "na", "n/a", "#n/a", "nan", "null", "none", "-"]
_FLAGS = {
    **dict.fromkeys(["1", "true", "yes", "t", "y"], "true"),
    **dict.fromkeys(["0", "false", "no", "f", "n", ""], "false"),
}


def header_key(text: str) -> str:
    """What is left of a header or a label when case, spacing and joining marks are ignored."""
    return re.sub(r"[\s_'’\"]|(?<=\w)-", "", text.casefold())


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
        damaged: Sequence[int] = (),
    ) -> None:
        self.origin = origin
        self.headers = headers
        # What the rows' numbers count, and the numbers of those that could not be read.
        self.unit = unit
        self.damaged = damaged
        self._decimal_comma_expected = decimal_comma_expected
        tidy = pd.DataFrame({name: _tidy(column) for name, column in frame.items()}, index=frame.index)
        filled = tidy.notna().any(axis=1)
        self._frame = tidy if filled.all() else tidy[filled]

    @property
    def row_numbers(self) -> Indices:
        return self._frame.index.to_numpy(np.int64)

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

    def has_numbers(self, column: str) -> bool:
        """Whether most of the filled cells are numbers, so that a typing error hides no column."""
        written = self._frame[column].dropna().astype("str").str.replace(",", ".")
        written = written[~written.str.lower().isin(_NO_NUMBER)]
        return bool(pd.to_numeric(written, errors="coerce").notna().mean() > 0.5)

    def text(self, column: str, *, optional: bool = False) -> pd.Series:
        """Identifiers, as a categorical: `007` and `NA` stay as they are. With `optional`, empty is ""."""
        cells = self._frame[column]
        if not optional:
            self.refuse_where(cells.isna(), column, "is empty. Fill it in, or remove the row")
        return respell(cells, _as_text)

    def numbers(self, column: str, *, optional: bool = False) -> "pd.Series[float]":
        """With `optional`, an empty cell is NaN."""
        numbers, missing = self.numbers_and_gaps(column)
        self.refuse_where(~(numbers.abs() < np.inf) & ~(missing & optional), column, "is not a number")
        return numbers

    def counts(self, column: str) -> "pd.Series[float]":
        """Bytes or pixels, of which `1.540` is hardly one and a half. An empty cell is NaN."""
        grouped = self.names(column).str.fullmatch(r"[1-9]\d{0,2}[.,]\d{3}")
        self.refuse_where(grouped, column, "seems to have a thousands mark. Write whole numbers without one")
        return self.numbers(column, optional=True)

    def numbers_and_gaps(self, column: str) -> tuple["pd.Series[float]", "pd.Series[bool]"]:
        """NaN for a cell that is no number, and whether each cell is empty or says that it has none."""
        cells = self._frame[column]
        missing = cells.isna()
        if not pd.api.types.is_numeric_dtype(cells):
            with suppress(pa.ArrowInvalid):
                if cells.dtype == "str" and (missing | np.isfinite(plain := _floats(cells))).all():
                    return plain, missing
            codes, spellings = pd.factorize(cells, use_na_sentinel=False)
            written = pd.Series(spellings.astype("str")).fillna("")
            missing |= written.str.lower().isin(_NO_NUMBER).to_numpy()[codes]
            written = self._with_decimal_points(written, column).str.replace("−", "-")
            readable = written.str.fullmatch(f"{NUMBER}|[-+]?inf(inity)?", case=False)
            cells = _floats(written.where(readable)).take(codes).set_axis(cells.index)
        return cells.astype(float), missing

    def cells(self, column: str) -> pd.Series:
        """As they were read: numbers where the file has types, and else text."""
        return self._frame[column]

    def names(self, column: str) -> "pd.Series[str]":
        """Like `text`, for a column of mostly distinct cells: plain strings, and an empty one is missing."""
        cells = self._frame[column]
        if pd.api.types.is_integer_dtype(cells):
            return pd.Series(pa.array(cells).cast(pa.large_string()), cells.index, dtype="str")
        if cells.dtype == np.float32:
            # Its shortest spelling: 0.1, and not 0.10000000149.
            cells = pd.Series(cells.to_numpy().astype(str).astype(float), cells.index)
        # All but numbers were tidied on reading.
        text = respell(cells, _text_or_none) if pd.api.types.is_numeric_dtype(cells) else cells
        return text.astype("str")

    def choices(self, column: str, meanings: Mapping[str, str]) -> pd.Series:
        """Look each cell up in `meanings`, whatever its case and spacing."""
        found = self.look_up(column, meanings)
        self.refuse_where(found.isna(), column, f"is not one of: {', '.join(filter(None, meanings))}")
        return found

    def look_up(self, column: str, meanings: Mapping[str, str]) -> pd.Series:
        """Like `choices`, but an unknown cell is missing."""
        by_key = {header_key(label): meaning for label, meaning in meanings.items()}
        labels = self.text(column, optional=True)
        return respell(labels, lambda label: by_key.get(header_key(re.sub(r"[.,]0+$", "", label))))

    def with_column(self, column: str, cells: pd.Series) -> Self:
        wider = copy.copy(self)
        wider._frame = self._frame.assign(**{column: cells})
        return wider

    def with_rows_of(self, parts: Iterable[Self]) -> "Table":
        """This part's columns, and those parts' rows."""
        frame = pd.concat(part._frame for part in parts).reindex(columns=self.columns)
        commas = self._decimal_comma_expected
        return Table(frame, self.origin, self.headers, unit=self.unit, decimal_comma_expected=commas)

    def row_names(self) -> pd.Series:
        return self._frame.index.to_series().map(lambda number: f"{self.unit} {number}")

    def where(self, kept: "pd.Series[bool]") -> Self:
        """The same table with fewer rows, which keep their line numbers."""
        part = copy.copy(self)
        part._frame = self._frame if kept.all() else self._frame[kept]
        return part

    def flags(self, column: str) -> "pd.Series[bool]":
        return self.choices(column, _FLAGS) == "true"

    def refuse_where(self, bad: "pd.Series[bool]", column: str, complaint: str) -> None:
        if not bad.any():
            return
        rows = bad[bad].index
        value = self._frame[column].loc[rows[0]]
        shown = "" if pd.isna(value) or value == "" else f" {str(value)!r}"
        more = f" (and {len(rows) - 1} more like it)" if len(rows) > 1 else ""
        raise InputError(f"{self.origin}, {self.unit} {rows[0]}{more}: {column}{shown} {complaint}.")

    def _with_decimal_points(self, written: "pd.Series[str]", column: str) -> "pd.Series[str]":
        with_comma = written[written.str.contains(",", regex=False)]
        if with_comma.empty:
            return written
        thousands = (
            with_comma.str.fullmatch(r"[-+]?[1-9]\d{0,2},\d{3}").all() and not self._decimal_comma_expected
        )
        if thousands or written.str.contains(".", regex=False).any():
            complaint = (
                "has a comma that may not be a decimal mark. Use decimal points and no thousands marks"
            )
            self.refuse_where(self._frame[column].isin(with_comma), column, complaint)
        return written.str.replace(",", ".")


def respell(cells: pd.Series, spelling: Callable[[Any], str | None]) -> pd.Series:
    """A categorical with `spelling` applied once per distinct cell: millions of rows hold few."""
    codes, distinct = pd.factorize(cells, use_na_sentinel=False)
    new_codes, spellings = pd.factorize(
        pd.Series([spelling(cell) for cell in distinct.tolist()], dtype="str")
    )
    return pd.Series(pd.Categorical.from_codes(new_codes[codes], spellings), index=cells.index)


def _floats(written: "pd.Series[str]") -> "pd.Series[float]":
    # pandas' own parser can miss the last digit.
    floats = pa.table({"cells": written})["cells"].cast(pa.float64())
    return pd.Series(floats.to_numpy().copy(), index=written.index)


def _as_text(cell: Any) -> str:
    if cell is None or pd.isna(cell):
        return ""
    return (
        str(int(cell))
        if isinstance(cell, float) and cell.is_integer()
        else unicodedata.normalize("NFC", str(cell).strip())
    )


def _tidy(cells: pd.Series) -> pd.Series:
    """Text without its surrounding spaces, and with empty cells as missing."""
    if pd.api.types.is_numeric_dtype(cells):
        return cells
    if isinstance(cells.dtype, pd.CategoricalDtype):
        spellings = cells.cat.categories.to_series()
        if spellings.dtype == "str" and _is_plain(spellings):
            return cells.cat.remove_unused_categories()
    if cells.dtype != "str":
        return respell(cells, _text_or_none)
    if _is_plain(cells):
        return cells
    text = cells.str.strip()
    if (accented := text.notna() & ~text.str.isascii()).any():
        text = text.mask(accented, text[accented].str.normalize("NFC"))
    return text.mask(text == "")


def _is_plain(cells: "pd.Series[str]") -> bool:
    """Whether every cell is filled with ASCII that needs no trimming, which is quick to see."""
    ends, data = text_bytes(cells)
    if not (len(cells) and np.diff(ends).all()):
        return False
    return bool(data.max() < 128 and min(data[ends[:-1]].min(), data[ends[1:] - 1].min()) > ord(" "))


def text_bytes(cells: pd.Series) -> tuple[Indices, NDArray[np.uint8]]:
    """Where each cell starts and the last one ends, and their UTF-8."""
    text = pa.table({"cells": cells.astype("str")})["cells"].cast(pa.large_string())
    text = text.chunk(0) if text.num_chunks == 1 else text.combine_chunks()
    _, offsets, data = text.buffers()
    ends = np.frombuffer(offsets, np.int64)[text.offset : text.offset + len(text) + 1]
    return ends, np.frombuffer(data or b"", np.uint8)


def _text_or_none(cell: Any) -> str | None:
    return _as_text(cell) or None
