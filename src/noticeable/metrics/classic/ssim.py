"""SSIM at the image's own size.

Wang, Bovik, Sheikh and Simoncelli, "Image quality assessment: from error visibility to structural
similarity", IEEE Transactions on Image Processing 13(4), 2004.
"""

from noticeable.metrics.buffers import Floats
from noticeable.metrics.classic.windows import mean_similarity


class Ssim:
    def __init__(self, original: Floats, *, threads: int, reuse: bool) -> None:
        self._original, self._threads = original, threads

    def __call__(self, encoded: Floats) -> float:
        return mean_similarity(self._original, encoded, self._threads, luminance=True)
