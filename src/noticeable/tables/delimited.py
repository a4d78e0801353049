"""CSV and its relatives: finding the header, and reading the rows with their line numbers."""

import csv
import io
import re
from collections.abc import Callable, Iterator, Sized
from dataclasses import dataclass, field
from typing import IO, Any

import pandas as pd
import pyarrow as pa
import pyarrow.csv

from noticeable.tables.spreadsheets import unguard, unguard_column

# Titles and notes may fill this many lines above the header.
HEADER_WITHIN = 30
_DELIMITERS = ",\t;|"
# Arrow lets a quote that is never closed swallow the rest of the file. Then this last line does not arrive.
_LAST_LINE = "\x1a\x1a\x1a"


@dataclass
class Delimited:
    header_line: int
    delimiter: str
    headers: list[str]
    # Filled while reading: the lines with too many or too few fields, and all that gave no row.
    ragged: list[pyarrow.csv.InvalidRow] = field(default_factory=list)
    quote_left_open: bool = False
    _ended: bool = False
    _passed_over: list[int] = field(default_factory=list)

    def blocks(self, file: IO[bytes], positions: list[int], *, compact: bool) -> Iterator[pa.RecordBatch]:
        """The columns at `positions`, as text. The header is the first row, so that there always is one."""
        names = [str(position) for position in range(len(self.headers))]
        kind = pa.dictionary(pa.int32(), pa.string()) if compact else pa.large_string()
        yield from pyarrow.csv.open_csv(
            io.BufferedReader(_WithLastLine(file)) if len(names) > 1 else file,
            pyarrow.csv.ReadOptions(skip_rows=self.header_line - 1, column_names=names, use_threads=False),
            pyarrow.csv.ParseOptions(
                delimiter=self.delimiter,
                newlines_in_values=True,
                ignore_empty_lines=False,
                invalid_row_handler=self._pass_over,
            ),
            pyarrow.csv.ConvertOptions(
                column_types=dict.fromkeys(names, kind),
                include_columns=[names[position] for position in positions or [0]],
            ),
        )
        self.quote_left_open = len(names) > 1 and not self._ended

    def lines(self, rows: int, first_line: int) -> pd.Index:
        """The lines of so many rows, read from `first_line` on."""
        self._passed_over[:] = [line for line in self._passed_over if line >= first_line]
        lines = pd.RangeIndex(first_line, first_line + rows + len(self._passed_over))
        return lines.difference(self._passed_over)[:rows]

    def _pass_over(self, row: pyarrow.csv.InvalidRow) -> str:
        self._passed_over.append(row.number)
        self._ended = row.text == _LAST_LINE
        if not re.fullmatch(r"[\s,;|\x1a]*", row.text):
            self.ragged.append(row)
        return "skip"


class _WithLastLine(io.RawIOBase):
    def __init__(self, file: IO[bytes]) -> None:
        self._file, self._ending = file, b""

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        if data := self._file.read(len(buffer)):
            self._ending = (b"" if data.endswith(b"\n") else b"\n") + f"{_LAST_LINE}\n".encode()
        else:
            data, self._ending = self._ending[: len(buffer)], self._ending[len(buffer) :]
        buffer[: len(data)] = data
        return len(data)


def find_header(top: list[str], known: Callable[[list[str]], Sized]) -> Delimited:
    """The line and the delimiter that give the most known names, and then the most names."""
    candidates = [
        Delimited(number, delimiter, list(map(unguard, cells)))
        for number, line in enumerate(top, start=1)
        for delimiter in _DELIMITERS
        for cells in csv.reader([line], delimiter=delimiter, skipinitialspace=True)
    ]
    return max(candidates, key=lambda one: (len(known(one.headers)), sum(map(bool, one.headers))))


def text_frame(rows: pa.Table) -> pd.DataFrame:
    columns = [unguard_column(_plain_if_varied(column)) for column in rows.columns]
    frame: pd.DataFrame = pa.table(columns, rows.column_names).to_pandas()
    return frame


def _plain_if_varied(column: pa.ChunkedArray) -> pa.ChunkedArray:
    """A categorical of a million distinct names or scores is slow to make, and saves nothing."""
    if pa.types.is_dictionary(column.type):
        if sum(len(chunk.dictionary) for chunk in column.chunks) <= len(column) / 4:
            return column
        column = column.cast(pa.large_string())
    return pa.chunked_array([column.combine_chunks()])
