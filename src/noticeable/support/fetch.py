"""The files that a table names: local paths, https:// and s3://."""

import hashlib
import os
import random
import re
import secrets
import stat
import time
import unicodedata
from collections.abc import Callable
from functools import lru_cache
from pathlib import Path

from noticeable.support.cache import cache_path, make_room, mark_used
from noticeable.support.errors import InputError
from noticeable.support.parallel import Result

DOWNLOADS_AT_ONCE = 8
RETRY_SECONDS = (0.25, 1.0, 4.0)

# Also fsspec's chains, such as zip::s3://.
_ADDRESS = re.compile(r"([a-z][a-z0-9+.-]+::)*[a-z][a-z0-9+.-]+://", re.IGNORECASE)
_ACCEPTED = ("https://", "s3://")


def is_address(location: str) -> bool:
    return _ADDRESS.match(location) is not None


def shown(location: str) -> str:
    """The location as messages and results may give it: without a password or a signed query."""
    if not is_address(location):
        return location
    location = re.sub(r"(?<=://)[^/?#]*@", "", location)
    return location if location.startswith("s3://") else re.split("[?#]", location)[0]


def locate(path: str, base: Path) -> str:
    """An address as it is, or the absolute path of a file that a table in the folder `base` names."""
    if is_address(path):
        scheme, _, rest = path.partition("://")
        address = f"{scheme.lower()}://{rest}"
        if not address.startswith(_ACCEPTED):
            raise InputError(f"{shown(path)}: give a local path, or an https:// or s3:// address.")
        return address
    local = base.absolute() / (Path.home() / path[2:] if path.startswith("~/") else path)
    if not path.isascii() and not os.path.lexists(local):
        # Tables compose their accents, and a file that came from a Mac may have them apart.
        apart = base.absolute() / unicodedata.normalize("NFD", path)
        return str(apart if os.path.lexists(apart) else local)
    return str(local)


def relocate(path: str, base: Path, folder: Path) -> str:
    """How a table in `folder` names the file that one in `base` calls `path`."""
    if is_address(path) or path.startswith("~/") or Path(path).is_absolute():
        return path
    parent, name = os.path.split(path)
    return _way_between(folder.absolute(), base.absolute(), parent) + name


@lru_cache(maxsize=4096)
def _way_between(folder: Path, base: Path, parent: str) -> str:
    way = Path(os.path.relpath((base / parent).resolve(), folder.resolve())).as_posix()
    return "" if way == "." else f"{way}/"


def version_of(location: str, *, sha256: str | None = None) -> str:
    """What changes whenever the file does, found without reading it."""
    expected = _checksum(location, sha256)
    if not is_address(location):
        status = _status(location)
        return f"{expected} {status.st_size}" if expected else f"{status.st_size} {status.st_mtime_ns}"
    if expected:
        return expected
    from noticeable.support import remote

    address = locate(location, Path())
    # If the server does not say whether the file is the same, it counts as new each time.
    mark = _retrying(address, lambda: remote.version_of(address)) or secrets.token_hex()
    return hashlib.sha256(f"{address}\n{mark}".encode()).hexdigest()


def fetch(location: str, *, sha256: str | None = None, version: str | None = None) -> Path:
    """A local file with the location's content. Any number of threads and processes may call this.

    A download stays for at least `cache.KEPT_SECONDS`: copy it, or fetch it again, to use it later.
    `version` is what `version_of` has just said, which saves asking the server again.
    """
    expected = _checksum(location, sha256)
    if is_address(location):
        address = locate(location, Path())
        target = cache_path(expected or version or version_of(address))
        if mark_used(target) and (not expected or file_sha256(target) == expected):
            return target
        return _download(address, target, expected)
    _status(location)
    try:
        if expected and (found := file_sha256(Path(location))) != expected:
            raise _mismatch(location, found, expected)
    except OSError as error:
        raise InputError(f"{location}: it cannot be read ({error.strerror}).") from None
    return Path(location)


def file_sha256(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _checksum(location: str, written: str | None) -> str | None:
    checksum = written.strip().lower() if written else None
    if checksum and not re.fullmatch("[0-9a-f]{64}", checksum):
        raise InputError(f"{shown(location)}: its sha256 {written!r} is not 64 hexadecimal digits.")
    return checksum


def _status(location: str) -> os.stat_result:
    try:
        status = Path(location).stat()
    except (FileNotFoundError, ValueError):
        raise InputError(f"{location}: there is no such file. Check the path.") from None
    except OSError as error:
        raise InputError(f"{location}: it cannot be read ({error.strerror}).") from None
    if not stat.S_ISREG(status.st_mode):
        raise InputError(f"{location}: it is not a file. Check the path.")
    return status


def _retrying(address: str, attempt: Callable[[], Result]) -> Result:
    from noticeable.support.remote import TransferError

    waits = iter(RETRY_SECONDS)
    while True:
        try:
            return attempt()
        except TransferError as error:
            if not error.passing:
                raise InputError(f"{shown(address)}: {error}") from None
            if (seconds := next(waits, None)) is None:
                raise InputError(
                    f"{shown(address)}: {error} It was tried {len(RETRY_SECONDS) + 1} times. "
                    "Check the address and the network, and run the command again."
                ) from None
        # Spread out, so that a cluster does not come back all at once.
        time.sleep(seconds * random.uniform(0.5, 1.5))


def _download(address: str, target: Path, expected: str | None) -> Path:
    from noticeable.support import remote

    make_room(target)
    partial = target.with_name(f"{secrets.token_hex(8)}.partial")
    try:
        # A second try tells damage on the way from a wrong file.
        for _ in range(2):
            _retrying(address, lambda: remote.download(address, partial))
            if not expected or (found := file_sha256(partial)) == expected:
                break
        else:
            raise _mismatch(address, found, expected or "")
        if not expected:
            # Nothing would show later that a power cut had left it short.
            with partial.open("r+b") as file:
                os.fsync(file.fileno())
        return partial.replace(target)
    finally:
        partial.unlink(missing_ok=True)


def _mismatch(location: str, found: str, expected: str) -> InputError:
    return InputError(
        f"{shown(location)}: its sha256 checksum is {found}, where the table has {expected}. "
        "Restore the file, or correct the table."
    )
