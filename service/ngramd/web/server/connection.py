"""A client's connection: each request goes to the WSGI application, and its answer in one write."""

import contextlib
import functools
import socket
import struct
import sys
import time
from collections.abc import Callable
from email.utils import formatdate
from typing import Any
from urllib.parse import unquote, urlsplit
from wsgiref.types import WSGIApplication, WSGIEnvironment

from ngramd.web.errors import error_answer
from ngramd.web.logs import log, log_fault
from ngramd.web.server.request_reader import BadRequest, Request, RequestReader
from ngramd.web.sharing.body import LEAST_BYTES_A_SECOND

Headers = list[tuple[str, str]]

_JOINED_BYTES = 1 << 20  # A larger answer is not copied to save a system call.
_DISCARDED = bytearray(1 << 20)  # Every thread reads into this what nobody will look at.
_UNPREFIXED = (b"CONTENT_LENGTH", b"CONTENT_TYPE")


class Connection:
    def __init__(self, client: socket.socket, server: tuple[Any, ...], timeout: int) -> None:
        client.setblocking(True)
        # Python's own timeouts would add a system call to each read. Not every system passes these
        # on from the listener.
        with contextlib.suppress(OSError):  # The client has left already.
            for option in socket.SO_RCVTIMEO, socket.SO_SNDTIMEO:
                client.setsockopt(socket.SOL_SOCKET, option, struct.pack("ll", timeout, 0))
            client.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        self.socket = client
        self.is_new = True
        self._timeout = timeout
        self.last_used = time.monotonic()
        self._reader = RequestReader(client)
        self._shared_environ = {
            "SCRIPT_NAME": "",
            "SERVER_NAME": server[0],
            "SERVER_PORT": str(server[1]),
            "gunicorn.socket": client,
            "wsgi.version": (1, 0),
            "wsgi.url_scheme": "http",
            "wsgi.errors": sys.stderr,
            "wsgi.input_terminated": True,
            "wsgi.multithread": True,
            "wsgi.multiprocess": True,
            "wsgi.run_once": False,
        }

    @property
    def head_bytes(self) -> int:
        return self._reader.head_bytes

    def serve(self, app: WSGIApplication, may_keep_open: Callable[[], bool]) -> bool:
        """Answer what has arrived. Returns whether more requests may follow."""
        try:
            while True:
                request = self._reader.next_request()
                if request and not self._answer(request, app, may_keep_open):
                    return False
                if not self._reader.has_more:
                    return True
        except BadRequest as error:
            self._refuse(error)
        except OSError:  # the client left or stalled
            pass
        except Exception as error:
            log_fault("connection failed", error)
        return False

    def _answer(
        self, request: Request, app: WSGIApplication, may_keep_open: Callable[[], bool]
    ) -> bool:
        self.is_new = False
        started: list[Any] = []
        pieces: list[bytes] = []

        def start_response(status: str, headers: Headers, _: Any = None) -> Callable[[bytes], None]:
            started[:] = status, headers
            return pieces.append

        body = app(self._environ(request), start_response)
        try:
            pieces += body
            # What is left of an unread body could not be told from the next request.
            keep_open = request.keep_alive and request.complete
            is_followed = self._reader.has_more or self._reader.head_bytes > 0
            keep_open = keep_open and (is_followed or may_keep_open())
            self._send(*started, pieces, keep_open)  # type: ignore[call-arg]
        finally:
            if hasattr(body, "close"):
                body.close()
        if not request.complete:
            del body, pieces[:]
            self._drain()
        return keep_open

    def _environ(self, request: Request) -> WSGIEnvironment:
        target = request.target.decode("latin-1")
        path, _, query = target.partition("?")
        if not path.startswith("/"):  # as a client writes it to a proxy
            with contextlib.suppress(ValueError):
                path = urlsplit(path).path
        environ: WSGIEnvironment = {
            **self._shared_environ,
            "REQUEST_METHOD": request.method.decode(),
            "PATH_INFO": unquote(path, "latin-1"),
            "QUERY_STRING": query,
            "SERVER_PROTOCOL": f"HTTP/{request.version}",
        }
        for name, value in request.headers:
            if key := _environ_key(name):
                text = value.decode("latin-1").strip(" \t")
                environ[key] = f"{environ[key]},{text}" if key in environ else text
        request.headers.clear()  # An idle connection would keep them.
        waits = (
            request.version == "1.1" and environ.get("HTTP_EXPECT", "").lower() == "100-continue"
        )
        environ["wsgi.input"] = _Body(self._reader, request, self.socket if waits else None)
        return environ

    def _send(self, status: str, headers: Headers, body: list[bytes], keep_open: bool) -> None:
        """Every answer of the application has a Content-Length, or else no body."""
        head = [
            f"HTTP/1.1 {status}\r\nDate: {_date(int(time.time()))}\r\n",
            "Connection: keep-alive\r\n" if keep_open else "Connection: close\r\n",
            *[f"{name}: {value}\r\n" for name, value in headers if name != "Date"],
            "\r\n",
        ]
        pieces = ["".join(head).encode("latin-1"), *body]
        deadline = time.monotonic() + self._timeout
        for piece in [b"".join(pieces)] if sum(map(len, body)) < _JOINED_BYTES else pieces:
            unsent = memoryview(piece)
            while unsent:
                if time.monotonic() > deadline:
                    raise TimeoutError
                sent = self.socket.send(unsent)
                unsent, deadline = unsent[sent:], deadline + sent / LEAST_BYTES_A_SECOND

    def _refuse(self, error: BadRequest) -> None:
        status = error.status
        log("invalid request", "warning", status=status.value)
        _, content_type, body = error_answer(self._reader.last_target, status, str(error))
        headers = [("Content-Type", content_type), ("Content-Length", str(len(body)))]
        with contextlib.suppress(OSError):
            self._send(f"{status.value} {status.phrase}", headers, [body], keep_open=False)
            self._drain()

    def _drain(self) -> None:
        """Let a client finish sending. Closing on unread bytes would destroy our answer."""
        self.socket.shutdown(socket.SHUT_WR)
        deadline = time.monotonic() + self._timeout
        while self.socket.recv_into(_DISCARDED) and time.monotonic() < deadline:
            pass


class _Body:
    """As much of `wsgi.input` as the routes use. The first read sends any `100 Continue`."""

    def __init__(
        self, reader: RequestReader, request: Request, waiting: socket.socket | None
    ) -> None:
        self._reader, self._request, self._waiting = reader, request, waiting

    def read(self, size: int) -> bytes:
        if self._waiting:
            self._waiting.sendall(b"HTTP/1.1 100 Continue\r\n\r\n")
            self._waiting = None
        return self._reader.read_body(self._request, size)


@functools.lru_cache(64)
def _environ_key(header: bytes) -> str | None:
    """None for a name with an underscore, which could pass for the same one with a hyphen."""
    key = header.upper().replace(b"-", b"_")
    return None if b"_" in header else (key if key in _UNPREFIXED else b"HTTP_" + key).decode()


@functools.lru_cache(1)
def _date(second: int) -> str:
    return formatdate(second, usegmt=True)
