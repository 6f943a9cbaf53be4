"""Who may call: API keys, and the origins of web pages."""

import functools
import hashlib
import hmac
from http import HTTPStatus

import flask
from flask_cors import CORS

from ngramd.web.errors import LANGUAGETOOL_PREFIX, Refusal
from ngramd.web.languagetool.form import read_form
from ngramd.web.settings import Settings

# Every other route needs a key, so a new one is closed until it is listed here.
OPEN_ROUTES = frozenset(
    (
        "/",
        "/static/<path:name>",
        "/docs",
        "/docs/",
        "/docs/<name>",
        "/openapi.json",
        "/healthz",
        "/readyz",
        "/v2/languages",  # Editors ask for this without their key.
    )
)


def register(app: flask.Flask, settings: Settings) -> None:
    if settings.api_keys:
        app.before_request(functools.partial(_require_key, settings))
    if settings.cors_origins:
        CORS(
            app,
            origins=list(settings.cors_origins),
            methods=["GET", "POST"],
            allow_headers=["Authorization", "Content-Type", "X-Request-ID"],
            expose_headers=["X-Request-ID", "Retry-After"],
            max_age=3600,
            always_send=False,
        )


def is_authorized(request: flask.Request, settings: Settings) -> bool:
    """Whether the request's header has a valid key, or none is needed."""
    scheme, _, key = request.environ.get("HTTP_AUTHORIZATION", "").partition(" ")
    return not settings.api_keys or (scheme.lower() == "bearer" and _is_valid(key, settings))


def _require_key(settings: Settings) -> None:
    request = flask.request
    if is_authorized(request, settings) or _is_open(request):
        return
    if not request.path.startswith(LANGUAGETOOL_PREFIX):
        message = "Send a valid API key in the header `Authorization: Bearer KEY`."
        raise Refusal(HTTPStatus.UNAUTHORIZED, message)
    if not _is_valid(read_form(request, settings.limits).get("apiKey", ""), settings):
        raise Refusal(HTTPStatus.FORBIDDEN, "Send a valid API key as `apiKey`.")


def _is_open(request: flask.Request) -> bool:
    rule = request.url_rule
    # A browser sends no key when it asks whether it may call. Flask answers that, with no view.
    is_preflight = request.method == "OPTIONS" and getattr(rule, "provide_automatic_options", False)
    return is_preflight or (rule is not None and rule.rule in OPEN_ROUTES)


def _is_valid(key: str, settings: Settings) -> bool:
    offered = _digest(key.strip())
    matches = [hmac.compare_digest(offered, digest) for digest in _digests(settings.api_keys)]
    return any(matches)


@functools.cache
def _digests(keys: tuple[str, ...]) -> list[bytes]:
    return list(map(_digest, keys))


def _digest(key: str) -> bytes:
    """Digests have one length, so the time of a comparison does not even tell a key's."""
    return hashlib.sha256(key.encode(errors="surrogateescape")).digest()
