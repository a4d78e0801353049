"""Writing tables, in the format that the file's name asks for."""

from collections.abc import Callable
from pathlib import Path

import pandas as pd

from noticeable.support.atomic import write_atomically
from noticeable.support.errors import InputError

_WRITERS: dict[str, Callable[[pd.DataFrame], bytes]] = {
    ".csv": lambda table: table.to_csv(index=False, lineterminator="\n").encode(),
    ".tsv": lambda table: table.to_csv(sep="\t", index=False, lineterminator="\n").encode(),
    ".jsonl": lambda table: table.to_json(orient="records", lines=True, double_precision=15).encode(),
    ".parquet": lambda table: table.to_parquet(index=False),
}


def check_table_name(path: Path) -> None:
    if path.suffix.lower() not in _WRITERS:
        raise InputError(
            f"{path}: end the name in one of {', '.join(_WRITERS)}, to say which format to write."
        )


def write_table(table: pd.DataFrame, path: Path) -> None:
    check_table_name(path)
    write_atomically(path, _WRITERS[path.suffix.lower()](table))
