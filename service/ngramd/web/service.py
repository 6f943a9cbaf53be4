"""The parts of a running service, and the stages by which they come to life."""

import threading
import time
from collections.abc import Iterable
from http import HTTPStatus

from ngramd.disk_cache import try_lock
from ngramd.errors import NgramdError
from ngramd.pacing import wait_for
from ngramd.starter import SMALLER_STARTER, is_smaller_starter, starter_location
from ngramd.warmup import compile_kernels
from ngramd.web.cache import Cache
from ngramd.web.errors import Refusal
from ngramd.web.logs import log
from ngramd.web.metrics import Metrics
from ngramd.web.models.manifest import ServiceFolder
from ngramd.web.models.registry import Registry
from ngramd.web.models.sources import list_sources
from ngramd.web.models.watcher import Watcher
from ngramd.web.settings import Settings
from ngramd.web.sharing.scheduler import Scheduler


class Service:
    def __init__(self, settings: Settings, folder: ServiceFolder) -> None:
        self.settings = settings
        self.registry = Registry(settings.default_model)
        self.metrics = Metrics(folder.path, self._count_models)
        self.cache = Cache(settings.cache_bytes, settings.redis_url, self.metrics)
        self.scheduler = Scheduler()
        self.ready = False
        self._folder = folder
        self._watcher = Watcher(settings.models.absolute(), folder, self.registry)
        self._stopping = threading.Event()
        self._watching: threading.Thread | None = None

    def prepare(self) -> None:
        """Copy the models and compile the kernels. Workers may be forked after this."""
        try:
            # Workers that were not forked each come here, and all but one then find the work done.
            with wait_for(lambda: try_lock(self._folder.path / "start.lock")):
                self._prepare()
        except OSError as error:
            raise NgramdError(
                f"Cannot start: {error}. Check that --models can be read, and that the cache "
                "folder (NGRAMD_CACHE_DIR) can be written."
            ) from None
        finally:
            self._watcher.resign()

    def start_worker(self) -> None:
        self.metrics.counts.reset()
        self._watcher.refresh()
        self._watching = threading.Thread(
            target=self._watcher.run, args=[self._stopping], name="models", daemon=True
        )
        self._watching.start()
        self.cache.start()
        self.ready = True

    def stop_worker(self) -> None:
        self.cache.stop()
        self._stopping.set()
        if self._watching:
            self._watching.join(timeout=2)

    def require_ready(self) -> None:
        if not self.ready:
            message = "ngramd is starting, which is slow only the first time. Try again soon."
            raise Refusal(HTTPStatus.SERVICE_UNAVAILABLE, message)

    def require_answerable(self) -> None:
        """Refuse unless there is a model to query, and the default one if that is set."""
        self.require_ready()
        catalogue = self.registry.catalogue
        if not catalogue.models:
            raise Refusal(HTTPStatus.SERVICE_UNAVAILABLE, catalogue.choices())
        if catalogue.default and catalogue.default not in catalogue.models:
            message = "The default model is not being served: /v1/models lists those that are."
            raise Refusal(HTTPStatus.SERVICE_UNAVAILABLE, message)

    def wait_for_spelling(self, names: Iterable[str]) -> None:
        """Wait for any of these models whose spelling index is still being built."""
        for name in names:
            self._watcher.indexer.wait(name)

    def _prepare(self) -> None:
        if not list_sources(self.settings.models):
            log("no model found, so the starter is served", folder=str(self.settings.models))
            if is_smaller_starter():
                log(SMALLER_STARTER, "warning")
            self._watcher.starter = starter_location()
        self._watcher.scan()  # Child processes then work while this one compiles.
        compile_kernels()
        while self._watcher.scan():
            time.sleep(0.05)

    def _count_models(self) -> dict[str, int]:
        catalogue = self.registry.catalogue
        return {"served": len(catalogue.models), "failed": len(catalogue.manifest.failed)}
