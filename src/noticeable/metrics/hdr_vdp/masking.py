"""How visible the difference in a band is, given the contrast that both images have around it."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from noticeable.metrics.buffers import Floats
from noticeable.metrics.compiled import kernel
from noticeable.metrics.filters.separable import correlate
from noticeable.metrics.hdr_vdp.planes import resize
from noticeable.metrics.hdr_vdp.powers import exp2, log2, power
from noticeable.metrics.hdr_vdp.pyramid import Level
from noticeable.metrics.threads import map_strips


class Comparison(NamedTuple):
    """Of the bands of one level."""

    differences: Level
    maskers: Level


def compare(original: Level, encoded: Level, threads: int) -> Comparison:
    """`encoded` is overwritten."""
    return Comparison(
        encoded, [_compare_band(*bands, threads) for bands in zip(original, encoded, strict=True)]
    )


def _compare_band(before: Floats, after: Floats, threads: int) -> Floats:
    """Gives the masker: only contrast that both images have can mask."""
    masker = np.empty_like(after)

    def mask(rows: slice) -> None:
        above = min(rows.start, 1)
        around = slice(rows.start - above, rows.stop + 1)
        shared = np.minimum(np.abs(before[around]), np.abs(after[around]))
        masker[rows] = correlate(shared, [1 / 3] * 3, "constant")[above : above + rows.stop - rows.start]

    map_strips(mask, masker, threads)
    map_strips(lambda rows: np.abs(after[rows] - before[rows], out=after[rows]), after, threads)
    return masker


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
        self, level: Comparison, neighbours: Sequence[Comparison], gains: tuple[Floats, Floats], rows: slice
    ) -> list[float]:
        """Over `rows`, one sum for each orientation. `gains` are their excitation and inhibition."""
        excitation, inhibition = gains
        totals = []
        for orientation, (difference, own) in enumerate(zip(*level, strict=True)):
            mask = self.own_band * power(own[rows], self.q)
            if turned := [other[rows] for other in level.maskers if other is not own]:
                mask += self.other_orientations * power(sum(turned[1:], turned[0]), self.q)
            if self.other_scales and neighbours:
                near = (maskers[orientation % len(maskers)] for _, maskers in neighbours)
                scaled = [np.maximum(resize(masker, own.shape, rows), 0) for masker in near]
                mask += self.other_scales * power(sum(scaled[1:], scaled[0]), self.q)
            mask *= inhibition
            exponents = np.float32(self.p), np.float32(self.pooling)
            _respond(difference[rows].ravel(), excitation.ravel(), *exponents, mask.ravel())
            totals.append(float(mask.sum()))
        return totals


@kernel
def _respond(
    difference: Floats, excitation: Floats, p: np.float32, pooling: np.float32, mask: Floats
) -> None:
    """The responses, raised for pooling, replace `mask`."""
    for i in range(mask.size):
        gain = excitation[i] / np.sqrt(np.float32(1) + mask[i] * mask[i])
        mask[i] = exp2(pooling * (log2(gain) + p * log2(difference[i])))
