"""A curve over its points, laid out for `chart.html`. Matplotlib alone would double a calibration's time."""

import math
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import ArrayLike

from noticeable.support.arrays import Floats

_MOST_DOTS = 400
# The plot's edges in the drawing's own units.
_LEFT, _RIGHT, _TOP, _BOTTOM = 46, 320, 8, 190


@dataclass(frozen=True)
class Axis:
    label: str
    start: float
    end: float

    def share(self, values: ArrayLike) -> Floats:
        return np.asarray((np.asarray(values, float) - self.start) / ((self.end - self.start) or 1))

    @property
    def ticks(self) -> list[float]:
        low, high = sorted([self.start, self.end])
        rough = (high - low or 1) / 6
        unit = 10 ** math.floor(math.log10(rough))
        step = next(unit * factor for factor in (1, 2, 5, 10) if unit * factor >= rough)
        return [step * count for count in range(math.ceil(low / step), math.floor(high / step + 1e-9) + 1)]


@dataclass
class Chart:
    across: Axis
    up: Axis
    # Each is a class of the style sheet and an SVG path.
    paths: list[tuple[str, str]] = field(default_factory=list)

    def dots(self, x: ArrayLike, y: ArrayLike) -> None:
        x, y = np.asarray(x), np.asarray(y)
        shown = np.random.default_rng(0).choice(len(x), min(len(x), _MOST_DOTS), replace=False)
        self.paths.append(("dots", "".join(f"M{place}h0" for place in self._places(x[shown], y[shown]))))

    def line(self, style: str, x: ArrayLike, y: ArrayLike) -> None:
        self.paths.append((style, "M" + "L".join(self._places(x, y))))

    @property
    def columns(self) -> list[tuple[float, str]]:
        return [(float(self._x(tick)), f"{tick:zg}") for tick in self.across.ticks]

    @property
    def rows(self) -> list[tuple[float, str]]:
        return [(float(self._y(tick)), f"{tick:zg}") for tick in self.up.ticks]

    def _x(self, values: ArrayLike) -> Floats:
        return np.round(_LEFT + (_RIGHT - _LEFT) * self.across.share(values), 1)

    def _y(self, values: ArrayLike) -> Floats:
        share: Floats = self.up.share(values).clip(0, 1)
        return np.round(_BOTTOM + (_TOP - _BOTTOM) * share, 1)

    def _places(self, x: ArrayLike, y: ArrayLike) -> list[str]:
        return [f"{across:g} {up:g}" for across, up in zip(self._x(x), self._y(y), strict=True)]
