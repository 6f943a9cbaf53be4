"""Private, verified copies of model files, in the cache folder.

Kernels trust what they map, and operators write over files that are in use. So the service never
maps the models folder. A copy's key stands for one state of one file, and the copy never changes.
"""

import contextlib
import os
import shutil
import time
from pathlib import Path
from typing import NamedTuple

import orjson
import xxhash

from ngramd.resources import cache_folder
from ngramd.store.file import FORMAT_VERSION
from ngramd.web.models.manifest import cache_lock, running_services

MODEL_FILE = "model.ngram"
_ORIGIN_FILE = "origin.json"
_UNUSED_SECONDS = 7 * 24 * 3600


class Origin(NamedTuple):
    source: str  # a path as hexadecimal bytes, since it need not be UTF-8
    fingerprint: str


def key_of(source: Path) -> str:
    """Changes whenever the file does. Empty if there is no such file."""
    try:
        file = source.stat()
    except OSError:
        return ""
    state = (FORMAT_VERSION, source, file.st_ino, file.st_size, file.st_mtime_ns, file.st_ctime_ns)
    return xxhash.xxh3_128_hexdigest(ascii(state).encode())


def model_path(key: str) -> Path:
    return cache_folder("models") / key / MODEL_FILE


def keep(draft: Path, key: str, source: Path, fingerprint: str) -> None:
    """Make the folder `draft`, which holds a verified MODEL_FILE, the copy for `key`."""
    (draft / _ORIGIN_FILE).write_bytes(orjson.dumps([os.fsencode(source).hex(), fingerprint]))
    for path in draft.iterdir():
        with path.open("rb") as file:
            os.fsync(file.fileno())
    cache_folder("models").mkdir(exist_ok=True)
    with cache_lock():
        if not model_path(key).exists():  # another service may have been quicker
            discard(key)
            draft.rename(model_path(key).parent)


def discard(key: str) -> None:
    shutil.rmtree(model_path(key).parent, ignore_errors=True)


def remove_stale() -> None:
    """Remove the copies whose file has changed or gone, unless a running service claims them.

    Their spelling indexes go too, unless another copy has the same content. A process that still
    maps a removed file keeps it until it lets go.
    """
    with cache_lock():
        claimed: set[str] = set()
        for service in running_services():
            manifest = service.read_manifest()
            claimed.update(manifest.served.values(), manifest.loading.values())
        kept, dropped = set(), set()
        for origin_file in list(cache_folder("models").glob(f"*/{_ORIGIN_FILE}")):
            key, origin = origin_file.parent.name, Origin(*orjson.loads(origin_file.read_bytes()))
            if key in claimed or key == key_of(Path(os.fsdecode(bytes.fromhex(origin.source)))):
                kept.add(origin.fingerprint)
            else:
                dropped.add(origin.fingerprint)
                discard(key)
        _remove_indexes(tuple(kept), tuple(dropped))


def _remove_indexes(kept: tuple[str, ...], dropped: tuple[str, ...]) -> None:
    """An index of no copy is a mixture's or a command's, and goes once it has long been unused."""
    long_ago = time.time() - _UNUSED_SECONDS
    for index in cache_folder("spelling").glob("*"):
        with contextlib.suppress(FileNotFoundError):
            unwanted = index.name.startswith(dropped) or index.lstat().st_atime < long_ago
            if unwanted and not index.name.startswith(kept):
                index.unlink()
