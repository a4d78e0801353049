"""The one reader of tables: CSV, TSV, JSON Lines or Parquet, compressed or not, as people save them."""

import csv
import io
import lzma
import re
import zipfile
import zlib
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import IO

import fsspec
import pandas as pd
import pyarrow as pa
import pyarrow.csv
import pyarrow.parquet

from noticeable.support.errors import InputError, unknown_name
from noticeable.tables.json_lines import read_json_lines
from noticeable.tables.table import Table, header_key

TableSource = str | Path | pd.DataFrame
TableSources = TableSource | list[TableSource] | list[Path] | tuple[TableSource, ...]
Wanted = Callable[[set[str]], set[str] | None]

_DELIMITERS = ",\t;|"
# Titles and notes may fill this many lines above the header.
_HEADER_WITHIN = 30
_DAMAGED = (OSError, EOFError, ValueError, csv.Error, lzma.LZMAError, zipfile.BadZipFile, zlib.error)


def read_table(
    source: TableSource,
    known: Collection[str],
    *,
    columns: Mapping[str, str] | None = None,
    optional: Collection[str] = (),
    wanted: Wanted | None = None,
    skip_damaged: bool = False,
) -> Table:
    """Read the `known` columns, whatever their case and spacing. `columns` maps ours to other headers.

    A mapping in `optional` applies only if the table has that header.
    `wanted` is told which known columns there are, and says which to read: None for all the file's.
    With `skip_damaged`, lines that are no row are listed in the table's `damaged`, and not refused.
    """
    if not isinstance(source, TableSource):
        raise InputError(f"a table is a path or a pandas DataFrame, not a {type(source).__name__}.")
    for ours in columns or {}:
        if ours not in known:
            raise InputError(f"--column {ours}=…: {unknown_name('column', ours, known)}")
    origin = "the table" if isinstance(source, pd.DataFrame) else str(source)
    headers = _Headers(origin, known, columns or {}, optional, wanted, skip_damaged)
    if isinstance(source, pd.DataFrame):
        return headers.table_of(source)
    try:
        return _read_file(Path(source), headers)
    except InputError:
        raise
    except UnicodeDecodeError:
        raise InputError(f"{source}: not UTF-8 text. Save it as UTF-8 CSV or TSV, or as Parquet.") from None
    except _DAMAGED as error:
        cause = getattr(error, "strerror", None) or error
        raise InputError(f"{source}: cannot be read as a table ({cause}).") from None


@dataclass(frozen=True)
class _Headers:
    """Which of a table's columns are wanted, and under what names."""

    origin: str
    names: Collection[str]
    mapped: Mapping[str, str]
    optional: Collection[str]
    wanted: Wanted | None
    skip_damaged: bool

    def known(self, headers: list[str]) -> dict[str, str]:
        """Our name for each header that has one."""
        keys = {header_key(header) for header in headers}
        mapped = {
            ours: theirs
            for ours, theirs in self.mapped.items()
            if ours not in self.optional or header_key(theirs) in keys
        }
        # Where a name is mapped, the file's own column of that name is not the one that is meant.
        by_key = {header_key(name): name for name in self.names if name not in mapped}
        by_key |= {header_key(theirs): ours for ours, theirs in mapped.items()}
        return {header: by_key[header_key(header)] for header in headers if header_key(header) in by_key}

    def select(self, headers: list[str]) -> dict[int, str]:
        """The name to give each wanted column, by its position."""
        chosen: dict[int, str] = {}
        known = self.known(headers)
        wanted = self.wanted(set(known.values())) if self.wanted else set(known.values())
        for position, header in enumerate(headers):
            name = known.get(header)
            if wanted is None:
                name = name or (None if header.strip() in self.mapped else header.strip())
            elif name not in wanted and name not in self.mapped:
                continue
            if name in chosen.values():
                raise InputError(f"{self.origin}: two columns are headed {header!r}. Rename or remove one.")
            if name:
                chosen[position] = name
        for ours, theirs in self.mapped.items():
            if ours not in chosen.values() and ours not in self.optional:
                raise InputError(f"{self.origin}: {unknown_name('column', theirs, headers)}")
        return chosen

    def table_of(self, frame: pd.DataFrame) -> Table:
        if named := [name for name in frame.index.names if name is not None and name not in frame]:
            frame = frame.reset_index(named)
        headers = [str(header) for header in frame.columns]
        chosen = self.select(headers)
        frame = frame.iloc[:, list(chosen)].set_axis(list(chosen.values()), axis=1)
        return Table(frame.set_axis(pd.RangeIndex(1, len(frame) + 1)), self.origin, headers, unit="row")


