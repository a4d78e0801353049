import subprocess

import httpx
import pytest
from web.repeatable import command_line


@pytest.fixture
def serve(request):
    """Starts real servers, by default on `study`. Each gives a client, whose `server` is the process."""
    clients = []

    def start(study=None):
        study = study or request.getfixturevalue("study")
        command = command_line(len(clients), "serve", study, "--port", 0)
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
