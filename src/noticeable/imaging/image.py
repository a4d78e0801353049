"""The image type: stored samples, and the description that gives them a colour."""

from dataclasses import dataclass
from enum import StrEnum
from typing import cast

import numpy as np
from numpy.typing import NDArray

Samples = NDArray[np.uint8] | NDArray[np.uint16] | NDArray[np.float32]


class Primaries(StrEnum):
    SRGB = "srgb"
    DISPLAY_P3 = "display-p3"
    BT2020 = "bt2020"


class Transfer(StrEnum):
    SRGB = "srgb"
    LINEAR = "linear"
    PQ = "pq"
    HLG = "hlg"


@dataclass(frozen=True)
class Colour:
    primaries: Primaries = Primaries.SRGB
    transfer: Transfer = Transfer.SRGB

    @property
    def is_hdr(self) -> bool:
        return self.transfer in (Transfer.PQ, Transfer.HLG)


SRGB = Colour()
REC2100_PQ = Colour(Primaries.BT2020, Transfer.PQ)
REC2100_HLG = Colour(Primaries.BT2020, Transfer.HLG)


@dataclass(frozen=True, eq=False)
class Stored:
    """What a file held before it was converted to floats, so that it can be written as it was."""

    bits: int
    image: "Image | None" = None
    """The samples with their `profile`. None if they were inks or floats, which no codec takes."""


@dataclass(frozen=True, eq=False)
class Image:
    """Upright RGB samples of shape (height, width, 3), encoded as `colour` says.

    Integers span their type's whole range, whatever the file's depth; floats are nominally 0 to 1.
    `alpha` is straight, has the type of `pixels`, and is None where every pixel is opaque.
    `luminance_scale` is set on an image read from relative light: the cd/m² that the file's 1 became.
    `profile` is for writers alone: an ICC profile to embed, which overrules `colour`.
    `says_gamma_22` is set where the file's tag is gamma 2.2 with sRGB's primaries, however that was read.
    """

    pixels: Samples
    colour: Colour = SRGB
    alpha: Samples | None = None
    luminance_scale: float | None = None
    scale_is_fitted: bool = False
    stored: Stored | None = None
    profile: bytes | None = None
    says_gamma_22: bool = False

    @property
    def height(self) -> int:
        return int(self.pixels.shape[0])

    @property
    def width(self) -> int:
        return int(self.pixels.shape[1])

    @property
    def samples(self) -> Samples:
        """RGB, or RGBA where there is alpha."""
        return self.pixels if self.alpha is None else cast(Samples, np.dstack([self.pixels, self.alpha]))
