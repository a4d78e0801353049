"""Comparing two calibrations."""

from dataclasses import astuple, fields
from pathlib import Path

import pandas as pd

from noticeable.calibration.changes import Change, changes


def diff(old: str | Path, new: str | Path) -> pd.DataFrame:
    """A row for each number that moved by more than 5%, label that flipped, and key that came or went.

    The files are both recipes or both JND profiles. No rows means no change.
    """
    rows = [astuple(change) for change in changes(Path(old), Path(new))]
    return pd.DataFrame(rows, columns=[field.name for field in fields(Change)], dtype=object)
