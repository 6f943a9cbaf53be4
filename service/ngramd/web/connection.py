"""A client's connection: gunicorn parses its requests, and each answer leaves in one write."""

import contextlib
import socket
import time
from http import HTTPStatus
from typing import Any
from wsgiref.types import WSGIApplication

from gunicorn import http, util
from gunicorn.http import errors, wsgi

from ngramd.web.errors import error_body
from ngramd.web.logs import log, log_fault

_STATUS_OF_PROTOCOL_ERROR = {
    errors.LimitRequestLine: HTTPStatus.REQUEST_URI_TOO_LONG,
    errors.LimitRequestHeaders: HTTPStatus.REQUEST_HEADER_FIELDS_TOO_LARGE,
}
_DRAIN_SECONDS = 5
_DRAIN_BYTES = 1 << 30


class Connection:
    def __init__(self, client: socket.socket, addresses: tuple[Any, Any], config: Any) -> None:
        self.socket = client
        self.last_used = time.monotonic()
        self._peer, self._server = addresses
        self._config = config
        self._requests = http.get_parser(config, client, self._peer)
        self._output: list[bytes] = []

    def serve(self, app: WSGIApplication, keep_open: bool) -> bool:
        """Answer what has arrived. Returns whether more requests may follow."""
        try:
            while self._answer(next(self._requests), app, keep_open):
                if not self._requests.unreader.buf.getvalue():  # no request was read ahead
                    return True
        except (StopIteration, OSError):  # the client left or stalled
            pass
        except errors.ParseException as error:
            self._refuse(error)
        except Exception as error:
            log_fault("connection failed", error)
        return False

    def sendall(self, data: bytes) -> None:
        """Collects the head and body that gunicorn would send as separate packets."""
        self._output.append(data)

    def _answer(self, request: Any, app: WSGIApplication, keep_open: bool) -> bool:
        response, environ = wsgi.create(
            request, self.socket, self._peer, self._server, self._config
        )
        response.sock = self
        del environ["wsgi.file_wrapper"]
        body = app(environ, response.start_response)
        # A refused request may have left any part of its body unread.
        refused = response.status_code >= HTTPStatus.BAD_REQUEST
        if refused or not keep_open:
            response.force_close()
        try:
            for piece in body:
                response.write(piece)
            response.close()
        finally:
            if hasattr(body, "close"):
                body.close()
        self.socket.sendall(b"".join(self._output))
        self._output.clear()
        if refused:
            self._drain()
        return not response.should_close()

    def _refuse(self, error: Exception) -> None:
        status = _STATUS_OF_PROTOCOL_ERROR.get(type(error), HTTPStatus.BAD_REQUEST)
        log("invalid request", "warning", error=type(error).__name__)
        body = error_body(status, f"This is not valid HTTP ({type(error).__name__}).")
        head = (
            f"HTTP/1.1 {status.value} {status.phrase}\r\nConnection: close\r\n"
            f"Content-Type: application/json\r\nContent-Length: {len(body)}\r\n\r\n"
        )
        with contextlib.suppress(OSError):
            self.socket.sendall(head.encode() + body)
            self._drain()

    def _drain(self) -> None:
        """Let a client finish sending. Closing on unread bytes would destroy our answer."""
        util.close_graceful(self.socket.dup(), _DRAIN_SECONDS, _DRAIN_BYTES)
