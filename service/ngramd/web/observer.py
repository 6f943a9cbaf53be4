"""Gives each request an id, and records it in the metrics and the log."""

import random
import re
import time
from collections.abc import Iterable
from typing import Any
from wsgiref.types import StartResponse, WSGIApplication, WSGIEnvironment

from werkzeug.routing import Rule
from werkzeug.wsgi import ClosingIterator

from ngramd.web.logs import log
from ngramd.web.metrics import Metrics

REQUEST_ID = "ngramd.request_id"

_USABLE_ID = re.compile(r"[\w.:=-]{1,128}", re.ASCII)
_METHODS = frozenset(("GET", "HEAD", "POST", "PUT", "PATCH", "DELETE", "OPTIONS"))
_PROBES = frozenset(("/healthz", "/readyz", "/metrics"))


class Observer:
    """WSGI middleware, which costs less than Flask's hooks before and after a request."""

    def __init__(self, app: WSGIApplication, metrics: Metrics, access_log: bool) -> None:
        self._app = app
        self._metrics = metrics
        self._access_log = access_log

    def __call__(self, environ: WSGIEnvironment, start_response: StartResponse) -> Iterable[bytes]:
        started = time.perf_counter()
        request_id = environ.get("HTTP_X_REQUEST_ID")
        if request_id is None or not _USABLE_ID.fullmatch(request_id):
            request_id = random.randbytes(8).hex()
        environ[REQUEST_ID] = request_id

        outcomes = []

        def respond(status: str, headers: list[tuple[str, str]], exc_info: Any = None) -> Any:
            # Flask forgets its request before the answer is sent.
            outcomes.append((status[:3], environ["werkzeug.request"].url_rule))
            return start_response(status, [*headers, ("X-Request-ID", request_id)], exc_info)

        body = self._app(environ, respond)
        seconds = time.perf_counter() - started
        # Recording after the answer has left keeps it out of the caller's wait.
        return ClosingIterator(body, lambda: self._record(environ, *outcomes[-1], seconds))

    def _record(
        self, environ: WSGIEnvironment, status: str, rule: Rule | None, seconds: float
    ) -> None:
        # The rule stands in for the path, which is the caller's text.
        route, method = rule.rule if rule else "unmatched", environ["REQUEST_METHOD"]
        self._metrics.count_request(route, status, seconds)
        if self._access_log and route not in _PROBES:
            log(
                "request",
                request_id=environ[REQUEST_ID],
                method=method if method in _METHODS else "other",
                route=route,
                status=int(status),
                milliseconds=int(seconds * 1e6) / 1000,
            )
