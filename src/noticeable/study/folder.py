"""The study folder. Every path in it is relative, so it can be moved or zipped."""

import hashlib
from pathlib import Path
from typing import Self

import numpy as np
from numpy.typing import NDArray

from noticeable.imaging.image import Image
from noticeable.imaging.read import read_image
from noticeable.imaging.write import encode_png
from noticeable.study.database import Database
from noticeable.study.settings import Settings, read_settings
from noticeable.support.atomic import write_atomically
from noticeable.support.errors import InputError

SETTINGS_FILE = "study.toml"
DATABASE_FILE = "study.db"


def is_study(folder: Path) -> bool:
    return (folder / SETTINGS_FILE).exists()


def stimulus_path(stimulus: str) -> str:
    return f"stimuli/{stimulus}.png"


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

    @property
    def report_folder(self) -> Path:
        return self.folder / "report"

    @property
    def truth_file(self) -> Path:
        return self.folder / "simulated-truth.tsv"

    def stimulus_file(self, stimulus: str) -> Path:
        return self.folder / stimulus_path(stimulus)

    def store_stimulus(self, pixels: NDArray[np.uint8]) -> str:
        """Keep the pixels as a lossless frame, named by their content, so equal pixels get equal names."""
        digest = hashlib.sha256(f"srgb8 {pixels.shape}".encode())
        digest.update(np.ascontiguousarray(pixels).data)
        stimulus = digest.hexdigest()
        if not (file := self.stimulus_file(stimulus)).exists():
            write_atomically(file, encode_png(pixels))
        return stimulus

    def read_stimulus(self, stimulus: str) -> Image:
        return read_image(self.stimulus_file(stimulus))
