"""Who may call: API keys, and the origins of web pages."""

import hashlib
import hmac
from http import HTTPStatus

import flask
from flask_cors import CORS

from ngramd.web.errors import Refusal
from ngramd.web.settings import Settings

# Every other route needs a key, so a new one is closed until it is listed here.
OPEN_ROUTES = frozenset(
    ("/", "/static/<path:name>", "/docs", "/docs/<name>", "/openapi.json", "/healthz", "/readyz")
)


def register(app: flask.Flask, settings: Settings) -> None:
    if settings.api_keys:
        _require_key(app, [_digest(key) for key in settings.api_keys])
    if settings.cors_origins:
        CORS(
            app,
            origins=list(settings.cors_origins),
            methods=["GET", "POST"],
            allow_headers=["Authorization", "Content-Type", "X-Request-ID"],
            expose_headers=["X-Request-ID"],
            max_age=3600,
            always_send=False,
        )


def _require_key(app: flask.Flask, digests: list[bytes]) -> None:
    @app.before_request
    def check_key() -> None:
        request = flask.request
        if _is_open(request):
            return
        scheme, _, key = request.environ.get("HTTP_AUTHORIZATION", "").partition(" ")
        offered = _digest(key.strip())
        matches = [hmac.compare_digest(offered, digest) for digest in digests]
        if scheme.lower() != "bearer" or not any(matches):
            message = "Send a valid API key in the header `Authorization: Bearer KEY`."
            raise Refusal(HTTPStatus.UNAUTHORIZED, message)


def _is_open(request: flask.Request) -> bool:
    rule = request.url_rule
    # A browser sends no key when it asks whether it may call. Flask answers that, with no view.
    is_preflight = request.method == "OPTIONS" and getattr(rule, "provide_automatic_options", False)
    return is_preflight or (rule is not None and rule.rule in OPEN_ROUTES)


def _digest(key: str) -> bytes:
    """Digests have one length, so the time of a comparison does not even tell a key's."""
    return hashlib.sha256(key.encode(errors="surrogateescape")).digest()
