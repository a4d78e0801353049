"""Pages of text: dark serifs on paper, and coloured code on a dark ground."""

import re
from collections.abc import Iterator

from numpy.random import Generator
from PIL.Image import Image

from noticeable.corpus.samples.canvas import HEIGHT, WIDTH, Canvas, Font, font

_INK, _ACCENT, _LINK = "#1f1d1a", "#b4232c", "#1450c8"
_LEFT_COLUMN = (
    "Twice a day the sea climbs the harbour wall, pauses, and slips away again. The cause is no "
    "secret: the Moon pulls harder on the near side of the Earth than on the far side, and the "
    "oceans are stretched between the two.",
    "Yet the height of the water on a given morning owes more to the coast than to the sky. A "
    "*funnel-shaped *estuary may see twelve metres between high and low water, while an island far "
    "out in the same ocean sees less than one. Each basin has a rhythm of its own, like water "
    "carried in a shallow pan, and it answers most strongly to a push that keeps time with it.",
    "To predict a tide, one therefore listens before calculating. A year of readings is split into "
    "*simple *waves, each with a period that astronomy fixes exactly.",
)
_RIGHT_COLUMN = (
    "Added together again and run forward, those waves give a table that is good for decades. Only "
    "the weather is left out: a deep *low-pressure *system lifts the sea by about a centimetre for "
    "each hectopascal, and an onshore gale can add far more.",
    "When the two largest waves fall into step, near new and full Moon, the result is a *spring *tide.",
)
_WAVES = (
    ("Wave", "Source", "Hours"),
    ("M2", "Moon, twice daily", "12.42"),
    ("S2", "Sun, twice daily", "12.00"),
    ("N2", "Moon's oval orbit", "12.66"),
    ("K1", "Moon and Sun, daily", "23.93"),
    ("O1", "Moon, daily", "25.82"),
)
_PROGRAM = '''\
"""Find the shortest way through a maze."""

from collections import deque

STEPS = [(0, 1), (1, 0), (0, -1), (-1, 0)]
WALL, LIMIT = "#", 250_000


def shortest_path(maze: list[str], start, goal):
    # Breadth first, so the first arrival is the best.
    queue, came_from = deque([start]), {start: None}
    while queue and len(came_from) < LIMIT:
        row, column = here = queue.popleft()
        if here == goal:
            return list(unwind(came_from, goal))[::-1]
        for down, right in STEPS:
            step = (row + down, column + right)
            if maze[step[0]][step[1]] != WALL:
                if step not in came_from:
                    came_from[step] = here
                    queue.append(step)
    raise ValueError(f"no way from {start} to {goal}")


def unwind(came_from, cell):
    while cell is not None:  # the start has no parent
        yield cell
        cell = came_from[cell]'''
_SYNTAX = {
    r'f?"+[^"]*"+': "#98d379",
    r"#.*": "#7b8496",
    r"\b(?:and|def|for|from|if|import|in|is|not|raise|return|while|yield)\b": "#e06cd8",
    r"\b(?:\d[\d_]*|[A-Z]{2,}|None)\b": "#f5a45d",
    r"\w+(?=\()": "#5cb3ff",
    r"[-+=!<]+": "#ff6b7a",
    r"\w+|.": "#d5dae3",
}


def article(_random: Generator) -> Image:
    page = Canvas("#fdfbf5")
    page.text(28, 26, "COASTS AND OCEANS", _ACCENT, font(10, "Sans-Bold"))
    page.text(612, 26, "Chapter 3  ·  page 47", "#77726a", font(10), "rm")
    page.text(28, 58, "Why no two tides are alike", _INK, font(28, "Serif-Bold"))
    page.text(
        28,
        90,
        "The Moon sets the beat, but every bay plays its own tune.",
        "#55504a",
        font(14, "Serif-Italic"),
    )
    page.box(28, 108, 584, 1, _ACCENT)
    _column(page, 28, _LEFT_COLUMN)
    _column(page, 332, _RIGHT_COLUMN)
    for index, row in enumerate(_WAVES):
        y = 334 + 22 * index
        page.box(332, y - 11, 280, 22, ("#fdfbf5", "#f1e9d6")[index % 2] if index else "#24476b")
        colour, face = (_INK, font(11)) if index else ("#ffffff", font(11, "Sans-Bold"))
        for x, cell, anchor in zip((340, 394, 604), row, ("lm", "lm", "rm"), strict=True):
            page.text(x, y, cell, colour, face, anchor)
    caption = (("Table 3.1  ", _ACCENT), ("The main tidal waves and their periods.", "#55504a"))
    page.runs(332, 470, caption, font(10))
    page.box(28, 486, 120, 1, "#a8a297")
    note = "Heights are measured from chart datum, a level below which the tide seldom falls."
    page.text(28, 497, note, "#55504a", font(9, "Serif"))
    return page.finish()


def source_code(_random: Generator) -> Image:
    editor = Canvas("#1e222a")
    editor.box(0, 0, 44, HEIGHT, "#191c23")
    editor.box(0, 0, WIDTH, 26, "#14161b")
    editor.box(0, 0, 104, 26, "#1e222a")
    editor.box(0, 0, 104, 2, "#5cb3ff")
    for x, name, colour in (
        (22, "maze.py", "#ffffff"),
        (124, "test_maze.py", "#7b8496"),
        (236, "notes.md", "#7b8496"),
    ):
        editor.text(x, 14, name, colour, font(12))
    editor.box(44, 28 + 17 * 14, WIDTH, 17, "#2c3340")
    tokens, colours = re.compile("|".join(f"({pattern})" for pattern in _SYNTAX)), list(_SYNTAX.values())
    for index, line in enumerate(_PROGRAM.splitlines()):
        y = 37 + 17 * index
        editor.text(36, y, str(index + 1), "#5a6273", font(12, "SansMono"), "rm")
        parts = [(token[0], colours[(token.lastindex or 1) - 1]) for token in tokens.finditer(line)]
        editor.runs(54, y, parts, font(13, "SansMono"))
        for depth in range(0, len(line) - len(line.lstrip()), 4):
            editor.box(55 + 8 * depth, y - 9, 1, 17, "#343b49")
        x = 566
        for words, colour in parts:
            if words.strip():
                editor.box(x, 34 + 3 * index, len(words), 2, colour)
            x += len(words)
    editor.box(558, 26, 1, HEIGHT, "#343b49")
    return editor.finish()


def _column(page: Canvas, left: int, paragraphs: tuple[str, ...]) -> None:
    """Justified text, in which a word that starts with * is a link."""
    face, width, y = font(12, "Serif"), 280, 128
    for paragraph in paragraphs:
        lines = list(_wrap(paragraph.split(), face, width))
        for line in lines:
            lengths = [face.getlength(word.lstrip("*")) for word in line]
            gap = face.getlength(" ") if line is lines[-1] else (width - sum(lengths)) / (len(line) - 1)
            x = float(left)
            for word, length in zip(line, lengths, strict=True):
                page.text(x, y, word.lstrip("*"), _LINK if word[0] == "*" else _INK, face)
                x += length + gap
            y += 17
        y += 8


def _wrap(words: list[str], face: Font, width: int) -> Iterator[list[str]]:
    line: list[str] = []
    for word in words:
        if face.getlength(" ".join([*line, word]).replace("*", "")) > width:
            yield line
            line = []
        line.append(word)
    yield line
