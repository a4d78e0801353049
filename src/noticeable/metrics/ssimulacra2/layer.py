"""One image at one scale: where its bands of pixels come from, and what they leave behind."""

from dataclasses import dataclass
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from noticeable.imaging.convert import flatten, to_linear
from noticeable.imaging.image import SRGB, Image
from noticeable.metrics.buffers import Allocate, Floats
from noticeable.metrics.ssimulacra2 import maps, xyb
from noticeable.metrics.ssimulacra2.plan import Scale
from noticeable.metrics.ssimulacra2.tiles import ROWS, STRIP


@dataclass(frozen=True)
class Source:
    """An image, and the grey that shows through where it is transparent."""

    image: Image
    background: float


class Layer:
    """`source` is the image itself at the first scale, and the layer before's `halved` after that."""

    def __init__(self, scale: Scale, source: Source | Floats, allocate: Allocate, *, comparing: bool) -> None:
        self._scale, self._source, self.comparing = scale, source, comparing
        self._integers = _as_integers(source.image) if isinstance(source, Source) else None
        self.halved = allocate(-(-scale.bands // 2), -(-scale.strips // 2), 3, ROWS, STRIP)
        self.state = allocate(scale.state_length)
        self.state.fill(0)

    def convert(self, band: int, planes: Floats, scratch: Floats) -> None:
        """Fill `planes` with a band of X, Y and B, and `halved` with that band's share."""
        scale, top = self._scale, band * ROWS
        if top >= scale.height:
            planes.fill(0)
        elif self._integers:
            xyb.convert_integers(*self._integers, planes, self.halved, top, scratch, scale.exact)
        else:
            source, rows = self._source, min(ROWS, scale.height - top)
            light = _linear_tiles(source, top, scale.strips) if isinstance(source, Source) else source[band]
            xyb.convert_linear(light, rows, scale.width, planes, self.halved, top, scratch, scale.exact)

    def norms(self) -> NDArray[np.float64]:
        """The mean and the 4-norm of each map, by plane."""
        norms = np.zeros((3, 2, 3))
        for plane in self._scale.planes:
            by_strip = self.state[plane.state_start :][: self._scale.strips * plane.state_length]
            sums = by_strip.reshape(-1, plane.state_length)[:, : maps.SUMS].reshape(-1, 6, STRIP)
            by_column = sums.swapaxes(0, 1).reshape(2, 3, -1)[..., : self._scale.width]
            norms[plane.channel] = by_column.sum(axis=-1, dtype=np.float64)
        norms /= self._scale.height * self._scale.width
        norms[:, 1] **= 0.25
        return norms


def _as_integers(image: Image) -> tuple[NDArray[np.generic], Floats] | None:
    """The pixels and their table of linear light, if a table is all that they need."""
    if (
        image.alpha is not None
        or image.colour != SRGB
        or image.pixels.dtype == np.float32
        or image.width < STRIP
    ):
        return None
    # Always read-only, or Numba would compile the kernel for both kinds of array.
    pixels = np.require(image.pixels, requirements=["C", "A"]).view()
    pixels.flags.writeable = False
    return pixels, _srgb_table(pixels.dtype)


def _to_unit(samples: NDArray[Any]) -> Floats:
    """libjxl multiplies by the reciprocal, which rounds differently from a division."""
    white = 1 if samples.dtype == np.float32 else np.iinfo(samples.dtype).max
    return samples.astype(np.float32) * np.float32(1 / white)


@cache
def _srgb_table(dtype: np.dtype[Any]) -> Floats:
    table = _to_unit(np.arange(256**dtype.itemsize, dtype=dtype))
    xyb.linearise(table)
    return table


def _linear_tiles(source: Source, top: int, strips: int) -> Floats:
    """The band at row `top` in linear light, with the shape (strips, 3, ROWS, STRIP)."""
    image, rows = source.image, slice(top, top + ROWS)
    band = Image(image.pixels[rows], image.colour, None if image.alpha is None else image.alpha[rows])
    padded = np.zeros((ROWS, strips * STRIP, 3), np.float32)
    inside = padded[: band.height, : band.width]
    if image.colour == SRGB:
        alpha = None if band.alpha is None else _to_unit(band.alpha)
        inside[:] = flatten(Image(_to_unit(band.pixels), SRGB, alpha), source.background).pixels
        xyb.linearise(padded.reshape(-1))
    else:
        inside[:] = to_linear(flatten(band, source.background))
    return np.ascontiguousarray(padded.reshape(ROWS, strips, STRIP, 3).transpose(1, 3, 0, 2))
