"""A study behind a real server, for the benchmarks and tests that go through HTTP."""

import queue
import random
import socket
import subprocess
import sys
import threading
from contextlib import contextmanager

import uvicorn

from noticeable.web.app import create_app
from noticeable.workflows.serve import open_service


@contextmanager
def served(study, port=0, **options):
    """Gives the server's process, whose `address` has no slash at its end."""
    command = [sys.executable, "-m", "noticeable", "serve", str(study), "--port", str(port)]
    with subprocess.Popen(
        command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True, **options
    ) as server:
        try:
            server.address = server.stdout.readline().strip().rstrip("/")
            assert server.address, "the server did not start"
            yield server
        finally:
            server.kill()


@contextmanager
def served_with_seed(study, seed=0):
    """Gives the address of a server in this process, which draws the same order and sides on every run."""
    started = queue.Queue()

    def run():
        with open_service(study, rng=random.Random(f"served {seed}")) as service:
            app = create_app(service, local_only=True)
            server = uvicorn.Server(uvicorn.Config(app, log_config=None, lifespan="off", proxy_headers=False))
            started.put(server)
            server.run([listener])

    with socket.create_server(("127.0.0.1", 0)) as listener:
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        address = f"http://127.0.0.1:{listener.getsockname()[1]}"
        (thread := threading.Thread(target=run, daemon=True)).start()
        server = started.get(timeout=120)
        try:
            yield address
        finally:
            server.should_exit = server.force_exit = True
            thread.join()
