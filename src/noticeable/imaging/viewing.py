"""The viewing description: the display, the room and the distance that a metric assumes."""

import math
from dataclasses import asdict, dataclass, fields
from typing import Self

from noticeable.imaging.transfer import PQ_PEAK_NITS
from noticeable.support.errors import InputError, unknown_name

# The share of the room's light that a screen reflects, as ColorVideoVDP takes it.
REFLECTIVITY = 0.005


@dataclass(frozen=True, kw_only=True)
class Viewing:
    """The default is an ideal display in the dark, which shows every HDR value as the file has it.

    `peak`, `black` and `white` (that of an SDR image) are in cd/m², and `ambient` is in lux.
    """

    peak: float = PQ_PEAK_NITS
    black: float = 0.005
    white: float = 100.0
    ambient: float = 0.0
    pixels_per_degree: float = 52.0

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

    @classmethod
    def parse(cls, text: str) -> Self:
        """The inverse of `str`. What is left out takes its default."""
        known, values = [one.name for one in fields(cls)], {}
        for part in filter(str.strip, text.split(",")):
            name, _, number = (word.strip() for word in part.partition("="))
            if name not in known:
                raise InputError(f"viewing: {unknown_name('key', name, known)}")
            try:
                values[name] = float(number)
            except ValueError:
                raise InputError(f"viewing: give {name} a number, as in peak=1000,ambient=5.") from None
        return cls(**values)

    @property
    def reflected(self) -> float:
        """The room's light that the screen sends to the eye, in cd/m²."""
        return self.ambient * REFLECTIVITY / math.pi

    def __str__(self) -> str:
        return ",".join(f"{name}={value:.15g}" for name, value in asdict(self).items())


DEFAULT_VIEWING = Viewing()
