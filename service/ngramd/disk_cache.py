"""The cache of derived files: conversions, indexes, the starter, served copies, and kernels.

Each entry is a folder, named by a hash of all that its contents depend on. The folder's time of
modification is its last use. A process locks what it is building or has mapped, and eviction
removes only entries that nobody has locked, the least recently used first.
"""

import contextlib
import fcntl
import functools
import os
import shutil
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import BinaryIO, TypeVar

import platformdirs
import xxhash

from ngramd.errors import InvalidInput, NgramdError, UnreadableFile
from ngramd.pacing import wait_for

Opened = TypeVar("Opened")

DEFAULT_MAX_BYTES = 10 << 30

_DAY = 24 * 3600
_LIFETIME_SECONDS = 30 * _DAY
_RESOLUTION_SECONDS = 10
# A caller needs a moment to map the file that it was given. Numba locks nothing, and may read or
# write a kernel long after its module was imported.
_GRACE_SECONDS = {"derived": 60, "kernels": _DAY}
# Nothing else is ever removed, in case the cache folder also holds someone's own files.
_ENTRY_NAMES = "[0-9a-f]" * 16 + "*"

_imported_kernels: set[Path] = set()


def cache_folder(name: str = "") -> Path:
    """The cache folder, or a folder in it. The caller creates it."""
    root = os.environ.get("NGRAMD_CACHE_DIR") or platformdirs.user_cache_dir("ngramd")
    return Path(root).absolute() / name


def derived_path(name: str, *inputs: object) -> Path:
    """The place of the file `name` that is made from `inputs`, which are told apart by `repr`."""
    return (
        cache_folder("derived") / xxhash.xxh3_128_hexdigest(ascii((name, inputs)).encode()) / name
    )


def file_state(path: Path) -> tuple[object, ...]:
    """An input for `derived_path` that changes whenever the file does."""
    try:
        file = path.stat()
    except OSError as error:
        raise UnreadableFile(f"Cannot read {path}: {error.strerror}. Check the path.") from None
    return path.resolve(), file.st_ino, file.st_size, file.st_mtime_ns, file.st_ctime_ns


def open_derived(
    path: Path, build: Callable[[Path], object], read: Callable[[Path], Opened]
) -> Opened:
    """Read a derived file. If it is missing or damaged, one caller builds it while others wait.

    `read` raises UnreadableFile for such a file. `build` is given a path with the same name, in an
    empty folder that it may also use for temporary files.
    """
    mark_used(path.parent)
    with contextlib.suppress(UnreadableFile):
        return read(path)
    with wait_for(lambda: _lock_for_building(path.parent)):
        with contextlib.suppress(UnreadableFile):
            return read(path)
        evict()
        with _draft(path) as draft:
            build(draft)
        return read(path)


def kernel_folder(name: str) -> Path:
    """The entry in which Numba keeps one module's kernels."""
    folder = cache_folder("kernels") / name
    if folder not in _imported_kernels:
        _imported_kernels.add(folder)
        mark_used(folder)
        if not folder.exists():
            _make_room_for_kernels()
    return folder


def mark_used(entry: Path) -> None:
    with contextlib.suppress(OSError):  # It is not there yet, or is read-only.
        if entry.stat().st_mtime < time.time() - _RESOLUTION_SECONDS:
            os.utime(entry)


def mark_in_use(file: BinaryIO) -> None:
    """Keep a file from eviction for as long as it is open or mapped."""
    with contextlib.suppress(OSError):  # A model may lie on a file system that has no locks.
        fcntl.flock(file, fcntl.LOCK_SH | fcntl.LOCK_NB)


def try_lock(path: Path) -> BinaryIO | None:
    """The file, locked until every process that has it open closes it or dies. None if taken."""
    file = path.open("ab")
    try:
        fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        file.close()
        return None
    return file


def evict() -> None:
    """Remove the unused entries that are past their lifetime, or that pass the size bound.

    On a disk that is filling up, they may also take no more room than is left.
    """
    for folder in list(_imported_kernels):
        mark_used(folder)
    unused = sorted(_unused_entries())
    if not unused:
        return
    total, free = sum(size for _, size, _ in unused), shutil.disk_usage(cache_folder()).free
    bound = min(max_bytes(), (total + free) // 2)
    for last_use, size, entry in unused:
        if total > bound or last_use < time.time() - _LIFETIME_SECONDS:
            with contextlib.suppress(OSError), _locking_files(entry):
                if entry.stat().st_mtime == last_use:
                    shutil.rmtree(entry)
            total -= size


def discard(path: Path) -> bool:
    """Remove the entry of a derived file, unless it is locked. Returns whether it is gone."""
    with contextlib.suppress(OSError), _locking_files(path.parent):
        shutil.rmtree(path.parent)
    return not path.parent.exists()


def max_bytes() -> int:
    text = os.environ.get("NGRAMD_CACHE_DIR_BYTES") or str(DEFAULT_MAX_BYTES)
    if not text.isdecimal():
        raise InvalidInput(f"NGRAMD_CACHE_DIR_BYTES is {text!r}. Give a whole number of bytes.")
    return int(text)


def unwritable(error: OSError) -> NgramdError:
    return NgramdError(
        f"Cannot write in the cache folder {cache_folder()}: {error.strerror}. "
        "Set NGRAMD_CACHE_DIR to a writable folder with room to spare."
    )


@functools.cache
def _make_room_for_kernels() -> None:
    with contextlib.suppress(InvalidInput):  # An import is no place to report a bad setting.
        evict()


def _lock_for_building(entry: Path) -> BinaryIO | None:
    try:
        entry.mkdir(parents=True, exist_ok=True)
        return try_lock(entry / ".lock")
    except OSError as error:
        raise unwritable(error) from None


@contextlib.contextmanager
def _draft(path: Path) -> Iterator[Path]:
    """A path whose file replaces `path` if the block ends well. Hold the entry's lock."""
    draft = path.parent / ".draft" / path.name
    shutil.rmtree(draft.parent, ignore_errors=True)  # A builder that was killed leaves one.
    try:
        draft.parent.mkdir()
    except OSError as error:
        raise unwritable(error) from None
    try:
        yield draft
        with draft.open("rb") as file:
            os.fsync(file.fileno())
        draft.replace(path)
    finally:
        shutil.rmtree(draft.parent, ignore_errors=True)


def _unused_entries() -> Iterator[tuple[float, int, Path]]:
    """The last use, size and folder of each."""
    for kind, grace in _GRACE_SECONDS.items():
        if cache_folder(kind).is_symlink():  # It belongs to another cache folder.
            continue
        for entry in cache_folder(kind).glob(_ENTRY_NAMES):
            with contextlib.suppress(OSError):
                if (last_use := entry.stat().st_mtime) < time.time() - grace:
                    with _locking_files(entry):
                        size = sum(f.lstat().st_size for f in entry.rglob("*") if f.is_file())
                    yield last_use, size, entry


@contextlib.contextmanager
def _locking_files(entry: Path) -> Iterator[None]:
    """Hold the locks of an entry's files, or raise BlockingIOError if one is in use."""
    with contextlib.ExitStack() as locks:
        for path in entry.iterdir():
            if path.is_file():
                # NFS locks only a file that is open for writing. An image's files are read-only.
                file = locks.enter_context(path.open("rb+" if os.access(path, os.W_OK) else "rb"))
                fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        yield
