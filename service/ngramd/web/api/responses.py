"""Writing JSON. Infinity and NaN, which it lacks, become null."""

from collections.abc import Iterable
from typing import Any
from wsgiref.types import StartResponse, WSGIEnvironment

import flask
import orjson

Json = dict[str, Any]


class JsonResponse(flask.Response):
    """Skips what the base class does for redirects, files and streams, at every request."""

    def __init__(self, body: bytes, status: int = 200) -> None:
        super().__init__((body,), status, content_type="application/json")
        self._body = body

    def __call__(self, environ: WSGIEnvironment, start_response: StartResponse) -> Iterable[bytes]:
        start_response(self.status, [*self.headers, ("Content-Length", str(len(self._body)))])
        return () if environ["REQUEST_METHOD"] == "HEAD" else (self._body,)


def answer(payload: Any) -> flask.Response:
    options = orjson.OPT_SERIALIZE_NUMPY | orjson.OPT_APPEND_NEWLINE
    return JsonResponse(orjson.dumps(payload, option=options))
