"""A request's body, which must find room in the budget before it is read."""

import time
from http import HTTPStatus
from wsgiref.types import WSGIEnvironment

from ngramd.web.errors import Refusal
from ngramd.web.settings import MEGABYTE
from ngramd.web.sharing.pacer import RequestPacer

# A body is held as bytes, as parsed values, and as the arrays that are made from those.
_BYTES_HELD_PER_BYTE = 5
_STREAMING_PATH = "/v1/perplexity"
_PIECE_BYTES = MEGABYTE
# Without a least rate, a few clients could hold all the room by sending a byte now and then.
LEAST_BYTES_A_SECOND = 10_000


class MeteredBody:
    """Stands in for `wsgi.input`. A request that is refused unread takes no room."""

    def __init__(self, environ: WSGIEnvironment, pacer: RequestPacer, client_timeout: int) -> None:
        self._environ, self._stream = environ, environ["wsgi.input"]
        self._pacer = pacer
        self._client_timeout = client_timeout
        self._received = self._reserved = 0
        self._reading_seconds = 0.0

    def read(self, size: int) -> bytes:
        """`size` bytes, or fewer at the end."""
        environ = self._environ
        declared = int(environ.get("CONTENT_LENGTH") or 0)
        if declared or not environ.get("wsgi.input_terminated"):
            size = min(size, declared - self._received)  # Some servers would wait for more.
        # Text is scored as it arrives, so only a piece of it is held.
        is_streamed = environ["PATH_INFO"] == _STREAMING_PATH and (
            environ.get("CONTENT_TYPE", "").lower().startswith("text/plain")
        )
        self._pacer.suspend()
        pieces = []
        while size > 0:
            expected = max(declared, self._received)
            self._reserve(min(expected, _PIECE_BYTES) if is_streamed else expected)
            started = time.monotonic()
            if not (piece := self._stream.read(size)):
                break
            pieces.append(piece)
            size -= len(piece)
            self._received += len(piece)
            self._reading_seconds += time.monotonic() - started
            # A stream may come from a slow producer, and is let be until others lack room.
            if size and (not is_streamed or self._pacer.is_in_the_way):
                self._check_rate()
        self._pacer.start_piece(is_large=self._received >= _PIECE_BYTES)
        return b"".join(pieces)

    def _reserve(self, size: int) -> None:
        if size > self._reserved:
            self._pacer.reserve((size - self._reserved) * _BYTES_HELD_PER_BYTE)
            self._reserved = size

    def _check_rate(self) -> None:
        if self._reading_seconds > self._client_timeout + self._received / LEAST_BYTES_A_SECOND:
            message = f"The body is arriving at under {LEAST_BYTES_A_SECOND:,} bytes a second."
            raise Refusal(HTTPStatus.REQUEST_TIMEOUT, message)
