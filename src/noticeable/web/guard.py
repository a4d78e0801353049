"""What every request passes first: other sites' pages are refused, and replies get their headers."""

from ipaddress import ip_address
from urllib.parse import urlsplit

from starlette.datastructures import Headers, MutableHeaders
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; img-src 'self' blob: data:; frame-ancestors 'self'",
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
    "Cache-Control": "no-store",
}


def is_loopback(host: str | None) -> bool:
    try:
        return host == "localhost" or ip_address(host or "").is_loopback
    except ValueError:
        return False


def has_local_name(headers: Headers) -> bool:
    try:
        return is_loopback(urlsplit(f"//{headers.get('host', '')}").hostname)
    except ValueError:
        return False


class Guard:
    """`address` is the site that a proxy serves the study as, or ""."""

    def __init__(self, app: ASGIApp, *, local_only: bool, address: str) -> None:
        self._app, self._local_only = app, local_only
        self._address, self._public_host = address, urlsplit(address).netloc

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)

        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                for name, value in _HEADERS.items():
                    headers.setdefault(name, value)
            await send(message)

        if complaint := self._complaint(scope):
            return await JSONResponse({"detail": complaint}, 403)(scope, receive, send_with_headers)
        return await self._app(scope, receive, send_with_headers)

    def _complaint(self, scope: Scope) -> str | None:
        headers = Headers(scope=scope)
        host, origin = headers.get("host", "").lower(), headers.get("origin")
        # A site can point its own name at 127.0.0.1, and would then pass for the same origin.
        if self._local_only and not has_local_name(headers) and host != (self._public_host or None):
            return "Open this page as localhost, or name its address as server.address in study.toml."
        foreign = origin is not None and origin.partition("://")[2] != host and origin != self._address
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
