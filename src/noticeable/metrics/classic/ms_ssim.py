"""SSIM over five scales.

Wang, Simoncelli and Bovik, "Multi-scale structural similarity for image quality assessment", Asilomar 2003.
"""

import math
from collections.abc import Sequence

from noticeable.metrics.buffers import Floats
from noticeable.metrics.classic.windows import mean_similarity
from noticeable.metrics.filters.separable import halve

EXPONENTS = (0.0448, 0.2856, 0.3001, 0.2363, 0.1333)


class MsSsim:
    def __init__(self, original: Floats, *, threads: int, reuse: bool) -> None:
        self._scales, self._threads = _scales(original), threads

    def __call__(self, encoded: Floats) -> float:
        means = [
            mean_similarity(a, b, self._threads, luminance=a is self._scales[-1])
            for a, b in zip(self._scales, _scales(encoded), strict=True)
        ]
        return across_scales(means, EXPONENTS)


def across_scales(means: Sequence[float], exponents: Sequence[float]) -> float:
    """The product of powers. A negative mean has no real power, so it makes the product of sizes negative."""
    size: float = math.prod(abs(mean) ** exponent for mean, exponent in zip(means, exponents, strict=True))
    return -size if min(means) < 0 else size


def _scales(plane: Floats) -> list[Floats]:
    scales = [plane]
    for _ in EXPONENTS[1:]:
        scales.append(halve(scales[-1]))
    return scales
