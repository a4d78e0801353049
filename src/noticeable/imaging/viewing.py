"""The viewing description: the display, the room and the distance that a metric assumes."""

import math
from dataclasses import dataclass, field, fields
from typing import Any

from noticeable.imaging.transfer import PQ_PEAK_NITS
from noticeable.support.errors import InputError

# The share of the room's light that a screen reflects, as ColorVideoVDP takes it.
REFLECTIVITY = 0.005


def _setting(default: float, description: str) -> Any:
    return field(default=default, metadata={"description": description})


@dataclass(frozen=True, kw_only=True)
class Viewing:
    """The default is an ideal display in the dark, which shows every HDR value as the file has it."""

    peak: float = _setting(PQ_PEAK_NITS, "The display's peak, in cd/m². Brighter values are clipped.")
    black: float = _setting(0.005, "The display's black, in cd/m².")
    white: float = _setting(100.0, "The white of an SDR image, in cd/m².")
    ambient: float = _setting(0.0, "The light that falls on the screen, in lux.")
    pixels_per_degree: float = _setting(52.0, "Image pixels in one degree of the observer's view.")

    def __post_init__(self) -> None:
        if not 0 < self.black < self.white <= self.peak <= PQ_PEAK_NITS:
            raise InputError(
                f"viewing needs 0 < black < white ≤ peak ≤ {PQ_PEAK_NITS:g} cd/m², "
                f"not black {self.black:g}, white {self.white:g} and peak {self.peak:g}."
            )
        if not 0 <= self.ambient < math.inf:
            raise InputError(f"viewing needs an ambient light of 0 lux or more, not {self.ambient:g}.")
        if not 4 <= self.pixels_per_degree <= 1000:
            raise InputError(f"viewing needs 4 to 1000 pixels per degree, not {self.pixels_per_degree:g}.")

    @property
    def reflected(self) -> float:
        """The room's light that the screen sends to the eye, in cd/m²."""
        return self.ambient * REFLECTIVITY / math.pi

    def __str__(self) -> str:
        return ",".join(f"{one.name}={getattr(self, one.name):g}" for one in fields(self))


DEFAULT_VIEWING = Viewing()
