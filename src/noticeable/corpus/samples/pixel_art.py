"""Scenes from imaginary games: few colours, hard edges and dithering, shown at twice their size."""

from collections.abc import Sequence

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray
from PIL import Image, ImageDraw

from noticeable.corpus.samples.canvas import HEIGHT, WIDTH, font

_ZOOM = 2
_COLUMNS, _ROWS = WIDTH // _ZOOM, HEIGHT // _ZOOM
_BAYER = (np.array([[0, 8, 2, 10], [12, 4, 14, 6], [3, 11, 1, 9], [15, 7, 13, 5]]) + 0.5) / 16
_INKS = {
    "k": "#1a1423", "w": "#fff6e0", "s": "#9aa5b8", "r": "#e8323c", "y": "#ffd23c", "o": "#e8891c",
    "b": "#7a4526", "g": "#1f6b3a", "l": "#58b848", "u": "#2f6fe0",
}  # fmt: skip
# A sprite is its rows, with a letter of `_INKS` for each pixel.
_HEART = ".rr.rr. rwrrrrr rrrrrrr .rrrrr. ..rrr.. ...r..."
_COIN = "..ooo.. .oyyyo. oywyyyo oywyoyo oyyyoyo .oyyyo. ..ooo.."
_TREE = "...g... ..glg.. ..llg.. .gllgg. .lllgg. gllgggg .ggggg. ...b..."
_HOUSE = "...rrr... ..rrrrr.. .rrrrrrr. kkkkkkkkk .wwwwwww. .wuwwbbw. .wwwwbbw."
_SHIP = "....kr... ....kw... ...wkww.. ..wwkwww. .wwwkwwww ....k.... bbbbbbbbb .bobobob. ..bbbbb.."
_PEAK = "....w.... ...wwk... ..swskk.. ..ssskk.. .sssskkk. sssssskkk"
_KNIGHT = (
    "...rrr..... ..rkkkk...w ..kssssk..w ..kskkkk..w ..kssssk..w ...kkkk...w .kkuuuuk.yyy "
    "kyykuuusssb. kyrkuuuk..b. kyykbbbk.... .kkuuuuk.... ..ksk.ksk... ..ksk.ksk... ..kkk.kkkk.."
)


def castle(random: Generator) -> Image.Image:
    rows, columns = np.indices((_ROWS, _COLUMNS))
    scene = _dither(rows / 190, ("#1b1447", "#3b1f6e", "#7a2c86", "#c9407a", "#f5785a", "#ffc46b"))
    pen = ImageDraw.Draw(scene)
    for x, y in random.integers(0, (_COLUMNS, 90), (90, 2)).tolist():
        pen.point((x, y), _INKS["w"])
    pen.ellipse((58, 38, 90, 70), "#ffefc2")
    for x, y, size in ((66, 46, 5), (77, 56, 7), (65, 60, 3)):
        pen.ellipse((x, y, x + size, y + size), "#e8cf9a")
    for level, shades in ((138, ("#8a4a94", "#5a3580")), (172, ("#3f3570", "#232450"))):
        ridge = level + 60 * (_noise(random, 40)[0] - 0.5)
        scene.paste(_dither((rows - ridge) / 40, shades), mask=Image.fromarray(rows > ridge))
    for x in range(-4, _COLUMNS, 11):
        _stamp(scene, _TREE, x, 200 - int(random.integers(0, 7)), size=2)
    scene.paste(
        _dither(_noise(random, 6), ("#3d2418", "#5c3620", "#7a4526", "#a06a38")),
        mask=Image.fromarray(rows > 214),
    )
    turf = (rows > 211) & (rows < 217 + random.integers(0, 4, _COLUMNS)[columns])
    scene.paste(_dither((rows - 211) / 8, ("#a4e04c", "#58b848", "#1f6b3a")), mask=Image.fromarray(turf))

    _wall(pen, random, 204, 152, 96, 60)
    for left, top in ((188, 116), (236, 92), (284, 124)):
        _wall(pen, random, left, top, 24, 212 - top)
        pen.polygon([(left - 3, top), (left + 11, top - 24), (left + 26, top)], "#c22a48", _INKS["k"])
        pen.line((left + 11, top - 33, left + 11, top - 24), _INKS["w"])
        pen.rectangle((left + 12, top - 33, left + 18, top - 30), _INKS["y"])
        for y in (top + 10, top + 32):
            pen.rectangle((left + 9, y, left + 14, y + 9), _INKS["y"], _INKS["k"])
    pen.rounded_rectangle((237, 182, 258, 212), 9, _INKS["b"], _INKS["k"], corners=(True, True, False, False))
    for left, top in ((70, 170), (122, 140)):
        _wall(pen, random, left, top, 40, 8)
        for x in range(left + 4, left + 36, 12):
            _stamp(scene, _COIN, x, top - 12)
    _stamp(scene, _KNIGHT, 30, 184, size=2)
    return _finish(scene, "LEVEL 3   SCORE 018450")


