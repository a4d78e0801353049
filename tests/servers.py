"""Real servers on loopback: a study's, HTTPS, S3 and a Dask cluster."""

import datetime
import hashlib
import ipaddress
import json
import os
import ssl
import subprocess
import sys
import threading
import time
from collections import Counter, defaultdict
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import unquote, urlsplit

import httpx
import pytest
from served import served_with_seed

from noticeable.support import fetch, remote

LOOPBACK = "127.0.0.1"


@pytest.fixture
def client_of():
    """Serves a study from this process, which saves the seconds of a new one's imports."""
    with ExitStack() as running:

        def start(study):
            address = running.enter_context(served_with_seed(study))
            return running.enter_context(httpx.Client(base_url=address, trust_env=False, timeout=None))

        yield start


def _isolate(monkeypatch, tmp_path):
    """An empty cache, quick retries, and none of the developer's proxies or accounts."""
    for name in list(os.environ):
        if name.lower().endswith("_proxy") or name.startswith(("AWS_", "FSSPEC_")):
            monkeypatch.delenv(name)
    monkeypatch.setenv("NOTICEABLE_CACHE", str(tmp_path / "cache"))
    monkeypatch.setenv("NETRC", os.devnull)
    monkeypatch.setattr(fetch, "RETRY_SECONDS", (0.01, 0.01, 0.01))
    remote.filesystem.cache_clear()


def _write_certificate(path):
    from cryptography import x509
    from cryptography.hazmat.primitives import hashes, serialization
    from cryptography.hazmat.primitives.asymmetric import ec

    key, now = ec.generate_private_key(ec.SECP256R1()), datetime.datetime.now(datetime.UTC)
    name, day = x509.Name.from_rfc4514_string("CN=test"), datetime.timedelta(days=1)
    certificate = (
        x509.CertificateBuilder(name, name, key.public_key(), 1, now - day, now + day)
        .add_extension(x509.SubjectAlternativeName([x509.IPAddress(ipaddress.ip_address(LOOPBACK))]), False)
        .sign(key, hashes.SHA256())
    )
    pem = serialization.Encoding.PEM
    secret = key.private_bytes(pem, serialization.PrivateFormat.PKCS8, serialization.NoEncryption())
    path.write_bytes(secret + certificate.public_bytes(pem))


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_HEAD(self):
        self._answer(None)

    def do_GET(self):
        self.server.downloads[self._name] += 1
        self.server.requested.append(self.path)
        faults = self.server.faults[self._name]
        self._answer(faults.pop(0) if faults else None)

    @property
    def _name(self):
        return unquote(urlsplit(self.path).path)[1:]

    def _answer(self, fault):
        if fault == "stall":
            # Until the client hangs up.
            self.rfile.read()
        status = fault if isinstance(fault, int) else 200 if self._name in self.server.files else 404
        body = self.server.files[self._name] if status == 200 else b""
        self.send_response(status)
        self.send_header("Content-Length", str(len(body)))
        if self.server.etags:
            self.send_header("ETag", f'"{hashlib.sha256(body).hexdigest()[:32]}"')
        self.end_headers()
        if self.command == "GET":
            self.wfile.write({"drop": body[: len(body) // 2], "garble": body[::-1]}.get(fault, body))
        self.close_connection |= fault == "drop"

    def log_message(self, *arguments):
        pass


class WebServer(ThreadingHTTPServer):
    """`faults[name]` lists what the next downloads meet: "drop", "garble", "stall" or a status."""

    request_queue_size = 64

    def __init__(self, certificate):
        super().__init__((LOOPBACK, 0), _Handler)
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        context.load_cert_chain(certificate)
        self.socket = context.wrap_socket(self.socket, server_side=True)
        self.certificate, self.address = certificate, f"https://{LOOPBACK}:{self.server_port}"
        self.files, self.faults, self.downloads, self.requested = {}, defaultdict(list), Counter(), []
        self.etags = True

    def put(self, name, content):
        """Serve `content`, and give its address."""
        self.files[name] = content
        return f"{self.address}/{name}"

    def handle_error(self, *arguments):
        """Clients hang up on purpose here."""


@pytest.fixture
def https(monkeypatch, tmp_path):
    _isolate(monkeypatch, tmp_path)
    _write_certificate(certificate := tmp_path / "server.pem")
    monkeypatch.setenv("SSL_CERT_FILE", str(certificate))
    with WebServer(certificate) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()


def point_s3_at(monkeypatch, endpoint):
    settings = {
        "AWS_ENDPOINT_URL": endpoint,
        "AWS_ACCESS_KEY_ID": "dummy",
        "AWS_SECRET_ACCESS_KEY": "dummy",
        "AWS_DEFAULT_REGION": "us-east-1",
        "AWS_EC2_METADATA_DISABLED": "true",
        "AWS_CONFIG_FILE": os.devnull,
        "AWS_SHARED_CREDENTIALS_FILE": os.devnull,
    }
    for name, value in settings.items():
        monkeypatch.setenv(name, value)


@dataclass
class Bucket:
    client: object

    def put(self, name, content):
        """Store `content`, and give its address."""
        self.client.put_object(Bucket="pool", Key=name, Body=content)
        return f"s3://pool/{name}"


@pytest.fixture
def s3(monkeypatch, tmp_path):
    import boto3
    from moto.server import ThreadedMotoServer

    _isolate(monkeypatch, tmp_path)
    server = ThreadedMotoServer(LOOPBACK, 0, verbose=False)
    server.start()
    point_s3_at(monkeypatch, f"http://{LOOPBACK}:{server.get_host_and_port()[1]}")
    client = boto3.Session().client("s3")
    client.create_bucket(Bucket="pool")
    yield Bucket(client)
    server.stop()


@dataclass
class Cluster:
    address: str
    scheduler: subprocess.Popen
    workers: list[subprocess.Popen]


@contextmanager
def dask_cluster(folder, workers=2, environment=None):
    """A scheduler and worker processes, which inherit the environment: start `https` or `s3` first."""
    processes = []

    def start(program, *arguments):
        options = ["--host", LOOPBACK, "--no-dashboard", "--dashboard-address", f"{LOOPBACK}:0"]
        with (folder / f"dask-{len(processes)}.log").open("w") as log:
            command = [sys.executable, "-m", f"distributed.cli.{program}", *map(str, arguments), *options]
            variables = os.environ | {"DASK_TEMPORARY_DIRECTORY": str(folder)} | (environment or {})
            processes.append(subprocess.Popen(command, stdout=log, stderr=log, env=variables))

    def wait_until(ready):
        deadline = time.monotonic() + 120
        while not ready():
            assert time.monotonic() < deadline, f"the cluster did not start: see {folder}"
            assert all(process.poll() is None for process in processes), f"see the logs in {folder}"
            time.sleep(0.05)

    contact = folder / "scheduler.json"
    try:
        start("dask_scheduler", "--port", 0, "--scheduler-file", contact)
        for _ in range(workers):
            start("dask_worker", "--scheduler-file", contact, "--nthreads", 1, "--no-nanny")
        wait_until(lambda: contact.exists() and contact.read_text().endswith("}"))
        wait_until(lambda: (folder / "dask-0.log").read_text().count("Starting worker compute") >= workers)
        yield Cluster(json.loads(contact.read_text())["address"], processes[0], processes[1:])
    finally:
        for process in processes:
            process.kill()
            process.wait()


@pytest.fixture
def cluster(tmp_path):
    """Two workers of one thread. A test may kill them: `cluster.workers[0].kill()`."""
    with dask_cluster(tmp_path) as started:
        yield started
