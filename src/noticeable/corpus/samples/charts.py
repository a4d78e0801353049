"""Charts of made-up data: thin coloured lines, small marks and smaller labels."""

from collections.abc import Sequence

import numpy as np
from numpy.random import Generator
from numpy.typing import ArrayLike, NDArray
from PIL.Image import Image

from noticeable.corpus.samples.canvas import PALETTE, Canvas, font, mix, polar

_INK, _FAINT, _GRID = "#1f2937", "#6b7280", "#e2e5ea"
_MONTHS = ("Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec")


class _Axes:
    """A titled, gridded panel whose data runs from 0 to 1 both ways."""

    def __init__(
        self,
        canvas: Canvas,
        frame: tuple[int, int, int, int],
        title: str,
        across: Sequence[object],
        up: Sequence[object],
    ) -> None:
        self.left, self.top, self.width, self.height = left, top, width, height = frame
        canvas.text(left - 24, top - 16, title, _INK, font(12, "Sans-Bold"))
        for index, label in enumerate(up):
            y = round(top + height - height * index / (len(up) - 1))
            canvas.box(left, y, width, 1, _GRID if index else _INK)
            canvas.text(left - 5, y, str(label), _FAINT, font(10), "rm")
        for index, label in enumerate(across):
            x = round(left + width * (index + 0.5) / len(across))
            canvas.box(x, top + height, 1, 4, _INK)
            canvas.text(x, top + height + 12, str(label), _FAINT, font(10), "mm")

    def place(self, x: ArrayLike, y: ArrayLike) -> NDArray[np.float64]:
        across, up = np.clip(x, 0, 1), np.clip(y, 0, 1)
        return np.stack([self.left + self.width * across, self.top + self.height * (1 - up)], axis=-1)


def time_series(random: Generator) -> Image:
    chart = Canvas("#ffffff")
    chart.text(20, 22, "Reservoir levels over one year", _INK, font(18, "Sans-Bold"))
    levels = _Axes(chart, (44, 72, 576, 262), "Share of capacity, %", _MONTHS, range(0, 101, 20))
    days = np.linspace(0, 1, 365)
    usual = 0.6 + 0.2 * np.cos(2 * np.pi * (days - 0.2))
    band = np.concatenate([levels.place(days, usual + 0.06), levels.place(days, usual - 0.06)[::-1]])
    chart.shape(band, "#e6edfb")
    for index, (name, colour) in enumerate(
        zip(("North", "East", "Valley", "Moor", "Coast"), PALETTE, strict=False)
    ):
        level = (
            usual + 0.14 - 0.1 * index + random.normal(0, 0.007, 365).cumsum() + random.normal(0, 0.006, 365)
        )
        chart.line(levels.place(days, level), colour, 1.25)
        chart.box(290 + 68 * index, 55, 14, 3, colour)
        chart.text(308 + 68 * index, 56, name, colour, font(11))
    for x in range(44, 620, 8):
        chart.box(x, 294, 5, 1, PALETTE[1])
    chart.text(50, 304, "Drought warning below 15%", PALETTE[1], font(10, "Sans-Oblique"))

    rain = _Axes(chart, (44, 388, 576, 96), "Daily rainfall, mm", _MONTHS, range(0, 61, 20))
    for x, y in rain.place(days[::2], random.exponential(0.16, 183) * (2.2 * usual[::2] - 0.3)):
        chart.box(x, y, 2, 484 - y, PALETTE[5] if y > 440 else PALETTE[4])
    return chart.finish()


def small_multiples(random: Generator) -> Image:
    chart = Canvas("#ffffff")
    scatter = _Axes(
        chart, (40, 34, 262, 196), "Leaf length by width, mm", range(10, 60, 10), range(0, 121, 30)
    )
    for index, colour in enumerate(PALETTE[:4]):
        widths = random.normal(0.2 + 0.2 * index, 0.07, 70)
        for x, y in scatter.place(widths, 0.8 * widths + random.normal(0.2 - 0.2 * (index % 2), 0.07, 70)):
            chart.dot(x, y, 2.8, mix(colour, "#ffffff", 0.55), colour)

    bars = _Axes(
        chart, (360, 34, 264, 196), "Harvest by month, tonnes", [m[0] for m in _MONTHS], range(0, 81, 20)
    )
    for month in range(12):
        tops = random.uniform(0.1, 0.24, 4).cumsum() * (0.45 + 0.6 * np.sin(np.pi * month / 12.5))
        for top, colour in zip(tops[::-1], PALETTE, strict=False):
            x, y = np.rint(bars.place((month + 0.15) / 12, top))
            chart.box(x, y, 16, 230 - y, colour)
        chart.text(x + 8, 222 - 196 * tops[-1], f"{80 * tops[-1]:.0f}", _INK, font(9), "mm")

    _heat_map(chart, random)
    _ring(chart)
    return chart.finish()


def _heat_map(chart: Canvas, random: Generator) -> None:
    chart.text(16, 274, "Visitors by hour and month", _INK, font(12, "Sans-Bold"))
    for row, month in enumerate(_MONTHS):
        chart.text(40, 298 + 16 * row, month, _FAINT, font(10), "rm")
        for column in range(11):
            busy = np.sin(np.pi * (row + 1) / 13) * np.sin(np.pi * (column + 1) / 12) * random.uniform(0.7, 1)
            fill = (
                mix("#fff3b0", "#f0592b", 2 * busy) if busy < 0.5 else mix("#f0592b", "#4a0d67", 2 * busy - 1)
            )
            x, y = 44 + 24 * column, 290 + 16 * row
            chart.box(x, y, 23, 15, fill)
            chart.text(x + 12, y + 8, f"{99 * busy:.0f}", _INK if busy < 0.4 else "#ffffff", font(9), "mm")
    for column in range(11):
        chart.text(56 + 24 * column, 492, f"{column + 8}h", _FAINT, font(9), "mm")


def _ring(chart: Canvas) -> None:
    chart.text(336, 274, "Land use", _INK, font(12, "Sans-Bold"))
    shares = {"Orchard": 31, "Pasture": 24, "Woodland": 17, "Barley": 13, "Wetland": 9, "Tracks": 6}
    centre, start = (432, 394), -np.pi / 2
    for index, ((name, share), colour) in enumerate(zip(shares.items(), PALETTE, strict=True)):
        arc = np.linspace(start, start + 2 * np.pi * share / 100, 40)
        chart.shape(
            np.concatenate([polar(centre, 96, arc), polar(centre, 50, arc[::-1])]), colour, "#ffffff", 1.5
        )
        x, y = polar(centre, 73, arc[20])
        chart.text(x, y, f"{share}%", "#ffffff", font(11, "Sans-Bold"), "mm")
        chart.box(546, 334 + 22 * index, 10, 10, colour, radius=2)
        chart.text(562, 339 + 22 * index, name, _INK, font(11))
        start = arc[-1]
    chart.text(*centre, "412 ha", _INK, font(16, "Sans-Bold"), "mm")
