"""One table of a pool: a few bytes about every row first, and then the chosen rows in full."""

from collections import defaultdict
from collections.abc import Collection, Iterator
from functools import reduce
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from noticeable.corpus.pool.fingerprints import EMPTY, Names, Prints, among, combined, fingerprints
from noticeable.corpus.pool.request import TEXT_FIELDS, Request
from noticeable.support.arrays import Floats, Indices, Mask
from noticeable.support.errors import InputError, unknown_name
from noticeable.support.parallel import one_ahead
from noticeable.tables.names import ORIGINAL
from noticeable.tables.read import TableSource, folder_of, read_batches
from noticeable.tables.table import Table, header_key

Summary = dict[str, NDArray[Any]]
"""An entry for each row: its number, its `key` and `near`, its `content`, and its share of the fields."""

# Where a row needs one of these and the table has the column, an empty cell leaves the row out.
_NEEDED = ("reference", "origin", "category", "codec", "path", "original")
_COUNTS = ("bytes", "width", "height")
# Up to this many rows are kept, which saves reading the table again.
_KEPT_ROWS = 300_000


class Source:
    def __init__(self, table: TableSource, request: Request, *, is_pool: bool) -> None:
        self._table, self._request, self._is_pool = table, request, is_pool
        self.folder = folder_of(table)
        self.keys = list(request.on if is_pool else request.on.values())
        self.near = list(request.near if is_pool else request.near.values())
        groups = [name for header in request.patterns for name in request.groups(header)]
        headers = [*self.keys, *self.near, *request.patterns, *groups, *map(request.header, request.fields)]
        # One header may serve under several names, and is read once.
        self._spelling = {header_key(header): header for header in reversed(headers)}
        self._kept: list[Table] | None = []
        self.names: dict[str, Names] = defaultdict(Names)
        self.length = 0
        self.first: Table
        # The fields that it has, and those of them that are taken from it.
        self.fields: list[str] = []
        self.own: list[str] = []

    def has(self, header: str) -> bool:
        return self.first.has(self._column(header))

    def summarise(self, *, taken: Collection[str] = (), only_keys: Prints | None = None) -> Summary:
        """Fields in `taken` come from the other table. With the sorted `only_keys`, only such rows count."""
        # These grow in place. Joining a list of parts would hold each column twice.
        parts: dict[str, bytearray] = defaultdict(bytearray)
        types = {}
        kept_rows = 0
        for table in self._batches():
            if not parts:
                self._begin(table, taken)
            self.length += len(table.row_numbers)
            summary = self._key_of(table)
            if only_keys is not None:
                wanted = among(summary["key"], only_keys)
                table, summary = (
                    _rows_of(table, wanted),
                    {name: cells[wanted] for name, cells in summary.items()},
                )
            for name, cells in (summary | self._describe(table)).items():
                parts[name] += cells.tobytes()
                types[name] = cells.dtype
            kept_rows += len(table.row_numbers)
            if self._kept is not None and kept_rows <= _KEPT_ROWS:
                self._kept.append(table)
            else:
                self._kept = None
        if not self.length:
            raise InputError(f"{self.first.origin}: it has a header and no rows.")
        return {name: np.frombuffer(cells, types[name]) for name, cells in parts.items()}

    def rows(self, numbers: Indices) -> Table:
        """The table with just these rows, which `cells` reads."""
        if self._kept is None:
            return self.first.with_rows_of(self._batches(np.unique(numbers)))
        return self.first.with_rows_of(_rows_of(one, np.isin(one.row_numbers, numbers)) for one in self._kept)

    def cells(self, rows: Table, numbers: Indices, pristine: Mask, fields: Collection[str]) -> pd.DataFrame:
        table = _rows_of(rows, np.isin(rows.row_numbers, numbers))
        # An original's own numbers are of no use, such as an infinite PSNR.
        encodes = _rows_of(rows, np.isin(rows.row_numbers, numbers[~pristine]))

        def read(field: str) -> pd.Series:
            column = self._column(self._request.header(field))
            if field in TEXT_FIELDS:
                return table.names(column)
            values = encodes.counts(column) if field in _COUNTS else encodes.numbers(column, optional=True)
            return values * self._request.factors.get(field, 1)

        frame = pd.DataFrame({name: read(name) for name in fields}, table.row_numbers)
        return frame.loc[numbers].reset_index(drop=True)

    def labels(self, rows: Table) -> pd.DataFrame:
        """What lets a person find each row: its keys, or else its reference."""
        headers = [*self.keys, *self.near] or [self._request.header("reference")]
        return pd.DataFrame({header: rows.names(self._column(header)) for header in headers})

    def _column(self, header: str) -> str:
        return self._spelling[header_key(header)]

    def _batches(self, only: Indices | None = None) -> Iterator[Table]:
        for table in one_ahead(read_batches(self._table, list(self._spelling.values()), only=only)):
            for header, pattern in self._request.patterns.items():
                if table.has(self._column(header)):
                    table = self._with_groups(table, table.names(self._column(header)), pattern)
            yield table

    def _with_groups(self, table: Table, cells: pd.Series, pattern: str) -> Table:
        codes, distinct = pd.factorize(cells, use_na_sentinel=False)
        found = pc.extract_regex(pa.array(distinct, pa.large_string()), pattern).take(codes)
        for group, parts in zip(found.type, found.flatten(), strict=True):
            text = pd.Series(parts, cells.index, dtype="str")
            table = table.with_column(self._column(group.name), text.mask(text == ""))
        return table

    def _begin(self, table: Table, taken: Collection[str]) -> None:
        self.first = table
        for header in [*self.keys, *self.near]:
            if not self.has(header):
                raise InputError(f"{table.origin}: {unknown_name('key', header, table.headers)}")
        self.fields = [name for name in self._request.fields if self.has(self._request.header(name))]
        self.own = [name for name in self.fields if name not in taken]

    def _key_of(self, table: Table) -> Summary:
        summary: Summary = {}
        if self.keys:
            parts = [fingerprints(table.names(self._column(header))) for header in self.keys]
            summary["key"] = np.where(
                np.min(parts, axis=0) == EMPTY, np.uint64(EMPTY), reduce(combined, parts)
            )
        for header in self.near:
            summary["near"] = self._numbers(table, header) * self._near_factor(header)
        return summary

    def _near_factor(self, header: str) -> float:
        """The pool's number may have its factor under its header, or under the metric that it holds."""
        factors = {header_key(self._request.header(name)): by for name, by in self._request.factors.items()}
        return factors.get(header_key(header), 1) if self._is_pool else 1

    def _numbers(self, table: Table, header: str) -> Floats:
        return np.asarray(table.numbers_and_gaps(self._column(header))[0], np.float64)

    def _describe(self, table: Table) -> Summary:
        request, count = self._request, len(table.row_numbers)
        columns = {field: self._column(request.header(field)) for field in self.own}
        text = {columns[field]: table.names(columns[field]) for field in columns if field in TEXT_FIELDS}
        prints = {name: fingerprints(text.get(name, table.cells(name))) for name in self.first.columns}
        summary: Summary = {
            "row": table.row_numbers.astype(np.uint32),
            "content": reduce(combined, prints.values(), np.zeros(count, np.uint64)),
            "complete": np.ones(count, bool),
        }
        for field, column in columns.items():
            if field in _NEEDED:
                summary["complete"] &= prints[column] != EMPTY
                # Half a fingerprint is enough for what is only compared within a reference.
                short = field in ("codec", "original")
                summary[field] = prints[column].astype(np.uint32) if short else prints[column]
            if field in ("reference", "category"):
                self.names[field].add(prints[column], text[column])
            if field == "condition":
                summary["pristine"] = (text[column].str.lower() == ORIGINAL).to_numpy()
            if field in request.scores:
                scores = self._numbers(table, column)
                summary["complete"] &= np.isfinite(scores)
                if field == next(iter(request.scores)):
                    summary["score"] = scores
        return summary


def _rows_of(table: Table, wanted: Mask) -> Table:
    return table.where(pd.Series(wanted, table.row_numbers))
