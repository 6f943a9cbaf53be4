"""Opening local files, URLs and standard input, compressed or not."""

import contextlib
import os
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any, BinaryIO

import fsspec
from fsspec.compression import compr as COMPRESSORS  # noqa: N812
from fsspec.utils import infer_compression

from ngramd.errors import UnreadableFile

STDIN = "-"


def is_url(path: str) -> bool:
    return "://" in path


def is_compressed(path: str) -> bool:
    return infer_compression(path) is not None


def display_name(path: str) -> str:
    return "standard input" if path == STDIN else path


def public_name(path: str) -> str:
    """What a model may record of an input: no folder, no URL's query, and only valid Unicode."""
    name = Path(path.partition("?")[0] if is_url(path) else display_name(path)).name
    return os.fsencode(name).decode(errors="replace")


def locate(path: str) -> tuple[Any, str]:
    """The fsspec file system that holds a path, and the path within it."""
    if not is_url(path):
        return fsspec.filesystem("file"), str(Path(path).absolute())
    try:
        file_system, inner_path = fsspec.url_to_fs(path)
    except (ImportError, ValueError) as error:
        raise UnreadableFile(f"Cannot open {path}: {error}") from error
    return file_system, inner_path


def file_size(path: str) -> int:
    """Bytes on disk, or 0 where that is unknown."""
    if path == STDIN:
        return 0
    file_system, inner_path = locate(path)
    with _explained(path):
        return int(file_system.size(inner_path) or 0)


def compressed_as_named(file: BinaryIO, name: str, mode: str) -> BinaryIO:
    """Wrap an open file in the compression that its name's suffix stands for, if any."""
    wrapped: BinaryIO = COMPRESSORS[infer_compression(name)](file, mode=mode)
    return wrapped


@contextlib.contextmanager
def open_bytes(path: str) -> Iterator[BinaryIO]:
    """Open a file for reading, decompressed. Failures while reading name the file."""
    with _explained(path):
        if path == STDIN:
            yield sys.stdin.buffer
            return
        file_system, inner_path = locate(path)
        # fsspec's local opener seeks, which a named pipe cannot.
        raw = file_system.open(inner_path) if is_url(path) else Path(path).open("rb")  # noqa: SIM115
        with raw, compressed_as_named(raw, path, "r") as file:
            yield file


def read_chunks(path: str, size: int, start: int = 0, end: int | None = None) -> Iterator[bytes]:
    """The bytes of the lines that begin at `start` or later, and before `end`."""
    with open_bytes(path) as file:
        if not start and end is None:
            # A pipe's lines are passed on as they come.
            read = file.read1 if path == STDIN else file.read  # type: ignore[attr-defined]
            yield from iter(lambda: read(size), b"")
            return
        stop = sys.maxsize if end is None else _next_line_start(file, end)
        position = file.seek(_next_line_start(file, start))
        while chunk := file.read(min(size, stop - position)):
            position += len(chunk)
            yield chunk


def _next_line_start(file: BinaryIO, offset: int) -> int:
    if offset == 0:
        return 0
    position = file.seek(offset - 1)
    while chunk := file.read(1 << 16):
        line = chunk.splitlines(keepends=True)[0]
        position += len(line)
        if line.endswith((b"\n", b"\r")):
            break
    return position


@contextlib.contextmanager
def _explained(path: str) -> Iterator[None]:
    try:
        yield
    except FileNotFoundError as error:
        raise UnreadableFile(f"Cannot find {path}. Check its name.") from error
    except (UnreadableFile, MemoryError):
        raise
    except Exception as error:  # each decompressor and each storage has exceptions of its own
        reason = getattr(error, "strerror", None) or error
        is_damaged = is_compressed(path) and reason is error
        remedy = " It may be cut short or damaged: get it again." * is_damaged
        raise UnreadableFile(f"Cannot read {path}: {reason}.{remedy}") from error
