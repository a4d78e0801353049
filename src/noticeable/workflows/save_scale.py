"""Writing a scale's tables and page."""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from noticeable.report.scale_page import scale_page
from noticeable.scaling.fit import TABLES, Fit
from noticeable.support.atomic import write_atomically
from noticeable.support.errors import InputError
from noticeable.tables.write import check_table_name, write_table


@dataclass(frozen=True)
class ScaleFiles:
    """For `scale.tsv`, the other tables are `scale.checks.tsv` and so on."""

    table: Path | None
    page: Path

    @property
    def tables(self) -> dict[str, Path]:
        if self.table is None:
            return {}
        suffix = self.table.suffix
        return {name: self.table.with_suffix(f".{name}{suffix}") for name in TABLES} | {"table": self.table}

    def check(self, inputs: Iterable[Path]) -> None:
        """Before the fit, so that a bad name costs no time and overwrites no answers."""
        if self.table:
            check_table_name(self.table)
        outputs = [self.page, *self.tables.values()]
        for clash in {path.resolve() for path in inputs} & {path.resolve() for path in outputs}:
            raise InputError(
                f"{clash}: it is an input, and would be overwritten. Choose another name for the output."
            )

    def write(self, fit: Fit) -> None:
        for name, path in self.tables.items():
            if fit.tables[name].empty:
                # An earlier model's table would pass for this one's.
                path.unlink(missing_ok=True)
            else:
                write_table(fit.tables[name], path)
        write_atomically(self.page, scale_page(fit).encode())
