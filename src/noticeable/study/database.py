"""`study.db`: opening it, and transactions that are on disk when they end."""

import sqlite3
import threading
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from importlib import resources
from pathlib import Path
from typing import Any

import pandas as pd

from noticeable.support.errors import InputError

FORMAT = 1
_APPLICATION_ID = int.from_bytes(b"Ntcb")


class Database:
    """One connection, which threads take turns on."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self._lock, self._explained = threading.RLock(), _Explained(path)
        with self._explained:
            self._connection = sqlite3.connect(
                path, timeout=30, isolation_level=None, check_same_thread=False
            )
        self._connection.row_factory = sqlite3.Row
        try:
            self._set_up()
        except InputError:
            self.close()
            raise

    def _set_up(self) -> None:
        version = self.value("PRAGMA user_version")
        if (
            self.value("SELECT 1 FROM sqlite_schema")
            and self.value("PRAGMA application_id") != _APPLICATION_ID
        ):
            raise InputError(
                f"{self._path}: not a database that this version wrote. Prepare a new study folder."
            )
        if version > FORMAT:
            raise InputError(
                f"{self._path}: format {version} is newer than this version reads. Upgrade Noticeable."
            )
        for pragma in ("journal_mode = WAL", "synchronous = FULL", "fullfsync = ON", "foreign_keys = ON"):
            self.rows(f"PRAGMA {pragma}")
        if version == 0:
            schema = resources.files(__package__).joinpath("schema.sql").read_text(encoding="utf-8")
            marks = f"PRAGMA user_version = {FORMAT}; PRAGMA application_id = {_APPLICATION_ID}"
            with self._explained:
                self._connection.executescript(f"BEGIN; {schema}; {marks}; COMMIT")

    def close(self) -> None:
        with self._lock:
            self._connection.close()

    @contextmanager
    def transaction(self, *, write: bool = True) -> Iterator[None]:
        """All or nothing, on one snapshot. Inside another transaction, it joins that one."""
        with self._lock:
            if self._connection.in_transaction:
                yield
                return
            self.rows("BEGIN IMMEDIATE" if write else "BEGIN")
            try:
                yield
                self.rows("COMMIT")
            finally:
                self._connection.rollback()

    @contextmanager
    def savepoint(self) -> Iterator[None]:
        """Inside a transaction: all or nothing of this part, whatever becomes of the rest."""
        self.rows("SAVEPOINT part")
        try:
            yield
        except StorageError:
            raise  # SQLite may have ended the whole transaction.
        except BaseException:
            self.rows("ROLLBACK TO part")
            raise
        self.rows("RELEASE part")

    def rows(self, sql: str, *parameters: object) -> list[sqlite3.Row]:
        with self._lock, self._explained:
            return self._connection.execute(sql, parameters).fetchall()

    def value(self, sql: str, *parameters: object) -> Any:
        """The first column of the first row, or None."""
        rows = self.rows(sql, *parameters)
        return rows[0][0] if rows else None

    def table(self, sql: str, *parameters: object) -> pd.DataFrame:
        with self._lock, self._explained:
            cursor = self._connection.execute(sql, parameters)
            cursor.row_factory = None
            return pd.DataFrame(cursor.fetchall(), columns=[column[0] for column in cursor.description])

    def insert(self, table: str, row: Mapping[str, object]) -> int:
        """Gives the new row's number."""
        places = ", ".join("?" * len(row))
        sql = f"INSERT INTO {table} ({', '.join(row)}) VALUES ({places}) RETURNING rowid"
        return int(self.value(sql, *row.values()))

    def run_many(self, sql: str, rows: Sequence[Sequence[object]]) -> None:
        with self._lock, self._explained:
            self._connection.executemany(sql, rows)

    def outside_changes(self) -> int:
        """A number that moves whenever another connection has written."""
        return int(self.value("PRAGMA data_version"))


class StorageError(InputError):
    """The database could not be read or written. Nothing of the failed transaction was kept."""


@dataclass
class _Explained:
    """Makes SQLite's errors a StorageError. As a generator it would cost more than most queries."""

    path: Path

    def __enter__(self) -> None:
        pass

    def __exit__(self, kind: object, error: BaseException | None, traceback: object) -> None:
        if isinstance(error, sqlite3.DatabaseError):
            raise StorageError(
                f"{self.path}: {error}. Check that it is a study's database, writable, on a disk with room."
            ) from error
