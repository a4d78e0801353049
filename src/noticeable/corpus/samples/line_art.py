"""Drawings in thin outline: an engineer's sheet, and an inked and coloured illustration."""

import numpy as np
from numpy.random import Generator
from PIL.Image import Image

from noticeable.corpus.samples.canvas import HEIGHT, WIDTH, Canvas, Point, font, mix, polar

_INK, _RED, _BLUE = "#17202e", "#d6283b", "#1d5fd1"
_PAPER = "#fbfcfe"
_PITCH_RADIUS_PER_TOOTH = 3.4
_PETALS = ("#ef476f", "#ffc233", "#9b5de5", "#ff8a3d", "#3aa6f0", "#fff7f0")


def gears(_random: Generator) -> Image:
    sheet = Canvas(_PAPER)
    for offset in range(0, WIDTH, 16):
        sheet.box(offset, 0, 1, HEIGHT, "#e3ecf7")
        sheet.box(0, offset, WIDTH, 1, "#e3ecf7")
    sheet.box(8, 8, WIDTH - 16, HEIGHT - 16, None, _INK)

    centre, teeth, turn = (178.0, 196.0), 42, 0.0
    _gear(sheet, centre, teeth, turn, "#fdeec9")
    train = (
        (18, -0.42, "#d5e8fb"),
        (30, 0.62, "#dcf3df"),
        (24, 2.02, "#fbdcdc"),
        (14, 2.95, "#e9defa"),
        (18, 2.88, "#d5e8fb"),
    )
    for next_teeth, direction, fill in train:
        x, y = polar(centre, _PITCH_RADIUS_PER_TOOTH * (teeth + next_teeth), direction)
        # Turned so that a gap faces each tooth of the gear before.
        turn = direction + np.pi + (np.pi + (direction - turn) * teeth) / next_teeth
        centre, teeth = (x, y), next_teeth
        _gear(sheet, centre, teeth, turn, fill)

    sheet.line([(30, 28), (326, 28)], _BLUE, 0.75)
    for x, inward in ((30, 1), (326, -1)):
        sheet.line([(x, 22), (x, 180)], _BLUE, 0.5)
        sheet.shape([(x, 28), (x + 9 * inward, 25.5), (x + 9 * inward, 30.5)], _BLUE)
    sheet.text(178, 20, "Ø 88.0 ± 0.1", _BLUE, font(10), "mm")
    for row, words in enumerate(("GEAR TRAIN, STAGE 2", "Module 2, brass", "Sheet 1 of 3, in mm")):
        sheet.box(492, 450 + 18 * row - (row > 0), 140, 18 + (row > 0), _PAPER, _INK)
        sheet.text(498, 459 + 18 * row, words, _INK, font(10, "Sans" if row else "Sans-Bold"))
    return sheet.finish()


def meadow(random: Generator) -> Image:
    picture = Canvas("#fff8e7")
    for angle in np.linspace(0, 2 * np.pi, 96, endpoint=False):
        picture.line(polar((540, 70), [52, random.uniform(70, 150)], angle), "#f2a71b", 0.75)
    picture.dot(540, 70, 44, "#ffd65c", _INK)
    across = np.linspace(-4, WIDTH + 4, 120)
    for depth, fill in enumerate(("#cfe8e0", "#b3dcae", "#8fcb86")):
        ridge = 190 + 70 * depth + 26 * np.sin(across / (110 - 20 * depth) + 2.3 * depth)
        picture.shape(
            [*zip(across, ridge, strict=True), (WIDTH + 4, HEIGHT + 4), (-4, HEIGHT + 4)], fill, _INK
        )
        for drop in range(7, 44, 7):
            picture.line(np.column_stack([across, ridge + drop]), mix(fill, _INK, 0.4 - drop / 130), 0.5)
    for index in range(21):
        head = (45 + (index * 236 + random.uniform(-15, 15)) % 570, 85 + 18 * index)
        _plant(picture, random, head, _PETALS[index % len(_PETALS)])
    for x in random.uniform(0, WIDTH, 150):
        lean, height = random.normal(0, 10), random.uniform(20, 60)
        blade = [
            (x - 2.5, HEIGHT + 2),
            (x + lean / 3 - 2, HEIGHT - height / 2),
            (x + lean, HEIGHT - height),
            (x + 2.5, HEIGHT + 2),
        ]
        picture.shape(blade, mix("#2f8f4e", "#b5d957", random.random()), _INK, 0.75)
    return picture.finish()


