"""The OpenAPI document, which apispec makes from the routes' schemas and the service's limits."""

from collections.abc import Callable
from importlib.metadata import version
from typing import Any

import flask
from apispec import APISpec
from apispec.ext.marshmallow import MarshmallowPlugin
from apispec.ext.marshmallow.openapi import OpenAPIConverter
from marshmallow import Schema
from marshmallow.fields import Raw

from ngramd.web.access import OPEN_ROUTES, is_authorized
from ngramd.web.api.answers import Error
from ngramd.web.api.examples import EXAMPLES, example_model
from ngramd.web.api.fields import Batch, Either, Field, current_limits
from ngramd.web.api.requests import ScoringOptions
from ngramd.web.api.responses import Json, answer
from ngramd.web.api.routes import LISTINGS, QUERIES
from ngramd.web.service import Service
from ngramd.web.settings import Settings

_PLAIN_TEXT = {"text/plain": {"schema": {"type": "string"}}}
_TEXT_OPTION = "Only with a text/plain body. Write a mixture or a smoothing object as JSON."


class _Converter(OpenAPIConverter):
    def field2property(self, field: Field) -> Json:
        described = super().field2property(field)
        if isinstance(field, Batch):
            described["maxItems"] = field.limit.max
        if isinstance(field, Either):
            title, choices = field.title, list(map(self.field2property, field.choices.values()))
        elif isinstance(field, Raw) and "anyOf" in described:
            title, choices = str(field.name).title(), described.pop("anyOf")
        else:
            return described
        # Client generators need a name for each union, and cannot give one a default.
        union = self._component(title, {"oneOf": [self._choice(title, each) for each in choices]})
        described.pop("default", None)
        return described | ({"anyOf": [union, {"type": "null"}]} if field.allow_none else union)

    def _choice(self, union: str, schema: Json) -> Json:
        """The Java that openapi-generator writes compiles only if a union's lists are classes."""
        if schema.get("type") != "array":
            return schema
        form = "Lists" if schema["items"].get("type") == "array" else "List"
        return self._component(f"{union}As{form}", schema | {"x-generate-alias-as-model": True})

    def _component(self, name: str, schema: Json) -> Json:
        if name not in self.spec.components.schemas:
            self.spec.components.schema(name, schema)
        return self.spec.components.get_ref("schema", name)


class _Plugin(MarshmallowPlugin):
    Converter = _Converter


def register(app: flask.Flask, service: Service) -> None:
    @app.get("/openapi.json")
    def openapi() -> flask.Response:
        # This route is open, but the names of the models are only for those with a key.
        may_see_models = is_authorized(flask.request, service.settings)
        model = example_model(service.registry.catalogue) if may_see_models else None
        return answer(openapi_document(service.settings, model))


def openapi_document(settings: Settings, model: str | None = None) -> Json:
    """The examples name `model`, if one is given."""
    current_limits.set(settings.limits)
    spec = APISpec(
        title="ngramd",
        version=version("ngramd"),
        openapi_version="3.1.0",
        plugins=[_Plugin()],
        info={"description": "N-gram language models, with the smoothing chosen per request."},
        servers=[{"url": "."}],  # A proxy may serve all this under a prefix.
    )
    spec.components.security_scheme("key", {"type": "http", "scheme": "bearer"})
    spec.components.response("Error", {"description": "An error.", "content": _json(Error)})

    def describe(path: str, name: str, view: Callable[..., Any], schema: Any) -> Json:
        success = {"description": view.__doc__, "content": _json(schema) if schema else _PLAIN_TEXT}
        return {
            "operationId": name,
            "summary": view.__doc__,
            "responses": {"200": success, "default": "Error"},
            "security": [{"key": []}] if settings.api_keys and path not in OPEN_ROUTES else [],
        }

    for path, query in QUERIES.items():
        name = path.removeprefix("/v1/")
        operation = describe(path, name, query.view, query.answer)
        content = _json(query.request, example=EXAMPLES[name] | ({"model": model} if model else {}))
        if query.text_view:
            content |= _PLAIN_TEXT
            operation["parameters"] = _text_options(_Converter("3.1.0", None, spec))
        operation["requestBody"] = {"required": True, "content": content}
        spec.path(path, operations={"post": operation})
    for path, listing in LISTINGS.items():
        operation = describe(path, listing.view.__name__, listing.view, listing.answer)
        if "<name>" in path:
            parameter = {"name": "name", "in": "path", "schema": {"type": "string"}}
            operation["parameters"] = [parameter | ({"example": model} if model else {})]
        spec.path(path.replace("<name>", "{name}"), operations={"get": operation})
    return spec.to_dict()


def _text_options(converter: _Converter) -> list[Json]:
    """These have no defaults, because clients would send them with a JSON body too."""
    options = []
    for name, field in ScoringOptions().fields.items():
        schema = converter.field2type_and_format(field) or {"type": "string"}
        options.append({"name": name, "in": "query", "description": _TEXT_OPTION, "schema": schema})
    return options


def _json(schema: type[Schema], **more: Json) -> Json:
    return {"application/json": {"schema": schema, **more}}
