"""The study folder. Every path in it is relative, so it can be moved or zipped."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from functools import cached_property
from pathlib import Path
from typing import Self

from noticeable.corpus.frames import Frame
from noticeable.imaging.image import Image
from noticeable.imaging.read import read_image
from noticeable.study.database import Database
from noticeable.study.keys import Keys
from noticeable.study.settings.file import read_settings
from noticeable.study.settings.model import Settings
from noticeable.support.atomic import write_atomically
from noticeable.support.errors import InputError

SETTINGS_FILE = "study.toml"
DATABASE_FILE = "study.db"
LOCK_FILE = ".preparing"


def is_study(folder: Path) -> bool:
    return (folder / SETTINGS_FILE).exists()


def stimulus_path(stimulus: str) -> str:
    return f"stimuli/{stimulus}.png"


@contextmanager
def preparing(folder: Path) -> Iterator[None]:
    """One at a time. SQLite's lock on an empty file works on every system, and ends with its process."""
    folder.mkdir(parents=True, exist_ok=True)
    (folder / LOCK_FILE).touch()
    with closing(sqlite3.connect(folder / LOCK_FILE, timeout=0)) as lock:
        try:
            lock.executescript("PRAGMA journal_mode = OFF; BEGIN IMMEDIATE")
        except sqlite3.OperationalError:
            raise InputError(
                f"{folder}: another `noticeable prepare` is at work on this study. Let it finish, or stop it."
            ) from None
        yield


class Study:
    def __init__(self, folder: Path, settings: Settings) -> None:
        self.folder = folder
        self.settings = settings
        self.database = Database(folder / DATABASE_FILE)

    @classmethod
    def open(cls, folder: str | Path) -> Self:
        folder = Path(folder)
        for name in (SETTINGS_FILE, DATABASE_FILE):
            if not (folder / name).exists():
                raise InputError(
                    f"{folder}: not a prepared study, as it has no {name}. "
                    f"Make one with `noticeable prepare SOURCE {folder}`."
                )
        return cls(folder, read_settings(folder / SETTINGS_FILE))

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.database.close()

    @cached_property
    def keys(self) -> Keys:
        # In a transaction, so that two servers cannot each make a key.
        with self.database.transaction():
            return Keys(self.folder)

    @property
    def report_folder(self) -> Path:
        return self.folder / "report"

    @property
    def truth_file(self) -> Path:
        return self.folder / "simulated-truth.tsv"

    def stimulus_file(self, stimulus: str) -> Path:
        return self.folder / stimulus_path(stimulus)

    def store(self, frame: Frame) -> str:
        if not (file := self.stimulus_file(frame.stimulus)).exists():
            write_atomically(file, frame.png)
        return frame.stimulus

    def frame(self, stimulus: str) -> Frame:
        return Frame(stimulus, self.stimulus_file(stimulus).read_bytes())

    def read_stimulus(self, stimulus: str) -> Image:
        return read_image(self.stimulus_file(stimulus))
