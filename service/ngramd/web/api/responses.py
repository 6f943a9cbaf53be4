"""Writing JSON. Infinity and NaN, which it lacks, become null."""

from collections.abc import Iterable
from typing import Any
from wsgiref.types import StartResponse, WSGIEnvironment

import flask
import numpy as np
import orjson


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


def rows(columns: dict[str, Any], count: int) -> list[dict[str, Any]] | orjson.Fragment:
    """Turn columns, as lists or arrays, into an object for each row."""
    if len(columns) == 1 and count:
        ((name, column),) = columns.items()
        if isinstance(column, np.ndarray):  # bulk callers ask for one figure: make no objects
            opening = b"{%b:" % orjson.dumps(name)
            numbers = orjson.dumps(column, option=orjson.OPT_SERIALIZE_NUMPY)[1:-1]
            return orjson.Fragment(b"[%b%b}]" % (opening, numbers.replace(b",", b"}," + opening)))
    objects: list[dict[str, Any]] = [{} for _ in range(count)]
    for name, column in columns.items():
        values = column.tolist() if isinstance(column, np.ndarray) else column
        for row, value in zip(objects, values, strict=True):
            row[name] = value
    return objects
