"""Keeping a worker's models up to date."""

import threading
import time
from pathlib import Path
from typing import BinaryIO

from ngramd.disk_cache import evict, try_lock
from ngramd.web.logs import log
from ngramd.web.models.indexer import Indexer
from ngramd.web.models.manifest import Manifest, ServiceFolder, is_deleted
from ngramd.web.models.registry import Registry
from ngramd.web.models.scanner import Scanner

POLL_SECONDS = 0.25

_EVICTION_SECONDS = 600


class Watcher:
    """Every worker follows the manifest. The one that holds a lock also scans, and writes it."""

    def __init__(self, models: Path, service: ServiceFolder, registry: Registry) -> None:
        self.starter: Path | None = None
        self.indexer = Indexer(service, registry)
        self._models = models
        self._service = service
        self._registry = registry
        self._lock: BinaryIO | None = None
        self._scanner: Scanner | None = None
        self._evict_at = 0.0

    def scan(self) -> bool:
        """Scan, unless another process does. Returns whether copies are being made here."""
        if self._lock and is_deleted(self._lock):
            self.resign()
        self._service.ensure()
        self._lock = self._lock or try_lock(self._service.path / "scanner.lock")
        if not self._lock:
            return False
        if not self._scanner:
            self._scanner = Scanner(self._models, self._service, self._manifest(), self.starter)
        self._scanner.scan()
        return bool(self._scanner.copier.started)

    def refresh(self) -> None:
        self._registry.refresh(self._manifest(), self.starter)

    def resign(self) -> None:
        """Stop this process's jobs, and let another process scan."""
        self.indexer.stop()
        if self._scanner:
            self._scanner.copier.run([])
        if self._lock:
            self._lock.close()
        self._lock = self._scanner = None

    def run(self, stopping: threading.Event) -> None:
        problems: dict[str, str] = {}
        while not stopping.wait(POLL_SECONDS):
            # Each step may fail for long, as on a full disk, and must not hold up the others.
            for step in self.scan, self.refresh, self._index, self._evict:
                try:
                    step()
                    problems.pop(step.__name__, None)
                except Exception as error:
                    if problems.get(step.__name__) != repr(error):
                        problems[step.__name__] = repr(error)
                        log("watching the models failed", "error", error=repr(error))
        self.resign()

    def _manifest(self) -> Manifest:
        return self._service.read_manifest() or self._registry.catalogue.manifest

    def _index(self) -> None:
        self.indexer.step(is_scanner=bool(self._scanner))

    def _evict(self) -> None:
        if self._scanner and time.monotonic() >= self._evict_at:
            self._evict_at = time.monotonic() + _EVICTION_SECONDS
            evict()
