import subprocess
import sys

import httpx
import pytest


@pytest.fixture
def serve(request):
    """Starts real servers, by default on `study`. Each gives a client, whose `server` is the process."""
    clients = []

    def start(study=None):
        study = study or request.getfixturevalue("study")
        command = [sys.executable, "-m", "noticeable", "serve", study, "--port", "0"]
        server = subprocess.Popen(command, stdout=subprocess.PIPE, text=True)
        client = httpx.Client(base_url=server.stdout.readline().strip(), trust_env=False, timeout=120)
        client.server = server
        clients.append(client)
        return client

    yield start
    for client in clients:
        client.close()
        client.server.kill()
        client.server.communicate()
