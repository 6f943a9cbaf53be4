"""Following the models folder, and publishing in the manifest what workers should serve.

One process of a service is the keeper at a time. Its successor carries on from the manifest.
"""

import math
import time
from pathlib import Path
from typing import NamedTuple

from ngramd.errors import UnreadableFile
from ngramd.model import is_arpa, load, model_name
from ngramd.web.logs import log
from ngramd.web.models import copies
from ngramd.web.models.manifest import Manifest, ServiceFolder, cache_lock
from ngramd.web.models.preparation import STILL_CHANGING, Preparation

STARTER = "starter"

_PREPARATIONS_AT_ONCE = 2  # so that one long conversion holds up no other model
_RETRY_SECONDS = 30
_SWEEP_SECONDS = 60


class Source(NamedTuple):
    path: Path
    key: str

    @property
    def file_name(self) -> str:
        return self.path.name.encode(errors="replace").decode()


def list_sources(folder: Path) -> dict[str, list[Source]]:
    """The files that claim each model name, a .ngram file first."""
    sources: dict[str, list[Source]] = {}
    paths = folder.iterdir() if folder.exists() else ()
    for path in sorted(paths, key=lambda path: (is_arpa(path), path)):
        name = model_name(path)
        if name and path.is_file() and (key := copies.key_of(path)):
            sources.setdefault(name.encode(errors="replace").decode(), []).append(Source(path, key))
    return sources


class Keeper:
    def __init__(self, models: Path, service: ServiceFolder, starter: Source | None) -> None:
        """`starter` is served for as long as no model from the folder is."""
        self._models = models
        self._service = service
        self._starter = starter
        self._manifest = service.read_manifest()
        self._seen = list_sources(models)
        self._changing: set[str] = set()
        self._preparations: dict[str, Preparation] = {}
        self._failures: dict[str, tuple[str, float]] = {}  # key -> reason, when to try again
        self._sweep_at = 0.0

    @property
    def busy(self) -> bool:
        return bool(self._preparations)

    def step(self) -> None:
        """Look at the folder once and act on it. This does not wait for copies to be made."""
        if time.monotonic() >= self._sweep_at:
            self._sweep_at = time.monotonic() + _SWEEP_SECONDS
            copies.remove_stale()
        sources = list_sources(self._models)
        changing = {
            name for name in self._seen | sources if self._seen.get(name) != sources.get(name)
        }
        # A file that is missing or different at just one look may be in the middle of a copy.
        manifest = Manifest(
            served={
                name: key
                for name, key in self._manifest.served.items()
                if name in sources or name in changing
            }
        )
        starter = None if STARTER in sources else self._starter
        wanted = {files[0].key for files in sources.values()}
        self._collect(wanted | {starter.key} if starter else wanted)
        for name, (source, *rivals) in sources.items():
            for rival in rivals:
                clash = f"{source.file_name} has the same model name. Rename or remove one."
                manifest.failed[rival.file_name] = clash
            if name in changing & self._changing:
                manifest.failed[source.file_name] = STILL_CHANGING
            elif name in changing:
                manifest.loading[name] = source.key
            else:
                self._advance(name, source, manifest)
        if starter and not manifest.served:
            self._advance(STARTER, starter, manifest)
        self._seen, self._changing = sources, changing
        self._publish(manifest)

    def stop(self) -> None:
        self._collect(set())

    def _collect(self, wanted: set[str]) -> None:
        """End the preparations that are done or no longer wanted."""
        self._failures = {key: failure for key, failure in self._failures.items() if key in wanted}
        for key, preparation in list(self._preparations.items()):
            if key not in wanted or not preparation.running:
                del self._preparations[key]
                if failure := preparation.finish():
                    wait = math.inf if failure.lasting else _RETRY_SECONDS
                    self._failures[key] = failure.reason, time.monotonic() + wait

    def _advance(self, name: str, source: Source, manifest: Manifest) -> None:
        """Take a file that has stopped changing one step towards being served."""
        key = source.key
        reason, retry_at = self._failures.get(key, ("", 0.0))
        if time.monotonic() < retry_at:
            manifest.failed[source.file_name] = reason
        elif key in self._preparations:
            manifest.loading[name] = key
        elif self._has_copy(name, key):
            manifest.served[name] = key
        else:
            manifest.loading[name] = key
            if len(self._preparations) < _PREPARATIONS_AT_ONCE:
                self._preparations[key] = Preparation(source.path, key, self._service.path)

    def _has_copy(self, name: str, key: str) -> bool:
        path = copies.model_path(key)
        if path.exists() and self._manifest.served.get(name) != key:
            try:
                load(path, verify=False).prepare_spelling()
            except UnreadableFile:
                copies.discard(key)
        return path.exists()

    def _publish(self, manifest: Manifest) -> None:
        before = self._manifest
        if manifest == before:
            return
        with cache_lock():
            self._service.write_manifest(manifest)
        self._manifest = manifest
        # Workers that have just read the old manifest get time to open its copies.
        self._sweep_at = time.monotonic() + 1
        for name in dict(manifest.served.items() - before.served.items()):
            log("model served", model=name)
        for name in before.served.keys() - manifest.served.keys():
            log("model removed", model=name)
        for file, reason in manifest.failed.items() - before.failed.items():
            log("model failed", "warning", file=file, reason=reason)
