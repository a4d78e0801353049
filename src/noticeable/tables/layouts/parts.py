"""What the layouts share."""

from collections.abc import Callable
from dataclasses import dataclass

import pandas as pd

from noticeable.tables.names import ORIGINAL, condition_name
from noticeable.tables.table import Table, respell

SKIP = "skip"
TIES = {
    **dict.fromkeys(["tie", "not sure", "unsure", "same", "equal", "can't tell", "don't know"], "tie"),
    **dict.fromkeys(["skip", "skipped", "flag_broken"], SKIP),
}
SIDES = {"a": "a", "b": "b", "left": "a", "right": "b", **TIES}


@dataclass(frozen=True)
class Request:
    """What the user said about the files."""

    # Whether a `choice` names the "better" or the "worse" side.
    chosen: str | None = None
    # Whether to take ratings from a file that is mainly of comparisons.
    ratings: bool = False


@dataclass(frozen=True)
class Layout:
    # A file with all of these headers has this layout.
    marks: tuple[str, ...]
    others: tuple[str, ...]
    read: Callable[[Table, Request], pd.DataFrame]


def other_side(side: pd.Series) -> pd.Series:
    return respell(side, lambda label: {"a": "b", "b": "a"}.get(label, label))


def conditions_in(table: Table, column: str, *, also_original: str = ORIGINAL) -> pd.Series:
    return respell(
        table.text(column), lambda name: ORIGINAL if name.lower() in (ORIGINAL, also_original) else name
    )


def ladder_columns(
    side: str, codec: pd.Series, level: pd.Series, original: pd.Series
) -> dict[str, pd.Series]:
    """A side's condition, codec and level."""
    keys = pd.DataFrame({"codec": codec, "level": level.where(~original, 0.0), "original": original})
    distinct = keys.drop_duplicates()
    names = [
        ORIGINAL if is_original else condition_name(name, f"{number:g}")
        for name, number, is_original in distinct.itertuples(index=False)
    ]
    numbers = keys.groupby(list(keys), sort=False).ngroup()
    return {side: respell(numbers, names.__getitem__), f"{side}_codec": codec, f"{side}_level": keys["level"]}


def optional_text(table: Table, **headers: str) -> dict[str, pd.Series]:
    """Our columns from the file's, where it has them."""
    return {ours: table.text(theirs, optional=True) for ours, theirs in headers.items() if table.has(theirs)}
