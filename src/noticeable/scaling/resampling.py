"""Other studies that might have been: the same answers, counted differently."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from noticeable.support.arrays import Floats, Indices
from noticeable.support.compiling import compiled
from noticeable.support.parallel import map_tasks

# From a row of counts per study to a row of values per study.
Refit = Callable[[Floats], Floats]
Words = NDArray[np.uint32]

# Each task's counts stay in the processor's cache.
_COUNTS_PER_TASK = 1_000_000
_MOST_RESAMPLES_PER_TASK = 500


@dataclass(frozen=True)
class Sample:
    """Each answer's cell, weight and observer. The cells of one question are adjacent."""

    cell: Indices
    weight: Floats
    observer: Indices
    question_of_cell: Indices

    @cached_property
    def counts(self) -> Floats:
        return np.bincount(self.cell, self.weight, len(self.question_of_cell)).astype(float)

    @property
    def weight_by_observer(self) -> Floats:
        totals = np.bincount(self.observer, self.weight).astype(float)
        return totals[totals > 0]

    def in_order(self) -> "Sample":
        """Sorted and with observers numbered from 0, so that the table's row order changes no draw."""
        order = np.lexsort((self.observer, self.weight, self.cell))
        observer, question = _renumbered(self.observer[order]), _renumbered(self.question_of_cell)
        return Sample(self.cell[order], self.weight[order], observer, question)


def bootstrap(
    sample: Sample, refit: Refit, scheme: str, resamples: int, seed: np.random.SeedSequence
) -> Floats:
    """Refit after drawing, with replacement, answers within each question, questions or observers."""
    sample = sample.in_order()
    question = sample.question_of_cell[sample.cell]
    unit = {"answers": np.arange(len(question)), "questions": question, "observers": sample.observer}[scheme]
    # Each unit is replaced by one drawn from the `choices` units that begin at `first`.
    sizes = np.bincount(question) if scheme == "answers" else np.array([unit.max() + 1])
    first, choices = (np.repeat(one, sizes).astype(np.uint32) for one in (np.cumsum(sizes) - sizes, sizes))
    units, cell = unit.astype(np.uint32), sample.cell.astype(np.uint32)
    cells = len(sample.question_of_cell)
    # The split depends on the data alone, and each part has its own stream: threads change nothing.
    each = min(max(_COUNTS_PER_TASK // max(cells, len(first)), 1), _MOST_RESAMPLES_PER_TASK)
    parts = np.diff([*range(0, resamples, each), resamples])

    def run(task: tuple[int, np.random.SeedSequence]) -> Floats:
        counts = np.zeros((task[0], cells))
        bits = np.random.PCG64(task[1]).random_raw((task[0], (len(first) + 1) // 2)).view(np.uint32)
        _count_draws(bits, first, choices, units, cell, sample.weight, counts)
        return refit(counts)

    return np.vstack(map_tasks(run, zip(parts, seed.spawn(len(parts)), strict=True)))


def observers_variance(sample: Sample, refit: Refit, rng: np.random.Generator, *, shuffles: int) -> Floats:
    """The variance that observers add by differing: negative where chance made them more alike.

    It is the jackknife over observers, less the same with the answers dealt among them at random. The
    latter is the answers' own noise, and the jackknife's known excess where answers are sparse.
    """
    sample = sample.in_order()
    observers, cells = int(sample.observer.max()) + 1, len(sample.question_of_cell)

    def jackknife(observer: Indices) -> Floats:
        own = np.bincount(observer * cells + sample.cell, sample.weight, observers * cells)
        left = np.maximum(sample.counts - own.reshape(observers, cells), 0)
        return np.asarray((observers - 1) * np.nan_to_num(refit(left).var(axis=0)))

    by_chance = [jackknife(rng.permutation(sample.observer)) for _ in range(shuffles)]
    return np.asarray(jackknife(sample.observer) - np.mean(by_chance, axis=0))


def _renumbered(labels: Indices) -> Indices:
    return np.unique(labels, return_inverse=True)[1]


@compiled
def _count_draws(
    bits: Words, first: Words, choices: Words, unit: Words, cell: Words, weight: Floats, counts: Floats
) -> None:
    times = np.empty(len(first), np.uint32)
    for row in range(len(counts)):
        times.fill(0)
        for slot in range(len(first)):
            times[first[slot] + (np.uint64(bits[row, slot]) * choices[slot] >> np.uint64(32))] += 1
        for answer in range(len(cell)):
            counts[row, cell[answer]] += times[unit[answer]] * weight[answer]
