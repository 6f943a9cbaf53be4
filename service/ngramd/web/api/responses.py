"""Writing JSON. Infinity and NaN, which it lacks, become null."""

from http import HTTPStatus
from typing import Any

import flask
import orjson


def json_response(body: bytes, status: int = HTTPStatus.OK) -> flask.Response:
    return flask.Response(body, status, content_type="application/json")


def answer(payload: Any) -> flask.Response:
    options = orjson.OPT_SERIALIZE_NUMPY | orjson.OPT_APPEND_NEWLINE
    return json_response(orjson.dumps(payload, option=options))


def rows(columns: dict[str, list[Any]], count: int) -> list[dict[str, Any]]:
    """Turn columns into an object for each row. Filling by column is the quickest way."""
    objects: list[dict[str, Any]] = [{} for _ in range(count)]
    for name, column in columns.items():
        for row, value in zip(objects, column, strict=True):
            row[name] = value
    return objects
