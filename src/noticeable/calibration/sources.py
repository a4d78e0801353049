"""Resampling and holding out whole sources, since the clips of one original are not independent."""

from statistics import NormalDist

import numpy as np

from noticeable.support.arrays import Floats, Indices

RESAMPLES = 1000
# More sources than this are dealt into as many blocks, which are as independent and far quicker to resample.
_MOST_BLOCKS = 200
_MOST_EDGES = 256

Interval = tuple[float, float]


class Sources:
    """Which source and which block each row belongs to."""

    def __init__(self, labels: Indices, content: Floats) -> None:
        """Sources are dealt by their rows' `content`, so neither the rows' order nor any name matters."""
        sizes = np.bincount(labels)
        present = np.flatnonzero(sizes)
        self.count = len(present)
        self.blocks = min(self.count, _MOST_BLOCKS)
        by_content = present[np.argsort(np.bincount(labels, content)[present].round(6))]
        block = np.zeros(len(sizes), np.int64)
        block[by_content] = np.random.default_rng(0).permutation(self.count) % self.blocks
        self.block: Indices = block[labels]
        # Each source's rows together weigh 1.
        self.weight: Floats = 1 / sizes[labels]

    def sums(self, values: Floats | None = None, cell: Indices | int = 0, cells: int = 1) -> Floats:
        """A row per block, with the sum of `values` in each cell. Without values, the count."""
        found = np.bincount(self.block * cells + cell, values, self.blocks * cells)
        return found.reshape(self.blocks, cells).astype(float)

    def resample(self, rng: np.random.Generator) -> Floats:
        """A row per resample, with how often each block was drawn."""
        drawn = rng.integers(self.blocks, size=(RESAMPLES, self.blocks))
        drawn += self.blocks * np.arange(RESAMPLES)[:, None]
        return np.bincount(drawn.ravel(), minlength=drawn.size).reshape(drawn.shape).astype(float)


class Histogram:
    """Each block's share of some values, fine enough to give a quantile of any mix of blocks.

    An edge is a cell of its own, so scores that come in steps keep their exact values.
    """

    def __init__(self, values: Floats, sources: Sources, weights: Floats | None = None) -> None:
        ordered = np.sort(values)
        edges = np.unique(ordered[np.linspace(0, len(values) - 1, _MOST_EDGES).round().astype(int)])
        edge = np.searchsorted(edges, values)
        cell = 2 * edge - (edges[edge] != values)
        by_block = sources.sums(weights, cell, 2 * len(edges) - 1)
        used = np.flatnonzero(by_block.any(axis=0))
        self._running = by_block[:, used].cumsum(axis=1)
        self._from, self._to = edges[used // 2], edges[(used + 1) // 2]

    def values_at(self, mixes: Floats, masses: Floats) -> Floats:
        """For each mix of blocks, the values that have its row of `masses` below them."""
        running = np.pad(mixes @ self._running, ((0, 0), (1, 0)))
        masses = np.clip(masses, 1e-9, running[:, -1:] - 1e-9)
        cell = (running[:, None] < masses[..., None]).sum(axis=-1) - 1
        before, after = (np.take_along_axis(running, cell + step, axis=1) for step in (0, 1))
        return np.asarray(
            self._from[cell] + (self._to - self._from)[cell] * (masses - before) / (after - before)
        )


def interval(value: float, draws: Floats, blocks: int, limits: Interval) -> Interval | None:
    """The 95% percentile interval, widened for few sources (Hesterberg 2015). One source gives none."""
    if blocks < 2 or not len(draws := draws[np.isfinite(draws)]):
        return None
    widening = np.sqrt(blocks / (blocks - 1)) * student_factor(0.975, blocks - 1)
    low, high = np.clip(value + widening * (np.quantile(draws, [0.025, 0.975]) - value), *limits)
    return min(float(low), value), max(float(high), value)


def student_factor(probability: float, freedom: float) -> float:
    """Student's quantile over the normal one. Importing SciPy for it would cost more than a calibration."""
    # The angle whose tangent is t/√ν has the density cos^(ν−1).
    angles = np.linspace(0, np.pi / 2, 4001)
    area = np.concatenate([[0], np.cumsum(np.cos((angles[1:] + angles[:-1]) / 2) ** (freedom - 1))])
    angle = np.interp((2 * probability - 1) * area[-1], area, angles)
    return float(np.sqrt(freedom) * np.tan(angle) / NormalDist().inv_cdf(probability))
