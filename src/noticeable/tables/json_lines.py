"""JSON Lines, in which each row keeps its number and a damaged line spoils no other."""

import re
from collections.abc import Callable, Collection, Iterable, Iterator
from dataclasses import dataclass, field
from itertools import chain, pairwise
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow.json import ParseOptions, read_json
from pydantic_core import from_json

from noticeable.support.arrays import Indices

# Parsed objects take ten times the memory of columns, so only this many are held.
_LINES_AT_ONCE = 10_000
# From here on, a float loses the last digits of an identifier.
_LONG = 2**53
# Python writes this for a missing number. A quotation mark after a letter always ends a string.
_NAN = re.compile(rb'NaN(?:(?<=\w":NaN)|(?<=\w": NaN))')
_KEY = re.compile(rb'"([^"]*)":')
_SAMPLED_LINES = 200


@dataclass
class JsonLines:
    # Chooses the keys to make columns of.
    kept: Callable[[list[str]], Collection[str]]
    # Filled while reading: every key so far, and the lines that hold something other than one object.
    keys: dict[str, None] = field(default_factory=dict)
    damaged: list[int] = field(default_factory=list)

    def frames(self, blocks: Iterable[bytes], only: Indices | None) -> Iterator[pd.DataFrame]:
        """The rows of blocks of whole lines, indexed by line number. With `only`, just those lines."""
        first = 1
        for block in blocks:
            edges = np.append(0, np.flatnonzero(np.frombuffer(block, np.uint8) == ord("\n")) + 1)
            numbers = np.arange(first, first := first + len(edges) - 1)
            if only is not None:
                wanted = np.flatnonzero(np.isin(numbers, only))
                lines = [block[edges[line] : edges[line + 1]] for line in wanted]
                block, edges, numbers = b"".join(lines), np.cumsum([0, *map(len, lines)]), numbers[wanted]
            if not block:
                continue
            if (frame := self._at_once(block, edges)) is not None:
                yield frame.set_axis(numbers)
            elif parts := list(self._line_by_line(block, edges, numbers)):
                # In one piece, since a reader of batches takes its columns from the first.
                yield pd.concat(parts)

    def _note(self, keys: Iterable[str]) -> Collection[str]:
        self.keys |= dict.fromkeys(keys)
        return self.kept(list(self.keys))

    def _at_once(self, block: bytes, edges: Indices) -> pd.DataFrame | None:
        """Arrow is several times as quick, but takes only sound lines whose columns keep to one type."""
        data = np.frombuffer(block, np.uint8)
        if (data[edges[:-1]] != ord("{")).any() or (data[edges[1:] - 2] != ord("}")).any():
            return None
        if _keys_vary(block, edges):
            return None
        try:
            first = from_json(block[: edges[1]])
            # Or it would take some text for dates.
            text = [key for key, cell in first.items() if isinstance(cell, str)]
            rows = read_json(
                pa.BufferReader(_NAN.sub(b"null", block)),
                parse_options=ParseOptions(pa.schema(dict.fromkeys(text, pa.large_string()))),
            )
        except (ValueError, pa.ArrowException):
            return None
        if len(rows) != len(edges) - 1:
            return None
        kept = self._note([*first, *rows.column_names])
        rows = rows.select([key for key in kept if key in rows.column_names])
        return rows.combine_chunks().to_pandas() if all(map(_is_plain, rows.columns)) else None

    def _line_by_line(self, block: bytes, edges: Indices, numbers: Indices) -> Iterator[pd.DataFrame]:
        for start in range(0, len(numbers), _LINES_AT_ONCE):
            rows = {}
            spans = pairwise(edges[start : start + _LINES_AT_ONCE + 1].tolist())
            for number, (begin, end) in zip(numbers[start:], spans, strict=False):
                line = block[begin:end].decode()
                try:
                    row = from_json(line, cache_strings="keys")
                except ValueError:
                    row = None
                if isinstance(row, dict):
                    rows[int(number)] = row
                elif line.strip(" \t\n\x1a"):
                    self.damaged.append(int(number))
            if rows:
                kept = self._note(chain.from_iterable(rows.values()))
                columns = {key: _column([row.get(key) for row in rows.values()]) for key in kept}
                yield pd.DataFrame(columns, index=range(len(rows))).set_axis(list(rows))


def _keys_vary(block: bytes, edges: Indices) -> bool:
    """Arrow makes a whole column of every key, nested or not: gigabytes, where raters or files are keys."""
    sample = range(0, len(edges) - 1, len(edges) // _SAMPLED_LINES + 1)
    keys = [set(_KEY.findall(block, edges[line], edges[line + 1])) for line in sample]
    return len(set().union(*keys)) - max(map(len, keys)) > _SAMPLED_LINES // 4


def _is_plain(column: pa.ChunkedArray) -> bool:
    if column.type in (pa.int64(), pa.float64()):
        return all(abs(end or 0) < _LONG for end in pc.min_max(column).as_py().values())
    if column.type == pa.bool_():
        return not column.null_count
    return column.type in (pa.null(), pa.string(), pa.large_string())


def _column(cells: list[Any]) -> pd.Series:
    column = pd.Series(cells)
    if column.dtype.kind in "iuf" and (column.abs() >= _LONG).any():
        return pd.Series([str(cell) if isinstance(cell, int) else cell for cell in cells], dtype=object)
    if column.dtype != object:
        return column
    return pd.Series([str(cell) if isinstance(cell, list | dict | int) else cell for cell in cells])
