"""The folder of downloads, which forgets the longest unused ones when it is full."""

import os
import time
from contextlib import suppress
from pathlib import Path

from noticeable.support.errors import InputError

DEFAULT_GIGABYTES = 10.0
KEPT_SECONDS = 600
"""A file stays at least this long after it was last asked for, since its caller may be reading it."""

# Each shelf is trimmed by itself, so that nobody lists a million files or needs a lock.
_SHELVES = 256
_TRIM_EVERY_SECONDS = 60
_next_trim: dict[Path, float] = {}


def cache_path(digest: str) -> Path:
    """Where the download with this hexadecimal name belongs."""
    users = Path(os.environ.get("XDG_CACHE_HOME") or os.environ.get("LOCALAPPDATA") or Path.home() / ".cache")
    folder = Path(os.environ.get("NOTICEABLE_CACHE") or users / "noticeable").expanduser() / "downloads"
    # Private, because what is in it may have needed credentials.
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    return folder.absolute() / digest[:2] / digest


def mark_used(path: Path) -> bool:
    """Whether the file is in the cache."""
    try:
        os.utime(path)
    except FileNotFoundError:
        return False
    return True


def make_room(path: Path) -> None:
    """Ready the shelf for a new file. This also clears what a killed process left half written."""
    shelf, now = path.parent, time.time()
    shelf.mkdir(exist_ok=True)
    if now < _next_trim.get(shelf, 0):
        return
    room = _limit_bytes() / _SHELVES
    _next_trim[shelf] = now + _TRIM_EVERY_SECONDS
    files = []
    for file in shelf.iterdir():
        with suppress(FileNotFoundError):
            files.append((file.stat(), file))
    for status, file in sorted(files, key=lambda one: -one[0].st_mtime):
        room -= status.st_size
        if (room < 0 or file.suffix == ".partial") and now - status.st_mtime > KEPT_SECONDS:
            file.unlink(missing_ok=True)


def _limit_bytes() -> float:
    written = os.environ.get("NOTICEABLE_CACHE_GB") or DEFAULT_GIGABYTES
    try:
        return float(written) * 1e9
    except ValueError:
        raise InputError(f"NOTICEABLE_CACHE_GB is {written!r}. Set it to a number of gigabytes.") from None
