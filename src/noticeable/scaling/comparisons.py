"""An answers table as arrays, one set per reference."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from noticeable.scaling.solver import Cells
from noticeable.support.arrays import Floats
from noticeable.tables.names import ORIGINAL


@dataclass(frozen=True)
class Comparisons:
    """The answers that a path of comparisons links to the zero of the scale, `conditions[0]`."""

    reference: str
    conditions: list[str]
    cells: Cells
    counts: Floats


def fitted_rows(answers: pd.DataFrame) -> pd.DataFrame:
    """Training, bias and superseded rows enter no fit."""
    return answers[~answers["kind"].isin(["training", "bias"]) & ~answers["superseded"]]


def gather(answers: pd.DataFrame) -> list[Comparisons]:
    gathered = [_gather_one(str(reference), rows) for reference, rows in answers.groupby("reference")]
    return [one for one in gathered if len(one.conditions) > 1]


def _gather_one(reference: str, answers: pd.DataFrame) -> Comparisons:
    names = sorted({ORIGINAL, *answers["a"], *answers["b"]}, key=lambda name: (name != ORIGINAL, name))
    index = pd.Index(names)
    a, b = index.get_indexer(pd.Index(answers["a"])), index.get_indexer(pd.Index(answers["b"]))
    links = coo_array((np.ones(len(a)), (a, b)), shape=(len(names), len(names)))
    _, group = connected_components(links, directed=False)
    connected = group == group[0]
    position = np.cumsum(connected) - 1
    better = answers["better"].to_numpy()
    rows = np.column_stack([position[np.where(better == "b", b, a)], position[np.where(better == "b", a, b)]])
    tie = better == "tie"
    rows[tie] = np.sort(rows[tie])
    cells, cell_of = np.unique(np.column_stack([rows, tie])[connected[a]], axis=0, return_inverse=True)
    counts = np.bincount(cell_of, answers["weight"].to_numpy(float)[connected[a]]).astype(float)
    return Comparisons(reference, list(index[connected]), Cells(*np.ascontiguousarray(cells.T)), counts)
