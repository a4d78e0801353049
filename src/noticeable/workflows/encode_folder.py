"""Where `encode` writes: names that spare every file but its own, and what becomes of earlier results."""

import hashlib
import os
from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from itertools import count
from pathlib import Path

from noticeable.imaging.codecs import FILE_CODECS
from noticeable.support.atomic import write_atomically
from noticeable.support.cache import cache_path
from noticeable.support.errors import InputError


class OutputFolder:
    def __init__(self, folder: Path, inputs: Sequence[Path]) -> None:
        if os.path.lexists(folder) and not folder.is_dir():
            raise InputError(f"{folder}: it is not a folder. Give -o a folder for the results.")
        self._folder = folder
        # Many file systems take names that differ only in case for one.
        self._by_stem: dict[str, Path] = {}
        for path in inputs:
            if (other := self._by_stem.setdefault(path.stem.casefold(), path)) != path:
                raise InputError(
                    f"{other} and {path}: results are named after their inputs, and these share a name. "
                    "Encode them into different folders, or rename one."
                )
        self._inputs = set(map(_identity, inputs)) - {None}

    def write(self, source: Path, extension: str, data: bytes) -> Path:
        """Under the first name that is free, or that holds an earlier result of `source`."""
        names = (self._folder / f"{stem}.{extension}" for stem in self._stems(source))
        path = next(path for path in names if self._may_replace(path, source, data))
        write_atomically(path, data)
        # Without the receipt, the file is only never replaced or cleared away.
        with suppress(OSError):
            write_atomically(_receipt(path), _stamp(source, data))
        return path

    def clear_earlier(self, source: Path, written: Path | None, beaten: Collection[str]) -> list[str]:
        """Remove our earlier results with a `beaten` extension. Says what went, and what else is there."""
        notes = []
        for stem, _ in zip(self._stems(source), range(2), strict=False):
            for codec in FILE_CODECS.values():
                path = self._folder / f"{stem}.{codec.extension}"
                if path == written or not path.is_file() or _identity(path) in self._inputs:
                    continue
                if codec.extension in beaten and _was_made(path, source):
                    path.unlink()
                    notes.append(f"removed {path}, its earlier result")
                else:
                    notes.append(f"{path} is not from this run, and was left as it is")
        return notes

    def _stems(self, source: Path) -> Iterator[str]:
        yield source.stem
        others = (f"{source.stem}.encoded{number if number > 1 else ''}" for number in count(1))
        yield from (stem for stem in others if stem.casefold() not in self._by_stem)

    def _may_replace(self, path: Path, source: Path, data: bytes) -> bool:
        if not os.path.lexists(path):
            return True
        if _identity(path) in self._inputs or not path.is_file():
            return False
        with suppress(OSError):
            return _was_made(path, source) or path.read_bytes() == data
        return False


def _identity(path: Path) -> tuple[int, int] | None:
    """The same through any link."""
    try:
        status = path.stat()
    except OSError:
        return None
    return status.st_dev, status.st_ino


def _receipt(path: Path) -> Path:
    """In the user's cache, so that the folder holds nothing but images."""
    return cache_path(hashlib.sha256(b"encoded " + os.fsencode(path.resolve())).hexdigest())


def _stamp(source: Path, data: bytes) -> bytes:
    return hashlib.sha256(os.fsencode(source.resolve()) + b"\0" + data).digest()


def _was_made(path: Path, source: Path) -> bool:
    """Whether we wrote it from `source`, and it has not changed since."""
    try:
        return _receipt(path).read_bytes() == _stamp(source, path.read_bytes())
    except OSError:
        return False
