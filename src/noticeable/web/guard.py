"""What every request passes first: other sites' pages are refused, and replies get their headers."""

from functools import lru_cache
from ipaddress import ip_address
from urllib.parse import urlsplit

from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

_HEADERS = {
    b"content-security-policy": b"default-src 'self'; img-src 'self' blob: data:; frame-ancestors 'self'",
    b"x-content-type-options": b"nosniff",
    b"referrer-policy": b"same-origin",
    b"cache-control": b"no-store",
}


@lru_cache
def is_loopback(host: str | None) -> bool:
    try:
        return host == "localhost" or ip_address(host or "").is_loopback
    except ValueError:
        return False


@lru_cache
def host_name(host: str) -> str:
    """Without the port, which nginx leaves out."""
    try:
        return urlsplit(f"//{host}").hostname or ""
    except ValueError:
        return ""


class Guard:
    """`address` is the site that a proxy serves the study as, or ""."""

    def __init__(self, app: ASGIApp, *, local_only: bool, address: str) -> None:
        self._app, self._local_only = app, local_only
        self._address, self._public_name = address, urlsplit(address).hostname

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)

        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                own = dict(message["headers"])
                message["headers"] = [
                    *message["headers"],
                    *(one for one in _HEADERS.items() if one[0] not in own),
                ]
            await send(message)

        if complaint := self._complaint(scope):
            return await JSONResponse({"detail": complaint}, 403)(scope, receive, send_with_headers)
        return await self._app(scope, receive, send_with_headers)

    def _complaint(self, scope: Scope) -> str | None:
        # Starlette's `Headers` searches them all for each look-up. As there, the first of a name counts.
        headers = {name.decode("latin-1"): value.decode("latin-1") for name, value in scope["headers"][::-1]}
        host, origin = headers.get("host", "").lower(), headers.get("origin")
        name = host_name(host)
        is_public = name == self._public_name and not is_loopback(name)
        # A site can point its own name at 127.0.0.1, and would then pass for the same origin.
        if self._local_only and not (is_public or is_loopback(name)):
            return "Open this page as localhost, or name its address as server.address in study.toml."
        # Through the proxy, the host says nothing sure of the port or the scheme.
        foreign = origin not in (None, self._address) and (
            is_public or str(origin).partition("://")[2] != host
        )
        # Images and scripts come without an origin. A link, such as Prolific's, may open a page.
        # Which sites may frame the first page is for its own policy to say.
        destination, path = headers.get("sec-fetch-dest"), scope["path"]
        opens_page = (
            not path.startswith("/api/")
            if destination == "document"
            else (destination, path) == ("iframe", "/")
        )
        embedded = headers.get("sec-fetch-site") in ("cross-site", "same-site") and not opens_page
        return "Requests from other sites' pages are refused." if foreign or embedded else None
