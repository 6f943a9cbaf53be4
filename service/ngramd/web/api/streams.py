"""Reading a text/plain body as it arrives, and its options from the query string."""

import re
from collections.abc import Iterable, Iterator
from http import HTTPStatus
from typing import Any

import orjson
from flask import Request
from marshmallow import Schema

from ngramd.errors import InvalidInput
from ngramd.pacing import reserve
from ngramd.text.decoding import BadLine, find_encoding
from ngramd.text.sources import decode_lines
from ngramd.web.api.bodies import load, read_chunks
from ngramd.web.errors import Refusal
from ngramd.web.settings import Limits

_STRING = r'"(?:[^"\\]|\\.)*+"'
# This is an object's first key, or a list of strings.
_JSON_OPENING = re.compile(
    rf'[\s\[]*+\{{\s*{_STRING}\s*:|\s*\[[\s\[]*+{_STRING}\s*(,\s*("|$)|\][]\s]*$|\]\s*,\s*\[)'
)
_OPENING_CHARACTERS = 100
_BYTES_HELD_FOR_A_BYTE = 5


def parse_query_string(request: Request, schema: Schema, limits: Limits) -> dict[str, Any]:
    """Values are written as in JSON, except that a name or a text needs no quotes."""
    options: dict[str, Any] = {}
    for name, text in request.args.items():
        is_name = name in ("model", "smoothing") and not text.startswith(("[{", "{", "[ "))
        try:
            options[name] = text if is_name or name == "history" else orjson.loads(text)
        except orjson.JSONDecodeError:
            options[name] = text
    return load(options, schema, limits)


def read_lines(request: Request, limits: Limits) -> Iterator[str]:
    """The lines of the body that are not blank."""
    charset = request.mimetype_params.get("charset", "utf-8")
    try:
        find_encoding(charset)
    except InvalidInput as error:
        raise Refusal(HTTPStatus.UNSUPPORTED_MEDIA_TYPE, str(error)) from None
    chunks = _reserving_long_lines(read_chunks(request, "max_stream_bytes", limits))
    try:
        lines = decode_lines(chunks, charset)
        yield from _opening_unless_json(lines)
        yield from lines
    except BadLine as error:
        raise Refusal(
            HTTPStatus.BAD_REQUEST,
            f"Line {error.line} is not valid {charset}. Name the text's encoding, as in "
            "`Content-Type: text/plain; charset=cp1252`.",
        ) from None


def _opening_unless_json(lines: Iterator[str]) -> list[str]:
    """The first lines. A browser's `fetch` sends JSON as text/plain unless it is told otherwise."""
    opening: list[str] = []
    while sum(map(len, opening)) < _OPENING_CHARACTERS and (line := next(lines, None)):
        opening.append(line)
    if _JSON_OPENING.match(" ".join(opening)):
        raise Refusal(
            HTTPStatus.UNSUPPORTED_MEDIA_TYPE,
            "The body is JSON, but was sent as text/plain. Send the header `Content-Type: "
            "application/json`. To score JSON's own source, put it in `documents`.",
        )
    return opening


def _reserving_long_lines(chunks: Iterable[bytes]) -> Iterator[bytes]:
    """A line is held until it ends, so the longest one decides the memory that a stream takes."""
    longest = unfinished = 0
    for chunk in chunks:
        last_end = max(chunk.rfind(b"\n"), chunk.rfind(b"\r"))
        unfinished = len(chunk) - last_end + (unfinished if last_end < 0 else 0)
        reserve(_BYTES_HELD_FOR_A_BYTE * max(unfinished - longest, 0))
        longest = max(longest, unfinished)
        yield chunk
