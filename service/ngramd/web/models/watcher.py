"""The thread that keeps a worker's models up to date."""

import threading
from collections.abc import Callable
from typing import IO

from ngramd.web.logs import log
from ngramd.web.metrics import Metrics
from ngramd.web.models.keeper import Keeper
from ngramd.web.models.manifest import ServiceFolder, try_lock
from ngramd.web.models.registry import Registry

POLL_SECONDS = 0.25


class Watcher(threading.Thread):
    """Refreshes the registry. In the worker that holds the lock, it is the keeper too."""

    def __init__(
        self,
        service: ServiceFolder,
        registry: Registry,
        metrics: Metrics,
        new_keeper: Callable[[], Keeper],
    ) -> None:
        super().__init__(name="models", daemon=True)
        self._service = service
        self._registry = registry
        self._metrics = metrics
        self._new_keeper = new_keeper
        self._keeper_lock: IO[bytes] | None = None
        self._keeper: Keeper | None = None
        self._stopping = threading.Event()

    def run(self) -> None:
        last_problem = None
        while not self._stopping.wait(POLL_SECONDS):
            try:
                self._keep()  # first, or a model that cannot be mapped could never be replaced
                self.refresh()
                last_problem = None
            except Exception as error:  # such as a folder out of reach; the models serve on
                if repr(error) != last_problem:
                    last_problem = repr(error)
                    log("watching the models failed", "error", error=last_problem)
        if self._keeper:
            self._keeper.stop()

    def refresh(self) -> None:
        self._registry.refresh()
        catalogue = self._registry.catalogue
        self._metrics.models.labels("served").set(len(catalogue.models))
        self._metrics.models.labels("failed").set(len(catalogue.manifest.failed))

    def stop(self) -> None:
        self._stopping.set()
        self.join(timeout=2)

    def _keep(self) -> None:
        self._keeper_lock = self._keeper_lock or try_lock(self._service.path / "keeper.lock")
        if self._keeper_lock:
            self._keeper = self._keeper or self._new_keeper()
            self._keeper.step()
