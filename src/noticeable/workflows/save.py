"""Writing a result's tables and its page."""

from collections.abc import Iterable, Mapping
from pathlib import Path

import pandas as pd

from noticeable.report.scale_page import scale_page
from noticeable.report.validation_page import validation_page
from noticeable.scaling.fit import TABLES, Fit
from noticeable.support.atomic import write_atomically
from noticeable.support.errors import InputError
from noticeable.tables.write import check_table_name, write_table
from noticeable.validation.table import Validation

SCALE_TABLES = TABLES
VALIDATION_TABLES = ("table", "comparisons")


class Outputs:
    """Beside `scale.tsv` go `scale.html`, `scale.checks.tsv` and so on.

    The names are checked before the work, so that a bad one costs no time and overwrites no input.
    """

    def __init__(
        self,
        table: Path | None,
        page: Path | None,
        stem: str,
        others: Iterable[str],
        *,
        inputs: Iterable[Path | None],
    ) -> None:
        self._tables: dict[str, Path] = {}
        if table:
            check_table_name(table)
            self._tables = {name: table.with_suffix(f".{name}{table.suffix}") for name in others} | {
                "table": table
            }
        self.page = page or (table or Path(stem)).with_suffix(".html")
        written = {path.resolve() for path in (self.page, *self._tables.values())}
        for clash in written & {path.resolve() for path in inputs if path}:
            raise InputError(
                f"{clash}: it is an input, and would be overwritten. Choose another name for the output."
            )

    def write(self, tables: Mapping[str, pd.DataFrame], page: str) -> None:
        for name, path in self._tables.items():
            if tables[name].empty:
                # An earlier run's table would pass for this one's.
                path.unlink(missing_ok=True)
            else:
                write_table(tables[name], path)
        write_atomically(self.page, page.encode())


def save_scale(fit: Fit, outputs: Outputs) -> None:
    outputs.write(fit.tables, scale_page(fit))


def save_validation(result: Validation, outputs: Outputs) -> None:
    outputs.write({"table": result.table, "comparisons": result.comparisons}, validation_page(result))
