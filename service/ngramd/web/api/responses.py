"""Writing JSON. Infinity and NaN, which it lacks, become null."""

from collections.abc import Callable, Iterable, Sequence
from itertools import pairwise
from typing import Any
from wsgiref.types import StartResponse, WSGIEnvironment

import flask
import numpy as np
import orjson

from ngramd.jit import Integers
from ngramd.pacing import checkpoint, reserve
from ngramd.query.groups import Groups
from ngramd.text.json_rows import json_groups, json_rows

Json = dict[str, Any]

_ROWS_IN_A_BLOCK = 4096
_PLACEHOLDER = b"\0"  # JSON never holds this byte.


class Response(flask.Response):
    """Skips what the base class does for redirects, files and streams, at every request."""

    def __init__(
        self, pieces: Sequence[bytes], status: int = 200, content_type: str = "application/json"
    ) -> None:
        super().__init__(pieces, status, content_type=content_type)
        self._pieces = pieces

    def __call__(self, environ: WSGIEnvironment, start_response: StartResponse) -> Iterable[bytes]:
        length = sum(map(len, self._pieces))
        start_response(self.status, [*self.headers, ("Content-Length", str(length))])
        return () if environ["REQUEST_METHOD"] == "HEAD" else self._pieces


class _Written:
    """A list that is already JSON, in pieces that are sent as they are and never joined."""

    def __init__(self, pieces: list[bytes]) -> None:
        self.pieces = pieces


def in_blocks(
    write: Callable[[slice], Any], count: int, ends: Integers | list[int] | None = None
) -> Any:
    """A list of `count` items for an answer. `write` gives a slice of them.

    A long list is written a block at a time, which bounds the memory that writing takes and lets
    other requests run. If each item holds several rows, item i ends before row ends[i].
    """
    rows = count if ends is None or not count else count + int(ends[-1])
    if rows <= _ROWS_IN_A_BLOCK:
        return write(slice(0, count))
    rows_before = np.arange(count) + (0 if ends is None else np.append(0, ends[:-1]))
    starts = np.unique(rows_before // _ROWS_IN_A_BLOCK, return_index=True)[1].tolist()
    pieces = []
    for start, stop in pairwise([*starts, count]):
        checkpoint()
        block = orjson.dumps(write(slice(start, stop)), option=orjson.OPT_SERIALIZE_NUMPY)
        reserve(len(block))
        pieces.append((b"," if start else b"[") + block[1:-1])
    return _Written([*pieces, b"]"])


def table(columns: Json, count: int, nested: tuple[str, Groups[Any]] | None = None) -> Any:
    """A list of objects, from columns. `nested` names a last member that is a list of objects."""

    def write(part: slice) -> orjson.Fragment:
        block = {name: column[part] for name, column in columns.items()}
        if nested:
            name, groups = nested
            first, ends = groups.ends[part.start - 1] if part.start else 0, groups.ends[part]
            rows = slice(first, ends[-1] if len(ends) else 0)
            inner = {member: column[rows] for member, column in groups.columns.items()}
            block[name] = json_groups(inner, ends - first)
        return json_rows(block, part.stop - part.start)

    return in_blocks(write, count, nested[1].ends if nested else None)


def answer(payload: Any) -> flask.Response:
    long_lists: list[_Written] = []

    def set_aside(written: _Written) -> orjson.Fragment:
        long_lists.append(written)
        return orjson.Fragment(_PLACEHOLDER)

    text = orjson.dumps(payload, set_aside, orjson.OPT_SERIALIZE_NUMPY | orjson.OPT_APPEND_NEWLINE)
    if not long_lists:
        return Response((text,))
    pieces = text.split(_PLACEHOLDER)
    for place, written in reversed(list(enumerate(long_lists, 1))):
        pieces[place:place] = written.pieces
    return Response(pieces)
