"""Who may open the researcher's pages, and how fast sessions may be started."""

from time import monotonic

from fastapi import HTTPException, Request

from noticeable.study.folder import Study
from noticeable.web.guard import host_name, is_loopback

_FORWARDING_HEADERS = (
    "forwarded",
    "x-forwarded-for",
    "x-forwarded-host",
    "x-forwarded-proto",
    "x-real-ip",
    "via",
)


def token_cookie(study: Study) -> str:
    """Its own name for each study, since cookies do not tell ports apart."""
    return f"noticeable-{study.keys.sign('cookie')[:8]}"


def always_needs_token(study: Study) -> bool:
    """A plain proxy cannot be told from this machine's own browser, so a shared study trusts neither."""
    return study.settings.is_crowd or bool(study.settings.server.address)


def require_researcher(study: Study, request: Request) -> None:
    scheme, _, bearer = request.headers.get("authorization", "").partition(" ")
    offered = (
        bearer if scheme.lower() == "bearer" else "",
        request.query_params.get("token", ""),
        request.cookies.get(token_cookie(study), ""),
    )
    if any(study.keys.verify(token, "researcher") for token in offered):
        return
    if always_needs_token(study) or not _is_direct_and_local(request):
        raise HTTPException(
            403, "This needs the study's token. Open the link that `noticeable serve` printed."
        )


def _is_direct_and_local(request: Request) -> bool:
    # Browsers never speak HTTP/1.0, and nginx does by default.
    proxied = request.scope["http_version"] == "1.0" or any(
        name in request.headers for name in _FORWARDING_HEADERS
    )
    return (
        is_loopback(host_name(request.headers.get("host", "")))
        and is_loopback(request.client and request.client.host)
        and not proxied
    )


class RateLimit:
    """So many a minute from each network address. The addresses stay in memory, and for a minute only."""

    def __init__(self, per_minute: int) -> None:
        self._per_minute = per_minute
        self._counts: dict[str, int] = {}
        self._since = monotonic()

    def count(self, request: Request) -> None:
        if (elapsed := monotonic() - self._since) >= 60:
            self._counts, self._since, elapsed = {}, monotonic(), 0
        address = request.client.host if request.client else ""
        if is_loopback(address):
            # A proxy on this machine adds its client last. What comes before that is the client's own claim.
            address = (
                ",".join(request.headers.getlist("x-forwarded-for")).rpartition(",")[2].strip() or address
            )
        self._counts[address] = self._counts.get(address, 0) + 1
        if self._counts[address] > self._per_minute:
            wait = {"Retry-After": str(int(61 - elapsed))}
            raise HTTPException(429, "Too many sessions were started from here. Please wait a minute.", wait)
