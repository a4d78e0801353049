"""Which scales an image has, and which maps are worth computing at each."""

from dataclasses import dataclass
from functools import lru_cache

from noticeable.metrics.ssimulacra2 import maps, sweep
from noticeable.metrics.ssimulacra2.pooling import MOST_SCALES, weights_for
from noticeable.metrics.ssimulacra2.tiles import LAG, ROWS, STRIP

# Edge maps this light cannot feel the recursion's rounding, so they take the taps, which are quicker.
_LIGHT_WEIGHT = 0.001


@dataclass(frozen=True)
class Scale:
    """`planes` are those with any weight. The lengths cover them all: a band of records, and the state."""

    height: int
    width: int
    exact: bool
    strips: int
    planes: tuple[sweep.Plane, ...]
    record_length: int
    state_length: int

    @property
    def bands(self) -> int:
        return -(-(self.height + LAG) // ROWS)


@lru_cache(maxsize=64)
def plan_scales(height: int, width: int, *, exact: bool) -> tuple[Scale, ...]:
    sizes = [(height, width)]
    while len(sizes) < MOST_SCALES and min(height, width) >= 8:
        height, width = -(-height // 2), -(-width // 2)
        sizes.append((height, width))
    weights = weights_for(len(sizes)).max(axis=2).swapaxes(0, 1).tolist()
    return tuple(_plan(*size, exact, by_plane) for size, by_plane in zip(sizes, weights, strict=True))


def _plan(height: int, width: int, exact: bool, weights: list[list[float]]) -> Scale:
    strips = -(-width // STRIP)
    planes, records, states = [], 0, 0
    for channel, (structure_weight, *edge_weights) in enumerate(weights):
        structure = structure_weight > 0
        if not (structure or any(edge_weights)):
            continue
        by_taps = exact or (not structure and max(edge_weights) < _LIGHT_WEIGHT)
        record, state = maps.record_length(structure, by_taps), sweep.state_length(structure, by_taps)
        planes.append(sweep.Plane(channel, structure, by_taps, records, record, states, state))
        records, states = records + strips * record, states + strips * state
    return Scale(height, width, exact, strips, tuple(planes), records, states)
