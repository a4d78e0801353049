"""A study behind a real server, for the benchmarks and tests that go through HTTP."""

import subprocess
import sys
from contextlib import contextmanager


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
