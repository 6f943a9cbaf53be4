"""The one client that times every server: requests are built beforehand, and sent one at a time."""

import json
import re
import socket
import time
from dataclasses import dataclass, field

import numpy as np

_LENGTH = re.compile(rb"content-length: (\d+)")


@dataclass
class Timings:
    seconds: list[float] = field(default_factory=list)
    bodies: list[bytes] = field(default_factory=list)

    def summary(self):
        p50, p99 = np.percentile(self.seconds, [50, 99]) * 1000
        rate = len(self.seconds) / sum(self.seconds)
        return {"requests_per_second": rate, "p50_ms": float(p50), "p99_ms": float(p99)}


def time_requests(port, path, payloads, timings, keep_alive=True):
    """POST each payload, reconnecting whenever the server closes, and add to `timings`."""
    requests = [_request(path, json.dumps(payload).encode(), keep_alive) for payload in payloads]
    client = None
    for request in requests:
        started = time.perf_counter()
        if client is None:
            client = socket.socket()
            client.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            client.connect(("127.0.0.1", port))
        client.sendall(request)
        head, body = _response(client)
        if b"connection: close" in head:
            client.close()
            client = None
        timings.seconds.append(time.perf_counter() - started)
        if not head.startswith(b"http/1.1 200"):
            raise RuntimeError(f"{path} failed: {body.decode()}")
        timings.bodies.append(body)
    if client:
        client.close()
    return timings


def _request(path, body, keep_alive):
    return (
        f"POST {path} HTTP/1.1\r\nHost: localhost\r\nContent-Type: application/json\r\n"
        f"Connection: {'keep-alive' if keep_alive else 'close'}\r\n"
        f"Content-Length: {len(body)}\r\n\r\n"
    ).encode() + body


def _response(client):
    head, body = _receive(client).split(b"\r\n\r\n", 1)
    head = head.lower()
    length = int(_LENGTH.search(head)[1])
    while len(body) < length:
        body += _receive(client)
    return head, body


def _receive(client):
    if not (data := client.recv(1 << 16)):
        raise ConnectionError("the server closed the connection")
    return data
