"""Writing tables, in the format that the file's name asks for."""

import json
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from pathlib import Path
from typing import IO, Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet

from noticeable.support.atomic import open_atomically
from noticeable.support.errors import InputError
from noticeable.tables.spreadsheets import guard


def _delimited(parts: Iterator[pd.DataFrame], file: IO[bytes], delimiter: str) -> None:
    for number, part in enumerate(parts):
        # With this ending, the writer quotes a lone carriage return too, which would start a new row.
        # Importing colour-science turns on NumPy's legacy printing, which keeps only 12 digits.
        with np.printoptions(legacy=False):
            text = guard(part).to_csv(sep=delimiter, index=False, header=number == 0, lineterminator="\r\n")
        pieces = text.split('"')
        pieces[::2] = [unquoted.replace("\r\n", "\n") for unquoted in pieces[::2]]
        file.write('"'.join(pieces).encode())


def json_rows(table: pd.DataFrame) -> Iterator[str]:
    # pandas' own writer keeps only 15 decimals.
    keys = [json.dumps(str(name)) for name in table.columns]
    for row in table.to_dict("split")["data"]:
        yield "{" + ",".join(f"{key}:{_json_cell(cell)}" for key, cell in zip(keys, row, strict=True)) + "}"


def _json_lines(parts: Iterator[pd.DataFrame], file: IO[bytes]) -> None:
    for part in parts:
        file.writelines(f"{row}\n".encode() for row in json_rows(part))


def _json_cell(cell: Any) -> str:
    written = json.dumps(cell, default=str)
    # JSON has no word for infinity, but parsers read this number as it.
    return {"NaN": "null", "Infinity": "1e999", "-Infinity": "-1e999"}.get(written, written)


def _parquet(parts: Iterator[pd.DataFrame], file: IO[bytes]) -> None:
    first = pa.Table.from_pandas(next(parts), preserve_index=False)
    with pyarrow.parquet.ParquetWriter(file, first.schema) as writer:
        writer.write_table(first)
        for part in parts:
            writer.write_table(pa.Table.from_pandas(part, first.schema, preserve_index=False))


_WRITERS: dict[str, Callable[[Iterator[pd.DataFrame], IO[bytes]], None]] = {
    ".csv": partial(_delimited, delimiter=","),
    ".tsv": partial(_delimited, delimiter="\t"),
    ".jsonl": _json_lines,
    ".parquet": _parquet,
}


def check_table_name(path: Path, *, inputs: Iterable[object] = ()) -> None:
    """Call it before the work, so that a bad name costs no time and overwrites no input."""
    if path.suffix.lower() not in _WRITERS:
        raise InputError(
            f"{path}: end the name in one of {', '.join(_WRITERS)}, to say which format to write."
        )
    if any(isinstance(one, str | Path) and Path(one).resolve() == path.resolve() for one in inputs):
        raise InputError(
            f"{path}: it is an input, and would be overwritten. Choose another name for the output."
        )


def write_table(table: pd.DataFrame, path: Path) -> None:
    write_batches([table], path)


def write_batches(parts: Iterable[pd.DataFrame], path: Path) -> None:
    """Write one or more frames of the same columns as one table, holding one at a time."""
    check_table_name(path)
    with open_atomically(path) as file:
        _WRITERS[path.suffix.lower()](iter(parts), file)