def _read_file(path: Path, headers: _Headers) -> Table:
    def reopen() -> IO[bytes]:
        file: IO[bytes] = fsspec.filesystem("file").open(str(path.absolute()), compression="infer")
        return file

    suffixes = {suffix.lower() for suffix in path.suffixes[-2:]}
    with reopen() as file:
        if suffixes & {".parquet", ".pq"}:
            return headers.table_of(pyarrow.parquet.read_table(file).to_pandas(ignore_metadata=True))
        text = io.TextIOWrapper(file, encoding="utf-8-sig")
        if suffixes & {".jsonl", ".ndjson"}:
            return _read_json_lines(text, headers)
        top = list(islice(text, _HEADER_WITHIN))
    with reopen() as file:
        return _read_delimited(file, top, headers)


def _read_json_lines(text: IO[str], headers: _Headers) -> Table:
    lines = read_json_lines(text, list if headers.wanted else headers.known)
    if lines.damaged and not (headers.skip_damaged and lines.keys):
        raise InputError(
            f"{headers.origin}, line {lines.damaged[0]}: not one JSON object. Correct or remove that line."
        )
    if not lines.keys:
        raise InputError(f"{headers.origin}: the file is empty.")
    chosen = headers.select(lines.keys)
    frame = lines.frame[[lines.keys[position] for position in chosen]].set_axis(list(chosen.values()), axis=1)
    return Table(frame, headers.origin, lines.keys, unit="line", damaged=lines.damaged)


def _read_delimited(file: IO[bytes], top: list[str], headers: _Headers) -> Table:
    if not "".join(top).strip():
        raise InputError(f"{headers.origin}: the file is empty.")
    candidates = [
        (number, delimiter, next(csv.reader([line], delimiter=delimiter, skipinitialspace=True), []))
        for number, line in enumerate(top, start=1)
        for delimiter in _DELIMITERS
    ]
    header_line, delimiter, names = max(
        candidates, key=lambda one: (len(headers.known(one[2])), sum(map(bool, one[2])))
    )
    chosen = headers.select(names)
    blank_lines: list[int] = []
    ragged: list[pyarrow.csv.InvalidRow] = []

    def on_ragged(row: pyarrow.csv.InvalidRow) -> str:
        if re.fullmatch(r"[\s,;|\x1a]*", row.text):
            blank_lines.append(row.number)
        else:
            ragged.append(row)
        return "skip"

    positions = [str(position) for position in range(len(names))]
    # The header is read again as a row, so that a table with no others is still a table.
    arrow = pyarrow.csv.read_csv(
        file,
        pyarrow.csv.ReadOptions(skip_rows=header_line - 1, column_names=positions, use_threads=False),
        pyarrow.csv.ParseOptions(
            delimiter=delimiter,
            newlines_in_values=True,
            ignore_empty_lines=False,
            invalid_row_handler=on_ragged,
        ),
        pyarrow.csv.ConvertOptions(
            column_types=dict.fromkeys(positions, pa.dictionary(pa.int32(), pa.string())),
            include_columns=[str(position) for position in chosen or [0]],
        ),
    )
    if ragged and not headers.skip_damaged:
        raise InputError(
            f"{headers.origin}, line {ragged[0].number}: {ragged[0].actual_columns} fields, where the "
            f"header has {len(names)}. Correct or remove that line: {ragged[0].text[:80]!r}"
        )
    frame = pa.table(list(map(_plain_if_varied, arrow.columns)), arrow.column_names).to_pandas()
    frame = frame.iloc[:, : len(chosen)].set_axis(list(chosen.values()), axis=1)
    damaged = [row.number for row in ragged]
    passed_over = blank_lines + damaged
    frame.index = pd.RangeIndex(header_line, header_line + len(frame) + len(passed_over)).difference(
        passed_over
    )
    return Table(
        frame.iloc[1:],
        headers.origin,
        names,
        unit="line",
        decimal_comma_expected=delimiter == ";",
        damaged=damaged,
    )


def _plain_if_varied(column: pa.ChunkedArray) -> pa.ChunkedArray:
    """A categorical of a million distinct names or scores is slow to make, and saves nothing."""
    distinct = sum(len(chunk.dictionary) for chunk in column.chunks)
    return column.cast(pa.large_string()) if distinct > len(column) / 4 else column
