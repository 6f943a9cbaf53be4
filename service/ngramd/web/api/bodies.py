"""Reading a request's body within the limits, and parsing its JSON."""

import codecs
import re
from collections.abc import Iterator
from http import HTTPStatus
from typing import Any

import numpy as np
import orjson
from flask import Request
from marshmallow import Schema, ValidationError
from numpy.typing import NDArray

from ngramd.errors import InvalidInput
from ngramd.pacing import reserve
from ngramd.web.api.fields import current_limits
from ngramd.web.errors import Refusal, enforce, over_limit
from ngramd.web.settings import Limits

_CHUNK_BYTES = 1 << 20
_SMALL_BODY_BYTES = 1 << 14
_PARSED_BYTES = {",": 24, '"': 28, "[": 80, "{": 200}  # about what each mark stands for in Python
_JSON_TYPE = re.compile(r"application/([\w.-]+\+)?json *(;|$)", re.IGNORECASE)
_ESCAPE = re.compile(rb'\\["\\]')
_NOT_STRUCTURE = bytes(set(range(256)) - set(b'"[]{}'))


def read_json_body(request: Request, limits: Limits) -> bytes:
    environ = request.environ
    if not _JSON_TYPE.match(environ.get("CONTENT_TYPE", "")):
        message = "Send JSON, with the header `Content-Type: application/json`."
        raise Refusal(HTTPStatus.UNSUPPORTED_MEDIA_TYPE, message)
    if environ.get("QUERY_STRING"):
        raise InvalidInput("With a JSON body, options go in the body and not in the query string.")
    return read_body(request, limits)


def read_body(request: Request, limits: Limits) -> bytes:
    return b"".join(read_chunks(request, "max_body_bytes", limits)).removeprefix(codecs.BOM_UTF8)


def reserve_for_json(text: bytes, limits: Limits) -> None:
    """Many tiny values take far more memory than their text does."""
    if len(text) <= _SMALL_BODY_BYTES:
        return
    codes = np.frombuffer(text, np.uint8)
    counts = {mark: int(np.count_nonzero(codes == ord(mark))) for mark in _PARSED_BYTES}
    # A ranking has the most: four for each query, one for each candidate, and those of a mixture.
    most = 4 * limits.max_sentences + limits.max_rows + 20 * limits.max_mixture_size
    if counts["["] + counts["{"] > most and np.count_nonzero(_bracket_steps(text) > 0) > most:
        raise InvalidInput(
            f"The JSON has over {most:,} lists and objects, which no request within "
            "--max-sentences and --max-rows has. Ask for less at a time.",
            "body",
        )
    reserve(sum(size * counts[mark] for mark, size in _PARSED_BYTES.items()))


def parse_json(body: bytes, schema: Schema, limits: Limits) -> dict[str, Any]:
    reserve_for_json(body, limits)
    # What passes a schema is shallow, so only a failure needs its depth measured.
    try:
        return load(orjson.loads(body), schema, limits)
    except (orjson.JSONDecodeError, ValidationError) as error:
        depth = int(np.cumsum(_bracket_steps(body), dtype=np.int32).max(initial=0))
        enforce(depth, "levels of nesting", "max_nesting", limits, "body")
        if isinstance(error, ValidationError):
            raise
        raise Refusal(HTTPStatus.BAD_REQUEST, f"The body is not JSON in UTF-8: {error}.") from None


def load(payload: Any, schema: Schema, limits: Limits) -> dict[str, Any]:
    current_limits.set(limits)
    return schema.load(payload)  # type: ignore[no-any-return]


def read_chunks(request: Request, limit: str, limits: Limits) -> Iterator[bytes]:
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


def _bracket_steps(body: bytes) -> NDArray[np.int8]:
    """1 for each bracket that opens outside a string, and -1 for each that closes."""
    marks = np.frombuffer(_ESCAPE.sub(b"", body).translate(None, _NOT_STRUCTURE), np.uint8)
    quotes = marks == ord('"')
    brackets = marks[~quotes & ~np.logical_xor.accumulate(quotes)]
    opens = (brackets == ord("[")) | (brackets == ord("{"))
    return np.where(opens, np.int8(1), np.int8(-1))
