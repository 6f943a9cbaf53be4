"""The routes of the API. A query goes: body, schema, model, library, JSON."""

import queue
from collections.abc import Callable
from http import HTTPStatus
from pathlib import Path

import flask
from prometheus_client import CONTENT_TYPE_LATEST

from ngramd.model import model_name
from ngramd.smoothing.methods import METHODS
from ngramd.web.api import bodies, schemas
from ngramd.web.api.endpoints import ENDPOINTS, Endpoint
from ngramd.web.api.openapi import openapi_document
from ngramd.web.api.queries import Json, Queries
from ngramd.web.api.responses import answer
from ngramd.web.api.selection import select
from ngramd.web.errors import Refusal
from ngramd.web.models.registry import Catalogue
from ngramd.web.service import Service

# Others wait for a turn. That bounds a worker's memory, and leaves health checks their share.
QUERIES_AT_ONCE = 4


def register(app: flask.Flask, service: Service) -> None:
    turns: queue.SimpleQueue[None] = queue.SimpleQueue()  # a Semaphore, at a tenth of the cost
    for _ in range(QUERIES_AT_ONCE):
        turns.put(None)
    for endpoint in ENDPOINTS:
        app.post(endpoint.path, endpoint=endpoint.name)(_query_view(endpoint, service, turns))
    _register_descriptions(app, service)
    _register_probes(app, service)


def _query_view(
    endpoint: Endpoint, service: Service, turns: "queue.SimpleQueue[None]"
) -> Callable[[], flask.Response]:
    limits, queries = service.settings.limits, Queries(service)
    schema, stream_options = endpoint.request(limits), schemas.StreamOptions(limits)

    def respond(run: Callable[..., Json], asked: Json, *more: object) -> flask.Response:
        settings = asked.pop("model"), asked.pop("smoothing"), asked.pop("order")
        chosen = select(service.registry.catalogue, *settings)
        result = run(queries, chosen, asked, *more)
        return answer({**chosen.echo, "normalized": chosen.model.scorer.normalized, **result})

    def view() -> flask.Response:
        _require_ready(service)
        request = flask.request._get_current_object()  # type: ignore[attr-defined]
        if endpoint.streams and request.mimetype == "text/plain":
            # This takes no turn, as it goes at the client's pace.
            asked = bodies.parse_query_string(request, stream_options)
            return respond(Queries.streamed_perplexity, asked, bodies.read_lines(request, limits))
        body = bodies.read_json_body(request, limits)
        turns.get()
        try:
            return respond(endpoint.run, bodies.parse_json(body, schema))
        finally:
            turns.put(None)

    return view


def _register_descriptions(app: flask.Flask, service: Service) -> None:
    @app.get("/v1/models")
    def models() -> flask.Response:
        catalogue = _catalogue(service)
        only = next(iter(catalogue.models)) if len(catalogue.models) == 1 else None
        failed = [
            {"name": model_name(Path(file)), "file": file, "error": reason}
            for file, reason in catalogue.manifest.failed.items()
        ]
        return answer(
            {
                "models": [
                    {"name": name, **each.info()} for name, each in catalogue.models.items()
                ],
                "default": catalogue.default or only,
                "loading": list(catalogue.manifest.loading),
                "failed": failed,
            }
        )

    @app.get("/v1/models/<name>")
    def model(name: str) -> flask.Response:
        return answer({"name": name, **_catalogue(service).find(name).info()})

    @app.get("/v1/smoothings")
    def smoothings() -> flask.Response:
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

    @app.get("/openapi.json")
    def openapi() -> flask.Response:
        return answer(openapi_document(service.settings))


def _register_probes(app: flask.Flask, service: Service) -> None:
    @app.get("/healthz")
    def health() -> flask.Response:
        return answer({"status": "ok"})

    @app.get("/readyz")
    def readiness() -> flask.Response:
        _require_ready(service)
        return answer({"status": "ready"})

    @app.get("/metrics")
    def metrics() -> flask.Response:
        return flask.Response(service.metrics.render(), content_type=CONTENT_TYPE_LATEST)


def _catalogue(service: Service) -> Catalogue:
    _require_ready(service)
    return service.registry.catalogue


def _require_ready(service: Service) -> None:
    if not service.ready:
        message = "ngramd is starting, which takes up to a minute the first time. Try again soon."
        raise Refusal(HTTPStatus.SERVICE_UNAVAILABLE, message)


def _attributes(source: object, *names: str) -> Json:
    return {name: getattr(source, name) for name in names}
