import subprocess
import sys
from pathlib import Path

import httpx
import pytest

REPEATABLE = Path(__file__).with_name("repeatable.py")


@pytest.fixture
def serve(request):
    """Starts real servers, by default on `study`. Each gives a client, whose `server` is the process."""
    clients = []

    def start(study=None):
        study = study or request.getfixturevalue("study")
        command = [sys.executable, REPEATABLE, str(len(clients)), "serve", study, "--port", "0"]
        server = subprocess.Popen(command, stdout=subprocess.PIPE, text=True)
        client = httpx.Client(base_url=server.stdout.readline().strip(), trust_env=False, timeout=None)
        client.server = server
        clients.append(client)
        return client

    yield start
    for client in clients:
        client.close()
        client.server.kill()
        client.server.communicate()
