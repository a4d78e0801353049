"""A drawing surface with anti-aliased shapes and hinted text."""

import importlib.util
from collections.abc import Iterable
from functools import cache
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike, NDArray
from PIL import Image, ImageDraw, ImageFont

WIDTH, HEIGHT = 640, 512
PALETTE = ("#2563eb", "#e11d48", "#059669", "#f59e0b", "#9333ea", "#0891b2")

Point = tuple[float, float]
Font = ImageFont.FreeTypeFont

_OVERSAMPLING = 4


@cache
def font(size: int, face: str = "Sans") -> Font:
    """One of the DejaVu faces inside Matplotlib, found without the cost of importing it."""
    package = importlib.util.find_spec("matplotlib")
    if package is None or package.origin is None:
        raise ModuleNotFoundError("the samples need Matplotlib's fonts")
    path = Path(package.origin).parent / "mpl-data" / "fonts" / "ttf" / f"DejaVu{face}.ttf"
    # The other layout engine is used only where the system has FriBiDi, and spaces letters differently.
    return ImageFont.truetype(path, size, layout_engine=ImageFont.Layout.BASIC)


def polar(centre: Point, radii: ArrayLike, angles: ArrayLike) -> NDArray[np.float64]:
    """Points of shape (n, 2), or a single one of shape (2,)."""
    offsets = np.asarray(radii) * np.exp(1j * np.asarray(angles))
    return np.stack([centre[0] + offsets.real, centre[1] + offsets.imag], axis=-1)


def mix(first: str, second: str, share: float) -> str:
    """The colour that is `share` of the way from one "#rrggbb" to another."""
    pairs = zip(bytes.fromhex(first[1:]), bytes.fromhex(second[1:]), strict=True)
    return "#" + bytes(round(a + (b - a) * share) for a, b in pairs).hex()


class Canvas:
    """Shapes are drawn enlarged and then reduced. Text goes on top of them all, at its real size."""

    def __init__(self, background: str) -> None:
        self._shapes = Image.new("RGB", (WIDTH * _OVERSAMPLING, HEIGHT * _OVERSAMPLING), background)
        self._pen = ImageDraw.Draw(self._shapes)
        self._texts: list[tuple[Point, str, str, Font, str]] = []

    def box(
        self,
        x: float,
        y: float,
        w: float,
        h: float,
        fill: str | None,
        edge: str | None = None,
        radius: float = 0,
    ) -> None:
        left, top, right, bottom = (round(v * _OVERSAMPLING) for v in (x, y, x + w, y + h))
        corners = (left, top, max(left, right - 1), max(top, bottom - 1))
        self._pen.rounded_rectangle(corners, round(radius * _OVERSAMPLING), fill, edge, _OVERSAMPLING)

    def dot(self, x: float, y: float, radius: float, fill: str | None, edge: str | None = None) -> None:
        corners = [round(v * _OVERSAMPLING) for v in (x - radius, y - radius, x + radius, y + radius)]
        self._pen.ellipse(corners, fill, edge, _OVERSAMPLING)

    def line(self, points: ArrayLike, colour: str, width: float = 1) -> None:
        self._pen.line(_enlarged(points), colour, round(width * _OVERSAMPLING))

    def shape(self, points: ArrayLike, fill: str, edge: str | None = None, width: float = 1) -> None:
        self._pen.polygon(_enlarged(points), fill)
        if edge:
            outline = np.asarray(points)
            self.line(np.concatenate([outline, outline[:2]]), edge, width)

    def text(self, x: float, y: float, words: str, colour: str, face: Font, anchor: str = "lm") -> None:
        self._texts.append(((round(x), round(y)), words, colour, face, anchor))

    def runs(self, x: float, y: float, parts: Iterable[tuple[str, str]], face: Font) -> None:
        """One line of text, from (words, colour) pairs."""
        for words, colour in parts:
            self.text(x, y, words, colour, face)
            x += face.getlength(words)

    def finish(self) -> Image.Image:
        picture = self._shapes.reduce(_OVERSAMPLING)
        pen = ImageDraw.Draw(picture)
        for position, words, colour, face, anchor in self._texts:
            pen.text(position, words, colour, face, anchor)
        return picture


def _enlarged(points: ArrayLike) -> list[float]:
    return [float(value) for value in np.rint(np.asarray(points) * _OVERSAMPLING).ravel()]
