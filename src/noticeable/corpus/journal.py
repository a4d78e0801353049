"""The pairs of a long run and their scores so far, in SQLite: on disk, sorted, and safe from a kill."""

import hashlib
import json
import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from itertools import groupby
from pathlib import Path
from typing import Any

import pandas as pd

from noticeable.corpus.pair_scores import File, Outcome, Pair
from noticeable.support.errors import InputError
from noticeable.support.fetch import shown
from noticeable.tables.pairs import Pairs

# Only `known` outlives the run. It holds no address, and an entry is used only for the same two files.
_SCHEMA = """
PRAGMA locking_mode = EXCLUSIVE;
PRAGMA journal_mode = WAL;
PRAGMA synchronous = NORMAL;
PRAGMA temp_store = FILE;
BEGIN EXCLUSIVE;
CREATE TABLE IF NOT EXISTS known (pair BLOB PRIMARY KEY, versions, scores) WITHOUT ROWID;
CREATE TEMP TABLE originals (reference PRIMARY KEY, path, sha256);
CREATE TEMP TABLE encodes (
    row INTEGER PRIMARY KEY, reference, condition, path, sha256, original, original_sha256, facts,
    UNIQUE (reference, condition)
);
CREATE TEMP TABLE outcomes (row INTEGER PRIMARY KEY, scores, error);
CREATE TEMP VIEW pairs AS
    SELECT row, facts, encodes.path, encodes.sha256, coalesce(original, originals.path) AS original,
        iif(original IS NULL, originals.sha256, original_sha256) AS original_sha256
    FROM encodes LEFT JOIN originals USING (reference);
COMMIT;
"""


@contextmanager
def open_journal(path: Path) -> Iterator["Journal"]:
    path.parent.mkdir(parents=True, exist_ok=True)
    try:
        with closing(sqlite3.connect(path, timeout=0)) as database:
            database.executescript(_SCHEMA)
            journal = Journal(database)
            try:
                yield journal
            finally:
                database.rollback()
                if journal.finished or not database.execute("SELECT 1 FROM known").fetchone():
                    database.close()
                    path.unlink()
    except sqlite3.DatabaseError as error:
        fix = {
            sqlite3.SQLITE_BUSY: "Another run is writing the same output: wait, or choose another name.",
            sqlite3.SQLITE_NOTADB: "Delete it to start again.",
            sqlite3.SQLITE_CORRUPT: "Delete it to start again.",
        }.get(
            error.sqlite_errorcode,
            "Check that its disk and the temporary folder have room and may be written.",
        )
        raise InputError(f"{path}: {error}. {fix}") from None


class Journal:
    def __init__(self, database: sqlite3.Connection) -> None:
        self._database = database
        self._running: dict[int, bytes] = {}
        self.pairs = 0
        self.remote = False
        # Set it when nothing is left to resume, and the file is removed.
        self.finished = False

    def add(self, part: Pairs) -> None:
        columns = list(part.facts.columns)
        facts = [json.dumps(dict(zip(columns, row[1:], strict=True))) for row in _rows(part.facts)]
        self._insert("originals VALUES (?, ?, ?)", part, part.originals, numbered=False)
        self._insert("encodes VALUES (?, ?, ?, ?, ?, ?, ?, ?)", part, part.encodes.assign(facts=facts))
        self.pairs += len(facts)
        self.remote |= bool(part.encodes["path"].str.contains("://", regex=False).any())

    def _insert(self, into: str, part: Pairs, rows: pd.DataFrame, *, numbered: bool = True) -> None:
        with self._database:
            for row in _rows(rows):
                try:
                    self._database.execute(f"INSERT INTO {into}", row if numbered else row[1:])
                except sqlite3.IntegrityError:
                    complaint = "is listed twice for its reference. Keep one row"
                    part.table.refuse_where(pd.Series(True, index=[row[0]]), "condition", complaint)

    def by_original(self) -> Iterator[tuple[File, Iterator[Pair]]]:
        rows = self._database.execute(
            "SELECT original, original_sha256, row, path, sha256 FROM pairs ORDER BY 1, 2, 3"
        )
        for original, encodes in groupby(rows, key=lambda row: File(*row[:2])):
            yield original, (self._pair(original, row[2], File(*row[3:])) for row in encodes)

    def _pair(self, original: File, row: int, encode: File) -> Pair:
        # Without the signatures, which may have been renewed.
        names = [(shown(file.path or ""), file.sha256) for file in (original, encode)]
        key = self._running[row] = hashlib.sha256(repr(names).encode()).digest()[:16]
        known = self._database.execute("SELECT versions, scores FROM known WHERE pair = ?", [key]).fetchone()
        return Pair(row, encode, known[0], json.loads(known[1])) if known else Pair(row, encode)

    def record(self, outcomes: Iterable[Outcome]) -> None:
        with self._database:
            for one in outcomes:
                key, scores = self._running.pop(one.row), json.dumps(one.scores)
                self._database.execute("INSERT INTO outcomes VALUES (?, ?, ?)", [one.row, scores, one.error])
                if one.scores and not one.reused:
                    self._database.execute("REPLACE INTO known VALUES (?, ?, ?)", [key, one.versions, scores])

    def results(self) -> Iterator[tuple[dict[str, Any], File, File, dict[str, float], str | None]]:
        """In the table's order: each pair's facts, its encode and original, its scores and its error."""
        rows = self._database.execute(
            "SELECT facts, path, sha256, original, original_sha256, scores, error "
            "FROM pairs JOIN outcomes USING (row) ORDER BY row"
        )
        for row in rows:
            yield json.loads(row[0]), File(*row[1:3]), File(*row[3:5]), json.loads(row[5]), row[6]


def _rows(frame: pd.DataFrame) -> Iterator[tuple[Any, ...]]:
    """Each row's number and cells, with None for an empty one."""
    columns = (cells.astype(object).where(cells.notna(), None).tolist() for _, cells in frame.items())
    return zip(frame.index.tolist(), *columns, strict=True)
