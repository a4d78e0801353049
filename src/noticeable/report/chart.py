"""Dots and lines on two axes, laid out for `chart.html`.

Matplotlib would add a third to a report's time, and double a calibration's.
"""

import math
from dataclasses import dataclass, field
from typing import Literal, NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike

from noticeable.support.arrays import Floats

# The plot's edges in the drawing's own units.
_LEFT, _RIGHT, _TOP, _BOTTOM = 52, 322, 8, 190
# A dot this near another is hidden by it, and is left out so that a huge table gives a small page.
_DOT_SPACING = 2
_MARGIN = 0.05
_ROUND_FACTORS = (1, 2, 5)

Ticks = Literal["round", "whole", "log", "none"]


@dataclass(frozen=True)
class Axis:
    label: str
    start: float
    end: float
    kind: Ticks = "round"

    @classmethod
    def around(cls, label: str, values: ArrayLike, *, rising: bool = True, kind: Ticks = "round") -> Self:
        """With a margin beyond the finite values."""
        places = _straightened(values, kind)
        places = places[np.isfinite(places)]
        low, high = (places.min(), places.max()) if len(places) else (0.0, 1.0)
        # Values that differ only by rounding must not fill the axis.
        margin = _MARGIN * (high - low) if high - low > 1e-6 * abs(high) else max(0.5, _MARGIN * abs(high))
        ends = np.array([low - margin, high + margin] if rising else [high + margin, low - margin])
        start, end = 10**ends if kind == "log" else ends
        return cls(label, start, end, kind)

    def share(self, values: ArrayLike) -> Floats:
        start, end = _straightened([self.start, self.end], self.kind)
        return np.asarray((_straightened(values, self.kind) - start) / ((end - start) or 1))

    @property
    def ticks(self) -> list[float]:
        low, high = sorted([self.start, self.end])
        if self.kind == "none":
            return []
        if self.kind == "log" and high > 5 * low:
            powers = range(math.floor(math.log10(low)), math.ceil(math.log10(high)))
            factors = _ROUND_FACTORS if high < 1000 * low else (1,)
            return [tick for power in powers for one in factors if low <= (tick := one * 10.0**power) <= high]
        rough = max((high - low or 1) / 6, self.kind == "whole")
        unit = 10 ** math.floor(math.log10(rough))
        step = next(unit * factor for factor in (*_ROUND_FACTORS, 10) if unit * factor >= rough)
        return [step * count for count in range(math.ceil(low / step), math.floor(high / step + 1e-9) + 1)]


def _straightened(values: ArrayLike, kind: Ticks) -> Floats:
    with np.errstate(divide="ignore", invalid="ignore"):
        return np.log10(np.asarray(values, float)) if kind == "log" else np.asarray(values, float)


class Mark(NamedTuple):
    """`style` is a class of the style sheet, which also has the colour where none is given."""

    style: str
    path: str
    colour: str


@dataclass
class Chart:
    """Unknown values are left out, and break a line."""

    across: Axis
    up: Axis
    marks: list[Mark] = field(default_factory=list)

    def dots(self, x: ArrayLike, y: ArrayLike, colour: str = "", style: str = "dots") -> None:
        places = self._x(x) + 1j * self._y(y)
        places = places[np.isfinite(places)]
        shown = places[np.unique(np.round(places / _DOT_SPACING), return_index=True)[1]]
        self.marks.append(Mark(style, "".join(f"M{one.real:g} {one.imag:g}h0" for one in shown), colour))

    def line(self, style: str, x: ArrayLike, y: ArrayLike, colour: str = "") -> None:
        path, pen = [], "M"
        for across, up in zip(self._x(x).tolist(), self._y(y).tolist(), strict=True):
            known = math.isfinite(across + up)
            path += [f"{pen}{across:g} {up:g}"] * known
            pen = "L" if known else "M"
        self.marks.append(Mark(style, "".join(path), colour))

    def band(self, x: ArrayLike, low: ArrayLike, high: ArrayLike, colour: str = "") -> None:
        self.line("band", np.append(x, np.flip(x)), np.append(low, np.flip(high)), colour)

    def bars(self, x: ArrayLike, low: ArrayLike, high: ArrayLike, colour: str = "") -> None:
        gaps = np.full(np.shape(x), np.nan)
        self.line("bars", np.repeat(x, 3), np.column_stack([low, high, gaps]).ravel(), colour)

    @property
    def columns(self) -> list[tuple[float, str]]:
        return [(float(self._x(tick)), f"{tick:z.8g}") for tick in self.across.ticks]

    @property
    def rows(self) -> list[tuple[float, str]]:
        return [(float(self._y(tick)), f"{tick:z.8g}") for tick in self.up.ticks]

    def _x(self, values: ArrayLike) -> Floats:
        return np.round(_LEFT + (_RIGHT - _LEFT) * self.across.share(values), 1)

    def _y(self, values: ArrayLike) -> Floats:
        share = self.up.share(values)
        share = np.where(np.isfinite(share), share.clip(0, 1), np.nan)
        return np.round(_BOTTOM + (_TOP - _BOTTOM) * share, 1)
