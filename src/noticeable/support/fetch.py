"""The files that a table names: local paths, https:// and s3://."""

import hashlib
import os
import random
import re
import secrets
import time
import unicodedata
from pathlib import Path

from noticeable.support.cache import cache_path, make_room, mark_used
from noticeable.support.errors import InputError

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
    if not path.isascii() and not local.exists():
        # Tables compose their accents, and a file that came from a Mac may have them apart.
        apart = base.absolute() / unicodedata.normalize("NFD", path)
        return str(apart if apart.exists() else local)
    return str(local)


def fetch(location: str, *, sha256: str | None = None) -> Path:
    """A local file with the location's content. Any number of threads and processes may call this.

    A download stays for at least `cache.KEPT_SECONDS`: copy it, or fetch it again, to use it later.
    """
    expected = sha256.strip().lower() if sha256 else None
    if expected and not re.fullmatch("[0-9a-f]{64}", expected):
        raise InputError(f"{shown(location)}: its sha256 {sha256!r} is not 64 hexadecimal digits.")
    if is_address(location):
        return _fetch_remote(locate(location, Path()), expected)
    path = Path(location)
    if not path.is_file():
        raise InputError(f"{location}: there is no such file. Check the path.")
    try:
        if expected and (found := file_sha256(path)) != expected:
            raise _mismatch(location, found, expected)
    except OSError as error:
        raise InputError(f"{location}: it cannot be read ({error.strerror}).") from None
    return path


def file_sha256(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _fetch_remote(address: str, expected: str | None) -> Path:
    from noticeable.support.remote import TransferError

    if expected and mark_used(kept := cache_path(expected)) and file_sha256(kept) == expected:
        return kept
    waits = iter(RETRY_SECONDS)
    while True:
        try:
            return _download(address, expected)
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


def _download(address: str, expected: str | None) -> Path:
    from noticeable.support import remote

    if expected:
        target = cache_path(expected)
    else:
        # Without a checksum, a copy is good only while the server says that the file is the same.
        version = remote.version_of(address)
        target = cache_path(
            hashlib.sha256(f"{address}\n{version or secrets.token_hex()}".encode()).hexdigest()
        )
        if mark_used(target):
            return target
    make_room(target)
    partial = target.with_name(f"{secrets.token_hex(8)}.partial")
    try:
        # A second try tells damage on the way from a wrong file.
        for _ in range(2):
            remote.download(address, partial)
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
