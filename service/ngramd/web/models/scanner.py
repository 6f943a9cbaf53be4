"""Following the models folder, and publishing in the manifest what workers should serve.

One process of a service scans at a time. Its successor carries on from the manifest.
"""

from pathlib import Path

from ngramd.disk_cache import mark_used
from ngramd.errors import UnreadableFile
from ngramd.model import load
from ngramd.web.logs import log
from ngramd.web.models.jobs import Job, JobRunner
from ngramd.web.models.manifest import Manifest, ServiceFolder
from ngramd.web.models.sources import list_sources, printable

STARTER = "starter"

_PROCESSES = 2  # so that one long conversion holds up no other model
_STILL_CHANGING = "It is still being written. It will be served once it is whole."


class Scanner:
    def __init__(
        self, models: Path, service: ServiceFolder, manifest: Manifest, starter: Path | None
    ) -> None:
        """`starter` is served for as long as no model from the folder is."""
        self._models = models
        self._service = service
        self._manifest = manifest
        self._starter = starter
        self._seen = list_sources(models)
        self._changing: set[str] = set()
        self.copier = JobRunner(_PROCESSES)

    def scan(self) -> None:
        """Look at the folder once and act on it. This does not wait for copies to be made."""
        sources = list_sources(self._models)
        changing = {
            name for name in self._seen | sources if self._seen.get(name) != sources.get(name)
        }
        # A file that is missing or different at just one look may be in the middle of a copy.
        served = self._manifest.served.items()
        manifest = Manifest({name: copy for name, copy in served if name in self._seen | sources})
        self.copier.collect()
        wanted: list[Job] = []
        for name, (job, *rivals) in sources.items():
            for rival in rivals:
                clash = f"{_file_name(job)} has the same model name. Rename or remove one."
                manifest.failed[_file_name(rival)] = clash
            if name in changing & self._changing:
                manifest.failed[_file_name(job)] = _STILL_CHANGING
            elif name in changing:
                manifest.loading.append(name)
            else:
                wanted += self._advance(name, job, manifest)
        if self._starter and STARTER not in sources and not manifest.served:
            wanted += self._advance(STARTER, Job("copy", self._starter, self._starter, 0), manifest)
        self._seen, self._changing = sources, changing
        self.copier.run(sorted(wanted, key=lambda job: job.size))
        self._publish(manifest)

    def _advance(self, name: str, job: Job, manifest: Manifest) -> list[Job]:
        """Enter a file that has stopped changing in the manifest. Returns any job that it needs."""
        was_served = self._manifest.served.get(name) == str(job.output)
        is_indexing = False
        if name in manifest.served and not was_served:
            # The old model serves until the new one has its index, or corrections would stall.
            job = job._replace(task="replace")
            is_indexing = job in self.copier.started
        has_copy = not is_indexing and job.output.exists() and (was_served or _opens(job.output))
        if has_copy or was_served:  # Workers keep a mapped copy even if it has been deleted.
            manifest.served[name] = str(job.output)
        elif failure := self.copier.failures.get(job):
            manifest.failed[_file_name(job)] = failure.reason
        else:
            manifest.loading.append(name)
        return [] if has_copy else [job]

    def _publish(self, manifest: Manifest) -> None:
        for copy in manifest.served.values():
            mark_used(Path(copy).parent)  # It may be a while before a worker maps it.
        if manifest != self._service.read_manifest():
            self._service.write_manifest(manifest)
        before, self._manifest = self._manifest, manifest
        for name in dict(manifest.served.items() - before.served.items()):
            log("model served", model=name)
        for name in before.served.keys() - manifest.served.keys():
            log("model removed", model=name)
        for file, reason in manifest.failed.items() - before.failed.items():
            log("model failed", "warning", file=file, reason=reason)


def _file_name(job: Job) -> str:
    return printable(job.source.name)


def _opens(copy: Path) -> bool:
    try:
        load(copy, verify=False)
    except UnreadableFile:
        return False
    return True
