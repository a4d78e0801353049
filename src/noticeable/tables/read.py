"""The one reader of tables: CSV, TSV, JSON Lines or Parquet, compressed or not, as people save them."""

import csv
import io
import json
import lzma
import re
import zipfile
import zlib
from collections.abc import Callable, Collection, Iterator, Mapping
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import IO

import numpy as np
import pandas as pd
import pyarrow as pa

from noticeable.support.arrays import Indices
from noticeable.support.errors import InputError, unknown_name
from noticeable.support.fetch import shown
from noticeable.support.parallel import one_ahead
from noticeable.tables.delimited import HEADER_WITHIN, Delimited, find_header, text_frame
from noticeable.tables.json_lines import JsonLines
from noticeable.tables.table import Table, header_key
from noticeable.tables.text import bounded_lines, json_list, line_blocks, line_counts

TableSource = str | Path | pd.DataFrame
TableSources = TableSource | list[TableSource] | list[Path] | tuple[TableSource, ...]
Wanted = Callable[[set[str]], set[str] | None]

MOST_ROWS = 20_000_000
"""Of a file that is held whole. One that is read in batches may be of any length."""
BATCH_ROWS = 100_000

_JSON_ROW_BYTES = 160
_UNCOMPRESSED = {".csv", ".tsv", ".jsonl", ".parquet"}
_DAMAGED = (
    *(OSError, EOFError, ValueError, NotImplementedError),
    *(csv.Error, lzma.LZMAError, zipfile.BadZipFile, zlib.error),
)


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
    (table,) = _read(source, _Headers(_origin(source), known, columns or {}, optional, wanted, skip_damaged))
    return table


def read_batches(
    source: TableSource,
    known: Collection[str],
    *,
    columns: Mapping[str, str] | None = None,
    only: Indices | None = None,
) -> Iterator[Table]:
    """`read_table` in flat memory: one or more parts, whose rows keep the whole table's numbers.

    With `only`, the parts hold just the rows of those numbers.
    """
    return _read(source, _Headers(_origin(source), known, columns or {}, (), None, False, BATCH_ROWS, only))


def folder_of(source: TableSource) -> Path:
    """What the relative paths in a table start from."""
    return Path.cwd() if isinstance(source, pd.DataFrame) else Path(source).absolute().parent


def _origin(source: TableSource) -> str:
    if not isinstance(source, TableSource):
        raise InputError(f"a table is a path or a pandas DataFrame, not a {type(source).__name__}.")
    return "the table" if isinstance(source, pd.DataFrame) else str(source)


def _read(source: TableSource, headers: "_Headers") -> Iterator[Table]:
    for ours in headers.mapped:
        if ours not in headers.names:
            raise InputError(f"--column {ours}=…: {unknown_name('column', ours, headers.names)}")
    if isinstance(source, pd.DataFrame):
        yield headers.table_of(source)
        return
    try:
        yield from _read_file(Path(source), headers)
    except InputError:
        raise
    except MemoryError:
        raise InputError(f"{source}: there is not enough memory to read it. Keep fewer rows.") from None
    except _DAMAGED as error:
        if isinstance(error, UnicodeDecodeError) or "invalid UTF8" in str(error):
            raise InputError(
                f"{source}: not UTF-8 text. Save it as UTF-8 CSV or TSV, or as Parquet."
            ) from None
        if "straddling object" in str(error):
            raise InputError(
                f"{source}: a row is longer than 1 MB. Look for a quotation mark that is never closed."
            ) from None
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
    batch_rows: int | None = None
    only: Indices | None = None

    def thinned(self, rows: pa.Table, numbers: pd.Index) -> tuple[pa.Table, pd.Index]:
        """Before the rows are converted, which costs as much as parsing them."""
        if self.only is None:
            return rows, numbers
        wanted = np.isin(numbers, self.only)
        return rows.filter(wanted), numbers[wanted]

    def check_length(self, rows: int) -> None:
        if self.batch_rows is None and rows > MOST_ROWS:
            raise InputError(
                f"{self.origin}: it has more than {MOST_ROWS:,} rows, the most that are read at once. "
                "Keep only the rows that you need."
            )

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
        frame = frame.set_axis(pd.RangeIndex(1, len(frame) + 1))
        rows = frame if self.only is None else frame[frame.index.isin(self.only)]
        return Table(rows, self.origin, headers, unit="row")


def _read_file(path: Path, headers: _Headers) -> Iterator[Table]:
    def reopen() -> IO[bytes]:
        if path.suffix.lower() in _UNCOMPRESSED:
            return path.open("rb")
        # Its import takes as long as reading 50,000 rows.
        import fsspec

        compression = fsspec.utils.infer_compression(path.name.lower())
        file: IO[bytes] = fsspec.filesystem("file").open(str(path.absolute()), compression=compression)
        return file

    suffixes = {suffix.lower() for suffix in path.suffixes[-2:]}
    is_json = suffixes & {".jsonl", ".ndjson", ".json"}
    with reopen() as file:
        if suffixes & {".parquet", ".pq"}:
            yield from _read_parquet(file, headers)
            return
        text = io.TextIOWrapper(file, encoding="utf-8-sig")
        top = list(islice(bounded_lines(text, headers.origin), HEADER_WITHIN))
        if not (start := "".join(top).lstrip()):
            raise InputError(f"{headers.origin}: the file is empty.")
        if is_json and start.startswith("["):
            # A list of rows, as `--json` prints it.
            rows = "\n".join(map(json.dumps, json_list(start, text, headers.origin)))
            yield from _read_json_lines(io.BytesIO(rows.encode()), headers, "row")
            return
    if is_json and headers.batch_rows is None:
        # Parsing its way to the limit would take gigabytes.
        with reopen() as file:
            for count in line_counts(file):
                headers.check_length(count)
    with reopen() as file:
        if is_json:
            yield from _read_json_lines(file, headers, "line")
        else:
            yield from _read_delimited(file, find_header(top, headers.known), headers)


