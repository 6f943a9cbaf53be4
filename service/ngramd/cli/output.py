"""Writing results to standard output, always as UTF-8."""

import sys
from collections.abc import Iterable, Mapping
from typing import Any

import orjson


def write_bytes(data: bytes) -> None:
    sys.stdout.buffer.write(data)
    sys.stdout.buffer.flush()  # a program at the other end of a pipe may be waiting


def write_lines(lines: Iterable[str]) -> None:
    write_bytes("\n".join([*lines, ""]).encode())


def write_json(objects: Iterable[Any]) -> None:
    """An object a line. Infinities and NaN become null."""
    write_bytes(b"\n".join([*map(orjson.dumps, objects), b""]))


def write_record(fields: Mapping[str, Any], as_json: bool) -> None:
    if as_json:
        write_json([fields])
    else:
        write_fields(fields)


def write_fields(fields: Mapping[str, Any]) -> None:
    width = max(map(len, fields))
    write_lines(f"{name:{width}}  {readable(value)}".rstrip() for name, value in fields.items())


def readable(value: Any) -> str:
    if isinstance(value, float):
        return f"{value:.6f}".rstrip("0").rstrip(".") if abs(value) >= 0.01 else f"{value:.4g}"
    if isinstance(value, list):
        return " ".join(f"({readable(v)})" if isinstance(v, list) else readable(v) for v in value)
    if isinstance(value, dict):
        return "; ".join(f"{key}: {readable(item)}" for key, item in value.items() if item != [])
    return value if isinstance(value, str) else orjson.dumps(value).decode()
