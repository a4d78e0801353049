"""Application windows, one light and one dark: flat panels, faint edges, controls and small labels."""

import numpy as np
from numpy.random import Generator
from PIL.Image import Image

from noticeable.corpus.samples.canvas import HEIGHT, PALETTE, WIDTH, Canvas, font, mix, polar

_INK, _FAINT, _EDGE, _WHITE = "#1c2430", "#687385", "#d9dee6", "#ffffff"
_BLUE, _RED, _GREEN, _AMBER = PALETTE[:4]
_SECTIONS = (
    "General",
    "Accounts",
    "Network",
    "Displays",
    "Sound",
    "Backup",
    "Keyboard",
    "Printers",
    "Privacy",
    "Updates",
)
_OPTIONS = (
    ("Back up automatically", "Every hour while connected to power", True),
    ("Use metered networks", "Large files wait for an unmetered connection", False),
    ("Encrypt before sending", "The key never leaves this computer", True),
)
_FOLDERS = (
    ("Documents", "12,408", "18.2 GB", 1.0, "Complete", _GREEN),
    ("Photographs", "31,977", "142.6 GB", 0.64, "Copying", _BLUE),
    ("Music", "4,153", "37.9 GB", 0.22, "Paused", "#c2700a"),
    ("Projects", "88,260", "9.4 GB", 0.87, "3 errors", _RED),
    ("Mail archive", "21,735", "6.1 GB", 1.0, "Complete", _GREEN),
)
_TRACKS = {
    "Drums": "#ff6b6b",
    "Bass": "#ffb347",
    "Piano": "#5fd68b",
    "Strings": "#4cc3ff",
    "Voice": "#c58cff",
}


def backup_settings(_random: Generator) -> Image:
    window = Canvas("#f5f6f9")
    _title_bar(window, "Settings", "#e9ecf2", _INK)
    window.box(0, 30, 150, HEIGHT, "#e9ecf2")
    window.box(10, 40, 130, 24, _WHITE, _EDGE, 6)
    window.dot(23, 51, 4.5, None, _FAINT)
    window.line([(26, 54), (30, 58)], _FAINT, 1.25)
    window.text(36, 52, "Search", _FAINT, font(11))
    for index, (name, symbol) in enumerate(zip(_SECTIONS, "⚙☺⇄▣♫↺⌨✉★↓", strict=True)):
        y, is_open = 90 + 32 * index, name == "Backup"
        if is_open:
            window.box(8, y - 14, 134, 28, _BLUE, radius=6)
        window.box(16, y - 10, 20, 20, PALETTE[index % len(PALETTE)], radius=5)
        window.text(26, y, symbol, _WHITE, font(13), "mm")
        window.text(44, y, name, _WHITE if is_open else _INK, font(12))

    window.text(168, 54, "Backup", _INK, font(19, "Sans-Bold"))
    window.text(624, 56, "Last completed today at 09:41", _FAINT, font(11), "rm")
    _storage_card(window)
    window.box(166, 156, 460, 132, _WHITE, _EDGE, 8)
    for index, (name, detail, is_on) in enumerate(_OPTIONS):
        y = 178 + 44 * index
        if index:
            window.box(178, y - 22, 436, 1, _EDGE)
        window.text(180, y - 7, name, _INK, font(12))
        window.text(180, y + 9, detail, _FAINT, font(10))
        window.box(578, y - 10, 36, 20, _GREEN if is_on else "#c3cad6", radius=10)
        window.dot(604 if is_on else 588, y, 8, _WHITE)
    _folder_table(window)
    for x, label, fill, colour in ((410, "Restore…", _WHITE, _INK), (522, "Back up now", _BLUE, _WHITE)):
        window.box(x, 472, 104, 28, fill, mix(fill, _INK, 0.2), 6)
        window.text(x + 52, 486, label, colour, font(12), "mm")
    window.text(168, 486, "What is left out of a backup?", _BLUE, font(11))
    return window.finish()


def audio_editor(random: Generator) -> Image:
    window = Canvas("#191b21")
    _title_bar(window, "Evening rehearsal, take 4", "#2b2e38", "#e4e7ee")
    for index, (symbol, colour) in enumerate(
        (("◀◀", "#c8cdd8"), ("▶", "#5fd68b"), ("■", "#c8cdd8"), ("●", "#ff4757"))
    ):
        window.box(10 + 36 * index, 38, 32, 24, "#2b2e38", "#434857", 4)
        window.text(26 + 36 * index, 50, symbol, colour, font(11), "mm")
    window.box(170, 36, 300, 28, "#0c1512", "#434857", 4)
    window.text(182, 50, "00:41.275", "#4dffb0", font(17, "SansMono-Bold"))
    window.text(460, 50, "112 BPM  4/4  48 kHz", "#37b880", font(11, "SansMono"), "rm")
    window.text(628, 50, "Snap: 1/16    CPU 14%", "#8d95a6", font(11), "rm")
    for bar in range(17):
        window.box(124 + 31 * bar, 74, 1, 304, "#30343f")
        window.text(128 + 31 * bar, 79, str(bar + 1), "#8d95a6", font(9))
    for index, (name, colour) in enumerate(_TRACKS.items()):
        _track(window, random, 88 + 58 * index, name, colour, beat=(8, 16, 31, 124, 21)[index])
    window.box(404, 72, 1, 306, _WHITE)
    window.shape([(399, 70), (410, 70), (404.5, 78)], _WHITE)
    _mixer(window, random)
    return window.finish()


