"""The OpenAPI document, made from the same schemas and limits that check the requests."""

from http import HTTPStatus
from importlib.metadata import version

from ngramd.web.access import OPEN_ROUTES
from ngramd.web.api import answers, schemas
from ngramd.web.api.endpoints import ENDPOINTS, Endpoint
from ngramd.web.api.fields import JsonSchema
from ngramd.web.settings import Limits, Settings

_ERRORS = {
    400: "The request is malformed.",
    401: "No valid API key was sent.",
    404: "There is no such model.",
    408: "The body stopped arriving.",
    413: "The body is too large.",
    414: "The URL is too long.",
    415: "The content type is wrong.",
    422: "A value is invalid or over a limit, or a field is unknown.",
    503: "The service is still starting.",
}
_PLAIN_TEXT = {"text/plain": {"schema": {"type": "string"}}}


def openapi_document(settings: Settings) -> JsonSchema:
    name = {"name": "name", "in": "path", "required": True, "schema": {"type": "string"}}
    gets = {
        "/v1/models": _operation("models", "The models, and failed files", answers.MODELS, 503),
        "/v1/models/{name}": _operation("model", "One model", answers.MODEL, 400, 404, 414, 503)
        | {"parameters": [name]},
        "/v1/smoothings": _operation("smoothings", "The smoothing methods", answers.SMOOTHINGS),
        "/healthz": _operation("health", "Whether the service is alive", answers.STATUS),
        "/readyz": _operation("readiness", "Whether it can answer queries", answers.STATUS, 503),
        "/metrics": _operation("metrics", "Prometheus metrics", None),
    }
    paths = {endpoint.path: {"post": _post(endpoint, settings.limits)} for endpoint in ENDPOINTS}
    paths |= {path: {"get": operation} for path, operation in gets.items()}
    for path, methods in paths.items():
        if settings.api_keys and path not in OPEN_ROUTES:
            for operation in methods.values():
                operation["security"] = [{"key": []}]
                operation["responses"]["401"] = _error(401)
    return {
        "openapi": "3.1.0",
        "info": {
            "title": "ngramd",
            "version": version("ngramd"),
            "description": "N-gram language models, with the smoothing chosen per request.",
        },
        "paths": paths,
        "components": {
            "schemas": {"Smoothing": schemas.smoothing_schema(), "Error": answers.ERROR},
            "securitySchemes": {"key": {"type": "http", "scheme": "bearer"}},
        },
    }


def _post(endpoint: Endpoint, limits: Limits) -> JsonSchema:
    statuses = _ERRORS.keys() - {HTTPStatus.UNAUTHORIZED}
    operation = _operation(endpoint.name, endpoint.summary, endpoint.answer, *sorted(statuses))
    content = _json(endpoint.request(limits).json_schema(), example=endpoint.example)
    if endpoint.streams:
        content |= _PLAIN_TEXT
        operation["parameters"] = _stream_parameters(limits)
    return operation | {"requestBody": {"required": True, "content": content}}


def _stream_parameters(limits: Limits) -> list[JsonSchema]:
    shapes = {
        name: {"type": "string"} if str in member.kinds else member.shape(limits)
        for name, member in schemas.StreamOptions(limits).members.items()
    }
    description = "Only with a text/plain body. Write a mixture or a smoothing object as JSON."
    return [
        {"name": name, "in": "query", "description": description, "schema": shape}
        for name, shape in shapes.items()
    ]


def _operation(name: str, summary: str, answer: JsonSchema | None, *errors: int) -> JsonSchema:
    success = {"description": summary, "content": _json(answer) if answer else _PLAIN_TEXT}
    responses = {"200": success, **{str(status): _error(status) for status in errors}}
    return {"operationId": name, "summary": summary, "responses": responses}


def _error(status: int) -> JsonSchema:
    return {
        "description": _ERRORS[status],
        "content": _json({"$ref": "#/components/schemas/Error"}),
    }


def _json(schema: JsonSchema, **more: JsonSchema) -> JsonSchema:
    return {"application/json": {"schema": schema, **more}}
