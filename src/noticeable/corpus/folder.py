"""Finding the images in a folder whose sub-folders are categories."""

import os
import unicodedata
from collections.abc import Callable
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path

from noticeable.support.errors import InputError

UNCATEGORISED = "uncategorised"
_SYSTEM_FILES = {"thumbs.db", "desktop.ini", "__macosx"}


@dataclass(frozen=True)
class Source:
    # The whole relative path, so that adding a file with the same stem renames nothing.
    reference: str
    category: str
    path: Path


def find_sources(
    folder: Path, *, leave_out: Callable[[Path], bool], on_error: Callable[[OSError], None]
) -> list[Source]:
    """List every visible file, by name. Reading decides what is an image, not the extension."""
    sources = []
    visited = {folder.resolve()}
    for parent, folders, files in os.walk(folder, onerror=on_error, followlinks=True):
        candidates = [Path(parent, name) for name in sorted(folders) if _is_visible(name)]
        folders.clear()
        for candidate in candidates:
            if candidate.resolve() not in visited and not leave_out(candidate):
                visited.add(candidate.resolve())
                folders.append(candidate.name)
        for name in filter(_is_visible, files):
            path = Path(parent, name)
            # Opening one would wait for ever.
            if path.is_fifo():
                continue
            reference = os.fsencode(path.relative_to(folder).as_posix()).decode(errors="backslashreplace")
            # As the table reader would spell it, so that the study's own tables can be read back.
            reference = unicodedata.normalize("NFC", reference).strip()
            category, nested, _ = reference.partition("/")
            sources.append(Source(reference, category if nested else UNCATEGORISED, path))
    sources.sort(key=lambda source: source.reference)
    for first, second in pairwise(sources):
        if first.reference == second.reference:
            raise InputError(f"{first.path}: its name reads the same as another file's. Rename one of them.")
    return sources


def _is_visible(name: str) -> bool:
    return not name.startswith(".") and name.lower() not in _SYSTEM_FILES
