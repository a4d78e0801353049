"""Listening for the browser."""

import contextlib
import gc
import socket
from collections.abc import Callable

import uvicorn

from noticeable.study.service import Service
from noticeable.support.errors import InputError
from noticeable.web.app import create_app
from noticeable.web.guard import is_loopback

# Longer than an observer looks at a trial, so that each keeps one connection.
_IDLE_SECONDS = 60


def run_server(service: Service, host: str, port: int, on_listening: Callable[[str], None]) -> None:
    """Serve until interrupted. `on_listening` gets the page's address once connections are taken."""
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        listener = socket.create_server((host, port), family=family)
    except OSError as error:
        raise InputError(
            f"cannot listen on {host} port {port}: {error.strerror}. "
            "Choose another --host or --port; port 0 picks a free one."
        ) from None
    with listener, contextlib.suppress(KeyboardInterrupt):
        # Inherited by each connection. Without it, every reply waits 40 ms between header and body.
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        app = create_app(service, local_only=is_loopback(host))
        config = uvicorn.Config(
            app,
            # uvloop takes one connection a turn, and nginx opens one for each request.
            loop="asyncio",
            log_level="warning",
            access_log=False,
            proxy_headers=False,
            timeout_keep_alive=_IDLE_SECONDS,
        )
        # Each full collection would walk all the libraries' objects, while everyone waits for 80 ms.
        gc.freeze()
        name = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(host, host)
        on_listening(f"http://{f'[{name}]' if ':' in name else name}:{listener.getsockname()[1]}/")
        uvicorn.Server(config).run([listener])
