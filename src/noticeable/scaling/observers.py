"""How well the answers hang together, judged without any metric."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from noticeable.scaling.comparisons import fitted_rows
from noticeable.tables.names import ORIGINAL


@dataclass(frozen=True)
class Share:
    hits: float
    out_of: int

    @property
    def share(self) -> float:
        return self.hits / self.out_of if self.out_of else np.nan


def traps_passed(answers: pd.DataFrame) -> Share:
    """A trap scores its first answer, whatever an undo made of it."""
    traps = answers[(answers["kind"] == "trap") & answers["redo_of"].isna()]
    return Share(int((_winner(traps) == ORIGINAL).sum()), len(traps))


def repeats_agreed(answers: pd.DataFrame) -> Share:
    """How often a repeat got the same answer as that pair's previous showing."""
    rows = fitted_rows(answers)
    winner = _winner(rows)
    pair = [rows["observer"], rows["reference"], rows[["a", "b"]].min(axis=1), rows[["a", "b"]].max(axis=1)]
    earlier = winner.groupby(pair).shift()
    repeats = (rows["kind"] == "repeat") & earlier.notna()
    return Share(int((winner == earlier)[repeats].sum()), int(repeats.sum()))


def _winner(answers: pd.DataFrame) -> "pd.Series[str]":
    """The chosen condition, or empty text for a tie."""
    return answers["a"].where(answers["better"] == "a", answers["b"]).where(answers["better"] != "tie", "")


def answer_checks(answers: pd.DataFrame) -> dict[str, Share]:
    better = fitted_rows(answers)["better"]
    return {
        "Traps passed": traps_passed(answers),
        "Repeats answered alike": repeats_agreed(answers),
        "Left side chosen": Share(int((better == "a").sum()), int((better != "tie").sum())),
        "Ties": Share(int((better == "tie").sum()), len(better)),
    }
