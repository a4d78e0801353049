"""An answers table as arrays, one set per reference."""

from collections.abc import Collection
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import pandas as pd
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from noticeable.scaling.problem import Cells
from noticeable.scaling.resampling import Sample
from noticeable.support.arrays import Floats, Indices, Mask
from noticeable.tables.names import ORIGINAL

_PER_ANSWER = ("chosen", "other", "tie", "boosted", "weight", "observer", "row")


@dataclass(frozen=True)
class Tally:
    cells: Cells
    counts: Floats
    sample: Sample


@dataclass(frozen=True)
class Comparisons:
    """One reference's answers. `conditions` are in name order, after the original if there is one."""

    reference: str
    conditions: list[str]
    chosen: Indices
    other: Indices
    tie: Mask
    boosted: Mask
    weight: Floats
    observer: Indices
    # Each answer's position in the table.
    row: Indices

    def where(self, kept: Mask) -> Self:
        return replace(self, **{name: getattr(self, name)[kept] for name in _PER_ANSWER})

    def among(self, conditions: Indices) -> Self:
        """Only these conditions, in this order, and the answers between them."""
        position = np.full(len(self.conditions), -1)
        position[conditions] = np.arange(len(conditions))
        names = [self.conditions[index] for index in conditions]
        moved = replace(self, conditions=names, chosen=position[self.chosen], other=position[self.other])
        return moved.where((moved.chosen >= 0) & (moved.other >= 0))

    def linked_to(self, known: Indices, *, both_ways: bool = False) -> Mask:
        """Which conditions a path of answers links to one of `known`.

        With `both_ways`, there must be a chain of wins or ties in each direction. That is when plain
        maximum likelihood gives a condition a finite value (Ford 1957).
        """
        start = np.concatenate([self.chosen, self.other[self.tie], known])
        end = np.concatenate([self.other, self.chosen[self.tie], np.roll(known, 1)])
        links = coo_array((np.ones(len(start), bool), (start, end)), shape=(len(self.conditions),) * 2)
        _, group = connected_components(links, connection="strong" if both_ways else "weak")
        return np.asarray(group == group[known[0]])

    def tally(self) -> Tally:
        """Count the distinct answers. The boosted stimuli are numbered after all the plain ones."""
        size = 2 * len(self.conditions)
        chosen, other = (side + len(self.conditions) * self.boosted for side in (self.chosen, self.other))
        # Sorted by question, so that neither the rows' order nor the sides change anything; and along the
        # diagonals, so that the solver's sums into one stimulus do not wait on each other.
        question = np.abs(chosen - other) * size + np.minimum(chosen, other)
        keys, cell = np.unique(3 * question + np.where(self.tie, 2, chosen > other), return_inverse=True)
        (apart, low), outcome = np.divmod(keys // 3, size), keys % 3
        cells = Cells(low + apart * (outcome == 1), low + apart * (outcome != 1), outcome // 2)
        sample = Sample(cell, self.weight, self.observer, question_of_cell=keys // 3)
        return Tally(cells, sample.counts, sample)


def fitted_rows(answers: pd.DataFrame) -> pd.DataFrame:
    """Training, bias and superseded rows enter no fit, nor do those without weight."""
    counts = ~answers["kind"].isin(["training", "bias"]) & ~answers["superseded"] & (answers["weight"] > 0)
    return answers if counts.all() else answers[counts]


def numbered(*columns: pd.Series) -> tuple[list[str], list[Indices]]:
    """The names in these columns, sorted with the original first, and each column as numbers into them."""
    found = [pd.factorize(column) for column in columns]
    names = sorted({name for _, some in found for name in some}, key=lambda name: (name != ORIGINAL, name))
    index = pd.Index(names)
    return names, [index.get_indexer(pd.Index(list(some)))[codes] for codes, some in found]


def gather(answers: pd.DataFrame, with_original: Collection[str] = ()) -> list[Comparisons]:
    """The references in `with_original` have one even if no answer shows it, so no encode becomes their 0."""
    references, (reference,) = numbered(answers["reference"])
    names, (a, b, _) = numbered(answers["a"], answers["b"], pd.Series([ORIGINAL]))
    _, (observer,) = numbered(answers["observer"])
    b_chosen, tie = (answers["better"] == "b").to_numpy(), (answers["better"] == "tie").to_numpy()
    boosted, weight = (answers["protocol"] == "boosted").to_numpy(), answers["weight"].to_numpy(float)
    order = np.argsort(reference, kind="stable")
    gathered = []
    for name, row in zip(references, np.split(order, np.cumsum(np.bincount(reference))[:-1]), strict=False):
        sides = np.where(b_chosen[row], [b[row], a[row]], [a[row], b[row]])
        present = np.bincount(sides.ravel()) > 0
        present[0] |= name in with_original
        chosen, other = (np.cumsum(present) - 1)[sides]
        conditions = [names[index] for index in np.flatnonzero(present)]
        gathered.append(
            Comparisons(
                name, conditions, chosen, other, tie[row], boosted[row], weight[row], observer[row], row
            )
        )
    return gathered
