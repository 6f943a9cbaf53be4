"""Writing columns as JSON objects, one for each row, with no Python object per row."""

import functools
from collections.abc import Mapping
from typing import Any

import numpy as np
import orjson

from ngramd.jit import Bytes, Integers, helper, kernel
from ngramd.machine import load_int64, store_int64, u

_QUOTE, _BACKSLASH, _COMMA, _LINE_FEED = b'"\\,\n'
_OPEN_LIST, _CLOSE_LIST = b"[]"
_BRACE_BIT = 0x20  # all that tells { and } from [ and ]
_SLACK = 8  # keys are copied eight bytes at a time


def json_rows(columns: Mapping[str, Any], count: int) -> orjson.Fragment:
    """A list of `count` objects. A column is a list, an array, or the result of `json_groups`."""
    return orjson.Fragment(_write(columns, np.array([count]), _COMMA)[1:-1].tobytes())


def json_groups(columns: Mapping[str, Any], ends: Integers) -> orjson.Fragment:
    """A list of lists of objects. List i ends before row ends[i]."""
    return orjson.Fragment(_write(columns, ends, _COMMA).tobytes())


def json_lines(columns: Mapping[str, Any], count: int) -> bytes:
    """An object a line."""
    return _write(columns, np.array([count]), _LINE_FEED)[2:-2].tobytes() + b"\n"[:count]


def _write(columns: Mapping[str, Any], ends: Integers, separator: int) -> Bytes:
    rows = ends[-1] if len(ends) else 0
    if any(len(each) != rows for each in columns.values() if not isinstance(each, orjson.Fragment)):
        raise ValueError("Each column must have an item for each row.")
    lists = [orjson.dumps(column, option=orjson.OPT_SERIALIZE_NUMPY) for column in columns.values()]
    values = np.frombuffer(b"".join(lists), np.uint8)
    sizes = np.array([len(each) for each in lists], np.int64)
    return _interleave(*_keys(tuple(columns)), values, sizes, ends, separator)


@functools.lru_cache(256)
def _keys(names: tuple[str, ...]) -> tuple[Bytes, Integers]:
    """The text before each value of an object, and then its end. Key i starts at offsets[i]."""
    keys = [b"%b%b:" % (b"," if at else b"{", orjson.dumps(name)) for at, name in enumerate(names)]
    keys.append(b"}" if names else b"{}")
    return np.frombuffer(b"".join([*keys, bytes(_SLACK)]), np.uint8), np.cumsum(
        [0, *map(len, keys)]
    )


@helper
def _copy_key(keys: Bytes, start: int, end: int, text: Bytes, size: int) -> int:
    for step in range(0, end - start, 8):
        store_int64(text, size + step, load_int64(keys, start + step))
    return size + end - start


@helper
def _copy_value(values: Bytes, start: int, text: Bytes, size: int) -> int:
    """Copy the item of a list that starts at `start`, and return its length."""
    length = depth = 0
    in_string = escaped = False
    while True:
        byte = text[u(size + length)] = values[u(start + length)]
        if in_string:
            in_string, escaped = escaped or byte != _QUOTE, byte == _BACKSLASH and not escaped
        elif not _COMMA < byte < _OPEN_LIST:  # most bytes are digits
            if depth == 0 and byte in (_COMMA, _CLOSE_LIST):
                return length
            in_string = byte == _QUOTE
            depth += int(byte & ~_BRACE_BIT == _OPEN_LIST) - int(byte & ~_BRACE_BIT == _CLOSE_LIST)
        length += 1


@helper
def _put(text: Bytes, size: int, byte: int) -> int:
    text[u(size)] = byte
    return size + 1


@kernel
def _interleave(
    keys: Bytes, offsets: Integers, values: Bytes, sizes: Integers, ends: Integers, separator: int
) -> Bytes:
    """`values` holds a JSON list of sizes[c] bytes for each column c, with an item for each row."""
    rows, columns = ends[-1] if len(ends) else 0, len(sizes)
    text = np.empty(len(values) + rows * (offsets[-1] + 1) + 3 * len(ends) + 2 + _SLACK, np.uint8)
    cursors, start = np.empty(columns, np.int64), 0
    for column in range(columns):
        cursors[column], start = start + 1, start + sizes[column]
    size, first = _put(text, 0, _OPEN_LIST), 0
    for group, end in enumerate(ends):
        size = _put(text, _put(text, size, _COMMA) if group else size, _OPEN_LIST)
        for row in range(first, end):
            if row > first:
                size = _put(text, size, separator)
            for column in range(u(columns)):
                size = _copy_key(keys, offsets[column], offsets[column + u(1)], text, size)
                length = _copy_value(values, cursors[column], text, size)
                cursors[column] += length + 1
                size += length
            size = _copy_key(keys, offsets[columns], offsets[columns + 1], text, size)
        size, first = _put(text, size, _CLOSE_LIST), end
    return text[: _put(text, size, _CLOSE_LIST)]
