"""Keeping other sites' pages, and other machines, away from what is not theirs."""

from ipaddress import ip_address
from urllib.parse import urlsplit

from fastapi import HTTPException, Request

_FORWARDING_HEADERS = ("forwarded", "x-forwarded-for", "x-real-ip")


def is_loopback(host: str | None) -> bool:
    try:
        return host == "localhost" or ip_address(host or "").is_loopback
    except ValueError:
        return False


def refuse_other_sites(request: Request) -> None:
    """Any page that the observer has open can send requests to this machine's ports."""
    origin = request.headers.get("origin")
    if origin is not None and urlsplit(origin).netloc != request.headers.get("host"):
        raise HTTPException(403, "Requests from other sites' pages are refused.")


def require_local_name(request: Request) -> None:
    """A site can point its own name at 127.0.0.1, and would then pass for the same origin."""
    if not is_loopback(request.url.hostname):
        raise HTTPException(403, "Open this page as localhost or 127.0.0.1, on the machine that serves it.")


def require_researcher(request: Request) -> None:
    require_local_name(request)
    forwarded = any(header in request.headers for header in _FORWARDING_HEADERS)
    if forwarded or request.client is None or not is_loopback(request.client.host):
        raise HTTPException(403, "The dashboard and the report open only on the machine that serves them.")
