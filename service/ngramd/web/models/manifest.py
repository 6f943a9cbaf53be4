"""What a running service serves, kept in the cache folder where all its processes can read it."""

import fcntl
import shutil
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import IO

import orjson

from ngramd.errors import NgramdError
from ngramd.resources import cache_folder


@dataclass
class Manifest:
    served: dict[str, str] = field(default_factory=dict)  # a model's name -> its copy's key
    loading: dict[str, str] = field(default_factory=dict)  # the same, for copies being made
    failed: dict[str, str] = field(default_factory=dict)  # a file's name -> what is wrong


@dataclass(frozen=True)
class ServiceFolder:
    """Holds one service's manifest, metrics and unfinished copies, for as long as it runs."""

    path: Path

    def read_manifest(self) -> Manifest:
        return Manifest(**orjson.loads((self.path / "manifest.json").read_bytes()))

    def write_manifest(self, manifest: Manifest) -> None:
        draft = self.path / "manifest.draft"
        draft.write_bytes(orjson.dumps(manifest))
        draft.replace(self.path / "manifest.json")

    def remove(self) -> None:
        shutil.rmtree(self.path, ignore_errors=True)


def create_service_folder() -> tuple[ServiceFolder, IO[bytes]]:
    """A new folder, and a lock that marks it as in use while any process keeps that open."""
    try:
        with cache_lock():
            folder = ServiceFolder(Path(tempfile.mkdtemp(dir=cache_folder("services"))))
            folder.write_manifest(Manifest())
            return folder, _lock(folder.path / "running.lock")
    except OSError as error:
        raise NgramdError(
            f"Cannot write in the cache folder {cache_folder('')}: {error.strerror}. "
            "Set NGRAMD_CACHE_DIR to a writable folder."
        ) from None


def running_services() -> Iterator[ServiceFolder]:
    """The services that use this cache folder. Clears away dead ones. Hold `cache_lock`."""
    for path in cache_folder("services").glob("*/"):
        try:
            lock = try_lock(path / "running.lock")
        except FileNotFoundError:  # it has just stopped
            continue
        if lock is None:
            yield ServiceFolder(path)
        else:
            with lock:
                ServiceFolder(path).remove()


def cache_lock() -> IO[bytes]:
    """Until closed, this keeps one service from claiming a copy just as another removes it."""
    cache_folder("services").mkdir(parents=True, exist_ok=True)
    return _lock(cache_folder("services.lock"))


def try_lock(path: Path) -> IO[bytes] | None:
    try:
        return _lock(path, fcntl.LOCK_NB)
    except BlockingIOError:
        return None


def _lock(path: Path, flags: int = 0) -> IO[bytes]:
    """A locked file. Forked processes share the lock, and the last to close it or die frees it."""
    file = path.open("ab")
    try:
        fcntl.flock(file, fcntl.LOCK_EX | flags)
    except OSError:
        file.close()
        raise
    return file
