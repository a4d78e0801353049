"""Takes the images down the scales, a band at a time, and gathers the norms of the error maps."""

from collections.abc import Sequence
from functools import partial

import numpy as np
from numpy.typing import NDArray

from noticeable.metrics.buffers import Allocate, BufferPool, Floats, aligned
from noticeable.metrics.relay import Turn, run_bands
from noticeable.metrics.ssimulacra2 import sweep, xyb
from noticeable.metrics.ssimulacra2.layer import Layer, Source
from noticeable.metrics.ssimulacra2.plan import Scale, plan_scales
from noticeable.metrics.ssimulacra2.pooling import pooled_score
from noticeable.metrics.ssimulacra2.recursion import RESPONSES
from noticeable.metrics.ssimulacra2.tiles import ROWS, STORED_TILE

# A plane's bands are blurred in order, so further threads would only wait, each holding its buffers.
_MOST_THREADS = 8
# Below this, a thread costs more than it saves.
_PIXELS_PER_THREAD = 100_000

_LAYER_BUFFERS, _BAND_BUFFERS = BufferPool(), BufferPool()


class Pyramid:
    """Scores encodes against one original, whose records are either kept or made anew band by band."""

    def __init__(self, original: Source, *, exact: bool, threads: int, keep: bool) -> None:
        self._original, self._threads = original, min(threads, _MOST_THREADS)
        self._scales = plan_scales(original.image.height, original.image.width, exact=exact)
        self._kept = [aligned(s.bands, s.record_length) for s in self._scales] if keep else None
        if keep:
            with _LAYER_BUFFERS.borrow() as allocate:
                self._descend(original, None, allocate)

    def score(self, encoded: Source) -> float:
        with _LAYER_BUFFERS.borrow() as allocate:
            return pooled_score(self._descend(None if self._kept else self._original, encoded, allocate))

    def _descend(
        self, original: Source | None, encoded: Source | None, allocate: Allocate
    ) -> NDArray[np.float64]:
        sources: dict[bool, Source | Floats] = {
            comparing: source for comparing, source in ((False, original), (True, encoded)) if source
        }
        norms = []
        for index, scale in enumerate(self._scales):
            layers = [
                Layer(scale, source, allocate, comparing=comparing) for comparing, source in sources.items()
            ]
            threads = min(self._threads, scale.bands, 1 + scale.height * scale.width // _PIXELS_PER_THREAD)
            kept = self._kept[index] if self._kept else None
            # Planes are independent, so with threads each is a stage of its own.
            layout = np.array(scale.planes, np.int64)
            stages = [layout] if threads == 1 else list(layout[:, None])
            run_bands(partial(_sweep, scale, stages, layers, kept), scale.bands, threads)
            sources = {layer.comparing: layer.halved for layer in layers}
            norms.append(layers[-1].norms())
        return np.stack(norms, axis=1)


def _sweep(
    scale: Scale,
    stages: Sequence[NDArray[np.int64]],
    layers: Sequence[Layer],
    kept: Floats | None,
    bands: range,
    turn: Turn,
) -> None:
    """One thread's share of a scale."""
    with _BAND_BUFFERS.borrow() as allocate:
        planes = allocate(3, scale.strips, STORED_TILE)
        scratch = allocate(max(xyb.SCRATCH, sweep.scratch_length(scale.strips)))
        scratch.fill(0)
        passing = allocate(scale.record_length if kept is None else 0)
        for band in bands:
            records = passing if kept is None else kept[band]
            for layer in layers:
                layer.convert(band, planes, scratch)
                arrays = (planes, records, layer.state, scratch, RESPONSES)
                place = (band * ROWS, scale.height, scale.width, layer.comparing)
                for stage, layout in enumerate(stages):
                    turn((layer.comparing, stage), band, sweep.sweep_band, layout, *arrays, *place)