def _read_parquet(file: IO[bytes], headers: _Headers) -> Iterator[Table]:
    from pyarrow.parquet import ParquetFile

    parquet = ParquetFile(file, buffer_size=1 << 20, pre_buffer=False)
    headers.check_length(parquet.metadata.num_rows)
    names = parquet.schema_arrow.names
    chosen = {names[position]: ours for position, ours in headers.select(names).items()}
    if headers.batch_rows and parquet.metadata.num_rows:
        parts = parquet.iter_batches(headers.batch_rows, columns=list(chosen))
    else:
        parts = [parquet.read(list(chosen))]
    first = 1
    for whole in parts:
        part, numbers = headers.thinned(whole, pd.RangeIndex(first, first := first + len(whole)))
        # As floats, long identifiers in a column with gaps would lose their last digits.
        frame = part.to_pandas(ignore_metadata=True, integer_object_nulls=True)
        for column in part.schema:
            if pa.types.is_nested(column.type):
                frame[column.name] = frame[column.name].map(str, na_action="ignore")
        yield Table(frame.rename(columns=chosen).set_axis(numbers), headers.origin, names, unit="row")


def _read_json_lines(file: IO[bytes], headers: _Headers, unit: str) -> Iterator[Table]:
    lines = JsonLines(list if headers.wanted else headers.known)
    size = _JSON_ROW_BYTES * (headers.batch_rows or BATCH_ROWS // 4)
    frames = lines.frames(one_ahead(line_blocks(file, size, headers.origin)), headers.only)

    def refuse_damaged() -> None:
        if lines.damaged and not (headers.skip_damaged and lines.keys):
            raise InputError(
                f"{headers.origin}, {unit} {lines.damaged[0]}: not one JSON object. "
                f"Correct or remove that {unit}."
            )

    for parts in ([frame] for frame in frames) if headers.batch_rows else [list(frames)]:
        refuse_damaged()
        if keys := list(lines.keys):
            chosen = headers.select(keys)
            frame = pd.concat(parts).infer_objects().reindex(columns=[keys[position] for position in chosen])
            frame = frame.set_axis(list(chosen.values()), axis=1)
            yield Table(frame, headers.origin, keys, unit=unit, damaged=lines.damaged)
    refuse_damaged()
    if not lines.keys:
        raise InputError(f"{headers.origin}: the file is empty.")


def _read_delimited(file: IO[bytes], layout: Delimited, headers: _Headers) -> Iterator[Table]:
    chosen = headers.select(layout.headers)

    def refuse_ragged() -> None:
        # An unclosed quote makes one row of many lines, which must not be passed over as one.
        for row in (row for row in layout.ragged if not headers.skip_damaged or "\n" in row.text.strip()):
            raise InputError(
                f"{headers.origin}, line {row.number}: {row.actual_columns} fields, where the header has "
                f"{len(layout.headers)}. Correct or remove that line: {_without_queries(row.text)[:80]!r}"
            )

    def batches() -> Iterator[pa.Table]:
        blocks: list[pa.RecordBatch] = []
        rows = 0
        for block in layout.blocks(file, list(chosen), compact=headers.batch_rows is None):
            if not headers.skip_damaged:
                refuse_ragged()
            if headers.batch_rows and rows >= headers.batch_rows and len(block):
                yield pa.Table.from_batches(blocks)
                blocks, rows = [], 0
            blocks.append(block)
            rows += len(block)
            headers.check_length(rows - 1)
        refuse_ragged()
        yield pa.Table.from_batches(blocks)

    line = layout.header_line
    for batch in batches():
        lines = layout.lines(len(batch), line)
        if layout.quote_left_open:
            raise InputError(
                f"{headers.origin}, line {lines[-1]}: a quotation mark is never closed, which hides "
                "the rest of the file. Close or remove it."
            )
        start = int(line == layout.header_line)
        rows, numbers = headers.thinned(batch.slice(start), lines[start:])
        yield Table(
            text_frame(rows).iloc[:, : len(chosen)].set_axis(list(chosen.values()), axis=1).set_axis(numbers),
            headers.origin,
            layout.headers,
            unit="line",
            decimal_comma_expected=layout.delimiter == ";",
            damaged=[row.number for row in layout.ragged],
        )
        line = int(lines[-1]) + 1


def _without_queries(line: str) -> str:
    """A row may hold a signed address."""
    return re.sub(r"https://\S+", lambda address: shown(address[0]), line)
