"""What a running service serves, kept in the cache folder where all its processes can read it."""

import contextlib
import json
import os
import shutil
from dataclasses import asdict, dataclass, field
from typing import BinaryIO

from ngramd.disk_cache import derived_path, mark_in_use, unwritable


@dataclass
class Manifest:
    served: dict[str, str] = field(default_factory=dict)  # a model's name -> the file to map
    loading: list[str] = field(default_factory=list)  # the names of models being prepared
    failed: dict[str, str] = field(default_factory=dict)  # a file's name -> what is wrong


class ServiceFolder:
    """The cache entry with one service's manifest, metrics and locks."""

    def __init__(self, *identity: object) -> None:
        """The processes that give the same identity share a folder."""
        self._manifest = derived_path("manifest.json", *identity)
        self.path = self._manifest.parent
        self._in_use: BinaryIO | None = None
        try:
            self.ensure()
        except OSError as error:
            raise unwritable(error) from None

    def ensure(self) -> None:
        """Create the folder, or create it again if the cache folder has been deleted."""
        if self._in_use is None or is_deleted(self._in_use):
            self.path.mkdir(parents=True, exist_ok=True)
            self._in_use = (self.path / "running.lock").open("ab+")
            mark_in_use(self._in_use)

    def read_manifest(self) -> Manifest | None:
        with contextlib.suppress(FileNotFoundError):
            return Manifest(**json.loads(self._manifest.read_bytes()))
        return None

    def write_manifest(self, manifest: Manifest) -> None:
        draft = self._manifest.with_suffix(".draft")
        draft.write_text(json.dumps(asdict(manifest)))  # Unlike orjson, it takes any file name.
        draft.replace(self._manifest)

    def remove(self) -> None:
        shutil.rmtree(self.path, ignore_errors=True)


def is_deleted(file: BinaryIO) -> bool:
    return os.fstat(file.fileno()).st_nlink == 0
