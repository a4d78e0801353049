"""Results go to standard output; progress and remarks to standard error."""

import json
import math
import re
import sys
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING, Annotated, Any

import typer

from noticeable.support.progress import OnProgress

if TYPE_CHECKING:
    import pandas as pd

JsonFlag = Annotated[bool, typer.Option("--json", help="Print the table as a JSON list of rows.")]


def remark(text: str) -> None:
    print(text, file=sys.stderr, flush=True)


def rows_of(table: "pd.DataFrame") -> list[dict[str, Any]]:
    return [{str(key): value for key, value in row.items()} for row in table.to_dict("records")]


def print_rows(rows: Sequence[Mapping[str, Any]], *, as_json: bool, decimals: int = 4) -> None:
    rows = [{key: None if _is_missing(value) else value for key, value in row.items()} for row in rows]
    if as_json:
        # JSON has no word for infinity, but every parser reads this number as it.
        print(re.sub(r"(?<=[ -])Infinity(?=,?$)", "1e999", json.dumps(rows, indent=2), flags=re.MULTILINE))
        return
    if not rows:
        return
    # Never wrapped or cut to the terminal's width, so that each row stays one line for grep.
    columns = []
    for key in rows[0]:
        values = [row.get(key) for row in rows]
        cells = [key, *(_cell(value, decimals) for value in values)]
        align = str.ljust if any(isinstance(value, str) for value in values) else str.rjust
        width = max(map(len, cells))
        columns.append([align(cell, width) for cell in cells])
    for line in zip(*columns, strict=True):
        print("  ".join(line).rstrip())


def _is_missing(value: object) -> bool:
    return isinstance(value, float) and math.isnan(value)


def _cell(value: object, decimals: int) -> str:
    if isinstance(value, float):
        return f"{value:.{decimals}f}"
    return "" if value is None else str(value)


@contextmanager
def show_progress() -> Iterator[OnProgress]:
    """Bars on a terminal; in a log, a line for each tenth of a stage."""
    if not sys.stderr.isatty():
        yield _log_progress
        return
    from rich.console import Console
    from rich.progress import MofNCompleteColumn, Progress, TaskID

    stages: dict[str, TaskID] = {}
    with Progress(
        *Progress.get_default_columns(), MofNCompleteColumn(), console=Console(stderr=True)
    ) as bars:

        def update(stage: str, done: int, total: int) -> None:
            if stage not in stages:
                stages[stage] = bars.add_task(stage, total=total)
            bars.update(stages[stage], completed=done)

        yield update


def _log_progress(stage: str, done: int, total: int) -> None:
    if 10 * done // total > 10 * (done - 1) // total:
        remark(f"{stage} {done}/{total}")
