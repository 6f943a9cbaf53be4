"""Gives each request a pacer, and counts its answer against the budget until it is sent."""

from collections.abc import Iterable
from http import HTTPStatus
from typing import Any
from wsgiref.types import StartResponse, WSGIApplication, WSGIEnvironment

from werkzeug.wsgi import ClosingIterator

from ngramd.pacing import current_pacer
from ngramd.web.errors import RETRY_AFTER, error_answer
from ngramd.web.settings import MEGABYTE, Settings
from ngramd.web.sharing.body import MeteredBody
from ngramd.web.sharing.budget import ByteBudget
from ngramd.web.sharing.pacer import NO_ROOM, RequestPacer
from ngramd.web.sharing.scheduler import Scheduler

Headers = list[tuple[str, str]]

_LEAST_BUDGET = 288 * MEGABYTE
_BUDGET_IN_BODIES = 18  # which leaves room for two of the largest at once
_FREE_ANSWER_BYTES = 1 << 16  # A socket takes this much without waiting for its client.


class Paced:
    def __init__(self, app: WSGIApplication, settings: Settings, scheduler: Scheduler) -> None:
        self._app = app
        self._settings = settings
        self._scheduler = scheduler
        self._budget = ByteBudget(
            max(_LEAST_BUDGET, _BUDGET_IN_BODIES * settings.limits.max_body_bytes)
        )

    def __call__(self, environ: WSGIEnvironment, start_response: StartResponse) -> Iterable[bytes]:
        client = environ.get("gunicorn.socket") or environ.get("werkzeug.socket")
        pacer = RequestPacer(self._scheduler, self._budget, self._settings.request_timeout, client)
        stream = environ["wsgi.input"]
        environ["wsgi.input"] = MeteredBody(environ, pacer, self._settings.client_timeout)
        refusal = b""

        def respond(status: str, headers: Headers, exc_info: Any = None) -> Any:
            nonlocal refusal
            size = int(dict(headers).get("Content-Length", 0))
            counted = size if size > _FREE_ANSWER_BYTES else 0
            if (pacer.held or counted) and not pacer.hold(counted):
                status = "503 SERVICE UNAVAILABLE"
                headers, refusal = _refusal(environ["PATH_INFO"], headers)
            return start_response(status, headers, exc_info)

        token = current_pacer.set(pacer)
        try:
            body = self._app(environ, respond)
        except BaseException:
            pacer.release()
            raise
        finally:
            pacer.finish()
            current_pacer.reset(token)
            environ["wsgi.input"] = stream
        if refusal:
            pacer.release()
            ClosingIterator(body).close()
            return [refusal]
        return ClosingIterator(body, pacer.release) if pacer.held else body


def _refusal(path: str, headers: Headers) -> tuple[Headers, bytes]:
    """The headers that let a page of another origin read the answer are kept."""
    _, content_type, body = error_answer(path, HTTPStatus.SERVICE_UNAVAILABLE, NO_ROOM)
    kept = [(name, text) for name, text in headers if name.startswith(("Access-Control", "Vary"))]
    own = [("Content-Type", content_type), ("Content-Length", str(len(body))), RETRY_AFTER]
    return kept + own, body
