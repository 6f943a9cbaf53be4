"""From a socket's bytes to requests, through llhttp. A body is read only as it is asked for."""

import socket
from collections import deque
from dataclasses import dataclass, field
from http import HTTPStatus

import httptools

_RECEIVE_BYTES = 1 << 16
_MOST_TARGET_BYTES = 4096
_MOST_HEADERS = 100
_MOST_PIPELINED = 128
_MOST_FRAMING_BYTES = 1 << 17  # with no end of the headers, and no byte of a body, among them


class BadRequest(OSError):
    """The bytes are not HTTP, or the head is too large. The connection cannot go on."""

    def __init__(self, status: HTTPStatus, message: str) -> None:
        super().__init__(message)
        self.status = status


@dataclass(slots=True)
class Request:
    method: bytes = b""
    target: bytes = b""
    version: str = ""
    headers: list[tuple[bytes, bytes]] = field(default_factory=list)
    keep_alive: bool = False
    body: deque[bytes] = field(default_factory=deque)  # what has arrived and is still unread
    complete: bool = False


class RequestReader:
    def __init__(self, client: socket.socket) -> None:
        self._client = client
        self._parser = httptools.HttpRequestParser(self)
        self._current = Request()
        self._is_within_request = False
        self._framing_bytes = 0
        self._failure: BadRequest | None = None  # raised after the requests before it are served
        self.waiting: deque[Request] = deque()  # those whose heads have been read

    @property
    def has_more(self) -> bool:
        """Whether something is left to answer without reading the socket again."""
        return bool(self.waiting or self._failure)

    @property
    def head_bytes(self) -> int:
        """About how much has arrived of the next request's head. Zero if nothing has."""
        return max(self._framing_bytes, 1) if self._is_within_request else 0

    @property
    def last_target(self) -> str:
        return self._current.target.decode("latin-1")

    def next_request(self) -> Request | None:
        """Reads once at most, so that a client that stalls in its headers holds no thread."""
        if not self.waiting:
            self._receive()
        return self.waiting.popleft() if self.waiting else None

    def read_body(self, request: Request, size: int) -> bytes:
        """Up to `size` bytes, and none only at the end."""
        while not request.body and not request.complete:
            self._receive()
        piece = request.body.popleft() if request.body else b""
        if len(piece) > size:
            request.body.appendleft(piece[size:])
        return piece[:size]

    def _receive(self) -> None:
        if self._failure:
            raise self._failure
        if not (data := self._client.recv(_RECEIVE_BYTES)):
            raise ConnectionAbortedError
        self._framing_bytes += len(data)
        while data:
            data = self._parse(data)
        if self._framing_bytes > _MOST_FRAMING_BYTES:
            self._failure = self._failure or _headers_too_large()

    def _parse(self, data: bytes) -> bytes:
        """Returns what must be parsed again."""
        try:
            self._parser.feed_data(data)
        except httptools.HttpParserUpgrade as upgrade:
            if self._current.method != b"CONNECT":
                return self._decline_upgrade() + data[upgrade.args[0] :]
            self._current.keep_alive = False
        except httptools.HttpParserError as error:
            refusal = BadRequest(HTTPStatus.BAD_REQUEST, f"This is not valid HTTP: {error}.")
            self._failure = self._failure or refusal
        return b""

    def _decline_upgrade(self) -> bytes:
        """The last head without its offer of HTTP/2, at which the parser would skip the body."""
        request = self.waiting.pop()
        self._parser = httptools.HttpRequestParser(self)
        lines = [b"%b %b HTTP/%b" % (request.method, request.target, request.version.encode())]
        lines += [b"%b: %b" % pair for pair in request.headers if pair[0].lower() != b"upgrade"]
        return b"\r\n".join([*lines, b"", b""])

    def _fail(self, failure: BadRequest) -> None:
        self._failure = failure
        raise failure  # which stops the parser

    # The parser calls the rest.

    def on_message_begin(self) -> None:
        self._current = Request()
        self._is_within_request = True
        if len(self.waiting) == _MOST_PIPELINED:
            message = f"Send at most {_MOST_PIPELINED} requests ahead of their answers."
            self._fail(BadRequest(HTTPStatus.TOO_MANY_REQUESTS, message))

    def on_url(self, piece: bytes) -> None:
        self._current.target += piece
        if len(self._current.target) > _MOST_TARGET_BYTES:
            message = f"The URL is over {_MOST_TARGET_BYTES:,} bytes. Send text in the body."
            self._fail(BadRequest(HTTPStatus.REQUEST_URI_TOO_LONG, message))

    def on_header(self, name: bytes, value: bytes) -> None:
        if not self._current.method:  # or else it is a trailer
            self._current.headers.append((name, value))
            if len(self._current.headers) > _MOST_HEADERS:
                self._fail(_headers_too_large())

    def on_headers_complete(self) -> None:
        request, parser = self._current, self._parser
        request.method, request.version = parser.get_method(), parser.get_http_version()
        request.keep_alive = parser.should_keep_alive()
        self._framing_bytes = 0
        self.waiting.append(request)

    def on_body(self, piece: bytes) -> None:
        self._framing_bytes = 0
        self._current.body.append(piece)

    def on_message_complete(self) -> None:
        self._current.complete = True
        self._is_within_request = False


def _headers_too_large() -> BadRequest:
    message = f"Send at most {_MOST_HEADERS} headers, of {_MOST_FRAMING_BYTES:,} bytes in all."
    return BadRequest(HTTPStatus.REQUEST_HEADER_FIELDS_TOO_LARGE, message)
