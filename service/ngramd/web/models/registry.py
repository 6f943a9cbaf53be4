"""The models that this worker has mapped."""

import gc
from dataclasses import dataclass, field
from http import HTTPStatus
from pathlib import Path

from ngramd.disk_cache import discard
from ngramd.errors import InvalidInput, OutOfRoom, UnreadableFile
from ngramd.model import Model, load
from ngramd.resources import spare_files
from ngramd.web.errors import Refusal
from ngramd.web.models.jobs import Job
from ngramd.web.models.manifest import Manifest

_FILES_FOR_CONNECTIONS = 20


@dataclass(frozen=True)
class Catalogue:
    """The models at one moment. A request keeps its catalogue, whatever changes meanwhile."""

    default: str | None
    models: dict[str, Model] = field(default_factory=dict)
    manifest: Manifest = field(default_factory=Manifest)

    def find(self, name: str) -> Model:
        if name not in self.models:
            if name in self.manifest.served:
                message = "This worker could not open the model. The log may say why."
                raise Refusal(HTTPStatus.SERVICE_UNAVAILABLE, message)
            message = f"There is no model named {name[:100]!r}. {self.choices()}"
            raise Refusal(HTTPStatus.NOT_FOUND, message, "model")
        return self.models[name]

    def default_name(self) -> str:
        """The model for a request that names none."""
        if self.default:
            return self.default
        if len(self.models) > 1:
            raise InvalidInput(f"Name a model, or set --default-model. {self.choices()}", "model")
        if not self.models:
            raise Refusal(HTTPStatus.NOT_FOUND, self.choices(), "model")
        return next(iter(self.models))

    def choices(self) -> str:
        if not self.models:
            return "No model is being served: /v1/models lists the files that failed."
        return f"The models are: {', '.join(self.models)}."


class Registry:
    def __init__(self, default: str | None) -> None:
        self.catalogue = Catalogue(default)
        self.missing_indexes: dict[str, Job] = {}  # by model name
        self._copies: dict[str, str] = {}  # the files that are mapped, by model name
        self._retired: set[Path] = set()

    def refresh(self, manifest: Manifest, starter: Path | None) -> None:
        """Catch up with the manifest, and with the spelling indexes that have been built."""
        if manifest != self.catalogue.manifest or manifest.served != self._copies:
            before = self._own_files(starter)
            self._map_models(manifest)
            self._retired = (self._retired | before) - self._own_files(starter)
            if self._retired:
                gc.collect()  # A file takes up its disk space until it is unmapped.
        # Another worker, or a request in flight, may still be using a file for a while.
        self._retired = {path for path in self._retired if not discard(path)}
        for name, job in list(self.missing_indexes.items()):
            if job.output.exists():
                _require_spare_files()
                self.catalogue.models[name].prepare_spelling()
                del self.missing_indexes[name]
        if manifest.served != self._copies:
            _require_spare_files()

    def _map_models(self, manifest: Manifest) -> None:
        copies = {name: copy for name, copy in self._copies.items() if name in manifest.served}
        models = {name: self.catalogue.models[name] for name in copies}
        missing = {name: job for name, job in self.missing_indexes.items() if name in copies}
        for name, copy in manifest.served.items() - copies.items():
            try:
                _require_spare_files()
                model = load(copy, verify=False)
            except (UnreadableFile, OutOfRoom):  # The next refresh tries again.
                continue
            models[name], copies[name] = model, copy
            missing.pop(name, None)
            if index := model.spelling_index_path:
                missing[name] = Job("index", Path(copy), index, len(model.contents.memory))
        self._copies, self.missing_indexes = copies, missing
        self.catalogue = Catalogue(self.catalogue.default, dict(sorted(models.items())), manifest)

    def _own_files(self, starter: Path | None) -> set[Path]:
        """The copies and indexes that should go when their model does."""
        copies = {name: Path(copy) for name, copy in self._copies.items() if Path(copy) != starter}
        indexes = (self.catalogue.models[name].spelling_index_path for name in copies)
        return {*copies.values(), *filter(None, indexes)}


def _require_spare_files() -> None:
    if spare_files() < _FILES_FOR_CONNECTIONS:
        raise OutOfRoom("Each model keeps two files open, and no more may be. Raise `ulimit -n`.")
