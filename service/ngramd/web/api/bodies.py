"""Reading a request's JSON, its streamed text, or its options in a query string."""

import codecs
import re
from collections.abc import Iterator
from http import HTTPStatus
from itertools import islice
from typing import Any

import numpy as np
import orjson
from flask import Request
from marshmallow import Schema, ValidationError

from ngramd.errors import InvalidInput
from ngramd.text.decoding import BadLine, find_encoding
from ngramd.text.sources import decode_lines
from ngramd.web.api.fields import current_limits
from ngramd.web.errors import Refusal, enforce, over_limit
from ngramd.web.settings import Limits

_CHUNK_BYTES = 1 << 20
_JSON_TYPE = re.compile(r"application/([\w.-]+\+)?json *(;|$)", re.IGNORECASE)
_ESCAPE = re.compile(rb'\\["\\]')
_NOT_STRUCTURE = bytes(set(range(256)) - set(b'"[]{}'))

# An object's first key, or a list of strings. Indented JSON takes a few lines to get that far.
_JSON_OPENING = re.compile(r'[\s\[]*+\{\s*"[^"]*"\s*:|\s*\[[\s\[]*+"[^"]*"\s*(,\s*"|\][]\s]*$)')
_OPENING_LINES = 4
_JSON_AS_TEXT = (
    "The body is JSON, but was sent as text/plain. Send the header `Content-Type: "
    "application/json`. To score JSON's own source, put it in `documents`."
)


def read_json_body(request: Request, limits: Limits) -> bytes:
    environ = request.environ
    if not _JSON_TYPE.match(environ.get("CONTENT_TYPE", "")):
        message = "Send JSON, with the header `Content-Type: application/json`."
        raise Refusal(HTTPStatus.UNSUPPORTED_MEDIA_TYPE, message)
    if environ.get("QUERY_STRING"):
        raise InvalidInput("With a JSON body, options go in the body and not in the query string.")
    return b"".join(_chunks(request, "max_body_bytes", limits)).removeprefix(codecs.BOM_UTF8)


def parse_json(body: bytes, schema: Schema, limits: Limits) -> dict[str, Any]:
    # What passes a schema is shallow, so only a failure needs its depth measured.
    try:
        return _load(orjson.loads(body), schema, limits)
    except (orjson.JSONDecodeError, ValidationError) as error:
        enforce(_depth(body), "levels of nesting", "max_nesting", limits, "body")
        if isinstance(error, ValidationError):
            raise
        raise Refusal(HTTPStatus.BAD_REQUEST, f"The body is not JSON in UTF-8: {error}.") from None


def parse_query_string(request: Request, schema: Schema, limits: Limits) -> dict[str, Any]:
    """Values are written as in JSON, except that a name needs no quotes."""
    options: dict[str, Any] = {}
    for name, text in request.args.items():
        is_name = name in ("model", "smoothing") and not text.startswith(("[{", "{", "[ "))
        try:
            options[name] = text if is_name else orjson.loads(text)
        except orjson.JSONDecodeError:
            options[name] = text
    return _load(options, schema, limits)


def _load(payload: Any, schema: Schema, limits: Limits) -> dict[str, Any]:
    current_limits.set(limits)
    return schema.load(payload)  # type: ignore[no-any-return]


def read_lines(request: Request, limits: Limits) -> Iterator[str]:
    """The lines of a text body that are not blank, as they arrive."""
    charset = request.mimetype_params.get("charset", "utf-8")
    try:
        find_encoding(charset)
    except InvalidInput as error:
        raise Refusal(HTTPStatus.UNSUPPORTED_MEDIA_TYPE, str(error)) from None
    try:
        lines = iter(decode_lines(_chunks(request, "max_stream_bytes", limits), charset))
        opening = list(islice(lines, _OPENING_LINES))
        if _JSON_OPENING.match(" ".join(opening)):
            raise Refusal(HTTPStatus.UNSUPPORTED_MEDIA_TYPE, _JSON_AS_TEXT)
        yield from opening
        yield from lines
    except BadLine as error:
        raise Refusal(
            HTTPStatus.BAD_REQUEST,
            f"Line {error.line} is not valid {charset}. Name the text's encoding, as in "
            "`Content-Type: text/plain; charset=cp1252`.",
        ) from None


def _chunks(request: Request, limit: str, limits: Limits) -> Iterator[bytes]:
    """The body, whether or not its length was declared. Flask would cut a long one short."""
    environ, most = request.environ, getattr(limits, limit)
    if environ.get("HTTP_CONTENT_ENCODING", "identity") != "identity":
        raise Refusal(HTTPStatus.UNSUPPORTED_MEDIA_TYPE, "Send the body without compression.")
    declared, size = int(environ.get("CONTENT_LENGTH") or 0), 0
    while max(size, declared) <= most:
        chunk = _read(environ["wsgi.input"], min(_CHUNK_BYTES, most + 1 - size))
        size += len(chunk)
        if not chunk and size < declared:
            raise Refusal(HTTPStatus.BAD_REQUEST, "The body is shorter than its Content-Length.")
        if size <= most:
            yield chunk
        if not chunk or size == declared:
            return
    message = over_limit("The body's size in bytes", limit, limits)
    raise Refusal(HTTPStatus.REQUEST_ENTITY_TOO_LARGE, message)


def _read(stream: Any, size: int) -> bytes:
    try:
        return stream.read(size)  # type: ignore[no-any-return]
    except BlockingIOError:
        message = "The body stopped arriving for longer than --client-timeout."
        raise Refusal(HTTPStatus.REQUEST_TIMEOUT, message) from None
    except OSError:
        raise Refusal(HTTPStatus.BAD_REQUEST, "The body is cut off or badly chunked.") from None


def _depth(body: bytes) -> int:
    """How deeply brackets nest outside strings, even in broken JSON."""
    marks = np.frombuffer(_ESCAPE.sub(b"", body).translate(None, _NOT_STRUCTURE), np.uint8)
    quotes = marks == ord('"')
    brackets = marks[~quotes & ~np.logical_xor.accumulate(quotes)]
    opens = (brackets == ord("[")) | (brackets == ord("{"))
    return int(np.cumsum(2 * opens.view(np.int8) - 1, dtype=np.int32).max(initial=0))