def _gear(sheet: Canvas, centre: Point, teeth: int, turn: float, fill: str) -> None:
    radius = _PITCH_RADIUS_PER_TOOTH * teeth
    angles = np.linspace(0, 2 * np.pi, 16 * teeth, endpoint=False)
    profile = radius + np.clip(8 * np.cos(teeth * angles) - 0.5, -6.5, 5.5)
    sheet.shape(polar(centre, profile, angles + turn), fill, _INK, 1.25)
    for dash in polar(centre, radius, angles).reshape(-1, 8, 2):
        sheet.line(dash[:6], _RED, 0.5)
    sheet.dot(*centre, radius - 13, None, _INK)
    spokes = 3 + teeth // 12
    for start in np.arange(spokes) * 2 * np.pi / spokes + turn:
        arc = start + np.linspace(0.14, 2 * np.pi / spokes - 0.14, 24)
        window = np.concatenate([polar(centre, radius - 19, arc), polar(centre, 0.4 * radius, arc[-3:1:-1])])
        sheet.shape(window, _PAPER, _INK)
    hub = 0.3 * radius
    sheet.dot(*centre, hub, _PAPER, _INK)
    for offset in np.arange(-hub + 2, hub, 3.5):
        spread = np.arccos(offset / hub)
        sheet.line(polar(centre, hub, [np.pi / 4 - spread, np.pi / 4 + spread]), _INK, 0.5)
    sheet.dot(*centre, hub / 2, _PAPER, _INK)
    for direction in (0, np.pi / 2):
        sheet.line(polar(centre, [-radius - 12, radius + 12], direction), _RED, 0.5)
    if radius > 70:
        x, y = polar(centre, (1.4 * radius - 19) / 2, turn + np.pi / spokes)
        sheet.text(x, y, f"z{teeth}", _BLUE, font(10), "mm")


def _plant(picture: Canvas, random: Generator, head: Point, colour: str) -> None:
    along = np.linspace(0, 1, 40)
    stem = np.column_stack(
        [head[0] + random.normal(0, 24) * np.sin(2.4 * along), head[1] + (HEIGHT - head[1]) * along]
    )
    picture.line(stem, _INK, 4)
    picture.line(stem, "#58a84c", 2)
    for index, (x, y) in enumerate(stem[12::9]):
        direction = -np.pi / 2 + (-1) ** index * random.uniform(0.7, 1.2)
        _blade(
            picture,
            (x, y),
            direction,
            random.uniform(34, 52),
            0.2,
            mix("#3f9e57", "#a6d45a", random.random()),
        )
    count, size = int(random.integers(9, 16)), random.uniform(30, 46)
    for length, shift, fill in ((size, 0.0, mix(colour, "#7a1230", 0.18)), (0.78 * size, 0.5, colour)):
        for direction in (np.arange(count) + shift) * 2 * np.pi / count:
            _blade(picture, head, direction, length, 2 / count, fill)
    picture.dot(*head, 0.27 * size, "#6b3a1e", _INK)
    seeds = np.arange(1, 34)
    for x, y in polar(head, 0.04 * size * np.sqrt(seeds), 2.39996 * seeds):
        picture.dot(x, y, 0.7, "#ffd65c")


def _blade(picture: Canvas, base: Point, direction: float, length: float, breadth: float, fill: str) -> None:
    """A leaf or a petal, with its veins."""
    along = np.linspace(0, 1, 14)
    side = along + 1j * breadth * np.sin(np.pi * along**1.3)
    outline = np.concatenate([side, side[-2:0:-1].conj()])
    picture.shape(polar(base, length * outline, direction), fill, _INK, 0.9)
    picture.line(polar(base, [0, 0.85 * length], direction), _INK, 0.5)
    for index in (5, 7, 9):
        fork = np.array([0.92 * side[index + 1], along[index - 1], 0.92 * side[index + 1].conj()])
        picture.line(polar(base, length * fork, direction), mix(fill, _INK, 0.5), 0.5)
