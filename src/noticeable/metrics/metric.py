"""What a metric declares, and how it is handed a pair of images."""

import copy
import math
import pkgutil
import threading
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cache, partial
from typing import Any

from noticeable.imaging.convert import flatten
from noticeable.imaging.image import SRGB, Image
from noticeable.imaging.viewing import DEFAULT_VIEWING, Viewing
from noticeable.metrics.checks import check_encode, check_original
from noticeable.metrics.signals import ROUTES, Signal, to_signal
from noticeable.support.errors import InputError
from noticeable.support.extras import Extra

ImageScorer = Callable[[Image], float]

DARK_AND_LIGHT = (0.1, 0.9)
"""The greys behind transparency. The worse of the two scores counts, so that no change hides in either."""

_resolve: Callable[[str], Callable[..., Any]] = cache(pkgutil.resolve_name)


@dataclass(frozen=True)
class Measure:
    """A column of scores: a metric of ours, or one that a user supplied."""

    name: str
    title: str
    higher_is_better: bool = field(kw_only=True)


@dataclass(frozen=True)
class Metric(Measure):
    """A full-reference metric.

    `factory` is "module:name" of a callable `(original, *, threads, reuse) -> scorer`, which also takes
    `viewing` if it `models_viewing`. Both are only handed the `signal` of images that passed the checks.
    `reuse` says that many encodes will follow. `route` is how an HDR image reaches an SDR metric.
    """

    factory: str
    signal: Signal
    lowest: float
    highest: float
    smallest_side: int = 1
    models_viewing: bool = False
    takes_hdr: bool = False
    handles_alpha: bool = False
    bounded_input: bool = False
    """It has no meaning for values above white."""
    reads_srgb: bool = False
    """It is handed an sRGB image as it is, because making the signal would take most of its time."""
    extra: Extra | None = None
    route: str | None = None

    @property
    def installed(self) -> bool:
        return self.extra is None or self.extra.installed

    @property
    def depends_on_viewing(self) -> bool:
        return self.models_viewing or self.route in ("tm", "pu21")

    def suits(self, *, hdr: bool) -> bool:
        return (self.takes_hdr or self.route is not None) if hdr else self.route is None

    def require_installed(self) -> None:
        if self.extra is not None:
            self.extra.require(f"the metric {self.name}")

    def load(self) -> Callable[..., Any]:
        """The factory. Its first import takes longer than scoring most pairs."""
        self.require_installed()
        return _resolve(self.factory)

    def require_suited(self, *, hdr: bool) -> None:
        if self.suits(hdr=hdr):
            return
        if hdr:
            choices = ", ".join(f"{self.name}@{route}" for route in ROUTES)
            raise InputError(f"the images are HDR, and {self.name} is made for SDR. Choose one of {choices}.")
        raise InputError(
            f"the images are SDR, and {self.name} is for HDR. Use {self.name.partition('@')[0]}, "
            "or check that they kept their colour tags."
        )

    def scorer(
        self,
        original: Image,
        threads: int,
        *,
        reuse: bool = True,
        viewing: Viewing = DEFAULT_VIEWING,
        convert: Callable[..., Any] = to_signal,
    ) -> ImageScorer:
        """A function that scores encodes of `original`. Several threads may call it at a time.

        With `reuse`, it keeps its own copy of the original and does the original's share of the work
        once. Without, it holds much less memory, and `original` must not change while it is in use.
        Metrics that score the same images can share a cached `convert`.
        """
        self.require_suited(hdr=original.colour.is_hdr)
        check_original(original, smallest_side=self.smallest_side, title=self.title)
        if reuse:
            original = copy.deepcopy(original)
        options = {
            "threads": threads,
            "reuse": reuse,
            **({"viewing": viewing} if self.models_viewing else {}),
        }
        factory = partial(self.load(), **options)
        lock = threading.Lock()
        made: dict[float | None, Any] = {}

        def signal(image: Image, background: float | None) -> Any:
            shown = image if background is None else flatten(image, background)
            if self.reads_srgb and shown.colour == SRGB:
                return shown
            return convert(
                shown, self.signal, self.route, viewing, bounded=self.bounded_input, threads=threads
            )

        def scorer_over(background: float | None) -> Any:
            if background not in made:
                made[background] = factory(signal(original, background))
            return made[background]

        def backgrounds(encoded: Image) -> tuple[float | None, ...]:
            opaque = original.alpha is None and encoded.alpha is None
            return (None,) if opaque or self.handles_alpha else DARK_AND_LIGHT

        def checked(encoded: Image) -> float:
            check_encode(original, encoded)
            with lock:
                scorers = {background: scorer_over(background) for background in backgrounds(encoded)}
            values = [float(score(signal(encoded, background))) for background, score in scorers.items()]
            if any(map(math.isnan, values)):
                raise InputError(f"the samples overflow {self.title}. Scale them so that white is 1.")
            return min(values) if self.higher_is_better else max(values)

        for background in backgrounds(original):
            scorer_over(background)
        return checked
