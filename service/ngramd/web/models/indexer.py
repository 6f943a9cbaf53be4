"""Having the spelling indexes built in the background."""

from http import HTTPStatus
from typing import BinaryIO

from ngramd.disk_cache import try_lock
from ngramd.pacing import wait_for
from ngramd.web.errors import Refusal
from ngramd.web.logs import log
from ngramd.web.models.jobs import JobRunner
from ngramd.web.models.manifest import ServiceFolder
from ngramd.web.models.registry import Registry
from ngramd.web.models.sources import printable


class Indexer:
    """One process goes through all the models. A second builds what a request is waiting for."""

    def __init__(self, service: ServiceFolder, registry: Registry) -> None:
        self._service, self._registry = service, registry
        self._in_order, self._urgent = JobRunner(processes=1), JobRunner(processes=1)
        self._awaited: set[str] = set()
        self._urgent_lock: BinaryIO | None = None

    def wait(self, name: str) -> None:
        """Return once the model's index is mapped, so that no request builds it in a worker."""

        def is_mapped() -> bool:
            if not (job := self._registry.missing_indexes.get(name)):
                return True
            if failure := self._in_order.failures.get(job) or self._urgent.failures.get(job):
                message = f"The model's spelling index could not be built. {failure.reason}"
                raise Refusal(HTTPStatus.SERVICE_UNAVAILABLE, message)
            self._awaited.add(name)
            return False

        wait_for(is_mapped)

    def step(self, is_scanner: bool) -> None:
        missing, default = self._registry.missing_indexes, self._registry.catalogue.default
        for runner in self._in_order, self._urgent:
            for job, failure in runner.collect().items():
                log(
                    "indexing failed",
                    "warning",
                    file=printable(job.source.name),
                    reason=failure.reason,
                )
        names = [name for name, job in missing.items() if not job.output.exists()]
        names.sort(key=lambda name: (name != default, missing[name].size))
        self._in_order.run([missing[name] for name in names] if is_scanner else [])

        awaited = [missing[name] for name in names if name in self._awaited]
        awaited = [job for job in awaited if job not in self._in_order.started]
        self._awaited.intersection_update(missing)
        # Every worker may be waiting for the same index, and only one needs a process for it.
        if awaited:
            self._urgent_lock = self._urgent_lock or try_lock(self._service.path / "urgent.lock")
        self._urgent.run(awaited if self._urgent_lock else [])
        if self._urgent_lock and not self._urgent.started:
            self._urgent_lock.close()
            self._urgent_lock = None

    def stop(self) -> None:
        self._in_order.run([])
        self._urgent.run([])
