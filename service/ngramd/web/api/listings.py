"""The GET routes, by which the service describes its models, its methods and its health."""

from pathlib import Path

import flask
from prometheus_client import CONTENT_TYPE_LATEST

from ngramd.model import model_name
from ngramd.smoothing.methods import METHODS
from ngramd.web.api.responses import Json, answer
from ngramd.web.service import Service


def models(service: Service) -> flask.Response:
    """The models, and the files that failed."""
    service.require_ready()
    catalogue = service.registry.catalogue
    only = next(iter(catalogue.models)) if len(catalogue.models) == 1 else None
    failed = [
        {"name": model_name(Path(file)), "file": file, "error": reason}
        for file, reason in catalogue.manifest.failed.items()
    ]
    return answer(
        {
            "models": [{"name": name, **each.info()} for name, each in catalogue.models.items()],
            "default": catalogue.default or only,
            "loading": list(catalogue.manifest.loading),
            "failed": failed,
        }
    )


def model(service: Service, name: str) -> flask.Response:
    """One model."""
    service.require_ready()
    return answer({"name": name, **service.registry.catalogue.find(name).info()})


def smoothings(service: Service) -> flask.Response:
    """The smoothing methods."""
    described = [
        _attributes(method, "name", "summary", "normalized")
        | {
            "parameters": [
                _attributes(parameter, "name", "summary", "default", "schema")
                for parameter in method.parameters
            ]
        }
        for method in METHODS.values()
    ]
    return answer({"smoothings": described})


def health(service: Service) -> flask.Response:
    """Whether the service is alive."""
    return answer({"status": "ok"})


def readiness(service: Service) -> flask.Response:
    """Whether it can answer queries."""
    service.require_answerable()
    return answer({"status": "ready"})


def metrics(service: Service) -> flask.Response:
    """Prometheus metrics."""
    return flask.Response(service.metrics.render(), content_type=CONTENT_TYPE_LATEST)


def _attributes(source: object, *names: str) -> Json:
    return {name: getattr(source, name) for name in names}
