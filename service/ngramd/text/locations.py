"""Where files are: the names of paths and URLs, and the storage that holds them."""

import contextlib
import os
import re
from collections.abc import Iterator
from pathlib import Path, PurePath
from typing import Any

import fsspec

from ngramd.errors import NgramdError, UnreadableFile

STDIN = "-"
COMPRESSIONS = (".gz", ".bz2", ".xz", ".zst")

_PASSWORD_OR_QUERY = re.compile(r"(?<=://)[^/?]*@|\?.*", re.DOTALL)


def is_url(path: str) -> bool:
    return "://" in path


def is_web(path: str) -> bool:
    return path.lower().startswith(("http://", "https://"))


def display_name(path: str) -> str:
    """What a message calls a file. A URL's password and query may be secrets, so they go."""
    if path == STDIN:
        return "standard input"
    return _PASSWORD_OR_QUERY.sub("", path) if is_url(path) else path


def public_name(path: str) -> str:
    """What a model may record of an input: no folder, no URL's query, and only valid Unicode."""
    return os.fsencode(PurePath(display_name(path)).name).decode(errors="replace")


def is_compressed(path: str) -> bool:
    return PurePath(display_name(path)).suffix.lower() in (*COMPRESSIONS, ".zip")


def plain_name(path: str) -> PurePath:
    """The file's own name, without the suffix of its compression."""
    name = PurePath(display_name(path))
    return PurePath(name.stem if is_compressed(path) else name.name)


def locate(path: str) -> tuple[Any, str]:
    """The fsspec file system that holds a path, and the path within it."""
    if not is_url(path):
        return fsspec.filesystem("file"), str(Path(path).absolute())
    if is_web(path):
        raise UnreadableFile(f"Cannot write to {display_name(path)}: upload a local file instead.")
    try:
        file_system, inner_path = fsspec.url_to_fs(path)
    except (ImportError, ValueError) as error:
        raise UnreadableFile(f"Cannot open {display_name(path)}: {error}") from error
    return file_system, inner_path


def file_size(path: str) -> int:
    """Bytes on disk, or 0 where that is unknown."""
    if path == STDIN or is_web(path):
        return 0
    with reporting_unreadable(path):
        file_system, inner_path = locate(path)
        return int(file_system.size(inner_path) or 0)


@contextlib.contextmanager
def reporting_unreadable(path: str, packed: bool = False) -> Iterator[None]:
    """Turn any failure into a message that names the file. `packed` files can be damaged."""
    name = display_name(path)
    try:
        yield
    except FileNotFoundError as error:
        raise UnreadableFile(f"Cannot find {name}. Check its name.") from error
    except (NgramdError, MemoryError):
        raise
    except Exception as error:  # Each decompressor and each storage has exceptions of its own.
        reason = getattr(error, "strerror", None) or error
        remedy = " It may be cut short or damaged: get it again." * (packed and reason is error)
        raise UnreadableFile(f"Cannot read {name}: {str(reason).rstrip('.')}.{remedy}") from error
