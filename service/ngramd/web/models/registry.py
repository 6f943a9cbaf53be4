"""The models that this worker has mapped."""

import gc
from dataclasses import dataclass, field
from http import HTTPStatus

from ngramd.errors import InvalidInput, UnreadableFile
from ngramd.model import Model, load
from ngramd.web.errors import Refusal
from ngramd.web.models import copies
from ngramd.web.models.manifest import Manifest, ServiceFolder


@dataclass(frozen=True)
class Catalogue:
    """The models at one moment. A request keeps its catalogue, whatever changes meanwhile."""

    default: str | None
    models: dict[str, Model] = field(default_factory=dict)
    manifest: Manifest = field(default_factory=Manifest)

    def find(self, name: str) -> Model:
        if name not in self.models:
            message = f"There is no model named {name[:100]!r}. {self._choices()}"
            raise Refusal(HTTPStatus.NOT_FOUND, message, "model")
        return self.models[name]

    def default_name(self) -> str:
        """The model for a request that names none."""
        if self.default:
            return self.default
        if len(self.models) > 1:
            raise InvalidInput(f"Name a model, or set --default-model. {self._choices()}", "model")
        if not self.models:
            raise Refusal(HTTPStatus.NOT_FOUND, self._choices(), "model")
        return next(iter(self.models))

    def _choices(self) -> str:
        if not self.models:
            return "No model is being served: /v1/models lists the files that failed."
        return f"The models are: {', '.join(self.models)}."


class Registry:
    def __init__(self, service: ServiceFolder, default: str | None) -> None:
        self._service = service
        self._keys: dict[str, str] = {}  # of the copies that are mapped, by model name
        self.catalogue = Catalogue(default)

    def refresh(self) -> None:
        """Catch up with the manifest."""
        manifest, before = self._service.read_manifest(), self.catalogue
        if manifest == before.manifest and manifest.served == self._keys:
            return
        keys = {name: key for name, key in self._keys.items() if name in manifest.served}
        models = {name: before.models[name] for name in keys}
        for name, key in manifest.served.items() - keys.items():
            try:
                model = load(copies.model_path(key), verify=False)
                model.prepare_spelling()
            except UnreadableFile:  # the copy has just been removed; the keeper will see that
                continue
            models[name], keys[name] = model, key
        replaced = bool(self._keys.items() - keys.items())
        self._keys = keys
        self.catalogue = Catalogue(before.default, dict(sorted(models.items())), manifest)
        if replaced:
            del before
            gc.collect()  # a removed file takes up its disk space until it is unmapped