def _title_bar(window: Canvas, title: str, fill: str, colour: str) -> None:
    for y in range(30):
        window.box(0, y, WIDTH, 1, mix(fill, _WHITE, 0.08 - y / 400) if y < 29 else mix(fill, _FAINT, 0.3))
    for index, light in enumerate(("#ff5f57", "#febc2e", "#28c840")):
        window.dot(17 + 19 * index, 15, 6, light, mix(light, _INK, 0.2))
    window.text(WIDTH / 2, 15, title, colour, font(12, "Sans-Bold"), "mm")


def _storage_card(window: Canvas) -> None:
    window.box(166, 74, 460, 72, _WHITE, _EDGE, 8)
    window.text(180, 91, "External drive", _INK, font(12, "Sans-Bold"))
    window.text(612, 91, "214.2 GB of 256 GB used", _FAINT, font(11), "rm")
    window.box(180, 104, 432, 12, "#e6e9ef", radius=3)
    x = 180.0
    for index, ((name, _, size, *_), colour) in enumerate(zip(_FOLDERS, PALETTE, strict=False)):
        width = round(432 * float(size.split()[0]) / 256)
        window.box(x, 104, width - 1, 12, colour)
        window.dot(184 + 88 * index, 131, 3.5, colour)
        window.text(192 + 88 * index, 131, name, _FAINT, font(10))
        x += width


def _folder_table(window: Canvas) -> None:
    window.box(166, 298, 460, 164, _WHITE, _EDGE, 8)
    for x, heading in ((180, "Folder"), (306, "Files"), (370, "Size"), (420, "Progress"), (546, "State")):
        window.text(x, 312, heading, _FAINT, font(10, "Sans-Bold"))
    for index, (name, files, size, done, state, colour) in enumerate(_FOLDERS):
        y = 339 + 27 * index
        window.box(167, y - 14, 458, 1, _EDGE)
        window.box(180, y - 7, 8, 5, "#d98a06", radius=1)
        window.box(180, y - 4, 16, 11, _AMBER, radius=2)
        window.text(203, y, name, _INK, font(11))
        window.text(334, y, files, _INK, font(11), "rm")
        window.text(398, y, size, _INK, font(11), "rm")
        window.box(420, y - 3, 108, 6, "#e6e9ef", radius=3)
        window.box(420, y - 3, 108 * done, 6, colour, radius=3)
        window.box(544, y - 9, 70, 18, mix(colour, _WHITE, 0.86), radius=9)
        window.text(579, y, state, colour, font(10), "mm")


def _track(window: Canvas, random: Generator, top: int, name: str, colour: str, beat: int) -> None:
    window.box(0, top, 120, 56, "#252832")
    window.box(0, top, 4, 56, colour)
    window.text(12, top + 13, name, "#e4e7ee", font(12))
    for index, letter in enumerate("MSR"):
        is_lit = random.random() < 0.25
        window.box(12 + 21 * index, top + 29, 18, 17, colour if is_lit else "#363a47", radius=3)
        window.text(21 + 21 * index, top + 38, letter, _INK if is_lit else "#aab1c0", font(10), "mm")
    sweep = np.linspace(0.75 * np.pi, random.uniform(1.3, 2.2) * np.pi, 30)
    window.dot(97, top + 30, 10, "#454a5a")
    window.line(polar((97, top + 30), 14, sweep), colour, 2)
    window.line(polar((97, top + 30), [3, 10], sweep[-1]), _WHITE, 1.5)

    start, split = 124 + 31 * int(random.integers(0, 3)), 124 + 31 * int(random.integers(6, 12))
    for part, (left, right) in enumerate(((start, split - 3), (split, 634)), start=1):
        window.box(left, top, right - left, 56, mix(colour, "#191b21", 0.78), mix(colour, "#191b21", 0.4), 4)
        window.text(left + 6, top + 8, f"{name.lower()}_{part:02}.wav", colour, font(9))
        for x in range(left + 2, right - 2):
            swing = 1 + 18 * np.exp(-1.8 * ((x - 124) % beat) / beat) * random.uniform(0.45, 1)
            window.box(x, top + 35 - swing, 1, 2 * swing, colour)


def _mixer(window: Canvas, random: Generator) -> None:
    window.box(0, 382, WIDTH, 130, "#252832")
    for index, (name, colour) in enumerate(_TRACKS.items()):
        x, fader = 14 + 56 * index, int(random.integers(400, 450))
        window.box(x + 8, 394, 3, 92, "#111318")
        window.box(x + 1, fader, 17, 11, "#b9c0ce", "#111318", 2)
        for side in (25, 32):
            level = random.integers(12, 23)
            for step in range(23):
                lamp = "#3ddc84" if step < 15 else "#ffd43b" if step < 20 else "#ff4757"
                window.box(x + side, 483 - 4 * step, 5, 3, mix(lamp, "#191b21", 0.85 * (step > level)))
        window.text(x + 19, 499, name, colour, font(10), "mm")
    window.box(300, 392, 330, 98, "#111318", "#434857", 4)
    for band in range(80):
        height = np.clip(70 - 0.6 * abs(band - 16) + random.normal(0, 7), 3, 88)
        window.box(305 + 4 * band, 486 - height, 3, height, mix("#4cc3ff", "#ff5fb8", band / 79))
    for index, label in enumerate(("50", "100", "250", "500", "1k", "2k", "5k", "10k")):
        window.text(320 + 41 * index, 500, label, "#8d95a6", font(9), "mm")
