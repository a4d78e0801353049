"""Takes the images down the scales, a band at a time, and gathers the norms of the error maps."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
from numpy.typing import NDArray

from noticeable.imaging.convert import flatten, to_linear
from noticeable.imaging.image import SRGB, Image
from noticeable.metrics.compiled import Floats, aligned
from noticeable.metrics.relay import Turn, run_bands
from noticeable.metrics.ssimulacra2 import maps, xyb
from noticeable.metrics.ssimulacra2.pooling import MOST_SCALES, pooled_score, weights_for
from noticeable.metrics.ssimulacra2.tiles import LAG, ROWS, STORED_TILE, STRIP

# A plane's bands are blurred in order, so further threads would only wait, each holding its buffers.
_MOST_THREADS = 8
# Below this, starting a thread costs more than it saves.
_PIXELS_PER_THREAD = 50_000

Records = dict[int, Floats]
"""For each plane that has weight, what `maps` keeps of the original: (bands, strips, record)."""


@dataclass(frozen=True)
class Scale:
    height: int
    width: int
    structure: dict[int, bool]
    """For each plane that has weight, whether its structure map has."""

    @property
    def bands(self) -> int:
        return -(-(self.height + LAG) // ROWS)

    @property
    def strips(self) -> int:
        return -(-self.width // STRIP)

    def new_records(self, bands: int) -> Records:
        return {
            plane: aligned(bands, self.strips, maps.record_size(structure))
            for plane, structure in self.structure.items()
        }


@dataclass(frozen=True)
class Source:
    """An image, and the grey that shows through where it is transparent."""

    image: Image
    background: float


class Pyramid:
    """Scores encodes against one original, whose records are either kept or made anew band by band."""

    def __init__(self, original: Source, *, exact: bool, threads: int, keep: bool) -> None:
        self._original, self._exact, self._threads = original, exact, threads
        self._scales = _plan_scales(original.image.height, original.image.width)
        self._kept = [scale.new_records(scale.bands) for scale in self._scales] if keep else None
        if keep:
            self._descend(original, None)

    def score(self, encoded: Source) -> float:
        return pooled_score(self._descend(None if self._kept else self._original, encoded))

    def _descend(self, original: Source | None, encoded: Source | None) -> NDArray[np.float64]:
        sources: dict[bool, Source | Floats] = {
            comparing: source for comparing, source in ((False, original), (True, encoded)) if source
        }
        norms = []
        for index, scale in enumerate(self._scales):
            layers = [_Layer(scale, source, comparing) for comparing, source in sources.items()]
            threads = min(self._threads, _MOST_THREADS, 1 + scale.height * scale.width // _PIXELS_PER_THREAD)
            kept = self._kept[index] if self._kept else None
            run_bands(partial(self._sweep, scale, layers, kept), scale.bands, min(threads, scale.bands))
            sources = {layer.comparing: layer.halved for layer in layers}
            norms.append(layers[-1].norms())
        return np.stack(norms, axis=1)

    def _sweep(
        self, scale: Scale, layers: Sequence["_Layer"], kept: Records | None, bands: range, turn: Turn
    ) -> None:
        planes = aligned(3, scale.strips, STORED_TILE)
        scratch = aligned(max(xyb.SCRATCH, maps.SCRATCH), zeroed=True)
        records = kept or scale.new_records(1)
        for band in bands:
            for layer in layers:
                layer.convert(band, planes, scratch)
                settings = (band * ROWS, scale.height, scale.width, layer.comparing, self._exact)
                for plane, carried in layer.carried.items():
                    arrays = (planes[plane], records[plane][band if kept else 0], carried, scratch)
                    turn((layer.comparing, plane), band, maps.sweep_band, *arrays, *settings)


class _Layer:
    """One image at one scale: where its pixels come from, and what its bands leave behind."""

    def __init__(self, scale: Scale, source: Source | Floats, comparing: bool) -> None:
        self._scale, self._source, self.comparing = scale, source, comparing
        self.halved = aligned(-(-scale.bands // 2), -(-scale.strips // 2), 3, ROWS, STRIP)
        self.carried = {
            plane: aligned(scale.strips, maps.carried_size(structure), zeroed=True)
            for plane, structure in scale.structure.items()
        }

    def convert(self, band: int, planes: Floats, scratch: Floats) -> None:
        top = band * ROWS
        rows = min(ROWS, self._scale.height - top)
        if rows <= 0:
            planes.fill(0)
            return
        targets = (planes, self.halved, top, scratch)
        if not isinstance(self._source, Source):
            xyb.convert_linear(self._source[band], rows, self._scale.width, *targets)
            return
        image = _opaque_band(self._source, top)
        if image.colour != SRGB:
            xyb.convert_linear(_tiled(to_linear(image), self._scale.strips), rows, image.width, *targets)
            return
        # Always read-only, or Numba would compile the kernel for both kinds of array.
        pixels = np.require(image.pixels, requirements="CA").view()
        pixels.flags.writeable = False
        unit = 1.0 if pixels.dtype == np.float32 else 1 / (256**pixels.itemsize - 1)
        xyb.convert_srgb(pixels, unit, *targets)

    def norms(self) -> NDArray[np.float64]:
        """The mean and the 4-norm of each map, by plane."""
        norms = np.zeros((3, 2, 3))
        for plane, carried in self.carried.items():
            by_column = carried[:, : maps.SUMS].reshape(-1, 6, STRIP).swapaxes(0, 1).reshape(2, 3, -1)
            norms[plane] = by_column[..., : self._scale.width].sum(axis=-1, dtype=np.float64)
        norms /= self._scale.height * self._scale.width
        norms[:, 1] **= 0.25
        return norms


def _plan_scales(height: int, width: int) -> list[Scale]:
    sizes = [(height, width)]
    while len(sizes) < MOST_SCALES and min(height, width) >= 8:
        height, width = -(-height // 2), -(-width // 2)
        sizes.append((height, width))
    weighted = weights_for(len(sizes)).any(axis=2).swapaxes(0, 1).tolist()
    return [
        Scale(*size, {plane: used[0] for plane, used in enumerate(planes) if any(used)})
        for size, planes in zip(sizes, weighted, strict=True)
    ]


def _opaque_band(source: Source, top: int) -> Image:
    image, rows = source.image, slice(top, top + ROWS)
    if image.alpha is None:
        return Image(image.pixels[rows], image.colour)
    return flatten(replace(image, pixels=image.pixels[rows], alpha=image.alpha[rows]), source.background)


def _tiled(light: Floats, strips: int) -> Floats:
    """A band of interleaved pixels as tiles of shape (strips, 3, ROWS, STRIP)."""
    padded = np.zeros((ROWS, strips * STRIP, 3), np.float32)
    padded[: light.shape[0], : light.shape[1]] = light
    return np.ascontiguousarray(padded.reshape(ROWS, strips, STRIP, 3).transpose(1, 3, 0, 2))
