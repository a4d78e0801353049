"""What a version of HDR-VDP must supply."""

from collections.abc import Sequence
from typing import NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

from noticeable.metrics.buffers import Floats
from noticeable.metrics.hdr_vdp.masking import Masking
from noticeable.metrics.hdr_vdp.taps import Filters


class Base(NamedTuple):
    """What the pyramid leaves of an image, and the luminance to which the eye adapts at each pixel."""

    band: Floats
    adaptation: Floats


class Pooled(NamedTuple):
    """A band's frequency in cycles per degree, its number of samples, and their sum from `Masking`."""

    frequency: float
    size: int
    total: float


class Model(Protocol):
    filters: Filters
    masking: Masking
    halvings: int
    """At most: the image may be too small for them."""

    def display(self, light: Floats) -> Floats:
        """From planes of BT.709 light to those of the display that the version assumes."""

    def scatter(self, plane: Floats, gains: Floats, threads: int) -> None:
        """Apply the eye's optics in place, with what the version assumes around the image. This is linear."""

    def respond(self, light: Floats, threads: int) -> tuple[Floats, Floats]:
        """The response to light on the retina, and the adapting luminance."""

    def sensitivity(self, frequency: float) -> NDArray[np.float64]:
        """A curve over `LUMINANCES`."""

    def weigh_bases(
        self, original: Base, encoded: Base, frequency: float, log_adaptation: Floats
    ) -> tuple[Floats, Floats, float]:
        """The two bases as they are compared, and the sensitivity to their difference."""

    def gains(self, sensitivity: Floats, level: int) -> tuple[Floats, Floats]:
        """The excitation and the inhibition for `Masking`."""

    def score(self, levels: Sequence[Sequence[Pooled]]) -> float: ...
