"""Many clients of a loopback service, on one thread."""

import contextlib
import json
import selectors
import socket
import threading
from collections import Counter

from tests.servers import HOST


def post(path, body, content_type="application/json", missing=0):
    """A request's bytes. With `missing`, its body promises that many more than it has."""
    body = body if isinstance(body, bytes) else json.dumps(body).encode()
    head = f"POST {path} HTTP/1.1\r\nHost: x\r\nContent-Type: {content_type}\r\n"
    return f"{head}Content-Length: {len(body) + missing}\r\n\r\n".encode() + body


class Crowd:
    """Within its `with` block, each client sends the request. All hang up at the end.

    A client that does not `read` leaves its answer waiting. One that is to `repeat` asks again as
    soon as it has its answer, which must be short.
    """

    def __init__(self, port, clients, request, *, read=True, repeat=False):
        self.statuses = Counter()
        self._request, self._read, self._repeat = memoryview(request), read, repeat
        self._clients = [socket.create_connection((HOST, port)) for _ in range(clients)]
        self._sent = dict.fromkeys(self._clients, 0)
        self._selector = selectors.DefaultSelector()
        self._stop = threading.Event()
        self._thread = threading.Thread(target=self._run)

    def __enter__(self):
        for client in self._clients:
            client.setblocking(False)
            client.setsockopt(
                socket.SOL_SOCKET, socket.SO_SNDBUF, 1 << 16
            )  # or they take gigabytes
            self._selector.register(client, selectors.EVENT_WRITE | selectors.EVENT_READ)
        self._thread.start()
        return self

    def __exit__(self, *_):
        self._stop.set()
        self._thread.join()
        self._selector.close()
        for client in self._clients:
            client.close()

    def _run(self):
        while not self._stop.is_set():
            for key, events in self._selector.select(0.05):
                step = self._send if events == selectors.EVENT_WRITE else self._receive
                try:
                    with contextlib.suppress(BlockingIOError):
                        step(key.fileobj)
                except ConnectionError:
                    self.statuses["reset"] += 1
                    self._selector.unregister(key.fileobj)

    def _send(self, client):
        self._sent[client] += client.send(self._request[self._sent[client] :])
        if self._sent[client] == len(self._request):
            self._selector.modify(client, selectors.EVENT_READ)

    def _receive(self, client):
        data = client.recv(1 << 20 if self._read else len(b"HTTP/1.1 200"))
        if data.startswith(b"HTTP/1.1 "):
            self.statuses[int(data[9:12])] += 1
            if self._sent[client] < len(self._request):  # Like curl, it stops at a refusal.
                data = b""
        if not data or not self._read:
            self._selector.unregister(client)
        elif self._repeat and b"Connection: close" not in data:
            client.send(self._request)