def islands(random: Generator) -> Image.Image:
    height = _noise(random, 56)
    sea = ("#10246b", "#10246b", "#173a94", "#1f5fc4", "#3aa0e0", "#9be8ee")
    land = ("#f5e09a", "#a4d04c", "#58b848", "#2f9444", "#1f6b3a", "#7d7a5c", "#9aa5b8")
    scene = _dither(height / 0.5, sea)
    scene.paste(_dither((height - 0.5) / 0.36, land), mask=Image.fromarray(height > 0.5))
    pen = ImageDraw.Draw(scene)
    spots = random.integers((0, 14), (_COLUMNS - 9, _ROWS - 9), (1100, 2))
    for x, y in sorted(spots.tolist(), key=lambda spot: spot[1]):
        ground, luck = height[y + 7, x + 4], random.random()
        if ground > 0.73:
            _stamp(scene, _PEAK, x, y)
        elif ground > 0.61:
            _stamp(scene, _TREE, x, y)
        elif ground > 0.54 and luck < 0.2:
            _stamp(scene, _HOUSE, x, y)
        elif ground < 0.42 and luck < 0.03:
            _stamp(scene, _SHIP, x, y)
        elif ground < 0.42 and luck < 0.3:
            pen.line([(x, y + 7), (x + 2, y + 6), (x + 4, y + 7)], "#6cc0f0")
    return _finish(scene, "DAY 27   WOOD 140   GOLD 962")


def _noise(random: Generator, cell: int) -> NDArray[np.float64]:
    """Smooth hills from about 0 to 1, `cell` pixels across, with finer ones on top."""
    total = np.zeros((_ROWS, _COLUMNS))
    for size, weight in ((cell, 0.62), (cell // 2, 0.26), (max(1, cell // 6), 0.12)):
        coarse = Image.fromarray(random.integers(0, 256, (_ROWS // size + 1, _COLUMNS // size + 1), np.uint8))
        total += weight / 255 * np.asarray(coarse.resize((_COLUMNS, _ROWS), Image.Resampling.BICUBIC))
    return total


def _dither(levels: NDArray[np.floating], shades: Sequence[str]) -> Image.Image:
    threshold = np.tile(_BAYER, (_ROWS // 4, _COLUMNS // 4))
    chosen = (np.clip(levels, 0, 1) * (len(shades) - 1) + threshold).astype(int)
    return Image.fromarray(np.array([list(bytes.fromhex(shade[1:])) for shade in shades], np.uint8)[chosen])


def _stamp(scene: Image.Image, sprite: str, left: int, top: int, size: int = 1) -> None:
    for row, letters in enumerate(sprite.split()):
        for column, letter in enumerate(letters):
            if letter in _INKS:
                x, y = left + size * column, top + size * row
                scene.paste(_INKS[letter], (x, y, x + size, y + size))


def _wall(pen: ImageDraw.ImageDraw, random: Generator, left: int, top: int, width: int, height: int) -> None:
    right = left + width - 1
    pen.rectangle((left - 1, top - 1, right + 1, top + height - 1), "#2a2540")
    for course, y in enumerate(range(top, top + height, 4)):
        for x in range(left - 4 * (course % 2), right, 8):
            stone = ("#6f7391", "#8589a6", "#9aa5b8", "#7d6f94")[random.integers(4)]
            pen.rectangle((max(x, left), y, min(x + 6, right), y + 2), stone)


def _finish(scene: Image.Image, status: str) -> Image.Image:
    pen = ImageDraw.Draw(scene)
    pen.rectangle((0, 0, _COLUMNS, 13), _INKS["k"])
    for index in range(5):
        _stamp(scene, _HEART, 5 + 9 * index, 4)
    pen.fontmode = "1"
    pen.text((_COLUMNS - 5, 7), status, _INKS["y"], font(10, "SansMono"), "rm")
    return scene.resize((WIDTH, HEIGHT), Image.Resampling.NEAREST)
