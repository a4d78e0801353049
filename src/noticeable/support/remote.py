"""One try at an https:// or s3:// address, and what its failure means."""

import errno
import os
import ssl
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import Any
from urllib.parse import quote

import aiohttp
import fsspec

from noticeable.support.extras import S3

CONNECT_SECONDS = 15
SILENCE_SECONDS = 60

_VERSION_FIELDS = ("ETag", "Last-Modified", "Content-MD5", "Digest")
_MISSING = "there is no such file on the server. Check the address."
_DENIED = "access was denied. Check the credentials, or whether a signed address has expired."
_opening = threading.Lock()


class TransferError(Exception):
    """Worded without the address: the libraries' own messages quote it, signature and all."""

    def __init__(self, message: str, *, passing: bool = False) -> None:
        super().__init__(message)
        self.passing = passing


def version_of(address: str) -> str | None:
    """What changes when the file does, if the server tells."""
    store, name = _open(address)
    with _explained():
        about = store.info(name)
    marks = [about[field] for field in _VERSION_FIELDS if about.get(field)]
    return repr([*marks, about.get("size")]) if marks else None


def download(address: str, path: Path) -> None:
    store, name = _open(address)
    with _explained():
        store.get_file(name, str(path))


def _open(address: str) -> tuple[Any, str]:
    scheme = address.partition(":")[0]
    with _opening:
        store = filesystem(scheme, os.getpid())
    # Only what cannot be sent is escaped: a signature covers the exact spelling.
    return store, address if scheme == "s3" else quote(address, safe="%/:?#[]@!$&'()*+,;=")


@cache
def filesystem(scheme: str, process: int) -> Any:
    """One pool of connections for all of a process's threads."""
    if scheme == "s3":
        S3.require("an s3:// address")
        store = fsspec.filesystem(
            "s3",
            skip_instance_cache=True,
            use_listings_cache=False,
            config_kwargs={
                "connect_timeout": CONNECT_SECONDS,
                "read_timeout": SILENCE_SECONDS,
                "retries": {"total_max_attempts": 1},
            },
        )
        # The caller retries, and three layers of that would multiply.
        store.retries = 1
        return store
    timeout = aiohttp.ClientTimeout(total=None, sock_connect=CONNECT_SECONDS, sock_read=SILENCE_SECONDS)
    return fsspec.filesystem(
        "https",
        skip_instance_cache=True,
        encoded=True,
        ssl=ssl.create_default_context(),
        client_kwargs={"timeout": timeout, "trust_env": True},
    )


@contextmanager
def _explained() -> Iterator[None]:
    try:
        yield
    # aiohttp, botocore and fsspec share no base class.
    except Exception as error:
        if isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EDQUOT):
            raise
        raise _explain(error) from None


def _explain(error: BaseException) -> TransferError:
    # fsspec reports any failed look-up as a missing file, and s3fs turns S3's codes into OSErrors.
    cause = error.__cause__ if isinstance(error, FileNotFoundError) and error.__cause__ else error
    response = getattr(error.__cause__, "response", None) or {}
    status = getattr(cause, "status", None) or response.get("ResponseMetadata", {}).get("HTTPStatusCode")
    if status in (404, 410) or isinstance(cause, FileNotFoundError):
        return TransferError(_MISSING)
    if status in (401, 403) or isinstance(cause, PermissionError):
        return TransferError(_DENIED)
    if (status and status >= 500) or status in (408, 429):
        return TransferError(f"the server answered with status {status}.", passing=True)
    if status and status >= 300:
        return TransferError(f"the server answered with status {status}. Check the address.")
    if isinstance(cause, aiohttp.ClientConnectorCertificateError):
        return TransferError(
            "the server's certificate is not trusted. If your own authority issued it, "
            "name that authority's file in SSL_CERT_FILE."
        )
    kind = type(cause).__name__
    if "Credential" in kind or kind == "ProfileNotFound":
        return TransferError(
            "no AWS credentials were found. Set AWS_PROFILE, or AWS_ACCESS_KEY_ID and "
            "AWS_SECRET_ACCESS_KEY; for a public bucket, FSSPEC_S3_ANON=true."
        )
    if isinstance(cause, ValueError) or kind == "ParamValidationError":
        return TransferError("it is not a valid address. Correct it.")
    return TransferError(f"the download failed ({kind}).", passing=True)
