"""JSON Lines, parsed line by line, so that each row keeps its number and a damaged line spoils no other."""

from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass
from itertools import chain, islice
from typing import Any

import pandas as pd
from pydantic_core import from_json

# Parsed objects take ten times the memory of columns, so only this many are held.
_LINES_AT_ONCE = 10_000


@dataclass(frozen=True)
class JsonLines:
    # Indexed by line number.
    frame: pd.DataFrame
    keys: list[str]
    # The lines that hold something other than one object.
    damaged: list[int]


def read_json_lines(lines: Iterable[str], kept: Callable[[list[str]], Collection[str]]) -> JsonLines:
    """`kept` chooses the keys to make columns of."""
    numbered, parts, damaged = enumerate(lines, start=1), [], []
    keys: dict[str, None] = {}
    while batch := list(islice(numbered, _LINES_AT_ONCE)):
        rows = {}
        for number, line in batch:
            try:
                row = from_json(line, cache_strings="keys")
            except ValueError:
                row = None
            if isinstance(row, dict):
                rows[number] = row
            elif line.strip(" \t\r\n\x1a"):
                damaged.append(number)
        if rows:
            keys |= dict.fromkeys(chain.from_iterable(rows.values()))
            columns = {key: _column([row.get(key) for row in rows.values()]) for key in kept(list(keys))}
            parts.append(pd.DataFrame(columns, index=range(len(rows))).set_axis(list(rows)))
    return JsonLines(pd.concat(parts).infer_objects() if parts else pd.DataFrame(), list(keys), damaged)


def _column(cells: list[Any]) -> pd.Series:
    column = pd.Series(cells)
    if column.dtype != object:
        return column
    return column.map(lambda cell: str(cell) if isinstance(cell, list | dict | bool) else cell)
