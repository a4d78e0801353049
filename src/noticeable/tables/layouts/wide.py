"""Ratings with a row per condition and a column per observer."""

import logging
import re
from collections import Counter

import pandas as pd

from noticeable.support.errors import InputError
from noticeable.tables.layouts.optional import OPTIONAL
from noticeable.tables.layouts.parts import Layout, Request
from noticeable.tables.layouts.ratings import CONDITION, HINT, OBSERVER, REFERENCE, first_of, stimuli_of
from noticeable.tables.table import Table

# A header with one of these words describes the condition, or sums its ratings up.
_DESCRIBING = re.compile(
    r"(?<![a-z])(category|codec|level|bpp|bitrate|setting|quality|qp|width|height|ref|reference|index|unnamed"
    r"|d?mos|mean|average|median|std|stdev|ci95)(?![a-z])",
    re.IGNORECASE,
)
# These may be such words too, or an observer's initials.
_UNCLEAR = {"sd", "se", "ci", "id", "n"}


def _read(table: Table, request: Request) -> pd.DataFrame:
    stimuli = pd.DataFrame(stimuli_of(table))
    numeric = [
        name
        for name in table.columns
        if name not in (*REFERENCE, *CONDITION, *OPTIONAL) and table.has_numbers(name)
    ]
    observers = _observer_columns(numeric, table.origin)
    if len(observers) < 2 or any(map(table.has, OBSERVER)):
        table.require("rating", hint=HINT)
    complaint = "is listed twice, in a table that seems to have a column per observer"
    table.refuse_where(stimuli.duplicated(), first_of(table, CONDITION), complaint)
    wide = pd.DataFrame({name: table.numbers(name, optional=True) for name in observers})
    _refuse_strays(wide, table.origin)
    if ignored := [name for name in numeric if name not in observers]:
        logging.getLogger(__name__).warning(
            "%s: not read as observers: %s.", table.origin, ", ".join(ignored)
        )
    long = wide.melt(var_name="observer", value_name="rating", ignore_index=False).dropna()
    return stimuli.join(long, how="inner")


def _observer_columns(numeric: list[str], origin: str) -> list[str]:
    candidates = [name for name in numeric if not _DESCRIBING.search(name)]
    patterns = {name: re.sub(r"\d+", "#", name.lower()) for name in candidates if re.search(r"\d", name)}
    if 2 * len(patterns) > len(candidates):
        # Numbered, such as user1 to user24: whatever does not fit a repeated pattern is something else.
        repeated = {pattern for pattern, count in Counter(patterns.values()).items() if count > 1}
        return [name for name, pattern in patterns.items() if pattern in repeated] or candidates
    if unclear := [name for name in candidates if name.lower() in _UNCLEAR]:
        raise InputError(
            f"{origin}: read as ratings with a column per observer, but {unclear[0]!r} may be an observer or "
            "a statistic. Remove that column, or rename it."
        )
    return candidates


def _refuse_strays(wide: pd.DataFrame, origin: str) -> None:
    """A column of scores or bitrates would otherwise pass for one more observer."""
    low, high = wide.min().quantile(0.25), wide.max().quantile(0.75)
    whole = (wide.fillna(0) % 1 == 0).all()
    faults = {
        f"lies far outside the others' range, {low:g} to {high:g}": (wide.min() < 2 * low - high)
        | (wide.max() > 2 * high - low),
        "has fractions other than halves, where the others are whole": (wide.fillna(0) % 0.5 != 0).any()
        & (whole.mean() > 0.6),
    }
    for fault, columns in faults.items():
        if columns.any():
            raise InputError(
                f"{origin}: read as ratings with a column per observer, but {columns.idxmax()!r} {fault}. "
                "Remove that column, or its codes for missing ratings."
            )


WIDE_RATINGS = Layout((), (), _read)
