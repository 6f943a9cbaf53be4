"""The parts of a running service, and the stages by which they come to life."""

import gc
import time
from http import HTTPStatus

from ngramd.resources import return_free_memory
from ngramd.starter import starter_path
from ngramd.warmup import compile_kernels
from ngramd.web.cache import Cache
from ngramd.web.errors import Refusal
from ngramd.web.logs import log
from ngramd.web.metrics import Metrics
from ngramd.web.models.copies import key_of
from ngramd.web.models.keeper import Keeper, Source, list_sources
from ngramd.web.models.manifest import ServiceFolder
from ngramd.web.models.registry import Registry
from ngramd.web.models.watcher import Watcher
from ngramd.web.settings import Settings


class Service:
    def __init__(self, settings: Settings, folder: ServiceFolder) -> None:
        self.settings = settings
        self.metrics = Metrics(folder.path / "metrics")
        self.cache = Cache(settings.cache_bytes, settings.redis_url, self.metrics)
        self.registry = Registry(folder, settings.default_model)
        self.ready = False
        self._folder = folder
        self._starter: Source | None = None
        self._watcher: Watcher | None = None

    def prepare(self) -> None:
        """Copy the models and compile the kernels. The workers are forked after this."""
        if not list_sources(self.settings.models):
            log("no model found, so the starter is served", folder=str(self.settings.models))
            path = starter_path()
            self._starter = Source(path, key_of(path))
        keeper = self._new_keeper()
        try:
            keeper.step()
            compile_kernels()
            keeper.step()
            while keeper.busy:
                time.sleep(0.05)
                keeper.step()
        finally:
            keeper.stop()
        # A collection in a worker would touch, and so copy, every page that it inherits.
        gc.collect()
        gc.freeze()
        return_free_memory()

    def start_worker(self) -> None:
        self._watcher = Watcher(self._folder, self.registry, self.metrics, self._new_keeper)
        self._watcher.refresh()
        self._watcher.start()
        self.cache.start()
        self.ready = True

    def stop_worker(self) -> None:
        self.cache.stop()
        if self._watcher and self._watcher.is_alive():
            self._watcher.stop()

    def require_ready(self) -> None:
        if not self.ready:
            message = "ngramd is starting, which is slow only the first time. Try again soon."
            raise Refusal(HTTPStatus.SERVICE_UNAVAILABLE, message)

    def _new_keeper(self) -> Keeper:
        return Keeper(self.settings.models.absolute(), self._folder, self._starter)
