"""How each kind of failure is answered."""

from http import HTTPStatus
from typing import Any

import flask
from marshmallow import ValidationError
from marshmallow.exceptions import SCHEMA
from werkzeug.exceptions import HTTPException, MethodNotAllowed

from ngramd.errors import InvalidInput, NgramdError
from ngramd.web.api.responses import Response
from ngramd.web.errors import RETRY_AFTER, Refusal, error_answer
from ngramd.web.logs import log_fault
from ngramd.web.observer import REQUEST_ID


def register(app: flask.Flask) -> None:
    app.register_error_handler(ValidationError, _invalid_fields)
    app.register_error_handler(NgramdError, _expected_failure)
    app.register_error_handler(HTTPException, _http_error)
    app.register_error_handler(Exception, _fault)


def _invalid_fields(error: ValidationError) -> flask.Response:
    error.__traceback__ = None  # a reference cycle through it would keep the whole body alive
    errors = {
        "body" if name == SCHEMA else name[:100]: [_first_message(messages)]
        for name, messages in error.messages_dict.items()
    }
    message = " ".join(f"{name}: {texts[0]}" for name, texts in errors.items())
    return _error(HTTPStatus.UNPROCESSABLE_ENTITY, message, errors)


def _first_message(messages: Any) -> str:
    """Marshmallow nests messages as the request nests values. This gives the path in words."""
    if not isinstance(messages, dict):
        return str(messages[0])
    place, inner = next(iter(messages.items()))
    if place == SCHEMA:
        return _first_message(inner)
    return f"{f'Item {place}' if isinstance(place, int) else place[:100]}: {_first_message(inner)}"


def _expected_failure(error: NgramdError) -> flask.Response:
    if not isinstance(error, Refusal | InvalidInput):  # the machine's fault, such as a full disk
        return _error(HTTPStatus.SERVICE_UNAVAILABLE, str(error))
    status = error.status if isinstance(error, Refusal) else HTTPStatus.UNPROCESSABLE_ENTITY
    response = _error(status, str(error), {error.field: [str(error)]} if error.field else None)
    if isinstance(error, Refusal) and not error.retry:
        response.headers.remove("Retry-After")
    return response


def _http_error(error: HTTPException) -> flask.Response:
    if isinstance(error, MethodNotAllowed):
        allowed = ", ".join(sorted(error.valid_methods or ()))
        response = _error(HTTPStatus.METHOD_NOT_ALLOWED, f"This path takes {allowed}.")
        response.headers["Allow"] = allowed
        return response
    if error.code == HTTPStatus.NOT_FOUND:
        return _error(HTTPStatus.NOT_FOUND, "There is nothing at this path. /docs lists the API.")
    return _error(error.code or HTTPStatus.BAD_REQUEST, error.description or error.name)


def _fault(error: Exception) -> flask.Response:
    request_id = flask.request.environ[REQUEST_ID]
    log_fault("request failed", error, request_id=request_id)
    message = f"This is a bug in ngramd. The log has its place under request id {request_id}."
    return _error(HTTPStatus.INTERNAL_SERVER_ERROR, message)


def _error(status: int, message: str, errors: dict[str, list[str]] | None = None) -> flask.Response:
    status, content_type, body = error_answer(flask.request.path, status, message, errors)
    response = Response([body], status, content_type)
    if status == HTTPStatus.UNAUTHORIZED:
        response.headers["WWW-Authenticate"] = "Bearer"
    elif status == HTTPStatus.SERVICE_UNAVAILABLE:
        response.headers.add(*RETRY_AFTER)
    return response
