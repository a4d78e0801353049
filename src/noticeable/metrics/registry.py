"""The metrics by name. A metric's module, and Numba with it, is imported when it first scores."""

import copy
import math
import pkgutil
from collections.abc import Callable
from dataclasses import dataclass

from noticeable.imaging.image import Image
from noticeable.metrics.checks import check_encode, check_original
from noticeable.support.errors import InputError, unknown_name

ImageScorer = Callable[[Image], float]


@dataclass(frozen=True)
class Metric:
    """A full-reference metric.

    `factory` is "module:name" of a callable `(original, *, threads, reuse) -> ImageScorer`, which
    is only handed images that passed the checks. `reuse` says that many encodes will follow.
    """

    name: str
    title: str
    higher_is_better: bool
    factory: str
    smallest_side: int = 1

    def scorer(self, original: Image, threads: int, *, reuse: bool = True) -> ImageScorer:
        """A function that scores encodes of `original`. Several threads may call it at a time.

        With `reuse`, it keeps its own copy of the original and does the original's share of the work
        once. Without, it holds much less memory, and `original` must not change while it is in use.
        """
        if threads < 1:
            raise InputError(f"threads must be at least 1, not {threads}.")
        check_original(original, smallest_side=self.smallest_side, title=self.title)
        if reuse:
            original = copy.deepcopy(original)
        unchecked: ImageScorer = pkgutil.resolve_name(self.factory)(original, threads=threads, reuse=reuse)

        def checked(encoded: Image) -> float:
            check_encode(original, encoded)
            value = unchecked(encoded)
            if math.isnan(value):
                raise InputError(f"the samples overflow {self.title}. Scale them so that white is 1.")
            return value

        return checked


_SSIMULACRA2 = "noticeable.metrics.ssimulacra2.scorer"

METRICS = {
    metric.name: metric
    for metric in (
        Metric("ssimulacra2", "SSIMULACRA 2", True, f"{_SSIMULACRA2}:as_libjxl", smallest_side=8),
        Metric("ssimulacra2-exact", "SSIMULACRA 2 (exact)", True, f"{_SSIMULACRA2}:exact", smallest_side=8),
    )
}


def get_metric(name: str) -> Metric:
    if name not in METRICS:
        raise InputError(unknown_name("metric", name, METRICS))
    return METRICS[name]
