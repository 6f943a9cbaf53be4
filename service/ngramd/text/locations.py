"""Where files are: the names of paths and URLs, and the storage that holds them."""

import contextlib
import io
import os
import re
import sys
from collections.abc import Iterator
from pathlib import Path, PurePath
from typing import Any, BinaryIO

import fsspec

from ngramd.errors import NgramdError, UnreadableFile

STDIN = "-"
COMPRESSIONS = (".gz", ".bz2", ".xz", ".zst")
STALL_SECONDS = 60  # A download may take any time, as long as it keeps coming.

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


def open_raw(path: str) -> contextlib.AbstractContextManager[BinaryIO]:
    if path == STDIN:
        return contextlib.nullcontext(sys.stdin.buffer)
    if not is_url(path):
        return Path(path).open("rb")
    if is_web(path):
        return _download(path)
    file_system, inner_path = locate(path)
    return file_system.open(inner_path)  # type: ignore[no-any-return]


@contextlib.contextmanager
def reporting_unreadable(path: str, is_open: bool = False) -> Iterator[None]:
    """Turn any failure into a message that names the file. One that has opened may be damaged."""
    name = display_name(path)
    try:
        yield
    except FileNotFoundError as error:
        raise UnreadableFile(f"Cannot find {name}. Check its name.") from error
    except (NgramdError, MemoryError):
        raise
    except Exception as error:  # Each decompressor and each storage has exceptions of its own.
        known = getattr(error, "strerror", None)
        reason = str(known or error.__cause__ or error).rstrip(".")
        remedy = " It may be cut short or damaged: get it again." * (is_open and not known)
        raise UnreadableFile(f"Cannot read {name}: {reason}.{remedy}") from error


def _download(url: str) -> BinaryIO:
    import requests  # Importing it would slow every command.

    try:
        response = requests.get(url, stream=True, timeout=STALL_SECONDS)
    except requests.RequestException as error:
        # Its own message quotes the URL's query, which is often a secret.
        cause: BaseException = error
        while cause.__context__ and not getattr(cause, "strerror", None):
            cause = cause.__context__
        reason = getattr(cause, "strerror", None) or "the request failed"
        raise OSError(f"{reason} ({type(error).__name__})") from None
    if response.status_code != requests.codes.ok:
        raise OSError(f"the server answered {response.status_code} {response.reason}")
    response.raw.decode_content, response.raw.auto_close = True, False
    return io.BufferedReader(response.raw)
