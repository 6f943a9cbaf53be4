"""Real `ngramd serve` and `redis-server` processes on free loopback ports."""

import contextlib
import http.client
import json
import os
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from email.message import Message
from pathlib import Path

import psutil
import pytest
import redis

HOST = "127.0.0.1"


def free_port():
    with socket.create_server((HOST, 0)) as listener:
        return listener.getsockname()[1]


def wait_until(condition, timeout=60):
    """The first true value of `condition()`."""
    deadline = time.monotonic() + timeout
    while not (value := condition()):
        if time.monotonic() > deadline:
            raise TimeoutError(f"{condition} was still false after {timeout} s")
        time.sleep(0.02)
    return value


def suspend(process):
    """Returns once the process has stopped, which takes a moment on a busy machine."""
    process.suspend()
    wait_until(lambda: process.status() == psutil.STATUS_STOPPED)


@dataclass
class Reply:
    status: int
    headers: Message
    body: bytes

    def json(self):
        return json.loads(self.body)


@dataclass
class Server:
    process: subprocess.Popen
    port: int
    log_path: Path

    @property
    def url(self):
        return f"http://{HOST}:{self.port}"

    def request(self, method, path, body=None, headers=None):
        """Send one request on a new connection. A body that is an iterator goes chunked."""
        with contextlib.closing(http.client.HTTPConnection(HOST, self.port, timeout=60)) as client:
            client.request(method, path, body, headers or {})
            response = client.getresponse()
            return Reply(response.status, response.headers, response.read())

    def get(self, path, headers=None):
        return self.request("GET", path, headers=headers)

    def post(self, path, payload, headers=None):
        headers = {"Content-Type": "application/json", **(headers or {})}
        return self.request("POST", path, json.dumps(payload).encode(), headers)

    def answers(self, path):
        """Whether a GET gives 200. Raises, with the log, if the server has exited."""
        if self.process.poll() is not None:
            raise RuntimeError(f"the server exited:\n{self.log()}")
        try:
            return self.get(path).status == 200
        except ConnectionError:
            return False

    def log(self):
        return self.log_path.read_text()

    def workers(self):
        """The worker processes, as psutil sees them."""
        return psutil.Process(self.process.pid).children()


def connect(server, start=b""):
    client = socket.create_connection((HOST, server.port), timeout=20)
    client.sendall(start)
    return client


def read_answer(client):
    response = http.client.HTTPResponse(client)
    response.begin()
    return json.loads(response.read())


@contextlib.contextmanager
def run_server(command, port, *, ready, env=None, cwd=None):
    """Run a command that serves HTTP on `port`, and yield once the path `ready` gives 200."""
    with tempfile.TemporaryDirectory() as folder:
        log_path = Path(folder) / "server.log"
        with log_path.open("ab") as log:
            process = subprocess.Popen(
                [str(word) for word in command],
                env={**os.environ, **{name: str(value) for name, value in (env or {}).items()}},
                cwd=cwd or folder,
                stdout=log,
                stderr=log,
            )
        try:
            server = Server(process, port, log_path)
            wait_until(lambda: server.answers(ready), timeout=600)
            yield server
        finally:
            _stop(process)


def run_ngramd(*options, models=None, workers=1, port=None, env=None, cwd=None, ready="/readyz"):
    """`with run_ngramd("--max-k", 5, models=folder) as server`. With no models: the starter."""
    port = port or free_port()
    command = [Path(sys.executable).with_name("ngramd"), "serve", "--port", port]
    command += ["--workers", workers, *(["--models", models] if models else []), *options]
    return run_server(command, port, ready=ready, env=env, cwd=cwd)


class RedisServer:
    """A Redis that can be killed, frozen and started again on the same port."""

    def __init__(self, options):
        self.port = free_port()
        self.url = f"redis://{HOST}:{self.port}/0"
        self.client = redis.Redis.from_url(self.url, socket_timeout=5)
        self._options = [str(option) for option in options]

    def start(self):
        command = ["redis-server", "--bind", HOST, "--port", str(self.port), "--save", ""]
        self.process = subprocess.Popen([*command, *self._options], stdout=subprocess.DEVNULL)
        wait_until(self._answers)

    def kill(self):
        self.process.kill()
        self.process.wait()

    def freeze(self):
        self.process.send_signal(signal.SIGSTOP)

    def thaw(self):
        self.process.send_signal(signal.SIGCONT)

    def _answers(self):
        with contextlib.suppress(redis.ConnectionError):
            return self.client.ping()


@contextlib.contextmanager
def run_redis(*options):
    """`with run_redis("--maxmemory", "10mb") as server`."""
    if not shutil.which("redis-server"):
        pytest.skip("needs `redis-server` on PATH")
    server = RedisServer(options)
    server.start()
    try:
        yield server
    finally:
        server.client.close()
        server.kill()


def _stop(process):
    process.terminate()
    try:
        process.wait(timeout=40)
    except subprocess.TimeoutExpired:
        process.kill()
        process.wait()
