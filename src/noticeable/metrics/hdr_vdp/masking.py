"""How visible the difference in a band is, given the contrast that both images have around it."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from noticeable.metrics.buffers import Floats
from noticeable.metrics.filters.separable import correlate
from noticeable.metrics.hdr_vdp.planes import map_strips, power, resize
from noticeable.metrics.hdr_vdp.pyramid import Level


class Comparison(NamedTuple):
    """Of the bands of one level."""

    differences: Level
    maskers: Level


def compare(original: Level, encoded: Level) -> Comparison:
    """Only contrast that both images have can mask. `encoded` is overwritten."""
    maskers = []
    for before, after in zip(original, encoded, strict=True):
        shared = np.abs(before)
        maskers.append(correlate(np.minimum(shared, np.abs(after), out=shared), [1 / 3] * 3, "constant"))
        np.abs(np.subtract(after, before, out=after), out=after)
    return Comparison(encoded, maskers)


@dataclass(frozen=True)
class Masking:
    """A difference d gives excitation · d^p / √(1 + (inhibition · Σ weight · masker^q)²)."""

    p: float
    q: float
    own_band: float
    other_orientations: float
    other_scales: float
    pooling: float
    """The power to which the results are raised before they are summed."""

    def pooled(
        self,
        level: Comparison,
        neighbours: Sequence[Comparison],
        gains: tuple[Floats, Floats],
        threads: int,
    ) -> list[float]:
        """One sum for each orientation. `gains` are each sample's excitation and inhibition."""
        return [
            self._pool_band(level, orientation, neighbours, gains, threads)
            for orientation in range(len(level.maskers))
        ]

    def _pool_band(
        self,
        level: Comparison,
        orientation: int,
        neighbours: Sequence[Comparison],
        gains: tuple[Floats, Floats],
        threads: int,
    ) -> float:
        difference, own = level.differences[orientation], level.maskers[orientation]
        turned = [masker for masker in level.maskers if masker is not own and self.other_orientations]
        scaled = [
            resize(maskers[orientation % len(maskers)], own.shape)
            for _, maskers in neighbours
            if self.other_scales
        ]

        def pool(rows: slice) -> float:
            excitation, inhibition = (gain[rows] for gain in gains)
            mask = self.own_band * power(own[rows], self.q)
            if turned:
                mask += self.other_orientations * power(np.add.reduce([one[rows] for one in turned]), self.q)
            if scaled:
                total = np.add.reduce([np.maximum(one[rows], 0) for one in scaled])
                mask += self.other_scales * power(total, self.q)
            mask *= inhibition
            response = excitation * power(difference[rows], self.p) / np.sqrt(1 + mask * mask)
            return float(power(response, self.pooling).sum())

        return sum(map_strips(pool, own, threads))
