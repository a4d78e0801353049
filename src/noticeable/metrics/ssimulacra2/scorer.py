"""SSIMULACRA 2 for any two images: which backgrounds show through alpha, and at what depth they are read."""

import threading
from dataclasses import replace
from functools import partial

import numpy as np

from noticeable.imaging.image import Image, Samples
from noticeable.metrics.metric import DARK_AND_LIGHT
from noticeable.metrics.ssimulacra2.layer import Source
from noticeable.metrics.ssimulacra2.pyramid import Pyramid

_MID_GREY = (0.5,)


class Ssimulacra2:
    """Scores encodes against `original`, which must not change meanwhile."""

    def __init__(self, original: Image, *, threads: int, reuse: bool, exact: bool) -> None:
        self._original, self._narrow_original = original, as_eight_bit(original)
        self._backgrounds = _MID_GREY if original.alpha is None else DARK_AND_LIGHT
        self._new_pyramid = partial(Pyramid, exact=exact, threads=threads, keep=reuse)
        self._pyramids: dict[Image, list[Pyramid]] = {}
        self._lock = threading.Lock()
        self._pyramids_of(self._narrow_original or original)

    def __call__(self, encoded: Image) -> float:
        # v/255 and 257·v/65535 can round apart, and libjxl's blur turns that into a visible loss of
        # score. So a pair that holds only 8-bit values is read as 8-bit, however it is stored.
        original = self._original
        if self._narrow_original and (narrow_encode := as_eight_bit(encoded)):
            original, encoded = self._narrow_original, narrow_encode
        pairs = zip(self._pyramids_of(original), self._backgrounds, strict=True)
        return float(np.min([pyramid.score(Source(encoded, background)) for pyramid, background in pairs]))

    def _pyramids_of(self, original: Image) -> list[Pyramid]:
        with self._lock:
            if original not in self._pyramids:
                self._pyramids[original] = [self._new_pyramid(Source(original, b)) for b in self._backgrounds]
            return self._pyramids[original]


as_libjxl = partial(Ssimulacra2, exact=False)
exact = partial(Ssimulacra2, exact=True)


def as_eight_bit(image: Image) -> Image | None:
    """The image in 8 bits, if they hold it without loss."""
    if image.pixels.dtype == np.uint8:
        return image
    if not all(_repeats_its_bytes(samples) for samples in (image.pixels, image.alpha) if samples is not None):
        return None
    alpha = None if image.alpha is None else image.alpha.astype(np.uint8)
    return replace(image, pixels=image.pixels.astype(np.uint8), alpha=alpha)


def _repeats_its_bytes(samples: Samples) -> bool:
    return samples.dtype == np.uint16 and all(np.array_equal(row, row.byteswap()) for row in samples)
